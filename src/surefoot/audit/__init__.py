"""Verdicts on past actions: whether what an agent aimed at could be seen and hit."""
