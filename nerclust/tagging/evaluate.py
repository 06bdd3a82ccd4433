"""The `evaluate` command: score a tagger on labelled data, or its predictions."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from nerclust.documents.document import Document
from nerclust.errors import UsageError
from nerclust.evaluation.covers import covers
from nerclust.evaluation.predictions import has_words, read_predictions
from nerclust.evaluation.scores import Scores, score
from nerclust.formats.in_memory import Data, InMemory, Input, input_name, one_input, paths_among
from nerclust.formats.labelled import read_all
from nerclust.formats.options import Reading, ReadOptions, chosen_types, read_options
from nerclust.io.files import StrPath, StrPaths
from nerclust.io.folders import check_output_file
from nerclust.report.mistakes import write_mistakes
from nerclust.runs.folder import training_names
from nerclust.runs.run import Run
from nerclust.taggers.step import Request
from nerclust.taggers.tagger import Tagger
from nerclust.tagging.opening import AnyTagger, names_tagger, open_tagger


def evaluate(
    run: AnyTagger | Data | None = None,
    gold: Data | None = None,
    *,
    predictions: Data | None = None,
    strict: bool = False,
    html: StrPath | None = None,
    language: str | None = None,
    rules: StrPaths = (),
    threshold: float | None = None,
    cache: StrPath | None = None,
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> Scores:
    """Score a tagger on labelled data, or score its predictions. Every gold entity counts.

    Args:
        run: Any tagger, as for `open_tagger`. Given alone, this argument stands for `predictions`.
        gold: The labelled data that it is to tag. Documents with spans are scored from their
            raw text.
        predictions: A file with `token gold predicted` on each line, or `Document`s from
            `predict`.
        strict: Whether an entity gets no credit if its predicted tags break their scheme.
        html: A file to write a page of the mistakes to.
        language: Whose rules split raw text, if not as the training data was split.
        rules: As for `tag`.
        threshold: As for `tag`.
        cache: As for `tag`.
        threads: How many cores an encoder or a Hugging Face model uses; by default all.
        **reading: As for `read_documents`.

    >>> scores = evaluate(run=run, gold="test.conll")
    >>> scores == evaluate(predictions=run.path / "test.predictions.conll")
    True
    """
    options, seen = read_options(reading, evaluate), None
    given: Any = predictions if run is None else run
    if given is None or (run is not None and predictions is not None):
        raise UsageError("give either a tagger and its gold data, or its predictions")
    if gold is None:
        _check_predictions(given, bool(rules) or threshold is not None)
        source = one_input(given, "predictions")
        _check_page(html, [source])
        documents, title = _predictions(source, options, strict), Path(input_name(source)).name
        if html is not None and not has_words(documents):
            raise UsageError(f"{title} has no words for a page; give the run and its gold data")
    else:
        tagger = open_tagger(
            given,
            rules=rules,
            threshold=threshold,
            encoding=options.encoding,
            cache=cache,
            threads=threads,
        )
        source = one_input(gold, "gold")
        _check_page(html, [source, *tagger.source_files])
        documents = predict_labelled(tagger, source, options, language)
        title = f"{Path(tagger.name).resolve().name} on {Path(input_name(source)).name}"
        if isinstance(tagger, Run):
            seen = training_names(tagger.files, tagger.meta)
    for document in documents:
        document.predicted = chosen_types(document.entities, options)
    scores = score(documents, "strict" if strict else "conlleval")
    if gold is not None and tagger.model.has_chances:
        scores = replace(scores, thresholds=covers(documents))
    if html is not None:
        write_mistakes(html, title, scores, documents, seen)
    return scores


def predict_labelled(
    tagger: Tagger, gold: Input, options: ReadOptions, language: str | None = None
) -> list[Document]:
    """The labelled documents of an input, with the tagger's predictions and chances."""
    (file,) = read_all([gold], options)
    documents = file.labelled()
    file.warn()
    types = [type for type in tagger.model.types if options.rename.get(type, type) in options.types]
    return tagger.apply_with_progress(
        documents, Request(chances=True, language=language, types=types)
    )


def _check_predictions(given: object, has_steps: bool) -> None:
    if names_tagger(given):
        raise UsageError("give labelled data to score on: nerclust evaluate TAGGER GOLD")
    if has_steps:
        raise UsageError(
            "--rules and --threshold need a tagger; these predictions are made already"
        )


def _predictions(given: Input, options: ReadOptions, strict: bool) -> list[Document]:
    if isinstance(given, InMemory):
        documents = read_all([given], options)[0].labelled()
        if any(document.predicted is None for document in documents):
            raise UsageError("these documents have no predictions; call `evaluate(tagger, gold)`")
        return documents
    documents = read_predictions(given, options.encoding, strict)
    for document in documents:
        document.spans = chosen_types(document.spans, options)
    return documents


def _check_page(html: StrPath | None, inputs: list[Input]) -> None:
    if html is not None:
        check_output_file(html, paths_among(inputs))
