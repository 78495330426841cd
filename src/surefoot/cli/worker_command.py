"""`surefoot worker`."""
