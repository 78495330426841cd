"""Saving a page as it stands, restoring it, and testing points in it."""
