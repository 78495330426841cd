"""One pass of a flow for each row of a file."""
