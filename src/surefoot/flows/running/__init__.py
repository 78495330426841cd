"""Taking a flow's steps: one pass, in one browser context."""
