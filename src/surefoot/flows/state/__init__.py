"""The state of a run and of each pass through its flow, and the checkpoints that it can restart from."""
