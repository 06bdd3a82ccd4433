"""The `evaluate` command: score a run on labelled data, or any tagger's predictions."""

from pathlib import Path
from typing import Any

from nerclust.documents.document import Document
from nerclust.errors import UsageError
from nerclust.evaluation.predictions import Predictions, read_predictions
from nerclust.evaluation.scores import Scores, score
from nerclust.formats.labelled import read_all, read_options, reconcile
from nerclust.io.files import StrPath
from nerclust.io.folders import check_output_file
from nerclust.io.progress import progress
from nerclust.report.mistakes import write_mistakes
from nerclust.tagging.run_folder import RUNS, load_tagger, training_names


def evaluate(
    predictions: StrPath,
    gold: StrPath | None = None,
    *,
    strict: bool = False,
    html: StrPath | None = None,
    language: str | None = None,
    encoding: str = "utf-8",
    **reading: Any,
) -> Scores:
    """Score a file of `token gold predicted` lines or, if `gold` is given, a run on that data.

    Documents with spans are scored from their raw text. `reading` is as for `read_labelled`.
    """
    options = read_options(encoding=encoding, **reading)
    if html is not None:
        check_output_file(html, [predictions, gold or predictions])
    if gold is not None:
        seen = training_names(predictions, RUNS.open(predictions))
        (labelled,) = read_all([gold], options)
        labelled.warn_of_repairs()
        with progress("Tagging"):
            right = labelled.documents
            found = load_tagger(predictions).tag_copies(right, html is not None, language)
    elif Path(predictions).is_dir():
        raise UsageError(f"give labelled data to score on: nerclust evaluate {predictions} GOLD")
    else:
        read, seen = read_predictions(predictions, encoding, strict), None
        right, found = (
            list(map(Document.from_tokens, read.tokens, side))
            for side in (read.gold, read.predicted)
        )
    for document in found if gold is not None else [*right, *found]:
        reconcile(document, options)
    scores = score(Predictions.of(right, found), "strict" if strict else "conlleval")
    if html is not None:
        title = Path(predictions).resolve().name + (f" on {Path(gold).name}" if gold else "")
        write_mistakes(html, title, scores, right, found, seen)
    return scores
