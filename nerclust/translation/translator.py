"""Translate sentences with a model."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nerclust.compiled.arrays import Floats, Ids, Ints
from nerclust.errors import UsageError
from nerclust.translation import features
from nerclust.translation.choices import Chooser, Vocabulary
from nerclust.translation.decoder import WINDOW, Constraints, decode
from nerclust.translation.model import TranslationModel
from nerclust.translation.paths import best_paths
from nerclust.translation.recaser import Recaser
from nerclust.translation.scoring import NONE
from nerclust.translation.source import Source

BEAM = 100
MAX_BEAM = MAX_BEST = 10_000


class Candidates(NamedTuple):
    """A sentence's n-best list. Candidate `c` has the tokens `starts[c]` to `starts[c + 1]`."""

    starts: Ints
    words: Ids  # target word ids; see `Chooser` for those of copied words
    origins: Ids  # where each token's phrase starts in the source
    copied: Ids  # 1 for a token that is a copy of its source word
    features: Floats
    copies: list[str]  # the form that each source word takes if copied


@dataclass(frozen=True)
class Translation:
    words: list[str]
    origins: list[int]
    features: list[float]


class Translator:
    """A thread-safe decoder. Translators that differ only in weights can share a `vocabulary`."""

    def __init__(
        self, model: TranslationModel, beam: int, vocabulary: Vocabulary | None = None
    ) -> None:
        self.model, self._beam, self.vocabulary = model, beam, vocabulary or Vocabulary(model)
        self._chooser = Chooser(model, self.vocabulary)
        limit = model.settings.distortion_limit
        self._limit = WINDOW if limit is None else min(limit, WINDOW)

    def candidates(self, source: Source, count: int) -> Candidates:
        """Return the `count`-best list. An empty sentence, or one split for length, gets one."""
        pieces = list(source.pieces())
        if len(pieces) == 1:
            return self._decoded(source, count)
        parts = [(offset, self._decoded(piece, 1)) for offset, piece in pieces]
        known, nothing = len(self.vocabulary.target), np.zeros(0, np.int32)
        words = [part.words + offset * (part.words >= known) for offset, part in parts]
        return Candidates(
            np.array([0, sum(map(len, words))]),
            np.concatenate([nothing, *words], dtype=np.int32),
            np.concatenate([nothing, *(part.origins + offset for offset, part in parts)]),
            np.concatenate([nothing, *(part.copied for _, part in parts)]),
            sum((part.features for _, part in parts), np.zeros((1, len(self.weights)))),
            [copy for _, part in parts for copy in part.copies],
        )

    def translations(self, source: Source, count: int = 1) -> Iterator[Translation]:
        """Yield the `count` best translations, recased. Copied words keep their source case."""
        found, known = self.candidates(source, count), self.model.table.target_words
        for number, values in enumerate(found.features.tolist()):
            tokens = slice(*found.starts[number : number + 2])
            origins = found.origins[tokens].tolist()
            fixed = {
                at: found.copies[origins[at]]
                for at in np.flatnonzero(found.copied[tokens]).tolist()
            }
            words = [
                fixed[at].lower() if at in fixed else known[word]
                for at, word in enumerate(found.words[tokens].tolist())
            ]
            yield Translation(self._recaser.recase(words, fixed), origins, values)

    @property
    def weights(self) -> Floats:
        return self._chooser.scorer.weights

    @cached_property
    def _recaser(self) -> Recaser:
        return Recaser(self.model.recaser)

    def _decoded(self, source: Source, count: int) -> Candidates:
        (options, copies), scorer = self._chooser.options(source), self._chooser.scorer
        walls, zones = np.array(source.walls, np.int32), np.array(source.zones, np.int32)
        constraints = Constraints(walls.reshape(-1, 3), zones.reshape(-1, 2), self._limit)
        paths = best_paths(scorer, options, decode(scorer, options, constraints, self._beam), count)
        used = paths.options[paths.options != NONE]
        sizes = np.diff(options.starts)[used]
        shifts = np.repeat(options.starts[used + 1] - np.cumsum(sizes), sizes)
        return Candidates(
            np.append(0, np.cumsum(paths.features[:, features.WORDS], dtype=np.int64)),
            options.words[shifts + np.arange(len(shifts))],
            np.repeat(options.spans[used, 0], sizes),
            np.repeat(options.features[used, features.COPIED].astype(np.int32), sizes),
            paths.features,
            copies,
        )


def check_search(beam: int, distortion_limit: int | None, best: int = 1) -> None:
    for flag, value, most in ("--beam", beam, MAX_BEAM), ("--n-best", best, MAX_BEST):
        if not 1 <= value <= most:
            raise UsageError(f"{flag} must be from 1 to {most}, not {value}")
    if distortion_limit is not None and distortion_limit < 0:
        raise UsageError(f"--distortion-limit must be 0 or more, not {distortion_limit}")
