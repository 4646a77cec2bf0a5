"""Readers for each layout of data, synthetic patients, and downloads."""
