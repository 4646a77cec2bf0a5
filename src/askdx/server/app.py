"""The whole server as one ASGI application."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fastapi import FastAPI
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import FileResponse
from starlette.staticfiles import StaticFiles

from askdx import builtin
from askdx.model import Model
from askdx.server import infermedica, native
from askdx.server.access import Access
from askdx.server.guard import Guard
from askdx.server.refusals import REFUSED, handle_errors
from askdx.server.routing import JsonRoute
from askdx.server.served import Served
from askdx.version import __version__

PAGE = Path(__file__).parent / "page"


def create_app(models: Sequence[Model], access: Access | None = None) -> FastAPI:
    """The first model answers requests that name none."""
    access, served = access or Access(), Served(models)
    app = FastAPI(
        title="askdx",
        summary="Diagnostic interviews. Each request carries the whole transcript.",
        version=__version__,
        responses={"4XX": REFUSED},
        generate_unique_id_function=lambda route: route.name,
        redirect_slashes=False,
        # The interactive docs load scripts from another site, and telemetry records input.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.router.route_class = JsonRoute
    native.add_routes(app, served)
    infermedica.add_routes(app, served)
    _add_page(app)

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok", "version": __version__}

    handle_errors(app)
    app.add_middleware(Guard, access)
    if access.origins:
        app.add_middleware(
            CORSMiddleware, access.origins, allow_methods=["GET", "POST"], allow_headers=["*"]
        )
    return app


def _add_page(app: FastAPI) -> None:
    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(PAGE / "index.html")

    @app.get("/page/words.json", include_in_schema=False)
    async def words() -> dict[str, Any]:
        return {language: builtin.section(language, "page") for language in builtin.languages()}

    app.mount("/page", StaticFiles(directory=PAGE))
