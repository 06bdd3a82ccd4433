import json
from dataclasses import asdict
from typing import Annotated, Any

import nerclust
from nerclust.cli import shared
from nerclust.cli.output import show
from nerclust.cli.shared import argument, option


@shared.reads_labels
def evaluate(
    source: Annotated[
        str,
        argument("TAGGER|PREDICTIONS", "A tagger, as for tag, or lines of `token gold predicted`."),
    ],
    gold: Annotated[str | None, argument("[GOLD]", "Labelled data for TAGGER to tag.")] = None,
    strict: Annotated[bool, option("--strict", help="Give no credit for ill-formed tags.")] = False,
    as_json: shared.Json = False,
    html: Annotated[
        str | None, option(metavar="FILE", help="Write a page of the mistakes.")
    ] = None,
    language: shared.RawLanguage = None,
    rules: shared.Rules = None,
    threshold: shared.Threshold = None,
    cache: shared.Cache = None,
    threads: shared.Threads = None,
    **reading: Any,
) -> None:
    """Score a tagger on labelled data, or score its predictions."""
    from nerclust.report.terminal import scores_text

    scores = nerclust.evaluate(
        source,
        gold,
        strict=strict,
        html=html,
        language=language,
        rules=rules or (),
        threshold=threshold,
        cache=cache,
        threads=threads,
        **reading,
    )
    show(json.dumps(asdict(scores), indent=2) if as_json else scores_text(scores))
