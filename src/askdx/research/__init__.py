"""Experiments over agents and seeds, with their tables and plots."""
