"""The aligner's models and symmetrisation methods, by name."""

from dataclasses import dataclass

HEURISTICS = "intersect", "union", "grow-diag", "grow-diag-final", "grow-diag-final-and"
METHODS = *HEURISTICS, "forward", "reverse", "posterior"


@dataclass(frozen=True)
class Model:
    diagonal_passes: int
    hmm_passes: int
    agreement: bool  # train the directions to agree; if not, variational Bayes keeps them sparse
    stem_letters: int
    spelling_weight: float
    symmetrize: str


MODELS = {
    "hmm": Model(3, 3, agreement=True, stem_letters=5, spelling_weight=1, symmetrize="posterior"),
    "diagonal": Model(
        3, 0, agreement=False, stem_letters=5, spelling_weight=0, symmetrize="intersect"
    ),
}
DEFAULT_MODEL = "hmm"
BAYES = "bayes"  # samples phrase pairs, with the help of the default model
MODEL_NAMES = *MODELS, BAYES
