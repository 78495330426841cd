"""From a target to exactly one element."""
