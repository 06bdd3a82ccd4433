"""The `evaluate` command: score a run on labelled data, or any tagger's predictions."""

from dataclasses import replace
from pathlib import Path
from typing import Unpack

from nerclust.documents.document import Document, document_batches
from nerclust.errors import UsageError
from nerclust.evaluation.covers import Cover, covers
from nerclust.evaluation.predictions import read_predictions
from nerclust.evaluation.scores import Scores, score
from nerclust.formats.labelled import chosen_types, read_all
from nerclust.formats.options import Reading, ReadOptions, read_options
from nerclust.io.files import StrPath, StrPaths, path_list
from nerclust.io.folders import check_output_file
from nerclust.io.progress import track
from nerclust.report.mistakes import write_mistakes
from nerclust.runs.folder import training_names
from nerclust.runs.run import Run, open_run


def evaluate(
    run: StrPath | None = None,
    gold: StrPath | None = None,
    *,
    predictions: StrPath | None = None,
    strict: bool = False,
    html: StrPath | None = None,
    language: str | None = None,
    rules: StrPaths = (),
    threshold: float | None = None,
    cache: StrPath | None = None,
    **reading: Unpack[Reading],
) -> Scores:
    """Score a run on labelled data, or score any tagger's predictions. Every gold entity counts.

    Args:
        run: A run folder. Given alone, this argument stands for `predictions`.
        gold: The labelled data that the run is to tag. Documents with spans are scored from their
            raw text.
        predictions: A file with `token gold predicted` on each line.
        strict: Whether an entity gets no credit if its predicted tags break their scheme.
        html: A file to write a page of the mistakes to.
        language: Whose rules split raw text, if not as the training data was split.
        rules: As for `tag`.
        threshold: As for `tag`.
        cache: As for `tag`.
        **reading: As for `read_documents`.

    >>> scores = evaluate(run=run, gold="test.conll")
    >>> scores == evaluate(predictions=run.path / "test.predictions.conll")
    True
    """
    options, source = read_options(reading, evaluate), predictions if run is None else run
    if source is None or (run is not None and predictions is not None):
        raise UsageError("give either a run and its gold data, or a file of predictions")
    if html is not None:
        check_output_file(html, [source, gold or source, *path_list(rules)])
    if gold is not None:
        opened = open_run(
            source, rules=rules, threshold=threshold, encoding=options.encoding, cache=cache
        )
        documents, thresholds = _examined(opened, gold, options, language)
        seen = training_names(opened.path, opened.meta)
    elif Path(source).is_dir():
        raise UsageError(f"give labelled data to score on: nerclust evaluate {Path(source)} GOLD")
    elif rules or threshold is not None:
        raise UsageError("--rules and --threshold need a run; these predictions are made already")
    else:
        documents, seen, thresholds = read_predictions(source, options.encoding, strict), None, []
        for document in documents:
            document.spans = chosen_types(document.spans, options)
    for document in documents:
        document.predicted = chosen_types(document.entities, options)
    scores = replace(score(documents, "strict" if strict else "conlleval"), thresholds=thresholds)
    if html is not None:
        title = Path(source).resolve().name + (f" on {Path(gold).name}" if gold else "")
        write_mistakes(html, title, scores, documents, seen)
    return scores


def predict_file(
    run: Run, gold: StrPath, options: ReadOptions, language: str | None = None
) -> list[Document]:
    """The labelled documents of a file, with the run's predictions."""
    return _examined(run, gold, options, language)[0]


def _examined(
    run: Run, gold: StrPath, options: ReadOptions, language: str | None
) -> tuple[list[Document], list[Cover]]:
    (file,) = read_all([gold], options)
    batches, tagger = list(document_batches(file.labelled())), run.tagger
    file.warn()
    if options.types:
        kept = (t for t in tagger.cascade.types if options.rename.get(t, t) in options.types)
        tagger = replace(tagger, types=list(kept))
    examined = [
        own for batch in track(batches, "Tagging") for own in tagger.examine(batch, language)
    ]
    return [document for document, _ in examined], covers(examined)
