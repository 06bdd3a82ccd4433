"""Read the input embeddings of a Hugging Face model, from safetensors and without torch."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nerclust.clustering.vectors.files import Rows
from nerclust.clusters.vectors import load_tokenizer
from nerclust.errors import DataError, NerclustError, import_extra

_WEIGHTS, _INDEX = "model.safetensors", "model.safetensors.index.json"
_TENSORS = (
    "word_embeddings.weight",
    "embed_tokens.weight",
    "wte.weight",
    "shared.weight",
    "tok_embeddings.weight",
    "embeddings",
)
_TYPES = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}
_BLOCK = 10_000


def read(name: str) -> tuple[str, Iterator[Rows], str]:
    """Return the checksum of the embeddings, their rows, and the tokeniser as JSON."""
    described, weights = _file(name, "tokenizer.json"), _file(name, _WEIGHTS)
    try:
        if not weights and (index := _file(name, _INDEX)):
            shards = json.loads(index.read_bytes())["weight_map"]
            weights = _file(name, shards[_embeddings_key(shards, name)])
        if not (described and weights):
            raise DataError(
                f"{name}: is no spaCy model, nor a Hugging Face one "
                f"with tokenizer.json and {_WEIGHTS}"
            )
        settings = json.loads(described.read_bytes()) | {"padding": None, "truncation": None}
        special = [each["id"] for each in settings["added_tokens"] if each["special"]]
        text, matrix = json.dumps(settings, ensure_ascii=False), _embeddings(weights, name)
        tokenizer = load_tokenizer(text)
    except NerclustError:
        raise
    except Exception as error:  # tokenizers raises plain exceptions.
        raise DataError(f"{name}: this model is damaged or cut short ({error})") from None
    return hashlib.sha256(matrix.data).hexdigest(), _blocks(matrix, tokenizer, special), text


def _file(model: str, name: str) -> Path | None:
    if Path(model).is_dir():
        return path if (path := Path(model, name)).is_file() else None
    purpose = f"{model} is no file, and reading it as a Hugging Face model"
    hub = import_extra("huggingface_hub", "huggingface", purpose)
    try:
        return Path(hub.hf_hub_download(model, name))
    except Exception as error:  # Its errors are those of whichever HTTP library it uses.
        if isinstance(error, hub.errors.EntryNotFoundError) and name != "tokenizer.json":
            return None
        raise DataError(
            f"{model}: is no file or folder, and Hugging Face did not give its {name} "
            f"({type(error).__name__})"
        ) from None


def _embeddings_key(keys: Iterable[str], name: str) -> str:
    for key in keys:
        if any(f".{key}".endswith(f".{ending}") for ending in _TENSORS):
            return key
    raise DataError(f"{name}: none of its tensors is named as input embeddings are")


def _embeddings(path: Path, name: str) -> NDArray[Any]:
    """The file starts with the length of a JSON header. safetensors gives NumPy no bfloat16."""
    content = np.memmap(path, mode="r")
    start = 8 + int.from_bytes(content[:8].tobytes(), "little")
    header = json.loads(content[8:start].tobytes())
    tensor = header[_embeddings_key(header, name)]
    data = content[start:][slice(*tensor["data_offsets"])]
    return np.asarray(data.view(_TYPES[tensor["dtype"]]).reshape(tensor["shape"]))


def _blocks(matrix: NDArray[Any], tokenizer: Any, special: list[int]) -> Iterator[Rows]:
    """Special pieces, such as the one for unknown characters, get zeros."""
    count = min(len(matrix), tokenizer.get_vocab_size())
    for first in range(0, count, _BLOCK):
        pieces = range(first, min(first + _BLOCK, count))
        texts = [tokenizer.decode([piece]).strip() for piece in pieces]
        split = tokenizer.encode_batch([f" {text}" for text in texts], add_special_tokens=False)
        rows = zip(pieces, texts, split, strict=True)
        words = [text if each.ids == [piece] else "" for piece, text, each in rows]
        block = matrix[first : pieces.stop]
        if block.dtype == np.uint16:  # bfloat16 is the upper half of a float32.
            block = (block.astype(np.uint32) << 16).view(np.float32)
        yield Rows(words, block.astype(np.float32) * ~np.isin(pieces, special)[:, None])
