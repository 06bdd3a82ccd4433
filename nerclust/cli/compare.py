import json
from dataclasses import asdict
from typing import Annotated

import nerclust
from nerclust.cli.shared import Encoding, Json, Seed, argument, option


def compare(
    baseline: Annotated[str, argument("BASELINE", "A run folder, or any tagger's predictions.")],
    candidates: Annotated[list[str], argument("CANDIDATE...", "More of the same.")],
    split: Annotated[
        str | None, option(metavar="dev|test", help="By default test, if all the runs have it.")
    ] = None,
    unit: Annotated[
        str, option(metavar="entity|token|sentence", help="The items of McNemar's test.")
    ] = "entity",
    as_json: Json = False,
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
) -> None:
    """Test whether taggers differ significantly from a baseline."""
    from nerclust.report.terminal import comparisons_text

    results = nerclust.compare(
        baseline, *candidates, split=split, unit=unit, seed=seed, encoding=encoding
    )
    if as_json:
        rows = [asdict(r) | {"significant": r.significant, "verdict": r.verdict} for r in results]
        print(json.dumps({"comparisons": rows}, indent=2))
    else:
        print(comparisons_text(results))
