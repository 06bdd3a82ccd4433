"""The aligner's models and symmetrisation methods, by name."""

from dataclasses import dataclass, replace

HEURISTICS = "intersect", "union", "grow-diag", "grow-diag-final", "grow-diag-final-and"
METHODS = *HEURISTICS, "forward", "reverse", "posterior"


@dataclass(frozen=True)
class AlignmentModel:
    diagonal_passes: int
    hmm_passes: int
    agreement: bool  # train the directions to agree; if not, variational Bayes keeps them sparse
    stem_letters: int
    spelling_weight: float
    symmetrize: str
    least_share: float = 1e-3  # of either stem's first counts, for a pair to enter the t-table
    least_probability: float = 1e-6  # A pair that falls below this in both directions leaves it.


_HMM = AlignmentModel(
    3, 3, agreement=True, stem_letters=5, spelling_weight=1, symmetrize="posterior"
)
MODELS = {
    "hmm": _HMM,
    "quick": replace(
        _HMM, diagonal_passes=0, hmm_passes=1, least_share=2e-3, least_probability=1e-3
    ),
    "diagonal": AlignmentModel(
        3, 0, agreement=False, stem_letters=5, spelling_weight=0, symmetrize="intersect"
    ),
}
DEFAULT_MODEL = "hmm"
BAYES = "bayes"  # samples phrase pairs, with the help of the default model
MODEL_NAMES = *MODELS, BAYES
