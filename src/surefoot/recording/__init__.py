"""Records a person's input in a browser, and saves it as a flow."""
