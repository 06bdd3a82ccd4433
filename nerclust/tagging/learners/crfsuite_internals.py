"""The places where we reach inside CRFsuite, each to keep a promise that its API cannot.

All have tests, and pyproject.toml bounds python-crfsuite to the versions that pass them.
"""

import ctypes
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

_C_RANDOM = threading.Lock()
_OFFSET_OF_FEATURES = slice(28, 32)  # in the header of a model file
_FEATURE = np.dtype([("transition", "<u4"), ("source", "<u4"), ("label", "<u4"), ("weight", "<f8")])


@contextmanager
def fixed_shuffles() -> Iterator[None]:
    """Make training repeatable. CRFsuite shuffles with C's `rand`, and has no option for a seed.

    Without this, a model would depend on which others its process had trained before.
    """
    with _C_RANDOM:
        ctypes.CDLL("ucrtbase" if os.name == "nt" else None).srand(1)
        yield


def scaled(model: bytes, factor: float) -> bytes:
    """Multiply all weights of a model file, which keeps its tags and calibrates its marginals.

    Scaling the features' values instead would leave the transitions as they were.
    """
    edited = bytearray(model)
    start = int.from_bytes(model[_OFFSET_OF_FEATURES], "little")
    count = int.from_bytes(model[start + 8 : start + 12], "little")
    np.frombuffer(edited, _FEATURE, count, start + 12)["weight"] *= factor
    return bytes(edited)


def is_whole(model: bytes) -> bool:
    """CRFsuite reports no error if the disk is full, and then crashes on the file that it wrote."""
    return len(model) >= 8 and int.from_bytes(model[4:8], "little") == len(model)
