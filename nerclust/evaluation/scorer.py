"""Entity F1 for scikit-learn's model selection."""

from collections.abc import Sequence
from typing import Any

from nerclust.corpus.tags import to_iob2
from nerclust.errors import UsageError
from nerclust.evaluation.predictions import Predictions
from nerclust.evaluation.significance import entity_counts, f1_of


def entity_f1(estimator: Any, X: Any, y: Sequence[Sequence[str]]) -> float:
    """From 0 to 1, for `scoring=`. The `score` of sklearn-crfsuite's CRF is token accuracy."""
    gold, predicted = ([to_iob2(tags) for tags in side] for side in (y, estimator.predict(X)))
    if list(map(len, gold)) != list(map(len, predicted)):
        raise UsageError("y must have a tag for each token of each sentence")
    return float(f1_of(entity_counts(Predictions([], gold, predicted)).sum(axis=0))) / 100
