"""A browser for an outside agent, over the Model Context Protocol or through shell commands."""
