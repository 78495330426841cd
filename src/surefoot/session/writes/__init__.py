"""A step's writes: what causes them, their intents, and the checks before they leave."""
