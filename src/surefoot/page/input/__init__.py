"""Real mouse and key input."""
