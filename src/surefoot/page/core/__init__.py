"""Tabs, frames, elements and the context of one step."""
