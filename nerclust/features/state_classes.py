"""Classes of an encoder's states, which any tagger can take as strings."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from nerclust.clusters.folder import has_states, open_clusters, states_file
from nerclust.clusters.vectors import Quantized, nearest, quantize
from nerclust.compiled.arrays import Singles
from nerclust.documents.tokens import normalized
from nerclust.io.files import StrPath
from nerclust.io.stored import read_npz
from nerclust.transformer.source import Source
from nerclust.transformer.transformer import Resources, Sentence, Transformer


class StateClasses(NamedTuple):
    """Several partitions of the same states. Together they tell more than one fine one."""

    transformer: Transformer
    scale: Singles  # the mean and the deviation of each component
    centroids: Quantized  # for each partition, a row for each class

    def of(self, sentences: Sequence[Sentence]) -> list[list[list[str]]]:
        """For each token of each sentence, its class in each partition."""
        found: list[list[list[str]]] = [[] for _ in sentences]
        centroids = self.centroids.astype(np.float32)
        for number, states in self.transformer.states(sentences):
            rows = quantize((states - self.scale[0]) / self.scale[1])
            found[number] = np.stack([nearest(rows, c) for c in centroids], 1).astype(str).tolist()
        return found


def read_state_classes(sources: Sequence[StrPath], language: str | None) -> list[StateClasses]:
    """Those of the `sources` that were made with an encoder."""
    found = []
    for clusters in (open_clusters(path) for path in sources if has_states(path)):
        if content := states_file(clusters, language):
            arrays, source = read_npz(content), Source.stored(clusters.meta["encoder"])
            found.append(StateClasses(Transformer(source), arrays["scale"], arrays["centroids"]))
    return found


def in_context(
    classes: Sequence[StateClasses], sentences: Sequence[Sentence], cache: StrPath | None
) -> Iterator[list[dict[str, str]]]:
    """For each sentence, the features of each token. Without `classes`, it yields nothing."""
    tidy = list(map(normalized, sentences if classes else ()))
    for own in classes:
        own.transformer.use(Resources(cache))
    keys = [f"state{n}.{m}" for n, own in enumerate(classes) for m in range(len(own.centroids))]
    for sentence in zip(*(own.of(tidy) for own in classes), strict=True):
        tokens = zip(*sentence, strict=True)
        yield [dict(zip(keys, chain(*token), strict=True)) for token in tokens]
