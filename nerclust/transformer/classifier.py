"""A Hugging Face model for token classification, which gives each word its labels' chances."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from nerclust.compiled.arrays import Ints, Singles
from nerclust.errors import DataError
from nerclust.transformer.loading import cause_of, load_config, load_model, refuse_own_code
from nerclust.transformer.outputs import outputs_of
from nerclust.transformer.pieces import Cutter
from nerclust.transformer.products import placed, single_threaded
from nerclust.transformer.source import weights_checksum


class Classifier:
    """A model with its tokeniser. A sentence's chances depend on no other sentence.

    Attributes:
        labels: The name of each of its outputs.
        checksums: Those of its weights and of its tokeniser.
    """

    def __init__(self, folder: Path, name: str, is_cached: bool) -> None:
        self._name, config = name, load_config(folder, name)
        refuse_own_code(config, name)
        heads = config.architectures or ()
        if heads and not any(head.endswith("ForTokenClassification") for head in heads):
            raise DataError(
                f"{name}: is a {heads[0]}, and has no head that labels tokens; choose a model for "
                "token classification, or give this one to `train-ner --encoder`"
            )
        self.labels = [str(label) for _, label in sorted(config.id2label.items())]
        self.cutter = Cutter.load(folder, name)
        self.checksums = [weights_checksum(folder, name), self.cutter.checksum]
        self._model = load_model(folder, name, config, "AutoModelForTokenClassification")
        self.device = placed(self._model, is_cached)
        with single_threaded():  # One that is of no use is refused at once.
            self(np.array([self.cutter.sample()]))

    def chances(self, sentences: Sequence[Sequence[str]], threads: int | None) -> Singles:
        """A row for each word. It is its first piece's, as models are trained on that."""
        outputs = outputs_of(sentences, self.cutter, self, threads, np.float32)
        scores = np.concatenate([rows[np.cumsum(counts) - counts] for rows, counts in outputs])
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def __call__(self, pieces: Ints) -> Singles:
        """The scores of equally long rows of pieces, which thus need no padding."""
        try:
            with torch.inference_mode():
                scores = self._model(input_ids=torch.from_numpy(pieces).to(self.device)).logits
        except Exception as error:  # Each architecture has its own.
            raise DataError(f"{self._name}: cannot label a text ({cause_of(error)})") from None
        if not scores.isfinite().all():
            raise DataError(f"{self._name}: gives scores that are not numbers; download it again")
        return np.asarray(scores.cpu().numpy())
