"""The routes of a Label Studio ML backend."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from fastapi import APIRouter, HTTPException

from nerclust.documents.document import Document
from nerclust.errors import DataError
from nerclust.formats.spans import label_studio
from nerclust.serving.batcher import Batcher
from nerclust.serving.label_config import LabelConfig, config_for, read_config
from nerclust.serving.retrainer import Retrainer
from nerclust.serving.schemas import MAX_CHARACTERS, Event, Setup, Status, Task, Tasks
from nerclust.serving.served import ServedTagger

_PATIENCE, _PAUSE = 2.0, 0.02  # seconds. Label Studio gives `/setup` 3.
_SUBMITTED = "ANNOTATION_CREATED", "ANNOTATIONS_CREATED", "ANNOTATION_UPDATED"


class Backend:
    """The routes that Label Studio calls, for whichever tagger is `current`."""

    def __init__(self, current: Callable[[], ServedTagger], retrainer: Retrainer | None) -> None:
        self._current, self._retrainer, self._examine = current, retrainer, Batcher(self._examined)
        self._last_config: str | None = None
        self.router = APIRouter(tags=["Label Studio"])
        for route in self.setup, self.predict, self.webhook:
            self.router.add_api_route(f"/{route.__name__}", route, methods=["POST"])

    async def setup(self, body: Setup) -> Status:
        """Check that the project's labels fit the tagger."""
        config, types = self._config(body.config), self._current().types
        if types and not (self._retrainer or {*config.types} & {*types}):
            raise DataError(
                f"none of the project's labels is among the tagger's types, {', '.join(types)}; "
                'give a label the attribute predicted_values="TYPE", or see `serve --print-config`'
            )
        self._last_config = body.config or self._last_config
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
        if self._retrainer:
            await asyncio.to_thread(self._record, event, self._retrainer)
            self._retrainer.notify()
        return Status(model_version=self._current().version)

    def _examined(self, documents: Sequence[Document]) -> list[tuple[Document, str]]:
        served = self._current()
        return [(document, served.version) for document in served.tag(documents, doubts=True)]

    def _config(self, given: str | None) -> LabelConfig:
        return read_config(given or self._last_config or config_for(self._current().types))

    async def _catch_up(self) -> None:
        """Label Studio calls `/setup` before each task, which should profit from the last one."""
        for _ in range(round(_PATIENCE / _PAUSE)):
            if not (self._retrainer and self._retrainer.is_behind):
                return
            await asyncio.sleep(_PAUSE)

    def _record(self, event: Event, retrainer: Retrainer) -> None:
        project = event.project.id
        if event.action == "ANNOTATIONS_DELETED":
            gone = [(project, one.id) for one in event.annotations if one.id is not None]
            retrainer.journal.change(
                lambda old: (old.extra.get("project"), old.extra.get("annotation")) in gone
            )
        elif event.action in _SUBMITTED:
            new = {(project, document.text): document for document in self._submitted(event)}
            retrainer.journal.change(
                lambda old: (old.extra.get("project"), old.text) in new, *new.values()
            )

    def _submitted(self, event: Event) -> Iterator[Document]:
        tasks = event.task if isinstance(event.task, list) else [event.task]
        annotations = event.annotation if isinstance(event.annotation, list) else [event.annotation]
        if not len(tasks) == len(annotations) > 0:
            raise DataError("the event lacks its task or its annotation; let the webhook send them")
        config = self._config(event.project.label_config)
        for task, annotation in zip(tasks, annotations, strict=True):
            if not annotation.was_cancelled:
                text = _text(task, config)
                keys = {"project": event.project.id, "annotation": annotation.id}
                spans = config.spans_of(text, annotation.result)
                yield Document(text, spans, id=task.id, extra=keys, labelled_types=config.types)


def _text(task: Task, config: LabelConfig) -> str:
    if len(text := config.text_of(task.data)) > MAX_CHARACTERS:
        raise HTTPException(413, f"a task's text has over {MAX_CHARACTERS:,} characters")
    return text
