"""Readers for each layout of data, synthetic patients, and downloads."""

from askdx.data.layouts import read

__all__ = ["read"]
