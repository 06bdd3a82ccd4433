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
        special = [piece["id"] for piece in settings["added_tokens"] if piece["special"]]
        text, matrix = json.dumps(settings, ensure_ascii=False), _embeddings(weights, name)
        tokenizer = load_tokenizer(text)
    except NerclustError:
        raise
    except Exception as error:  # tokenizers raises plain exceptions.
        raise DataError(f"{name}: this model is damaged or cut short ({error})") from None
    return (
        hashlib.sha256(matrix.view(np.uint8).data).hexdigest(),
        _blocks(matrix, tokenizer, special),
        text,
    )


def _file(model: str, name: str) -> Path | None:
    if Path(model).is_dir():
        return path if (path := Path(model, name)).is_file() else None
    purpose = f"{model} is no file, and reading it as a Hugging Face model"
    hub = import_extra("huggingface_hub", "huggingface", purpose)
    try:
        return Path(hub.hf_hub_download(model, name))
    except Exception as error:  # Its errors are those of whichever HTTP library it uses.
        is_unreachable = isinstance(error, hub.errors.LocalEntryNotFoundError)
        is_absent = isinstance(error, hub.errors.EntryNotFoundError) and not is_unreachable
        # Offline, a cache may hold the shards of a model that has no single file.
        is_sharded = name == _WEIGHTS and isinstance(hub.try_to_load_from_cache(model, _INDEX), str)
        if is_sharded or (is_absent and name != "tokenizer.json"):
            return None
        raise DataError(
            f"{model}: is no file or folder, and Hugging Face did not give its {name} "
            f"({type(error).__name__}); check the name and the network"
        ) from None


def _embeddings_key(keys: Iterable[str], name: str) -> str:
    for key in keys:
        if any(f".{key}".endswith(f".{ending}") for ending in _TENSORS):
            return key
    raise DataError(f"{name}: none of its tensors is named as input embeddings are")


def _embeddings(path: Path, name: str) -> NDArray[Any]:
    """model2vec may store fewer rows than pieces, with a `mapping` to them and their `weights`."""
    import_extra("ml_dtypes", "huggingface", "a Hugging Face model")  # It teaches NumPy bfloat16.
    safetensors = import_extra("safetensors", "huggingface", "a Hugging Face model")
    with safetensors.safe_open(path, framework="numpy") as file:
        keys = file.keys()
        matrix: NDArray[Any] = file.get_tensor(_embeddings_key(keys, name))
        if "mapping" in keys:
            matrix = matrix[file.get_tensor("mapping")]
        if "weights" in keys:
            matrix = matrix.astype(np.float32) * file.get_tensor("weights")[:, None]
    return matrix


def _blocks(matrix: NDArray[Any], tokenizer: Any, special: list[int]) -> Iterator[Rows]:
    """Special pieces, such as the one for unknown characters, get zeros."""
    count = min(len(matrix), tokenizer.get_vocab_size())
    for first in range(0, count, _BLOCK):
        pieces = range(first, min(first + _BLOCK, count))
        texts = [tokenizer.decode([piece]).strip() for piece in pieces]
        split = tokenizer.encode_batch([f" {text}" for text in texts], add_special_tokens=False)
        rows = zip(pieces, texts, split, strict=True)
        words = [text if alone.ids == [piece] else "" for piece, text, alone in rows]
        block = matrix[first : pieces.stop]
        yield Rows(words, block.astype(np.float32) * ~np.isin(pieces, special)[:, None])
