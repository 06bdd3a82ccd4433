"""What a training has made, and the one place where that becomes a run."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from nerclust.crf.frontend import Frontend
from nerclust.crf.learners.learner import Algorithm
from nerclust.documents.document import Document
from nerclust.documents.iob import tagged_sentences
from nerclust.evaluation.curve import Point
from nerclust.formats.labelled import Labelled
from nerclust.io.stored import NewFiles
from nerclust.report.plots import can_plot, curve_png
from nerclust.runs.folder import CURVE, RUNS, save_crf, save_results, stored_glossary
from nerclust.runs.run import Run
from nerclust.taggers.crf import CrfStep
from nerclust.training.feature_choice import features_of
from nerclust.training.jobs import Trained
from nerclust.training.recipe import Recipe


@dataclass(frozen=True)
class Split:
    """The sources of training, of dev or of test, and their documents with tokens."""

    sources: Sequence[Labelled]
    documents: Sequence[Document]

    @cached_property
    def description(self) -> dict[str, object]:
        """Its names, its size and a checksum, for meta.json."""
        sentences = tagged_sentences(self.documents)
        content = json.dumps([(sentence.tokens, sentence.tags) for sentence in sentences])
        checksum = hashlib.sha256(content.encode()).hexdigest()
        names = ", ".join(Path(source.name).name for source in self.sources)
        return {"file": names, "sentences": len(sentences), "content_sha256": checksum}


@dataclass(frozen=True)
class Training:
    """The result of `train`.

    Attributes:
        algorithm: The recipe's, with the settings that tuning has chosen.
        results: Each seed's models and predictions.
        splits: `train`, and each held-out split.
    """

    recipe: Recipe
    algorithm: Algorithm
    frontend: Frontend
    results: Sequence[Trained]
    splits: Mapping[str, Split]
    curve: Sequence[Point] | None

    def crf(self) -> CrfStep:
        """The first seed's tagger."""
        return CrfStep(self.frontend, self.results[0].cascade)

    def as_run(self, learned_from: Mapping[str, Any] | None = None, **more: Any) -> Run:
        """A run in memory, with the first seed's models and everyone's predictions.

        Its meta.json also gets `more`. `learned_from` describes the inputs that the training
        documents were made of, if they were not given as they are.
        """
        recipe, crf, files = self.recipe, self.crf(), NewFiles()
        start, splits = recipe.start, sorted(self.results[0].predictions)
        options = {
            "algorithm": self.algorithm.name,
            "settings": self.algorithm.settings,
            "tune": recipe.tune,
            "seed": recipe.seed,
            "seeds": recipe.seeds,
            "folds": recipe.folds,
            "weight": list(recipe.weights),
            **(features_of(start) if start else recipe.features.description()),
            "incomplete": any(one.incomplete for one in self.splits["train"].documents),
            "context": crf.reads_documents,
            "init": start and Path(start.name).resolve().name,
        }
        meta = {"splits": splits, "learner": self.algorithm.learner, "options": options, **more}
        meta["inputs"] = dict(learned_from or {"train": self.splits["train"].description})
        meta["inputs"] |= {
            role: one.description for role, one in self.splits.items() if role != "train"
        }
        if self.curve is not None:
            meta["curve"] = [point._asdict() for point in self.curve]
            if can_plot():
                files[CURVE] = curve_png(self.curve)
        earlier = stored_glossary(start.files) if start else None
        meta |= save_crf(crf, self.splits["train"].documents, earlier, files)
        predictions = {
            split: [seed.predictions[split] for seed in self.results] for split in splits
        }
        save_results(
            [seed.cascade.layers[0].history for seed in self.results],
            predictions,
            recipe.keep_text,
            files,
        )
        return Run(None, RUNS.described(meta, files), files)
