"""Train a word aligner by expectation maximisation, and apply it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from nerclust.alignment import diagonal, hmm
from nerclust.alignment.batches import MAX_LENGTH, Batch, Span, Stemmed, agree, alignable
from nerclust.alignment.candidates import first_counts
from nerclust.alignment.decoding import decode
from nerclust.alignment.estimation import estimate, spelling_prior
from nerclust.alignment.lexicon import FLOOR, Lexicon, Tally, add_counts, look_up, occurrences
from nerclust.alignment.links import Links
from nerclust.alignment.models import MODELS
from nerclust.alignment.spelling import number_stems
from nerclust.compiled.arrays import Floats, Ids, Singles
from nerclust.errors import log
from nerclust.io.executors import ThreadPool
from nerclust.io.progress import progress
from nerclust.text.bitext import Bitext, Side

LEAST_CELLS, MOST_CELLS = 1 << 20, 1 << 23  # per batch, at 8 bytes each


class Cells(NamedTuple):
    """The model's matrices for one sentence pair, with a row for each left token."""

    line: int
    forward: Singles  # p(right | left) / p(right)
    backward: Singles
    posterior: Singles


@dataclass(frozen=True)
class Aligner:
    """A trained aligner: an HMM, or the diagonal model of fast_align if `jumps` is None."""

    symmetrize: str  # the default symmetrisation method
    stem_letters: int
    left_stems: list[str]
    right_stems: list[str]
    lexicon: Lexicon
    jumps: Singles | None

    def links(self, bitext: Bitext, method: str | None, pool: ThreadPool) -> Iterator[Links]:
        """Yield the links of every line, in blocks. The text need not be the training text."""
        _warn_of_skipped(bitext)
        left, right = self._stem_numbers()
        text = _stemmed(bitext, self.stem_letters, left, right)
        oov_matches = np.array([right.get(stem, -1) for stem in left], np.int32)
        known = len(self.left_stems)
        oov_matches[:known][oov_matches[:known] < len(self.right_stems)] = -1
        padded = replace(self, lexicon=_padded_for_oov(self.lexicon, len(left), len(right)))
        return padded._links(text, oov_matches, method, pool)

    def cells(self, bitext: Bitext) -> Iterator[list[Cells]]:
        """Yield the `Cells` of each sentence pair of the training text, in batches."""
        text = _stemmed(bitext, self.stem_letters, *self._stem_numbers())
        no_matches = np.full(len(self.left_stems), -1, np.int32)
        left, right = (
            _unigrams(text.left_stem, bitext.left),
            _unigrams(text.right_stem, bitext.right),
        )
        for span in _spans(text, self.lexicon):
            batch, found = text.batch(span), []
            look_up(self.lexicon, no_matches, batch, occurrences(batch))
            arrays = [batch.forward.copy(), batch.backward.copy()]
            _infer(batch, self.jumps, np.zeros((2, 0, 0)))
            arrays.append((batch.forward + batch.backward) / 2)
            for line in np.flatnonzero(np.diff(batch.cell_starts)).tolist():
                rows, columns = (
                    side.tokens[side.starts[line] : side.starts[line + 1]] for side in batch[:2]
                )
                cells = slice(*batch.cell_starts[line : line + 2])
                forward, backward, posterior = (
                    each[cells].reshape(len(rows), -1) for each in arrays
                )
                ratios = forward / right[columns], backward / left[rows, None]
                found.append(Cells(span[0] + line, *ratios, posterior))
            yield found

    def _stem_numbers(self) -> tuple[dict[str, int], dict[str, int]]:
        left = {stem: number for number, stem in enumerate(self.left_stems)}
        return left, {stem: number for number, stem in enumerate(self.right_stems)}

    def _links(
        self, text: Stemmed, oov_matches: Ids, method: str | None, pool: ThreadPool
    ) -> Iterator[Links]:
        def link(span: Span) -> Links:
            batch = text.batch(span)
            look_up(self.lexicon, oov_matches, batch, occurrences(batch))
            _infer(batch, self.jumps, np.zeros((2, 0, 0)))
            return decode(batch, method or self.symmetrize)

        with progress("Linking words", text.bitext.lines) as advance:
            for links in pool.map(link, _spans(text, self.lexicon)):
                yield links
                advance(links.lines)


def train_aligner(
    bitext: Bitext, name: str, method: str | None, pool: ThreadPool
) -> tuple[Aligner, Iterator[Links]]:
    """Train by EM. Returns the aligner and a lazy iterator over the training text's links."""
    _warn_of_skipped(bitext)
    model, left, right = MODELS[name], dict[str, int](), dict[str, int]()
    text = _stemmed(bitext, model.stem_letters, left, right)
    prior = spelling_prior(model.spelling_weight, list(left), list(right))
    passes, jumps = model.diagonal_passes + model.hmm_passes, None
    with progress("Training the aligner", passes) as advance:
        lexicon = first_counts(text, len(left), len(right), model.least_share, pool)
        lexicon = estimate(lexicon, prior, False, model.least_probability, pool)
        for done in range(passes):
            if done == model.diagonal_passes:
                jumps = hmm.first_jumps()
            statistics = _e_step(text, lexicon, jumps, model.agreement, pool, advance)
            lexicon = estimate(lexicon, prior, not model.agreement, model.least_probability, pool)
            jumps = None if jumps is None else hmm.estimate_jumps(statistics)
    aligner = Aligner(
        method or model.symmetrize, model.stem_letters, list(left), list(right), lexicon, jumps
    )
    return aligner, aligner._links(text, np.full(len(left), -1, np.int32), method, pool)


def _e_step(
    text: Stemmed,
    lexicon: Lexicon,
    jumps: Singles | None,
    agreement: bool,
    pool: ThreadPool,
    advance: Callable[[float], None],
) -> Floats:
    """Run an E-step, which overwrites the lexicon's probabilities with expected counts.

    Returns the HMM's jump statistics.
    """
    tally, no_matches = Tally.empty(lexicon), np.full(len(lexicon.left_null), -1, np.int32)

    def count(span: Span) -> Floats:
        batch, statistics = text.batch(span), hmm.new_statistics()
        tokens = occurrences(batch)
        look_up(lexicon, no_matches, batch, tokens)
        _infer(batch, jumps, statistics)
        if agreement:
            agree(batch)
        add_counts(lexicon, tally, batch, tokens)
        advance((span[1] - span[0]) / text.bitext.lines)
        return statistics

    statistics = sum(pool.map(count, _spans(text, lexicon)), hmm.new_statistics())
    tally.overwrite(lexicon)
    return statistics


def _infer(batch: Batch, jumps: Singles | None, statistics: Floats) -> None:
    if jumps is None:
        diagonal.infer(batch, diagonal.new_scratch())
    else:
        longest = max(batch.left.lengths().max(), batch.right.lengths().max())
        hmm.infer(batch, jumps, hmm.new_scratch(min(longest, MAX_LENGTH)), statistics)


def _spans(text: Stemmed, lexicon: Lexicon) -> list[Span]:
    """Choose the batches. Small ones fit the CPU cache, but each scans most of the lexicon."""
    return text.spans(min(max(len(lexicon.columns), LEAST_CELLS), MOST_CELLS))


def _stemmed(bitext: Bitext, letters: int, left: dict[str, int], right: dict[str, int]) -> Stemmed:
    """Stem the bitext, adding its new stems to the vocabularies `left` and `right`."""
    left_stem = number_stems(bitext.left.words, letters, left)
    return Stemmed(bitext, left_stem, number_stems(bitext.right.words, letters, right))


def _unigrams(stem_of: Ids, side: Side) -> Singles:
    counts = np.bincount(stem_of[side.sentences.tokens])
    return np.asarray(counts / counts.sum(), np.float32)


def _padded_for_oov(lexicon: Lexicon, left_stems: int, right_stems: int) -> Lexicon:
    """Pad the lexicon with empty entries for OOV stems."""
    new_left, new_right = left_stems - len(lexicon.left_null), right_stems - len(lexicon.right_null)
    return lexicon._replace(
        starts=np.pad(lexicon.starts, (0, new_left), "edge"),
        left_null=np.pad(lexicon.left_null, (0, new_left), constant_values=FLOOR),
        right_null=np.pad(lexicon.right_null, (0, new_right), constant_values=FLOOR),
    )


def _warn_of_skipped(bitext: Bitext) -> None:
    if len(skipped := np.flatnonzero(~alignable(bitext))):
        log.warning(
            f"{bitext.name}: {len(skipped)} of {bitext.lines} pairs get no links, as a side is "
            f"empty or has over {MAX_LENGTH} tokens; the first is line {skipped[0] + 1}"
        )
