"""The routes: the front page, tagging and redaction, and Label Studio's."""

import asyncio
from collections.abc import Iterable
from typing import Any

from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, Response
from pydantic import ValidationError

from nerclust.documents.document import Document
from nerclust.errors import DataError, log
from nerclust.formats.records import MALFORMED
from nerclust.formats.spans import native
from nerclust.io.json_text import json_line
from nerclust.report.pages import page_parts
from nerclust.serving.backend import Backend
from nerclust.serving.batcher import Batcher
from nerclust.serving.retrainer import Retrainer
from nerclust.serving.schemas import Refusal, Status, TaggedTexts, Texts
from nerclust.serving.served import ServedTagger
from nerclust.version import VERSION

_REFUSALS: dict[int | str, dict[str, Any]] = {"4XX": {"model": Refusal}}
_TEXTS = {"application/json": {"schema": {"$ref": "#/components/schemas/Texts"}}}
_TAKES_TEXTS = {"requestBody": {"required": True, "content": _TEXTS}}
_QUICK_BYTES = 100_000  # A larger body is read in a thread.
_NO_FRAMES = {"Content-Security-Policy": "frame-ancestors 'none'"}


def make_app(name: str, base: ServedTagger, retrainer: Retrainer | None) -> FastAPI:
    def current() -> ServedTagger:
        return retrainer.served if retrainer else base

    # FastAPI's own pages load their scripts from the internet.
    app = FastAPI(
        title="nerclust", version=VERSION, docs_url=None, redoc_url=None, responses=_REFUSALS
    )
    front = "".join(page_parts("front.html", {"name": name}))
    tagged = Batcher(lambda documents: _encoded(map(native.write, current().tag(documents))))
    redacted = Batcher(lambda documents: _encoded(map(json_line, current().redact(documents))))

    @app.post("/tag", response_model=TaggedTexts, openapi_extra=_TAKES_TEXTS)
    async def tag(request: Request) -> Response:
        """Find the entities, as `nerclust tag --format spans` does."""
        return _reply(await tagged(await _documents(request)))

    @app.post("/redact", response_model=Texts, openapi_extra=_TAKES_TEXTS)
    async def redact(request: Request) -> Response:
        """Replace entities by placeholders. Some will be missed, so a person must check."""
        return _reply(await redacted(await _documents(request)))

    @app.get("/health")
    async def health() -> Status:
        """Say that the server is up. The version changes whenever the answers may."""
        return Status(model_version=current().version)

    @app.get("/", include_in_schema=False)
    async def front_page() -> HTMLResponse:
        return HTMLResponse(front, headers=_NO_FRAMES)

    @app.get("/docs", include_in_schema=False)
    async def api_page() -> HTMLResponse:
        return HTMLResponse("".join(page_parts("api.html", app.openapi())), headers=_NO_FRAMES)

    app.include_router(Backend(current, retrainer).router)
    app.exception_handler(RequestValidationError)(_invalid)
    app.exception_handler(DataError)(_unusable)
    app.exception_handler(OSError)(_unsaved)
    return app


async def _documents(request: Request) -> list[Document]:
    """FastAPI's own reading of a body would take as long as tagging a sentence."""
    body = await request.body()
    return _parsed(body) if len(body) < _QUICK_BYTES else await asyncio.to_thread(_parsed, body)


def _parsed(body: bytes) -> list[Document]:
    try:
        numbered = enumerate(Texts.model_validate_json(body).documents, 1)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        if first["type"] == "json_invalid":
            raise HTTPException(
                400, f"the body is not JSON in UTF-8: {first['ctx']['error']}"
            ) from None
        raise RequestValidationError([{**first, "loc": ("body", *first["loc"])}]) from None
    try:
        records = (dict(text) | {"id": n if text.id is None else text.id} for n, text in numbered)
        return list(map(native.from_record, records))
    except MALFORMED:
        raise DataError('"unlabelled" must be pairs of offsets that lie in the text') from None


def _encoded(lines: Iterable[str]) -> list[bytes]:
    return [line.rstrip().encode() for line in lines]


def _reply(records: Iterable[bytes]) -> Response:
    return Response(b'{"documents": [%s]}\n' % b", ".join(records), media_type="application/json")


async def _invalid(_: Request, error: RequestValidationError) -> Response:
    """FastAPI's own reply would repeat the whole input."""
    first = error.errors()[0]
    detail = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    return JSONResponse({"detail": detail}, 413 if first["type"].endswith("too_long") else 422)


async def _unusable(_: Request, error: DataError) -> Response:
    return JSONResponse({"detail": str(error)}, 422)


async def _unsaved(_: Request, error: OSError) -> Response:
    log.warning(f"{error.filename}: an annotation could not be saved: {error.strerror}")
    return JSONResponse({"detail": f"the annotation could not be saved: {error.strerror}"}, 507)
