"""`surefoot audit`."""
