"""The page as text for a model."""
