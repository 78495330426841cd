"""The flow language: YAML, templates and steps as their author wrote them."""
