from typing import Annotated

from nerclust.cli.shared import option

_AFTERWORD = """\
This is a toy: a few hundred model-written, model-labelled sentences. Its scores mean nothing, and
clusters need far more text to help. On real data, run:

  nerclust cluster text.de text.en -o clusters
  nerclust train-ner train.conll --test test.conll --seeds 3 -o baseline
  nerclust train-ner train.conll --test test.conll --seeds 3 --clusters clusters -o clustered
  nerclust compare baseline clustered"""


def demo(
    output: Annotated[
        str, option("--output", "-o", metavar="DIR", help="Where to write.")
    ] = "demo",
) -> None:
    """Run the whole chain on a toy sample, offline."""
    from nerclust.experiment.demo import run_demo
    from nerclust.report.terminal import comparisons_text

    print(
        "Clustering a toy sample, and training taggers with and without the clusters.\n", flush=True
    )
    print(comparisons_text(run_demo(output)), _AFTERWORD, sep="\n\n")
