"""What a browser context sends: the request log, and the proxy that enforces the allow-list."""
