"""Word clusters from plain and translated text, for named-entity taggers on CPUs.

Only the names in `__all__` are public. They load on first use, so that tagging imports no numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from nerclust.errors import DataError, NerclustError, UsageError
from nerclust.version import VERSION

if TYPE_CHECKING:
    from nerclust.alignment.gold import LinkScores
    from nerclust.alignment.job import align, score_links, symmetrize
    from nerclust.clustering.job import cluster
    from nerclust.corpus.labelled import Sentence, read_labelled
    from nerclust.evaluation.comparison import Comparison
    from nerclust.evaluation.results import Results
    from nerclust.evaluation.scorer import entity_f1
    from nerclust.evaluation.scores import Scores
    from nerclust.experiment.runner import run_experiment
    from nerclust.features.transformer import ClusterFeatures
    from nerclust.tables.export import export
    from nerclust.tables.folder import Clusters, open_clusters
    from nerclust.tagging.crf import Entity
    from nerclust.tagging.judging import compare, evaluate
    from nerclust.tagging.run import Run, open_run
    from nerclust.tagging.training import train_ner

__version__ = VERSION
__all__ = [
    "ClusterFeatures",
    "Clusters",
    "Comparison",
    "DataError",
    "Entity",
    "LinkScores",
    "NerclustError",
    "Results",
    "Run",
    "Scores",
    "Sentence",
    "UsageError",
    "align",
    "cluster",
    "compare",
    "entity_f1",
    "evaluate",
    "export",
    "open_clusters",
    "open_run",
    "read_labelled",
    "run_experiment",
    "score_links",
    "symmetrize",
    "train_ner",
]

_HOMES = {
    "alignment.gold": ["LinkScores"],
    "alignment.job": ["align", "score_links", "symmetrize"],
    "clustering.job": ["cluster"],
    "corpus.labelled": ["Sentence", "read_labelled"],
    "evaluation.comparison": ["Comparison"],
    "evaluation.scorer": ["entity_f1"],
    "evaluation.scores": ["Scores"],
    "evaluation.results": ["Results"],
    "experiment.runner": ["run_experiment"],
    "features.transformer": ["ClusterFeatures"],
    "tables.export": ["export"],
    "tables.folder": ["Clusters", "open_clusters"],
    "tagging.crf": ["Entity"],
    "tagging.judging": ["compare", "evaluate"],
    "tagging.run": ["Run", "open_run"],
    "tagging.training": ["train_ner"],
}


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"nerclust.{module}"), name)
    raise AttributeError(f"module 'nerclust' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
