"""Finding and starting Chromium, its contexts, and the guard on their network."""
