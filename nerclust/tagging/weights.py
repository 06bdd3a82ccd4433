"""Edit the weights in a CRFsuite model, which has no call for that."""

import numpy as np

_OFFSET_OF_FEATURES = slice(28, 32)  # in the file's header
_FEATURE = np.dtype([("transition", "<u4"), ("source", "<u4"), ("label", "<u4"), ("weight", "<f8")])


def scaled(model: bytes, factor: float) -> bytes:
    """The same tags, with sharper or flatter probabilities."""
    edited = bytearray(model)
    start = int.from_bytes(model[_OFFSET_OF_FEATURES], "little")
    count = int.from_bytes(model[start + 8 : start + 12], "little")
    np.frombuffer(edited, _FEATURE, count, start + 12)["weight"] *= factor
    return bytes(edited)
