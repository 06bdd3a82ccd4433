"""Run an encoder up to one of its layers, on a GPU or with quick products on the CPU."""

from typing import Any

import numpy as np
import torch

from nerclust.compiled.arrays import Ints, Singles
from nerclust.errors import DataError
from nerclust.transformer.loading import (
    cause_of,
    explained,
    load_config,
    load_model,
)
from nerclust.transformer.products import placed, single_threaded
from nerclust.transformer.source import Encoder

_LARGEST = float(np.finfo(np.float16).max)  # States are kept in 16 bits.


class Network:
    """Gives pieces the states that transformers calls `hidden_states[layer]`. Threads may share it.

    Without a pinned tokeniser, as in older runs, it gives the output of a model that has only so
    many layers. That differs if the model ends in a normalisation, as ModernBERT does.
    """

    def __init__(self, encoder: Encoder) -> None:
        self._source = source = encoder.source
        config = load_config(encoder.folder, source.model)
        if not source.tokenizer:
            config.num_hidden_layers = source.layer
        self._model = load_model(encoder.folder, source.model, config)
        if source.tokenizer:
            with explained(source.model, "cannot encode a text"), single_threaded():
                self._try_out(np.array([encoder.cutter.sample()]))
        self.device = placed(self._model, encoder.folder.name == source.revision)

    def __call__(self, pieces: Ints) -> Singles:
        """The states of equally long rows of pieces, which thus need no padding."""
        name = self._source.model
        try:
            states = self._states(torch.from_numpy(pieces).to(self.device)).cpu().numpy()
        except Exception as error:  # Each architecture has its own.
            raise DataError(
                f"{name}: cannot encode {pieces.shape[1]} pieces ({cause_of(error)})"
            ) from None
        if not np.isfinite(states).all():
            raise DataError(f"{name}: gives states that are not numbers; its weights are damaged")
        return np.asarray(states.clip(-_LARGEST, _LARGEST))

    def _states(self, pieces: torch.Tensor) -> torch.Tensor:
        with torch.inference_mode():
            if not self._source.tokenizer:
                return self._model(input_ids=pieces).last_hidden_state
            try:
                output = self._model(input_ids=pieces, output_hidden_states=True)
            except _Reached as reached:
                return reached.args[0]
            return output.hidden_states[self._source.layer]

    def _try_out(self, sample: Ints) -> None:
        """Refuse a model that is of no use, and leave out its later layers if that is the same."""
        source, pieces = self._source, torch.from_numpy(sample)
        expected = self._states(pieces)
        if expected.shape != (*pieces.shape, source.dimensions):
            raise DataError(
                f"{source.model}: has no state for each piece in its layer {source.layer}; "
                "choose a model such as xlm-roberta-base"
            )
        for later in self._later_layers():
            stop = later[0].register_forward_pre_hook(_stop, with_kwargs=True)
            if _same(self._states(pieces), expected):
                for layer in later:
                    _empty(layer)
                return
            stop.remove()
        if not _same(self._states(pieces), expected):
            raise DataError(f"{source.model}: gives other states each time; choose another model")

    def _later_layers(self) -> list[torch.nn.ModuleList]:
        depth, layer = self._model.config.num_hidden_layers, self._source.layer
        lists = (part for part in self._model.modules() if isinstance(part, torch.nn.ModuleList))
        return [layers[layer:] for layers in lists if len(layers) == depth > layer]


class _Reached(Exception):
    """Leaves the model with the input of the first layer that is not needed."""


def _stop(_layer: torch.nn.Module, given: tuple[Any, ...], named: dict[str, Any]) -> None:
    raise _Reached(given[0] if given else named.get("hidden_states"))


def _empty(layer: torch.nn.Module) -> None:
    """Free its weights. The model may still ask for its settings."""
    for name, _ in list(layer.named_children()):
        setattr(layer, name, None)


def _same(found: Any, expected: torch.Tensor) -> bool:
    is_alike = isinstance(found, torch.Tensor) and found.shape == expected.shape
    return is_alike and bool(torch.allclose(found, expected, atol=1e-5, equal_nan=True))
