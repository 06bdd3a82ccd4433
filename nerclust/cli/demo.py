from pathlib import Path
from typing import Annotated

from nerclust.cli.output import show
from nerclust.cli.shared import option

_CAVEAT = """\
This is a toy: a few hundred model-written, model-labelled sentences. Its scores mean nothing, and
clusters need far more text to help. For real data, give your own files or these public corpora:

  nerclust cluster ted2020:de-en --tokenize -o clusters
  nerclust train-ner germeval2014:train --dev germeval2014:dev -o baseline
  nerclust train-ner germeval2014:train --dev germeval2014:dev --clusters clusters -o clustered
  nerclust compare baseline clustered"""


def demo(
    output: Annotated[
        str, option("--output", "-o", metavar="DIR", help="Where to write.")
    ] = "demo",
) -> None:
    """Run the whole chain on a toy sample, offline."""
    from nerclust.experiment.demo import ENGLISH, GERMAN, PAGE, run_demo, tag_demo, transfer_demo
    from nerclust.report.terminal import comparisons_text

    show("Clustering a toy sample, and training taggers with and without the clusters.\n")
    show(comparisons_text(run_demo(output)), _CAVEAT, sep="\n\n", end="\n\n")
    for tagger, text, spans in (
        ("The tagger with clusters", GERMAN, tag_demo(output)),
        (
            "An English one, which `transfer` made from German labels,",
            ENGLISH,
            transfer_demo(output),
        ),
    ):
        found = ", ".join(f"{span.text} ({span.type})" for span in spans)
        show(f"{tagger} finds:\n  {text}\n  {found}\n")
    show(f"Open {Path(output, PAGE)} in a browser to see what the tagger gets right and wrong.")
