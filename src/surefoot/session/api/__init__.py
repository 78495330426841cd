"""The Python sessions."""
