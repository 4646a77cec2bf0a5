"""The interview in a terminal: prompts, the two screens that show them, and the result."""
