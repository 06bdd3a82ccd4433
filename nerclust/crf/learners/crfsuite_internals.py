"""The places where we reach inside CRFsuite, each to keep a promise that its API cannot.

All have tests, and pyproject.toml bounds python-crfsuite to the versions that pass them.
"""

import ctypes
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from nerclust.compiled.arrays import Singles

_C_RANDOM = threading.Lock()
_FEATURES, _LABELS, _NAMES = 28, 32, 36  # where a model file's header has each part's offset
_FEATURE = np.dtype([("transition", "<u4"), ("source", "<u4"), ("label", "<u4"), ("weight", "<f8")])


@contextmanager
def fixed_shuffles() -> Iterator[None]:
    """Make training repeatable. CRFsuite shuffles with C's `rand`, and has no option for a seed.

    Without this, a model would depend on which others its process had trained before.
    """
    with _C_RANDOM:
        ctypes.CDLL("ucrtbase" if os.name == "nt" else None).srand(1)
        yield


def unpacked(model: bytes) -> tuple[list[bytes], list[str], Singles, Singles]:
    """A model file's features, labels, state weights and transitions.

    CRFsuite's own dump is slow, and rounds the weights.
    """
    names, labels, features = _strings(model, _NAMES), _strings(model, _LABELS), _features(model)
    states = np.zeros((len(names), len(labels)), np.float32)
    transitions = np.zeros((len(labels) + 1, len(labels)), np.float32)
    for weights, kind in (states, 0), (transitions, 1):
        of_kind = features[features["transition"] == kind]
        weights[of_kind["source"], of_kind["label"]] = of_kind["weight"]
    return names, list(map(bytes.decode, labels)), states, transitions


def _number(model: bytes, offset: int) -> int:
    return int.from_bytes(model[offset : offset + 4], "little")


def _features(model: bytes) -> NDArray[np.void]:
    start = _number(model, _FEATURES)
    return np.frombuffer(model, _FEATURE, _number(model, start + 8), start + 12)


def _strings(model: bytes, part: int) -> list[bytes]:
    """A part lists the offsets of its records. Each has a number, a size, a string and a NUL."""
    start = _number(model, part)
    count, listed = _number(model, start + 16), start + _number(model, start + 20)
    firsts = (start + 8 + np.frombuffer(model, "<u4", count, listed).astype(np.int64)).tolist()
    return [model[first : model.index(0, first)] for first in firsts]


def is_whole(model: bytes) -> bool:
    """CRFsuite reports no error if the disk is full, and then crashes on the file that it wrote."""
    return len(model) >= 8 and _number(model, 4) == len(model)
