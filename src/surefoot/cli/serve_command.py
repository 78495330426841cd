"""`surefoot serve`."""
