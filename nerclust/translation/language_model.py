"""Back-off n-gram language models, estimated with modified Kneser-Ney smoothing."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from nerclust.compiled.arrays import Floats, Ids, Ints, Singles
from nerclust.compiled.jit import helper, kernel
from nerclust.text.bitext import Sentences, Side
from nerclust.translation.trie import MISSING, ROOT, Trie, child, number_ngrams

MARKERS = "<unk>", "<s>", "</s>"
UNKNOWN, START, END = range(3)
NEVER = -99 * np.log(10)  # ARPA's log probability of `<s>`

_FALLBACK_DISCOUNTS = 0.0, 0.5, 1.0, 1.5  # used if the text is too small or too regular


class Ngrams(NamedTuple):
    """An n-gram trie with natural-log scores for each node. A node id is also an LM state."""

    trie: Trie
    probability: Singles
    backoff: Singles
    suffix: Ids  # the longest proper suffix that is a node; `MISSING` for a root
    state: Ids  # the longest suffix that can affect the next word


class LanguageModel(NamedTuple):
    words: list[str]  # starts with `MARKERS`
    ngrams: Ngrams


def estimate(text: Side, order: int) -> LanguageModel:
    """Interpolated modified Kneser-Ney (Chen and Goodman 1998)."""
    words = [*MARKERS, *(word for word in text.words if word and word not in MARKERS)]
    id_of = {word: number for number, word in enumerate(words) if word not in MARKERS}
    ids = np.array([id_of.get(word, UNKNOWN) for word in text.words], np.int32)
    marked = _marked(Sentences(ids[text.sentences.tokens], text.sentences.starts))
    trie, nodes = number_ngrams(marked, order, len(words))
    suffix, levels = suffixes(trie), trie.levels()
    # Use continuation counts, but raw counts at the highest order and for n-grams led by `<s>`.
    counts = np.bincount(suffix[1:], minlength=len(suffix))
    raw = np.append(nodes[-1], nodes[:-1, marked.starts[:-1]])
    counts += np.bincount(raw, minlength=len(suffix))
    counts[START + 1] = 0
    probability, backoff = np.ones(len(suffix)), np.ones(len(suffix))
    probability[ROOT] = 1 / (len(words) - 1)
    for level in levels:
        seen, parent = counts[level], trie.parent[level]
        discount = _discounts(seen)[np.minimum(seen, 3)]
        total = np.bincount(parent, seen)[parent]
        backoff[parent] = np.bincount(parent, discount)[parent] / total
        probability[level] = (seen - discount) / total + backoff[parent] * probability[
            suffix[level]
        ]
    logarithms = np.log(probability)
    logarithms[START + 1] = NEVER
    return LanguageModel(words, linked(trie, logarithms, np.log(backoff), suffix))


def _marked(text: Sentences) -> Sentences:
    """Wrap each sentence in `<s>` and `</s>`, dropping empty sentences."""
    starts = np.unique(text.starts)
    places = np.column_stack([starts[:-1], starts[1:]]).ravel()
    tokens = np.insert(text.tokens, places, np.tile([START, END], len(starts) - 1))
    return Sentences(tokens, starts + 2 * np.arange(len(starts)))


def _discounts(counts: Ints) -> Floats:
    """The Kneser-Ney discounts for counts of 0, 1, 2, and 3 or more."""
    times = np.bincount(np.minimum(counts, 5), minlength=6)
    if not times[1:5].all():
        return np.array(_FALLBACK_DISCOUNTS)
    ratio, sizes = times[1] / (times[1] + 2 * times[2]), np.arange(1, 4)
    discounts = sizes - (sizes + 1) * ratio * times[2:5] / times[1:4]
    return np.append(0, discounts) if (discounts > 0).all() else np.array(_FALLBACK_DISCOUNTS)


def linked(trie: Trie, probability: Floats, backoff: Floats, suffix: Ids) -> Ngrams:
    """Build `Ngrams`, computing each node's minimal LM state.

    An n-gram that is only a context of longer ones may have a NaN probability, which is filled in
    by backing off.
    """
    state = np.arange(len(suffix), dtype=np.int32)
    matters = (np.diff(trie.first) > 0) | (backoff != 0)
    for level in trie.levels():
        state[level] = np.where(matters[level], state[level], state[suffix[level]])
    ngrams = Ngrams(trie, probability.astype(np.float32), backoff.astype(np.float32), suffix, state)
    for node in np.flatnonzero(np.isnan(probability)):
        parent = trie.parent[node]
        ngrams.probability[node] = (
            backoff[parent] + score(ngrams, suffix[parent], trie.word[node])[0]
        )
    return ngrams


def suffixes(trie: Trie) -> Ids:
    suffix = np.full(len(trie.word), MISSING, np.int32)
    _find_suffixes(trie, suffix)
    return suffix


def joined(models: Sequence[Ngrams]) -> tuple[Ngrams, Ids]:
    """Pack several models into one set of arrays, and return it with each model's root.

    A sentinel node ends each model.
    """
    roots = np.cumsum([0, *(len(model.state) + 1 for model in models[:-1])], dtype=np.int32)

    def part(model: Ngrams, root: int) -> list[Any]:
        (parent, word, first), probability, backoff, suffix, state = model
        suffix = np.where(suffix == MISSING, MISSING, suffix + root)
        arrays = parent + root, word, first[:-1] + root, probability, backoff, suffix, state + root
        return [np.append(array, array.dtype.type(first[-1] + root)) for array in arrays]

    arrays = [np.concatenate(each) for each in zip(*map(part, models, roots), strict=True)]
    return Ngrams(Trie(*arrays[:3]), *arrays[3:]), roots


@helper
def advance(model: Ngrams, state: int, word: int) -> tuple[float, int]:
    """The word's log probability, and the state after it."""
    total = 0.0
    while model.suffix[state] != MISSING:
        node = child(model.trie, state, word)
        if node != MISSING:
            return total + model.probability[node], model.state[node]
        total += model.backoff[state]
        state = model.suffix[state]
    return total + model.probability[state + 1 + word], model.state[state + 1 + word]


@kernel
def score(model: Ngrams, state: int, word: int) -> tuple[float, int]:
    """Call `advance` from Python."""
    return advance(model, state, word)


@kernel
def _find_suffixes(trie: Trie, suffix: Ids) -> None:
    for node in range(1, len(suffix)):
        context, found = suffix[trie.parent[node]], MISSING
        while context != MISSING and found == MISSING:
            found, context = child(trie, context, trie.word[node]), suffix[context]
        suffix[node] = max(found, ROOT)
