"""The phrase-based translator of Finch et al. (2011). Only the names in `__all__` are public."""

from nerclust.translation.export import export
from nerclust.translation.projection import project
from nerclust.translation.training import train
from nerclust.translation.translate import translate
from nerclust.translation.tuning import tune

__all__ = ["export", "project", "train", "translate", "tune"]
