"""The patients' page and the HTTP APIs. docs/serving.md tells how to run them."""

from askdx.server.app import create_app
from askdx.server.guard import Access

__all__ = ["Access", "create_app"]
