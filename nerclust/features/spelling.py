"""The tagger's base features: words, affixes and shapes. They suit German, and need no data."""

import re
from collections.abc import Sequence
from functools import lru_cache

from nerclust.features.window import Features, Window

_REPEATS = re.compile(r"(.)\1\1+")
_REACH = 2


@lru_cache(1 << 16)
def shape(word: str) -> str:
    """`Baden-Württemberg` is `Xxx-Xxx`."""
    kinds = (
        "X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c for c in word
    )
    return _REPEATS.sub(r"\1\1", "".join(kinds))


def _describe(word: str) -> list[Features]:
    lower = word.lower()
    own = {"bias": "1", "word": word, "lower": lower, "shape": shape(word)}
    own |= {f"prefix{size}": word[:size] for size in range(2, 7) if size < len(word)}
    own |= {f"suffix{size}": lower[-size:] for size in range(1, 7) if size < len(word)}
    if "-" in word.strip("-"):
        own |= {"first_part": word.partition("-")[0], "last_part": lower.rpartition("-")[2]}
    slots = [
        {f"lower[{offset}]": lower, f"shape[{offset}]": own["shape"]}
        for offset in range(-_REACH, _REACH + 1)
    ]
    for offset in -1, 1:
        slots[_REACH + offset][f"suffix3[{offset}]"] = lower[-3:]
    slots[_REACH] = own
    return slots


_WINDOW = Window(_describe, _REACH)


def spelling_features(words: Sequence[str]) -> list[Features]:
    shapes = ["<", *map(shape, words), ">"]
    lowers = ["", *map(str.lower, words), ""]
    features = [
        {
            "shapes": f"{shapes[at]} {shapes[at + 1]} {shapes[at + 2]}",
            "after_word": f"{lowers[at]} {shapes[at + 1]}",
            "before_word": f"{shapes[at + 1]} {lowers[at + 2]}",
        }
        for at in range(len(words))
    ]
    features[0]["edge[-1]"] = features[-1]["edge[1]"] = "1"
    _WINDOW.add_to(features, words)
    return features
