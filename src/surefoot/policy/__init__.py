"""What a model may do in a browser: bounds, risks and approval."""
