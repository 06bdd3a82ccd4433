"""Trained aligners on disk."""

from pathlib import Path

import numpy as np

from nerclust.alignment.aligner import Aligner
from nerclust.alignment.lexicon import Lexicon
from nerclust.io.files import StrPath
from nerclust.io.folders import FolderFormat
from nerclust.io.npz import pack_words, save_arrays, unpack_words

ALIGNERS = FolderFormat("aligners", 1)

_ARRAYS = "aligner.npz"


def save_aligner(path: StrPath, aligner: Aligner) -> None:
    arrays = aligner.lexicon._asdict()
    arrays["left_stems"] = pack_words(aligner.left_stems)
    arrays["right_stems"] = pack_words(aligner.right_stems)
    if aligner.jumps is not None:
        arrays["jumps"] = aligner.jumps
    meta = {"symmetrize": aligner.symmetrize, "stem_letters": aligner.stem_letters}
    with ALIGNERS.create(path, meta) as folder:
        save_arrays(folder / _ARRAYS, arrays)


def load_aligner(path: StrPath) -> Aligner:
    meta = ALIGNERS.open(path)
    with np.load(Path(path) / _ARRAYS, allow_pickle=False) as arrays:
        return Aligner(
            meta["symmetrize"],
            meta["stem_letters"],
            unpack_words(arrays["left_stems"]),
            unpack_words(arrays["right_stems"]),
            Lexicon(*(arrays[field] for field in Lexicon._fields)),
            arrays.get("jumps"),
        )
