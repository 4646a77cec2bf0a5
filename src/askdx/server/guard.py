"""What stands between the network and the routes: who may ask, how much, and what is logged."""

import hmac
import logging
import traceback
from collections.abc import Mapping

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from askdx.server.access import Access
from askdx.server.refusals import own_path, refusal

MAX_BODY_BYTES = 256 * 1024

_API_HEADERS = [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff")]
_PAGE_HEADERS = [
    (b"cache-control", b"no-cache"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        b"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        b"require-trusted-types-for 'script'",
    ),
]
_TOO_LARGE = f"The request's body is over the limit of {MAX_BODY_BYTES // 1024} KiB."
_NO_KEY = "This server needs its API key: send 'Authorization: Bearer KEY' or 'App-Key: KEY'."
_WRONG_HOST = "This server does not go by that Host. If it should, start it with --allow-host."

logger = logging.getLogger("askdx.server")


class Guard:
    """ASGI middleware. It refuses a request by its headers alone wherever it can."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self.app = app
        self.key = access.api_key and access.api_key.encode()
        self.hosts = access.hosts and {host.lower().encode() for host in access.hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        is_api = own_path(scope).startswith(("/v1/", "/v3/"))
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_BODY_BYTES:  # a chunked body declares no length
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def send_with_headers(message: Message) -> None:
            if "headers" in message:
                added = _API_HEADERS if is_api else _PAGE_HEADERS
                message["headers"] = [*message["headers"], *added]
            await send(message)

        if objection := self._objection(dict(scope["headers"]), is_api):
            return await refusal(scope, *objection)(scope, receive, send_with_headers)
        try:
            await self.app(scope, receive_within_limit, send_with_headers)
        except Exception as error:
            # An error's message may quote an answer, so only its type and its place are logged.
            place = "".join(traceback.format_tb(error.__traceback__))
            logger.error("A request failed with %s:\n%s", type(error).__name__, place)
            await refusal(scope, 500, "The server failed.")(scope, receive, send_with_headers)
        return None

    def _objection(self, headers: Mapping[bytes, bytes], is_api: bool) -> tuple[int, str] | None:
        if self.hosts is not None:
            host = headers.get(b"host", b"").lower()
            if host not in self.hosts and host.rpartition(b":")[0] not in self.hosts:
                return 403, _WRONG_HOST
        if self.key and is_api:
            scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
            given = token if scheme.lower() == b"bearer" else headers.get(b"app-key", b"")
            if not hmac.compare_digest(given, self.key):
                return 401, _NO_KEY
        if int(headers.get(b"content-length", 0)) > MAX_BODY_BYTES:
            return 413, _TOO_LARGE
        return None
