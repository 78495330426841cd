"""Waiting for the page's reaction, and retrying while it may still change."""
