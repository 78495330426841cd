"""Asking a model: providers, prompts, caps, and checks of what it answers."""
