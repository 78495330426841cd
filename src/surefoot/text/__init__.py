"""Dates, amounts, matching and word lists: what Surefoot knows about human text."""
