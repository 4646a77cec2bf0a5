"""Infermedica's v3 API, under /v3. docs/infermedica.md lists what differs from the vendor's."""

from askdx.server.infermedica.routes import add_routes

__all__ = ["add_routes"]
