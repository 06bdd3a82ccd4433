"""Read the word vectors of a spaCy pipeline."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from nerclust.clustering.vectors.files import Rows
from nerclust.errors import DataError, import_extra
from nerclust.io.files import digest

_BLOCK = 10_000


def find(folder: Path | None) -> Path | None:
    """The pipeline in a folder. An installed package has it one level down."""
    candidates = [folder, *sorted(folder.iterdir())] if folder else []
    return next((each for each in candidates if (each / "vocab" / "vectors").is_file()), None)


def read(folder: Path, name: str) -> tuple[str | None, str, Iterator[Rows]]:
    """Return the pipeline's language, the checksum of its vectors, and their rows."""
    spacy = import_extra("spacy", "spacy", "a spaCy model")
    try:
        language = json.loads((folder / "meta.json").read_bytes())["lang"]
        vocabulary = spacy.vocab.Vocab().from_disk(folder / "vocab", exclude=["lookups"])
    except (OSError, ValueError, KeyError, EOFError) as error:
        raise DataError(f"{name}: this spaCy model is damaged ({error})") from None
    vectors, strings = vocabulary.vectors, vocabulary.strings
    if not vectors.size:
        raise DataError(f"{name}: this spaCy model has no word vectors; take an md or lg one")
    if vectors.mode == "floret":
        raise DataError(
            f"{name}: its floret table holds hashed n-grams, and lists no words; give the .vec "
            "file that floret wrote with it, or fastText's vectors, as in fasttext:de"
        )
    # Rows are in order of frequency. In a pruned table, rarer words borrow those rows.
    keys, rows = list(vectors.key2row), np.array(list(vectors.key2row.values()))
    borrows = np.ones(len(rows), bool)
    borrows[np.unique(rows, return_index=True)[1]] = False
    order = np.lexsort((np.where(borrows, 0, rows), borrows)).tolist()
    words = [strings[keys[at]] for at in order if keys[at] in strings]
    parts = (words[first : first + _BLOCK] for first in range(0, len(words), _BLOCK))
    blocks = (Rows(part, vectors.get_batch(part)) for part in parts)
    return None if language == "xx" else language, digest(folder / "vocab" / "vectors"), blocks
