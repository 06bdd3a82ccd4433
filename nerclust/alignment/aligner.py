"""Train a word aligner by expectation maximisation, and apply it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from nerclust.alignment import hmm
from nerclust.alignment.batches import MAX_LENGTH, Stemmed, alignable
from nerclust.alignment.candidates import first_counts
from nerclust.alignment.estimation import estimate, spelling_prior
from nerclust.alignment.inference import Inference
from nerclust.alignment.lexicon import FLOOR, Lexicon, add_counts, look_up, occurrences
from nerclust.alignment.links import Links
from nerclust.alignment.models import MODELS
from nerclust.alignment.spelling import number_stems
from nerclust.arrays import Ids, Singles
from nerclust.corpus.bitext import Bitext
from nerclust.errors import log
from nerclust.parallel import Team
from nerclust.progress import progress


@dataclass(frozen=True)
class Aligner:
    """A trained aligner. Without `jumps` it is the diagonal model."""

    model: str
    stem_letters: int
    left_stems: list[str]
    right_stems: list[str]
    lexicon: Lexicon
    jumps: Singles | None

    def links(self, bitext: Bitext, method: str | None, team: Team) -> Iterator[Links]:
        """The links of every line, in blocks. The text may be new to the aligner."""
        left = {stem: number for number, stem in enumerate(self.left_stems)}
        right = {stem: number for number, stem in enumerate(self.right_stems)}
        text = _stemmed(bitext, self.stem_letters, left, right)
        twins = np.array([right.get(stem, -1) for stem in left], np.int32)
        known = len(self.left_stems)
        twins[:known][twins[:known] < len(self.right_stems)] = -1
        widened = replace(self, lexicon=_widened(self.lexicon, len(left), len(right)))
        return widened._links(text, twins, method, team)

    def _links(self, text: Stemmed, twins: Ids, method: str | None, team: Team) -> Iterator[Links]:
        _warn_of_skipped(text.bitext)
        inference, method = Inference(team), method or MODELS[self.model].symmetrize
        with progress("Linking words", text.bitext.lines) as advance:
            for batch in text.batches():
                look_up(self.lexicon, twins, batch, occurrences(batch), team)
                yield from inference.links(batch, self.jumps, method)
                advance(len(batch.cell_starts) - 1)


def train_aligner(
    bitext: Bitext, name: str, method: str | None, team: Team
) -> tuple[Aligner, Iterator[Links]]:
    """The aligner, and its links for the text, which are found as they are asked for."""
    model, left, right = MODELS[name], dict[str, int](), dict[str, int]()
    text = _stemmed(bitext, model.stem_letters, left, right)
    prior = spelling_prior(model.spelling_weight, list(left), list(right))
    inference, jumps, no_twins = Inference(team), None, np.full(len(left), -1, np.int32)
    passes = model.diagonal_passes + model.hmm_passes
    with progress("Training the aligner", passes * bitext.lines) as advance:
        lexicon = estimate(first_counts(text, len(left), len(right), team), prior, False, team)
        for done in range(passes):
            if done == model.diagonal_passes:
                jumps = hmm.first_jumps()
            counts, statistics = lexicon.zeroed(), hmm.new_statistics()
            for batch in text.batches():
                tokens = occurrences(batch)
                look_up(lexicon, no_twins, batch, tokens, team)
                statistics += inference.expect(batch, jumps, model.agreement)
                add_counts(counts, batch, tokens, team)
                advance(len(batch.cell_starts) - 1)
            lexicon = estimate(counts, prior, not model.agreement, team)
            jumps = None if jumps is None else hmm.estimate_jumps(statistics)
    aligner = Aligner(name, model.stem_letters, list(left), list(right), lexicon, jumps)
    return aligner, aligner._links(text, no_twins, method, team)


def _stemmed(bitext: Bitext, letters: int, left: dict[str, int], right: dict[str, int]) -> Stemmed:
    """Adds the text's new stems to `left` and `right`."""
    left_stem = number_stems(bitext.left.words, letters, left)
    return Stemmed(bitext, left_stem, number_stems(bitext.right.words, letters, right))


def _widened(lexicon: Lexicon, left_stems: int, right_stems: int) -> Lexicon:
    """Make room for stems that training did not see."""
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
