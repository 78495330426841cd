"""Steps, targets, results and settings as plain typed data."""
