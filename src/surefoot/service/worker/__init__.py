"""The process that takes runs from the queue."""
