"""The patients' page and the HTTP APIs. docs/serving.md tells how to run them."""

from askdx.server.access import Access
from askdx.server.app import create_app

__all__ = ["Access", "create_app"]
