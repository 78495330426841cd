"""A person does a chore once, and leaves a flow."""
