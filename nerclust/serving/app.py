"""The routes: the front page, tagging and redaction, and Label Studio's."""

from collections.abc import Iterable
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, Response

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
_NO_FRAMES = {"Content-Security-Policy": "frame-ancestors 'none'"}


def make_app(name: str, base: ServedTagger, retrainer: Retrainer | None) -> FastAPI:
    def current() -> ServedTagger:
        return retrainer.served if retrainer else base

    # FastAPI's own pages load their scripts from the internet.
    app = FastAPI(
        title="nerclust", version=VERSION, docs_url=None, redoc_url=None, responses=_REFUSALS
    )
    front = "".join(page_parts("front.html", {"name": name}))
    tagged = Batcher(lambda documents: [*map(native.write, current().tag(documents))])
    redacted = Batcher(lambda documents: [*map(json_line, current().redact(documents))])

    @app.post("/tag", response_model=TaggedTexts)
    async def tag(body: Texts) -> Response:
        """Find the entities, as `nerclust tag --format spans` does."""
        return _reply(await tagged(_documents(body)))

    @app.post("/redact", response_model=Texts)
    async def redact(body: Texts) -> Response:
        """Replace entities by placeholders. Some will be missed, so a person must check."""
        return _reply(await redacted(_documents(body)))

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


def _documents(body: Texts) -> list[Document]:
    numbered = enumerate(body.documents, 1)
    try:
        records = (dict(text) | {"id": n if text.id is None else text.id} for n, text in numbered)
        return list(map(native.from_record, records))
    except MALFORMED:
        raise DataError('"unlabelled" must be pairs of offsets that lie in the text') from None


def _reply(records: Iterable[str]) -> Response:
    listed = ", ".join(map(str.rstrip, records))
    return Response(f'{{"documents": [{listed}]}}\n', media_type="application/json")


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
