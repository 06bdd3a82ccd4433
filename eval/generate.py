"""Write a stream of made-up text, whose words and bigrams grow in number as real text's do.

python eval/generate.py OUTPUT TOKENS

Each word has an endless list of successors, of which it takes the nth with a power law. The lists
hold words by Zipf's law with a steeper tail, from classes that depend on the word's own class. The
exponents were fitted to prefixes of 15M tokens of German Wikipedia.
"""

from pathlib import Path

import numpy as np
from measure import parser
from numba import njit

CORE, CORE_SHARE, TAIL_POWER = 9000, 0.825, 0.32  # Zipf's law holds for the ranks up to CORE.
SUCCESSOR_POWER = 0.075
CLASSES, SENTENCE, BLOCK = 500, 22, 1_000_000


@njit
def mixed(a, b):
    code = (a * 0x2545F4914F6CDD1D + b) * 0x2545F4914F6CDD1D
    return (code ^ code >> 31) * 0x2545F4914F6CDD1D >> 11 & (1 << 52) - 1


@njit
def successor(word, nth):
    code = mixed(word, nth)
    share = code / (1 << 52)
    if share < CORE_SHARE:
        rank = int(CORE ** (share / CORE_SHARE))
    else:
        rank = int(min(CORE * ((1 - share) / (1 - CORE_SHARE)) ** (-1 / TAIL_POWER), 1e15))
    if rank < CLASSES:
        return rank
    return (
        rank - rank % CLASSES + mixed(word % CLASSES, (code & 31) * (code >> 5 & 31) >> 4) % CLASSES
    )


@njit
def fill(text, nths, gaps, word):
    """A word is its rank in base 26, and about as many more letters."""
    size = 0
    for token in range(len(nths)):
        rest = word = successor(word, nths[token])
        while rest:
            text[size], text[size + 1] = 97 + rest % 26, 97 + mixed(rest, 0) % 26
            size, rest = size + 2, rest // 26
        text[size] = gaps[token]
        size += 1
    return size, word


def generate(path, tokens):
    random, text, word = np.random.default_rng(0), np.empty(24 * BLOCK, np.uint8), 1
    with path.open("wb") as file:
        for done in range(0, tokens, BLOCK):
            powers = (1 - random.random(min(BLOCK, tokens - done))) ** (-1 / SUCCESSOR_POWER)
            gaps = np.where(random.integers(SENTENCE, size=len(powers)), *b" \n")
            size, word = fill(text, np.minimum(powers, 1e18).astype(np.int64), gaps, word)
            file.write(text[:size].data)
    return path


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("output", type=Path)
    arguments.add_argument("tokens", type=float)
    options = arguments.parse_args()
    generate(options.output, int(options.tokens))
