"""The tagger's base features: words, affixes and shapes. They suit German, and need no data."""

from collections.abc import Iterator, Sequence

from nerclust.corpus.shapes import shape


def spelling_features(word: str) -> list[list[str]]:
    """What a word lends to the tokens that see it at the offsets from -2 to 2."""
    lower, form = word.lower(), shape(word)
    own = ["bias", f"word={word}", f"lower={lower}", f"shape={form}"]
    own += [f"prefix{size}={word[:size]}" for size in range(2, min(7, len(word)))]
    own += [f"suffix{size}={lower[-size:]}" for size in range(1, min(7, len(word)))]
    if "-" in word.strip("-"):
        own += [f"first_part={word.partition('-')[0]}", f"last_part={lower.rpartition('-')[2]}"]
    lent = {at: [f"lower[{at}]={lower}", f"shape[{at}]={form}"] for at in (-2, -1, 1, 2)}
    for at in -1, 1:
        lent[at].append(f"suffix3[{at}]={lower[-3:]}")
    return [lent[-2], lent[-1], own, lent[1], lent[2]]


def context_features(words: Sequence[str]) -> Iterator[list[str]]:
    """For each token, the features that depend on more than one word."""
    shapes, lowers = ["<", *map(shape, words), ">"], ["", *map(str.lower, words), ""]
    for at in range(len(words)):
        yield [
            f"shapes={shapes[at]} {shapes[at + 1]} {shapes[at + 2]}",
            f"after_word={lowers[at]} {shapes[at + 1]}",
            f"before_word={shapes[at + 1]} {lowers[at + 2]}",
            *["first"] * (at == 0),
            *["last"] * (at == len(words) - 1),
        ]
