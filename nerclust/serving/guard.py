"""Turn away requests that are foreign, too large or too many, before the routes see them."""

import asyncio
import base64
import codecs
import ipaddress
import secrets
import traceback
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from pydantic_core import from_json
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nerclust.errors import log

MAX_BODY = 10_000_000  # bytes
MAX_WAITING, MAX_WAITING_BYTES = 256, 100_000_000
BODY_SECONDS = 60

_CHALLENGE = {"WWW-Authenticate": 'Basic realm="nerclust"'}


@dataclass
class Guard:
    """`names` may stand in `Host`. Another site's page can reach us only under that site's name."""

    app: ASGIApp
    names: Collection[str]
    is_local: bool
    token: str | None = field(repr=False)
    _waiting: int = 0
    _waiting_bytes: int = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            self._check_site(request.headers)
            if scope["path"] != "/health":
                self._check_token(request.headers.get("authorization", ""))
            if scope["method"] == "POST":
                await self._post(request, send)
            else:
                await self.app(scope, receive, send)
        except HTTPException as refusal:
            reply = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
            await reply(scope, receive, send)
        except ClientDisconnect:
            pass
        except Exception as error:  # It has been answered with 500. Its message may quote a text.
            frames = "".join(traceback.format_tb(error.__traceback__))
            log.error(f"a request failed with {type(error).__name__}:\n{frames}")

    def _check_site(self, headers: Headers) -> None:
        host = headers.get("host", "").lower()
        if not self._is_ours(host):
            raise HTTPException(403, "this is not the server's name; add it with --allow-host")
        if headers.get("origin", f"http://{host}").lower().partition("://")[2] != host:
            raise HTTPException(403, "pages of other sites may not call this server")

    def _is_ours(self, host: str) -> bool:
        with suppress(ValueError):
            name = urlsplit(f"//{host}").hostname or ""
            return name in self.names or ipaddress.ip_address(name).is_loopback or not self.is_local
        return False

    def _check_token(self, authorization: str) -> None:
        """Browsers and Label Studio can only send it as the password of any user."""
        scheme, _, value = authorization.partition(" ")
        given = value.encode("latin-1")
        if scheme.lower() == "basic":
            with suppress(ValueError):
                given = base64.b64decode(given).partition(b":")[2]
        if self.token and not secrets.compare_digest(given, self.token.encode()):
            raise HTTPException(401, "send the token as `Authorization: Bearer TOKEN`", _CHALLENGE)

    async def _post(self, request: Request, send: Send) -> None:
        body = bytearray()
        self._check_room(int(request.headers.get("content-length", 0)))
        self._waiting += 1
        try:
            await self._read(request, body)
            message = {"type": "http.request", "body": _checked_json(body)}
            MutableHeaders(scope=request.scope)["content-type"] = "application/json"

            async def receive() -> Message:
                return message

            await self.app(request.scope, receive, send)
        finally:
            self._waiting -= 1
            self._waiting_bytes -= len(body)

    async def _read(self, request: Request, body: bytearray) -> None:
        try:
            async with asyncio.timeout(BODY_SECONDS):
                async for chunk in request.stream():
                    body += chunk
                    self._waiting_bytes += len(chunk)
                    self._check_room(len(body), own=1)
        except TimeoutError:
            raise HTTPException(408, f"the body took over {BODY_SECONDS} s to arrive") from None

    def _check_room(self, size: int, own: int = 0) -> None:
        if size > MAX_BODY:
            raise HTTPException(413, f"the body has over {MAX_BODY:,} bytes; send it in parts")
        if self._waiting - own >= MAX_WAITING or self._waiting_bytes > MAX_WAITING_BYTES:
            raise HTTPException(429, "too many requests are waiting", {"Retry-After": "1"})


def _checked_json(body: bytearray) -> bytes:
    """Python's own parser lets lone surrogates through, and nesting that it cannot write again."""
    text = bytes(body).removeprefix(codecs.BOM_UTF8)
    try:
        from_json(text, cache_strings=False)
    except ValueError as error:
        raise HTTPException(400, f"the body is not JSON in UTF-8: {error}") from None
    return text
