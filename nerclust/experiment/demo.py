"""Run the whole pipeline on the bundled sample."""

from importlib.resources import files
from pathlib import Path

from nerclust.clustering.cluster import cluster
from nerclust.evaluation.comparison import Comparison
from nerclust.io.files import StrPath
from nerclust.tagging.compare import compare
from nerclust.tagging.train import train_ner

K = 20  # A few hundred sentences cannot fill the usual 100 classes.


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
        train_ner(train, folder / name, test=test, clusters=clusters, seeds=3, threads=1)
        for name, clusters in tables.items()
    ]
    return compare(*runs)
