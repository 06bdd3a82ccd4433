"""Train on one set of labels in several ways: with seeds, folds, settings and shares of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, pairwise
from random import Random
from statistics import fmean

from nerclust.crf.cascade import Lessons
from nerclust.crf.frontend import Frontend
from nerclust.crf.learners.learner import Algorithm
from nerclust.crf.learners.registry import learner_named
from nerclust.documents.document import Document
from nerclust.errors import log
from nerclust.evaluation.curve import Point
from nerclust.evaluation.scores import score
from nerclust.training.folds import Fold, rejoined
from nerclust.training.jobs import Job, Splits, Trained, run_jobs
from nerclust.training.recipe import Recipe

_HALVINGS = 4


@dataclass(frozen=True)
class Trials:
    """One training set and what it is scored on. With `folds`, their predictions are `dev`."""

    recipe: Recipe
    frontend: Frontend
    lessons: Lessons
    held_out: Splits
    folds: Sequence[Fold]

    def train(self, description: str, settings: Sequence[tuple[Algorithm, int]]) -> list[Trained]:
        """Train on all the data, and on each fold, with each algorithm and seed."""
        recipe, parts = self.recipe, [(self.lessons, self.held_out)]
        for fold in self.folds:
            parts.append((self.lessons.limited_to(fold.training), {"dev": fold.documents}))
        spare = recipe.threads >= 2 * len(settings) * len(parts)
        parts = [
            (own._replace(data=own.data._replace(has_spare_core=spare)), tests)
            for own, tests in parts
        ]
        learn = recipe.start.model.cascade.adapted if recipe.start else recipe.learn
        jobs = [
            Job(partial(learn, lessons, algorithm, seed), self.frontend, tests)
            for algorithm, seed in settings
            for lessons, tests in parts
        ]
        in_threads = learner_named(recipe.algorithm.learner).releases_gil
        trained, results = run_jobs(description, jobs, recipe.threads, in_threads), []
        for first in range(0, len(jobs), len(parts)):
            whole, *folds = trained[first : first + len(parts)]
            if folds:
                tagged = [fold.predictions["dev"] for fold in folds]
                whole.predictions["dev"] = rejoined(self.folds, tagged)
            results.append(whole)
        return results

    def tuned(self, algorithm: Algorithm, seed: int) -> tuple[Algorithm, list[Trained]]:
        """The variant that is best on dev, and its result."""
        variants = algorithm.variants()
        results = self.train("Tuning", [(variant, seed) for variant in variants])
        scores = [score(result.predictions["dev"]).f1 for result in results]
        best = scores.index(max(scores))
        for number, (variant, f1) in enumerate(zip(variants, scores, strict=True)):
            tried = ", ".join(f"{key} {variant.settings[key]:g}" for key in variant.grid)
            log.info(f"{tried}: dev F1 {f1:.2f}{', chosen' if number == best else ''}")
        return variants[best], [results[best]]

    def curve(
        self,
        documents: Sequence[Document],
        algorithm: Algorithm,
        seed: int,
        whole: Sequence[Trained],
    ) -> list[Point]:
        """Dev F1 with ever half as many sentences, as a mean over as many seeds as `whole` has.

        Each seed shuffles the `documents`, and takes the first sentences.
        """
        edges = accumulate((len(document.sentence_ends) for document in documents), initial=0)
        ranges, learned = list(pairwise(edges)), {*self.lessons.data.sentences}
        seeds, points = range(seed, seed + len(whole)), []
        shuffled = (Random(n).sample(ranges, len(ranges)) for n in seeds)
        orders = [[n for pair in row for n in range(*pair) if n in learned] for row in shuffled]
        for count in (len(learned) >> halvings for halvings in range(_HALVINGS, -1, -1)):
            smaller = [self._limited_to(order[:count]) for order in orders]
            if not (count and all(fold.training for one in smaller for fold in one.folds)):
                continue
            pairs = zip(smaller, seeds, strict=True)
            trained = (one.train(f"{count:,} sentences", [(algorithm, n)])[0] for one, n in pairs)
            f1 = fmean(
                score(t.predictions["dev"]).f1
                for t in (whole if count == len(learned) else trained)
            )
            tokens = fmean(sum(len(self.lessons.data.tags[n]) for n in o[:count]) for o in orders)
            points.append(Point(count, round(tokens), f1))
        return points

    def _limited_to(self, sentences: Sequence[int]) -> "Trials":
        kept = {*sentences}
        folds = [f._replace(training=[n for n in f.training if n in kept]) for f in self.folds]
        held_out = {split: test for split, test in self.held_out.items() if split == "dev"}
        return replace(
            self, lessons=self.lessons.limited_to(sentences), held_out=held_out, folds=folds
        )
