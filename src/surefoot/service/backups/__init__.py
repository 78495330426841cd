"""Backups: writing one, restoring one, and moving from SQLite to PostgreSQL."""
