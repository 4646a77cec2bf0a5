"""From `askdx serve`'s arguments to a listening Uvicorn."""

import errno
import gc
import json
import os
import re
import socket
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from ipaddress import ip_address

import uvicorn
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from askdx.api import load
from askdx.errors import AskdxError, InputError
from askdx.server.app import create_app
from askdx.server.guard import LOOPBACK_NAMES, Access

MIN_KEY_LENGTH = 8
# Workers are fresh processes. They inherit the environment, and find their arguments there.
_WORKER_VARIABLE = "ASKDX_WORKER"


def access_for(
    host: str, api_key: str | None, public: bool, hosts: Sequence[str], origins: Sequence[str]
) -> Access:
    """Who may use a server on this address. An unsafe combination raises an InputError."""
    if api_key is not None and not re.fullmatch(f"[!-~]{{{MIN_KEY_LENGTH},}}", api_key):
        raise InputError(f"The API key needs {MIN_KEY_LENGTH} or more ASCII characters, no spaces.")
    for origin in origins:
        if not re.fullmatch(r"https?://[^/*\s]+/?", origin):
            raise InputError(f"--allow-origin takes a site like https://a.example, not {origin!r}.")
    local = _is_loopback(host)
    if not (local or api_key or public):
        raise InputError(
            f"Other machines can reach {host}. Give --api-key (or set ASKDX_API_KEY), "
            "or --public to let anyone in."
        )
    names = (*LOOPBACK_NAMES, _in_url(host), *hosts) if local or hosts else None
    return Access(api_key, names, tuple(origin.rstrip("/").lower() for origin in origins))


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise AskdxError(f"Port {port} is already in use. Choose another: --port.") from error
        raise AskdxError(f"Cannot listen on {host}: {error.strerror}.") from error
    # asyncio's own loop sets this only on sockets that it made; without it, replies wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def address(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://{_in_url(host)}:{port}"


def configure(app: ASGIApp | str, workers: int = 1) -> uvicorn.Config:
    """Uvicorn's settings for an application, or for the name of a function that makes one."""
    return uvicorn.Config(
        app,
        factory=isinstance(app, str),
        workers=workers,
        access_log=False,  # a query string can hold a symptom
        log_level="warning",
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=5,
    )


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Serve in this process until interrupted."""
    _calm_collector()
    with suppress(KeyboardInterrupt):
        uvicorn.Server(configure(app)).run([listener])


def run_workers(models: Sequence[str], access: Access, listener: socket.socket, count: int) -> None:
    """Serve in several processes until interrupted. One that dies is replaced."""
    os.environ[_WORKER_VARIABLE] = json.dumps({"models": models, "access": asdict(access)})
    Multiprocess(configure(f"{__name__}:worker_app", count), sockets=[listener]).run()


def worker_app() -> ASGIApp:
    given = json.loads(os.environ[_WORKER_VARIABLE])
    app = create_app([load(model) for model in given["models"]], Access(**given["access"]))
    _calm_collector()
    return app


def _calm_collector() -> None:
    """The models are here to stay, and a batch's objects go by themselves: walk neither."""
    gc.freeze()
    gc.set_threshold(50_000)


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host
