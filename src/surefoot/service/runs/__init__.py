"""Submitting runs, and following them through the queue."""
