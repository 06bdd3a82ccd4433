"""Run an encoder's first layers, on a GPU or with quick products on the CPU."""

import platform
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch

from nerclust.compiled.arrays import Ints, Singles
from nerclust.compiled.matmul import Packed
from nerclust.errors import DataError
from nerclust.transformer.source import Source, config_in, transformers

_LONGEST = 256  # pieces in one window
_PIECES_AT_ONCE = {"cpu": 384, "cuda": 16_384}


class Network:
    """Threads may share it."""

    def __init__(self, source: Source) -> None:
        self.tokenizer, model = _loaded(source.folder(), source)
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        self.pieces_at_once = _PIECES_AT_ONCE[self.device]
        # RoBERTa numbers its positions from 2.
        positions = getattr(model.config, "max_position_embeddings", _LONGEST + 2) - 2
        self.longest = min(_LONGEST, positions, self.tokenizer.model_max_length)
        if self.device == "cpu" and platform.machine().lower() in ("x86_64", "amd64"):
            _quicken(model)
        self._model = model.to(self.device)

    def __call__(self, pieces: Ints) -> Singles:
        """The states of equally long rows of pieces, which thus need no padding."""
        with torch.inference_mode():
            states = self._model(input_ids=torch.from_numpy(pieces).to(self.device))
        return np.asarray(states.last_hidden_state.cpu())


@contextmanager
def single_threaded() -> Iterator[None]:
    """Batches run side by side instead, which is quicker, and keeps the order of each sum."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _loaded(folder: Path, source: Source) -> tuple[Any, Any]:
    library, config = transformers(), config_in(folder, source.model)
    config.num_hidden_layers = source.layer
    try:
        with _quiet(library.logging):
            tokenizer = library.AutoTokenizer.from_pretrained(
                folder, add_prefix_space=True, split_special_tokens=True, trust_remote_code=False
            )
            model, found = library.AutoModel.from_pretrained(
                folder,
                config=config,
                dtype=torch.float32,
                use_safetensors=True,
                trust_remote_code=False,
                output_loading_info=True,
            )
    except Exception as error:  # tokenizers and safetensors raise plain exceptions.
        reason = str(error).strip().partition("\n")[0]
        raise DataError(f"{source.model}: is damaged or incomplete ({reason})") from None
    if missing := sorted(key for key in found["missing_keys"] if "pooler" not in key):
        raise DataError(f"{source.model}: its weights lack {missing[0]}; download it again")
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise DataError(f"{source.model}: has no tokeniser; add its tokenizer.json")
    return tokenizer, model.eval()


@contextmanager
def _quiet(logging: Any) -> Iterator[None]:
    """transformers would list each weight of the layers that are left out."""
    level, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if has_bars:
            logging.enable_progress_bar()


def _quicken(model: torch.nn.Module) -> None:
    for layer in model.modules():
        if type(layer) is torch.nn.Linear:
            weights = layer.weight.detach().numpy()
            bias = weights[:, 0] * 0 if layer.bias is None else layer.bias.detach().numpy()
            layer.forward = _Linear(Packed.of(weights, bias))


class _Linear:
    def __init__(self, weights: Packed) -> None:
        self._weights = weights

    def __call__(self, input: torch.Tensor) -> torch.Tensor:
        rows = self._weights.times(input.reshape(-1, input.shape[-1]).numpy())
        return torch.from_numpy(rows).view(*input.shape[:-1], -1)
