"""What the service stores, and where."""
