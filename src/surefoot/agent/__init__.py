"""Steps that a model chooses: the policy that bounds them, and the flow that they leave behind."""
