"""Run the whole pipeline on the bundled sample."""

from importlib.resources import files
from pathlib import Path

from nerclust.clustering.cluster import cluster
from nerclust.documents.span import Span
from nerclust.evaluation.comparison import Comparison
from nerclust.io.files import StrPath
from nerclust.runs.compare import compare
from nerclust.runs.run import open_run
from nerclust.tagging.evaluate import evaluate
from nerclust.teaching.crosslingual.transfer import transfer
from nerclust.training.train_ner import train_ner

K = 20  # A few hundred sentences cannot fill the usual 100 classes.
GERMAN = "Gestern reiste Anna Berger für die Deutsche Bahn nach Hamburg."
ENGLISH = "Yesterday Anna Berger travelled to Hamburg for Deutsche Bahn."
PAGE = "mistakes.html"


def run_demo(output: StrPath) -> list[Comparison]:
    """Train taggers with no, monolingual and bilingual clusters, and test the gains over none."""
    folder, sample = Path(output), Path(str(files("nerclust.corpora"))) / "sample"
    german, english = sample / "parallel.de", sample / "parallel.en"
    train, test = sample / "train.conll", sample / "test.conll"
    tables = {
        "baseline": [],
        "monolingual": [cluster(german, folder / "clusters-monolingual", k=K)],
        "bilingual": [cluster([german, english], folder / "clusters-bilingual", k=K)],
    }
    runs = [
        train_ner(train, folder / name, test=test, clusters=clusters, threads=1)
        for name, clusters in tables.items()
    ]
    evaluate(runs[-1], test, html=folder / PAGE)
    return compare(*runs)


def tag_demo(output: StrPath) -> list[Span]:
    return open_run(Path(output, "bilingual")).entities(GERMAN)


def transfer_demo(output: StrPath) -> list[Span]:
    """Train an English tagger from the German labels, and let it tag `ENGLISH`."""
    sample, folder = Path(str(files("nerclust.corpora"))) / "sample", Path(output)
    bitext = [sample / "parallel.en", sample / "parallel.de"]
    clusters = folder / "clusters-bilingual"
    run = transfer(sample / "train.conll", folder / "english", bitext=bitext, clusters=clusters)
    return run.entities(ENGLISH)
