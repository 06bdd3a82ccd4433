"""Entity precision, recall and F1, as conlleval counts them."""

from dataclasses import dataclass

from nerclust.documents.iob import OUTSIDE
from nerclust.errors import log
from nerclust.evaluation.predictions import Predictions
from nerclust.version import VERSION


@dataclass(frozen=True)
class Score:
    """In percent. `support` is the number of gold entities."""

    precision: float
    recall: float
    f1: float
    support: int


@dataclass(frozen=True)
class Scores(Score):
    """Over all entities, and for each type. `signature` says what was scored, and how."""

    types: dict[str, Score]
    signature: str


def score(predictions: Predictions, mode: str = "conlleval") -> Scores:
    from seqeval.metrics import classification_report

    tags = predictions.gold, predictions.predicted
    gold, found = ({tag[2:] for each in side for tag in each if tag != OUTSIDE} for side in tags)
    names = sorted(gold | found)
    if gold and found and not gold & found:
        log.warning(f"no predicted type is a gold one: {sorted(found)} against {sorted(gold)}")
    signature = f"mode:{mode}|data:{predictions.data_hash()}|version:{VERSION}"
    if not names:
        return Scores(0.0, 0.0, 0.0, 0, {}, signature)
    report = classification_report(*tags, output_dict=True, zero_division=0)

    def row(name: str) -> tuple[float, float, float, int]:
        values = report[name]
        precision, recall, f1 = (
            100 * float(values[k]) for k in ("precision", "recall", "f1-score")
        )
        return precision, recall, f1, int(values["support"])

    return Scores(*row("micro avg"), {name: Score(*row(name)) for name in names}, signature)
