"""Word clusters from plain and translated text, for named-entity taggers on CPUs.

Only the names in `__all__` are public. They load on first use, so importing this is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from nerclust.errors import DataError, NerclustError, UsageError
from nerclust.pickles import register_former_modules
from nerclust.version import VERSION

if TYPE_CHECKING:
    from nerclust.alignment.align import align, score_links, symmetrize
    from nerclust.alignment.gold import LinkScores
    from nerclust.clustering.cluster import cluster
    from nerclust.clusters.folder import Clusters, open_clusters
    from nerclust.documents.document import Document
    from nerclust.documents.iob import Sentence
    from nerclust.documents.span import Relation, Span
    from nerclust.evaluation.comparison import Comparison
    from nerclust.evaluation.results import Results
    from nerclust.evaluation.scores import Scores
    from nerclust.experiment.runner import run_experiment
    from nerclust.formats.convert import convert, write_documents
    from nerclust.formats.labelled import read_documents, read_labelled
    from nerclust.integrations.crf import CRF
    from nerclust.integrations.export import export
    from nerclust.integrations.sklearn import ClusterFeatures, entity_f1
    from nerclust.redaction.redact import redact
    from nerclust.redaction.restore import restore
    from nerclust.redaction.strings import redact_text, restore_text
    from nerclust.runs.compare import compare
    from nerclust.runs.run import Run, open_run
    from nerclust.serving.serve import serve
    from nerclust.taggers.tagger import Tagger
    from nerclust.tagging.evaluate import evaluate
    from nerclust.tagging.opening import open_tagger
    from nerclust.tagging.tag import tag
    from nerclust.teaching.crosslingual.transfer import transfer
    from nerclust.teaching.distil import distil
    from nerclust.teaching.select import select
    from nerclust.training.train_ner import train_ner

__version__ = VERSION
__all__ = [
    "CRF",
    "ClusterFeatures",
    "Clusters",
    "Comparison",
    "DataError",
    "Document",
    "LinkScores",
    "NerclustError",
    "Relation",
    "Results",
    "Run",
    "Scores",
    "Sentence",
    "Span",
    "Tagger",
    "UsageError",
    "align",
    "cluster",
    "compare",
    "convert",
    "distil",
    "entity_f1",
    "evaluate",
    "export",
    "open_clusters",
    "open_run",
    "open_tagger",
    "read_documents",
    "read_labelled",
    "redact",
    "redact_text",
    "restore",
    "restore_text",
    "run_experiment",
    "score_links",
    "select",
    "serve",
    "symmetrize",
    "tag",
    "train_ner",
    "transfer",
    "write_documents",
]

_HOMES = {
    "alignment.align": ["align", "score_links", "symmetrize"],
    "alignment.gold": ["LinkScores"],
    "clustering.cluster": ["cluster"],
    "clusters.folder": ["Clusters", "open_clusters"],
    "teaching.crosslingual.transfer": ["transfer"],
    "teaching.distil": ["distil"],
    "documents.document": ["Document"],
    "documents.iob": ["Sentence"],
    "documents.span": ["Relation", "Span"],
    "formats.convert": ["convert", "write_documents"],
    "formats.labelled": ["read_documents", "read_labelled"],
    "evaluation.comparison": ["Comparison"],
    "evaluation.results": ["Results"],
    "evaluation.scores": ["Scores"],
    "experiment.runner": ["run_experiment"],
    "integrations.crf": ["CRF"],
    "integrations.export": ["export"],
    "integrations.sklearn": ["ClusterFeatures", "entity_f1"],
    "teaching.select": ["select"],
    "redaction.redact": ["redact"],
    "redaction.restore": ["restore"],
    "redaction.strings": ["redact_text", "restore_text"],
    "serving.serve": ["serve"],
    "tagging.evaluate": ["evaluate"],
    "runs.compare": ["compare"],
    "runs.run": ["Run", "open_run"],
    "taggers.tagger": ["Tagger"],
    "tagging.opening": ["open_tagger"],
    "tagging.tag": ["tag"],
    "training.train_ner": ["train_ner"],
}

register_former_modules()


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"nerclust.{module}"), name)
    raise AttributeError(f"module 'nerclust' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
