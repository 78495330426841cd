"""What the tests' servers have in common."""

import sys
import threading


class InBackground:
    """For a `socketserver` server, which then serves while its `with` block lasts."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        # Clients hang up whenever they like.
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)
