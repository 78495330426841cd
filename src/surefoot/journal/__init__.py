"""The durable record of runs, their steps, and what they were about to send."""
