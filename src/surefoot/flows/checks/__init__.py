"""What can be found wrong in a flow before a browser starts."""
