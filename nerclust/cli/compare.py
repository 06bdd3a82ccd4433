import json
from dataclasses import asdict
from typing import Annotated

from nerclust.cli.output import show
from nerclust.cli.shared import Encoding, Html, Json, Seed, argument, option
from nerclust.errors import UsageError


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
    html: Html = None,
    gold: Annotated[
        str | None, option(metavar="FILE", help="The labelled data, for the words on that page.")
    ] = None,
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
) -> None:
    """Test whether taggers differ significantly from a baseline."""
    from nerclust.evaluation.comparison import compare_systems
    from nerclust.formats.labelled import Labelled
    from nerclust.formats.options import ReadOptions
    from nerclust.io.folders import check_output_file
    from nerclust.report.comparison import write_comparison
    from nerclust.report.terminal import comparisons_text
    from nerclust.runs.compare import read_systems

    if html is not None:
        check_output_file(html, [baseline, *candidates, gold or baseline])
    elif gold is not None:
        raise UsageError("--gold gives the words for the page of --html")
    systems, split = read_systems([baseline, *candidates], split, encoding)
    results = compare_systems(systems[0], systems[1:], split, unit, seed)
    if html is not None:
        labelled = (
            Labelled(gold, ReadOptions(encoding=encoding, empty="labelled")).labelled()
            if gold
            else []
        )
        write_comparison(html, systems, results, seed, labelled)
    if as_json:
        keys = "significant", "verdict", "disagreement"
        rows = [asdict(test) | {key: getattr(test, key) for key in keys} for test in results]
        show(json.dumps({"comparisons": rows}, indent=2))
    else:
        show(comparisons_text(results))
