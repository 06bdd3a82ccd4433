"""The objective, straight from its definition. Slow and obvious."""

from collections import Counter
from itertools import pairwise, product
from math import log, log2


def entropy(counts, total):
    return -sum(n / total * log2(n / total) for n in counts)


def margins(pairs):
    sides = (Counter(pair[side] for pair in pairs) for side in (0, 1))
    return sum(entropy(side.values(), len(pairs)) for side in sides)


def mi(sentences, cluster_of, drop_diagonal=False):
    classes = [
        ["edge", *(cluster_of[word] for word in words), "edge"] for words in sentences if words
    ]
    pairs = [pair for sentence in classes for pair in pairwise(sentence)]
    cells = [n for (a, b), n in Counter(pairs).items() if a != b or not drop_diagonal]
    return margins(pairs) - entropy(cells, len(pairs))


def avi(linked_words, left, right):
    pairs = [(left[x], right[y]) for x, y in linked_words]
    return 2 * entropy(Counter(pairs).values(), len(pairs)) - margins(pairs)


def linked_words(left, right, links):
    return [(a[i], b[j]) for a, b, line in zip(left, right, links, strict=True) for i, j in line]


def strong(pairs, least):
    both, left, right = Counter(pairs), Counter(x for x, _ in pairs), Counter(y for _, y in pairs)
    return [(x, y) for x, y in pairs if 2 * both[x, y] / (left[x] + right[y]) >= least]


def partitions(words, k):
    for classes in product(range(k), repeat=len(words)):
        if len(set(classes)) == k:
            yield dict(zip(words, classes, strict=True))


def n_log_n(n):
    return n * log(max(n, 1))
