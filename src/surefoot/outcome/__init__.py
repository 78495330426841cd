"""From what was observed of a step to its status. Nothing here touches a browser."""
