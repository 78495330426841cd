"""Published flows and their files."""
