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
from functools import lru_cache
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

# Label Studio sends all chosen tasks at once, and no task's content may fail the others.
_LABEL_STUDIO = "/predict", "/webhook"
_CHALLENGE = {"WWW-Authenticate": 'Basic realm="nerclust"'}


@dataclass
class Guard:
    """The app behind its checks.

    `Host` must be one of the `names` or `aliases`, since another site's page can reach us only
    under that site's name. The `aliases` are those of `--allow-host`, such as a proxy's.
    """

    app: ASGIApp
    names: Collection[str]
    aliases: Collection[str]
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
        if "origin" in headers and not self._is_our_page(headers, host):
            raise HTTPException(
                403,
                "pages of other sites may not call this server; "
                "if this is its proxy, add that name with --allow-host",
            )

    def _is_ours(self, host: str) -> bool:
        name, _ = name_and_port(host)
        if name in self.names or name in self.aliases:
            return True
        with suppress(ValueError):
            return _is_loopback(name) or not self.is_local
        return False

    def _is_our_page(self, headers: Headers, host: str) -> bool:
        """A proxy changes `Host`, or drops its port, so that `Origin` may differ from it."""
        if site := headers.get("sec-fetch-site"):  # Browsers send it over TLS. No page can set it.
            return site == "same-origin"
        (name, port), (our_name, our_port) = name_and_port(headers["origin"]), name_and_port(host)
        if name == our_name and port and our_port:
            return port == our_port
        return name in self.aliases or (name, port) == (our_name, our_port)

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
        body, has_tasks = bytearray(), request.scope["path"] in _LABEL_STUDIO
        most = MAX_WAITING_BYTES if has_tasks else MAX_BODY
        self._check_room(int(request.headers.get("content-length", 0)), most)
        self._waiting += 1
        try:
            await self._read(request, body, most)
            content = bytes(body) if has_tasks else bytes(body).removeprefix(codecs.BOM_UTF8)
            if request.scope["path"] == "/setup":
                _check_json(content)
            message = {"type": "http.request", "body": content}
            MutableHeaders(scope=request.scope)["content-type"] = "application/json"

            async def receive() -> Message:
                return message

            await self.app(request.scope, receive, send)
        finally:
            self._waiting -= 1
            self._waiting_bytes -= len(body)

    async def _read(self, request: Request, body: bytearray, most: int) -> None:
        try:
            async with asyncio.timeout(BODY_SECONDS):
                async for chunk in request.stream():
                    body += chunk
                    self._waiting_bytes += len(chunk)
                    self._check_room(len(body), most, own=1)
        except TimeoutError:
            raise HTTPException(408, f"the body took over {BODY_SECONDS} s to arrive") from None

    def _check_room(self, size: int, most: int, own: int = 0) -> None:
        if size > most:
            raise HTTPException(413, f"the body has over {most:,} bytes; send it in parts")
        if self._waiting - own >= MAX_WAITING or self._waiting_bytes > MAX_WAITING_BYTES:
            raise HTTPException(429, "too many requests are waiting", {"Retry-After": "1"})


@lru_cache(256)
def _is_loopback(address: str) -> bool:
    return ipaddress.ip_address(address).is_loopback


@lru_cache(256)
def name_and_port(address: str) -> tuple[str, int | None]:
    """The parts of a host or a URL. The name is empty if it is neither.

    >>> name_and_port("https://NER.example.org:8443/"), name_and_port("[::1]")
    (('ner.example.org', 8443), ('::1', None))
    """
    try:
        parts = urlsplit(address if "//" in address else f"//{address}")
        return parts.hostname or "", parts.port
    except ValueError:
        return "", None


def _check_json(body: bytes) -> None:
    """Python's own parser lets lone surrogates through, and nesting that it cannot write again."""
    try:
        from_json(body, cache_strings=False)
    except ValueError as error:
        raise HTTPException(400, f"the body is not JSON in UTF-8: {error}") from None
