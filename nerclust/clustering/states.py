"""Learn classes of an encoder's states, from a sample of each language's text."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np
from threadpoolctl import threadpool_limits

from nerclust.clustering.vectors.reduce import k_means
from nerclust.clusters.folder import Contents
from nerclust.clusters.vectors import quantize
from nerclust.io.npz import Arrays
from nerclust.io.progress import track
from nerclust.text.collection import Collection
from nerclust.text.sampling import sampled_sentences
from nerclust.transformer.scale import moments_of
from nerclust.transformer.transformer import Sentence, Transformer

_TOKENS, _PARTITIONS, _CLASSES = 50_000, 12, 200


def add_states(
    contents: Contents, collection: Collection, transformer: Transformer, seed: int
) -> None:
    contents.meta["encoder"] = transformer.source.settings()
    for language, texts in collection.texts.items():
        sentences = sampled_sentences(texts, _TOKENS, seed)
        contents.states[language] = _classes(sentences, transformer, seed)


def _classes(sentences: Sequence[Sentence], transformer: Transformer, seed: int) -> Arrays:
    """Frequent words are thinned out, or most classes would be spent on them."""
    states, words = dict(transformer.states(sentences)), list(chain(*sentences))
    counts, random = Counter(words), np.random.default_rng(seed)
    is_kept = random.random(len(words)) < [1.5 / counts[word] ** 0.5 for word in words]
    is_kept[:_CLASSES] = True
    rows = np.vstack([states[number] for number in range(len(sentences))])[is_kept]
    scale = moments_of([rows])
    sample = quantize((rows - scale[0]) / scale[1])
    size = min(_CLASSES, len(np.unique(sample, axis=0)))
    with threadpool_limits(1):
        seeds = track(random.integers(1 << 32, size=_PARTITIONS).tolist(), "Clustering states")
        return {"scale": scale, "centroids": np.stack([k_means(sample, size, n) for n in seeds])}
