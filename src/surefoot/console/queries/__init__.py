"""Reading the journal for many runs at once, the same way on SQLite and PostgreSQL."""
