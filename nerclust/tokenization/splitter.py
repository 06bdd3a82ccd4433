"""Split text whose spaces do not show its tokens, as a run's training data was split."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nerclust.compiled.arrays import Floats, Ints
from nerclust.compiled.hashing import MISSING, HashIndex
from nerclust.documents.batch import Batch
from nerclust.documents.characters import CLOSING, FINAL, LINE, PARAGRAPH, SPACE, kinds_of
from nerclust.io.npz import Arrays
from nerclust.tokenization.gaps import Flags, GapModel, Gaps
from nerclust.tokenization.scan import Scan

_SPACES = list(map(ord, " \xa0\u3000"))
_LEAST_ODDS = -0.5  # for a cut. An entity survives a needless cut, but not a missed one.
_PATIENCE = 40  # tokens of a sentence that raise the log odds of its end by 1


@dataclass(frozen=True)
class Splitter:
    """Cuts the tokens and sentences of a language's rules anew. `with_splitter` learns one.

    Attributes:
        words: The hashes of the training tokens.
        script_pairs: The scripts that met in training. Between any others, the rules decide.
        token_edges: Says where a token begins.
        sentence_edges: Says at which spaces a sentence begins, if sentences have no final marks.
        keeps_spaces: Whether a space is a token.
    """

    words: HashIndex
    script_pairs: Ints
    token_edges: GapModel
    sentence_edges: GapModel | None
    keeps_spaces: bool

    def split(
        self, scan: Scan, line_ends: Flags, starts: Ints, firsts: Ints
    ) -> tuple[Ints, Ints, Ints]:
        """The tokens' starts and ends in the scan, and the first token of each sentence.

        `starts` and `firsts` are those of the rules. `line_ends` has the line ends of the unchanged
        text, some of which are spaces in the scan.
        """
        places = np.flatnonzero(scan.kinds & SPACE == 0)
        spaced = np.diff(places, prepend=-2) > 1
        lines = np.cumsum(line_ends | (scan.kinds & (LINE | PARAGRAPH) > 0))
        breaks = np.diff(lines[places], prepend=-1) > 0
        gaps = Gaps.of(scan.characters[places], spaced, breaks)
        cuts = spaced | np.where(
            np.isin(gaps.script_pairs(), self.script_pairs),
            self.token_edges.scores(gaps.features(self._are_words)) > _LEAST_ODDS,
            np.isin(places, starts),
        )
        opens = np.isin(places, starts[firsts])
        if self.sentence_edges:
            before = np.roll(scan.characters[places], 1)
            opens &= (kinds_of(before) & (FINAL | CLOSING) > 0) & (before != ord("."))
            scores = self.sentence_edges.scores(gaps.features(self._are_words))
            opens[cuts] = _with_likely((opens | breaks)[cuts], spaced[cuts], scores[cuts])
        return places[cuts], places[np.roll(cuts, -1)] + 1, np.flatnonzero(opens[cuts])

    def with_spaces(self, batch: Batch) -> Batch:
        """If spaces are tokens, add the one after each token that does not end its sentence."""
        if not self.keeps_spaces:
            return batch
        is_followed = np.isin(batch.characters[batch.token_ends], _SPACES)
        is_followed[batch.sentence_starts[1:] - 1] = False
        spaces = batch.token_ends[is_followed]
        starts = np.sort(np.append(batch.token_starts, spaces))
        ends = np.sort(np.append(batch.token_ends, spaces + 1))
        firsts = batch.sentence_starts + np.append(0, np.cumsum(is_followed))[batch.sentence_starts]
        return replace(batch, token_starts=starts, token_ends=ends, sentence_starts=firsts)

    def _are_words(self, codes: Ints) -> Flags:
        return np.asarray(self.words.rows(codes) != MISSING)

    def arrays(self) -> Arrays:
        """All that `of_arrays` needs."""
        arrays: Arrays = {"words": self.words.keys, "script_pairs": self.script_pairs}
        for name, model in ("token", self.token_edges), ("sentence", self.sentence_edges):
            if model:
                arrays |= {f"{name}_keys": model.features.keys, f"{name}_weights": model.weights}
        return arrays | {"keeps_spaces": np.array(self.keeps_spaces)}

    @classmethod
    def of_arrays(cls, arrays: Arrays) -> Self:
        def model(name: str) -> GapModel:
            return GapModel(HashIndex(arrays[f"{name}_keys"]), arrays[f"{name}_weights"])

        return cls(
            HashIndex(arrays["words"]),
            arrays["script_pairs"],
            model("token"),
            model("sentence") if "sentence_keys" in arrays else None,
            bool(arrays["keeps_spaces"]),
        )


def _with_likely(opens: Flags, spaced: Flags, scores: Floats) -> Flags:
    """Open further sentences after spaces, the more readily the longer the last one has become."""
    first = 0
    for token in np.flatnonzero(opens | spaced).tolist():
        if opens[token] or scores[token] + (token - first) / _PATIENCE > 0:
            opens[token], first = True, token
    return opens
