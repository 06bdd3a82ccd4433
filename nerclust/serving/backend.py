"""The routes of a Label Studio ML backend."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any

from fastapi import APIRouter, HTTPException

from nerclust.documents.document import Document
from nerclust.errors import DataError
from nerclust.formats.spans import label_studio
from nerclust.serving.batcher import Batcher
from nerclust.serving.label_config import LabelConfig, config_for, read_config
from nerclust.serving.learner import LABELLED_TYPES, Learner
from nerclust.serving.model import Model
from nerclust.serving.schemas import MAX_CHARACTERS, Event, Setup, Status, Task, Tasks

_PATIENCE, _PAUSE = 2.0, 0.02  # seconds. Label Studio gives `/setup` 3.
_SUBMITTED = "ANNOTATION_CREATED", "ANNOTATION_UPDATED"


class Backend:
    def __init__(self, current: Callable[[], Model], learner: Learner | None) -> None:
        self._current, self._learner, self._examine = current, learner, Batcher(self._examined)
        self._last_config: str | None = None
        self.router = APIRouter(tags=["Label Studio"])
        for route in self.setup, self.predict, self.webhook:
            self.router.add_api_route(f"/{route.__name__}", route, methods=["POST"])

    async def setup(self, body: Setup) -> Status:
        """Check that the project's labels fit the tagger."""
        types = self._current().types
        if not (self._learner or {*self._config(body.config).types} & {*types}):
            raise DataError(
                f"none of the project's labels is among the tagger's types, {', '.join(types)}; "
                'give a label the attribute predicted_values="TYPE", or see `serve --print-config`'
            )
        self._last_config = body.config or self._last_config
        self._config(None)
        await self._catch_up()
        return Status(model_version=self._current().version)

    async def predict(self, body: Tasks) -> dict[str, Any]:
        """Pre-annotate tasks. The lowest score is that of the task most worth labelling."""
        config = self._config(body.label_config)
        examined = await self._examine([Document(_text(task, config)) for task in body.tasks])
        results = [label_studio.prediction(config.with_labels(d), name) for d, name in examined]
        return {"results": results}

    async def webhook(self, event: Event) -> Status:
        """With `--learn`, save a submitted annotation or forget a deleted one, and train again."""
        if self._learner:
            await asyncio.to_thread(self._record, event, self._learner)
            self._learner.notify()
        return Status(model_version=self._current().version)

    def _examined(self, documents: Sequence[Document]) -> list[tuple[Document, str]]:
        model = self._current()
        return [(document, model.version) for document in model.with_doubts(documents)]

    def _config(self, given: str | None) -> LabelConfig:
        return read_config(given or self._last_config or config_for(self._current().types))

    async def _catch_up(self) -> None:
        """Label Studio calls `/setup` before each task, which should profit from the last one."""
        for _ in range(round(_PATIENCE / _PAUSE)):
            if not (self._learner and self._learner.is_behind):
                return
            await asyncio.sleep(_PAUSE)

    def _record(self, event: Event, learner: Learner) -> None:
        project = event.project.id
        if event.action == "ANNOTATIONS_DELETED":
            gone = [(project, own.id) for own in event.annotations if own.id is not None]
            learner.journal.change(
                lambda old: (old.extra.get("project"), old.extra.get("annotation")) in gone
            )
        elif event.action in _SUBMITTED and (new := self._submitted(event)):
            learner.journal.change(
                lambda old: (old.extra.get("project"), old.text) == (project, new.text), new
            )

    def _submitted(self, event: Event) -> Document | None:
        if not (event.task and event.annotation):
            raise DataError("the event lacks its task or its annotation; let the webhook send them")
        if event.annotation.was_cancelled:
            return None
        config = self._config(event.project.label_config)
        text = _text(event.task, config)
        own = [
            r for r in event.annotation.result if r.get("to_name", config.object) == config.object
        ]
        spans = config.with_types(label_studio.annotated_spans(text, own))
        extra = {"project": event.project.id, "annotation": event.annotation.id}
        return Document(
            text, spans, id=event.task.id, extra={**extra, LABELLED_TYPES: config.types}
        )


def _text(task: Task, config: LabelConfig) -> str:
    if len(text := config.text_of(task.data)) > MAX_CHARACTERS:
        raise HTTPException(413, f"a task's text has over {MAX_CHARACTERS:,} characters")
    return text
