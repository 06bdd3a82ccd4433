import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import nerclust
from nerclust.cli import shared
from nerclust.cli.shared import argument, comma_list
from nerclust.errors import UsageError


def evaluate(
    source: Annotated[
        str, argument("RUN|PREDICTIONS", "A run folder, or lines of `token gold predicted`.")
    ],
    gold: Annotated[str | None, argument("[GOLD]", "Labelled sentences for RUN to tag.")] = None,
    as_json: shared.Json = False,
    encoding: shared.Encoding = "utf-8",
    token_column: shared.TokenColumn = None,
    tag_column: shared.TagColumn = None,
    tag_names: shared.TagNames = None,
) -> None:
    """Score a run on labelled sentences, or score any tagger's predictions."""
    from nerclust.report.terminal import scores_text

    if gold is not None:
        sentences = nerclust.read_labelled(
            gold,
            encoding=encoding,
            token_column=token_column,
            tag_column=tag_column,
            tag_names=comma_list("--tag-names", tag_names, str) or (),
        )
        scores = nerclust.open_run(source).evaluate(sentences)
    elif Path(source).is_dir():
        raise UsageError(f"give labelled sentences to score on: nerclust evaluate {source} GOLD")
    else:
        scores = nerclust.evaluate(source, encoding=encoding)
    print(json.dumps(asdict(scores), indent=2) if as_json else scores_text(scores))
