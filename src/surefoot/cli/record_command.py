"""`surefoot record`."""
