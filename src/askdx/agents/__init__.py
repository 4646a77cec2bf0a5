"""The agent contract, and one module or package per method."""
