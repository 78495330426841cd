"""Remembering what a good run matched, and taking a renamed control for it only when that is safe."""
