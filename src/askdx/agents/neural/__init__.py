"""The training parts that every neural agent shares.

Import from the modules themselves: `encoding`, `pool`, `replay` and `schedules` need no PyTorch.
"""
