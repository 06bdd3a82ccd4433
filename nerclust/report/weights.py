"""What a run has learned: the strongest named features of each entity type."""

from collections.abc import Iterator, Sequence

import numpy as np

from nerclust.compiled.arrays import Ints, Singles
from nerclust.compiled.hashing import HashIndex
from nerclust.documents.strings import Strings
from nerclust.documents.tags import OUTSIDE
from nerclust.errors import printable, require_choice
from nerclust.features.glossary import Glossary

_SHOWN = 12


def weights_text(
    keys: Ints, weights: Singles, labels: Sequence[str], glossary: Glossary, types: Sequence[str]
) -> Iterator[str]:
    """A feature's strength is its best weight for the type's tags, less its weight for `O`."""
    features = glossary.names
    weights = weights[HashIndex(keys).rows(Strings.of(features).hashes())]
    outside = weights[:, labels.index(OUTSIDE)] if OUTSIDE in labels else 0
    present = sorted({label[2:] for label in labels if label != OUTSIDE})
    for name in types or present:
        require_choice("the type", name, present)
        strengths = weights[:, [label[2:] == name for label in labels]].max(axis=1) - outside
        yield printable(name)
        for row in np.argsort(-strengths, kind="stable")[:_SHOWN].tolist():
            words = glossary.examples_of(features[row])
            examples = f"  ({', '.join(words)})" if words else ""
            yield printable(f"  {strengths[row]:5.2f}  {features[row]}{examples}")
        yield ""
