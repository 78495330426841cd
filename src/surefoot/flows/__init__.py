"""Flow files: reading, checking and running them."""
