"""The HTTP API: a module for each kind of thing. Paths and shapes here are promised for ever."""
