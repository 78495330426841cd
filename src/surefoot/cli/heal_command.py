"""`surefoot heal`."""
