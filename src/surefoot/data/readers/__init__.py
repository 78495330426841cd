"""One reader for each format of file, and the grid that they fill."""
