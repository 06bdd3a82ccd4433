"""The routes of a Label Studio ML backend."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from itertools import starmap
from typing import TypeVar

from fastapi import APIRouter
from fastapi.responses import Response

from nerclust.documents.document import Document
from nerclust.errors import DataError, log
from nerclust.formats.spans import label_studio
from nerclust.io.json_text import json_line
from nerclust.serving.batcher import Batcher
from nerclust.serving.journal import Journal, Origin, origin_of
from nerclust.serving.label_config import LabelConfig, config_for, read_config
from nerclust.serving.retrainer import Retrainer
from nerclust.serving.schemas import Annotation, Event, Setup, Status, Task, Tasks
from nerclust.serving.served import ServedTagger

Read = TypeVar("Read")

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

    async def predict(self, body: Tasks) -> Response:
        """Pre-annotate tasks. The lowest score is that of the task most worth labelling.

        A task without a text gets an empty result.
        """
        config = self._config(body.label_config)
        readers = [(task, partial(config.text_of, task.data)) for task in body.tasks]
        texts = await asyncio.to_thread(_read_each, readers, "get no prediction")
        examined = await self._examine([Document(text or "") for text in texts])
        results = await asyncio.to_thread(list, starmap(partial(_prediction, config), examined))
        return Response(f'{{"results": [{",".join(results)}]}}', media_type="application/json")

    async def webhook(self, event: Event) -> Status:
        """With `--learn`, save what was submitted or forget what was deleted, and train again."""
        if self._retrainer:
            await asyncio.to_thread(self._record, event, self._retrainer.journal)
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

    def _record(self, event: Event, journal: Journal) -> None:
        tasks, annotations = _ids(event.tasks), _ids(event.annotations)
        deletions: dict[str, Callable[[Origin], bool]] = {
            "PROJECT_DELETED": lambda _: True,
            "TASKS_DELETED": lambda origin: origin.task in tasks,
            "ANNOTATIONS_DELETED": lambda origin: origin.annotation in annotations,
        }
        if event.action in _SUBMITTED:
            self._submit(event, journal)
        elif event.action in deletions:
            journal.change(partial(_is_deleted, event.project.id, deletions[event.action]))

    def _submit(self, event: Event, journal: Journal) -> None:
        """Each annotation takes the place of its own earlier state, and of nobody else's."""
        tasks = event.task if isinstance(event.task, list) else [event.task]
        annotations = event.annotation if isinstance(event.annotation, list) else [event.annotation]
        if not len(tasks) == len(annotations) > 0:
            raise DataError("the event lacks its task or its annotation; let the webhook send them")
        project, config = event.project.id, self._config(event.project.label_config)
        pairs = list(zip(tasks, annotations, strict=True))
        cancelled = {Origin(project, task.id, one.id) for task, one in pairs if one.was_cancelled}
        readers = [
            (task, partial(_annotated, config, project, task, one))
            for task, one in pairs
            if not one.was_cancelled
        ]
        new = list(filter(None, _read_each(readers, "are not learned")))
        replaced = set(map(_identity, new))
        journal.change(lambda old: origin_of(old) in cancelled or _identity(old) in replaced, *new)


def _prediction(config: LabelConfig, document: Document, version: str) -> str:
    return json_line(label_studio.prediction(config.with_labels(document), version))


def _ids(deleted: Sequence[Task | Annotation]) -> set[object]:
    return {one.id for one in deleted if one.id is not None}


def _is_deleted(
    project: int | None, is_gone: Callable[[Origin], bool], annotation: Document
) -> bool:
    origin = origin_of(annotation)
    return origin is not None and origin.project == project and is_gone(origin)


def _identity(annotation: Document) -> tuple[Origin | None, str]:
    """Annotations that came without an ID are told apart by their texts."""
    origin = origin_of(annotation)
    return origin, annotation.text if origin and origin.annotation is None else ""


def _annotated(
    config: LabelConfig, project: int | None, task: Task, annotation: Annotation
) -> Document:
    document = config.labelled(config.text_of(task.data), annotation.result or [])
    rank = annotation.model_dump(include={"ground_truth", "updated_at"}, exclude_defaults=True)
    document.id, document.extra = task.id, {"project": project, "annotation": annotation.id, **rank}
    return document


def _read_each(readers: Sequence[tuple[Task, Callable[[], Read]]], fate: str) -> list[Read | None]:
    """What is read of each task, or None for an odd one. It fails only if all are odd.

    Label Studio shows its user no answer, so the odd ones are logged.
    """
    results, faults = list[Read | None](), []
    for task, read in readers:
        try:
            results.append(read())
        except DataError as error:
            results.append(None)
            faults.append(f"task {task.id!r}: {error}")
    if faults:
        log.warning(f"{len(faults):,} of {len(readers):,} tasks {fate}; the first is {faults[0]}")
        if len(faults) == len(readers):
            raise DataError(faults[0])
    return results
