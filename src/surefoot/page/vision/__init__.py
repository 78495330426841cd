"""Regions that have pixels and no nodes: finding what is drawn in them, acting on it, and showing them to a model."""
