"""Make a torch model quick on the CPU, with results that depend on no number of threads."""

import platform
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from nerclust.compiled.matmul import Packed
from nerclust.transformer.loading import read_into_memory


def placed(model: torch.nn.Module, is_cached: bool) -> str:
    """Put the model on the GPU, or else make it quick on the CPU. Return its device."""
    if not is_cached:  # Hugging Face's cache overwrites no file.
        read_into_memory(model)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    if device == "cpu":
        quicken(model)
    model.to(device)
    return device


def quicken(model: torch.nn.Module) -> None:
    """On x86, let the model's linear layers multiply in 16-bit integers."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return
    for layer in model.modules():
        if type(layer) is torch.nn.Linear:
            weights = layer.weight.detach().numpy()
            bias = weights[:, 0] * 0 if layer.bias is None else layer.bias.detach().numpy()
            layer.forward = _Linear(Packed.of(weights, bias))


@contextmanager
def single_threaded() -> Iterator[None]:
    """Batches run side by side instead, which is quicker, and keeps the order of each sum."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


class _Linear:
    def __init__(self, weights: Packed) -> None:
        self._weights = weights

    def __call__(self, input: torch.Tensor) -> torch.Tensor:
        rows = self._weights.times(input.reshape(-1, input.shape[-1]).numpy())
        return torch.from_numpy(rows).view(*input.shape[:-1], rows.shape[1])
