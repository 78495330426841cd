"""Snapshots of pages, kept for an audit."""
