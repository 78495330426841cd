"""Setting fields, drop-downs, pickers and files, and reading them back."""
