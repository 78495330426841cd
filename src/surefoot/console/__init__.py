"""The HTTP API, and the web page that is built on it."""
