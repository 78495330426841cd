"""From the steps that were taken to a flow; used by the agent and the recorder."""
