"""The `mt tune` command: tune a model's weights on a dev set, by MERT."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from nerclust.compiled.arrays import Floats, Ints
from nerclust.errors import DataError, log, require_at_least
from nerclust.io.executors import ThreadPool
from nerclust.io.files import StrPath
from nerclust.io.progress import progress
from nerclust.text.bitext import check_line_counts
from nerclust.text.files import text_opener
from nerclust.text.sources import parse_source
from nerclust.translation.bleu import bleu, statistics
from nerclust.translation.choices import Vocabulary
from nerclust.translation.features import AFTER, PHRASES
from nerclust.translation.mert import NBestLists, optimize
from nerclust.translation.model import (
    TRANSLATORS,
    Settings,
    TranslationModel,
    load_model,
    save_settings,
)
from nerclust.translation.source import Source
from nerclust.translation.text import is_raw, split_words
from nerclust.translation.translate import read_sources
from nerclust.translation.translator import BEAM, Translator, check_search

ROUNDS = 8

_N_BEST = 100  # the size of each sentence's n-best list in each round
_SHARES = 0.2, 0.8  # further weights to try for the second of two interpolated phrase tables


def tune(
    model: StrPath,
    source: StrPath,
    reference: StrPath,
    *,
    rounds: int = ROUNDS,
    split: bool = False,
    tags: StrPath | None = None,
    beam: int = BEAM,
    distortion_limit: int | None = None,
    seed: int = 0,
    tokenize: bool = False,
    encoding: str = "utf-8",
    threads: int | None = None,
) -> tuple[float, float]:
    """Store better weights in `model`. Returns the BLEU on lower-cased tokens before and after.

    Args:
        model: A folder from `train`.
        source: Sentences that training did not see.
        reference: Their translations.
        rounds: How often to translate and optimise.
        split: Whether to put walls at the commas that end a clause.
        tags: A file with a Penn Chinese tag for each word, to split by.
        beam: How many hypotheses are kept for each number of words.
        distortion_limit: The longest jump between phrases; by default the model's.
        seed: The seed of all random choices.
        tokenize: Whether the text is raw.
        encoding: The encoding of the inputs.
        threads: How many cores to use; by default all.

    >>> _ = Path("a.de").write_text("Er ist in Ulm ."), Path("a.en").write_text("He is in Ulm .")
    >>> before, after = tune(translator, "a.de", "a.en", rounds=1)
    >>> after >= before
    True
    """
    check_search(beam, distortion_limit)
    require_at_least("--rounds", rounds, 1)
    require_at_least("--seed", seed, 0)
    loaded = load_model(model, distortion_limit)
    TRANSLATORS.check_output(model)
    settings = loaded.settings
    with ThreadPool(threads) as pool, text_opener(encoding, False, 1, warn=False) as opener:
        left, right = (opener.one_side(parse_source(path)) for path in (source, reference))
        check_line_counts([(left, right)])
        raw = tokenize or is_raw(left, settings.source_language)
        sources = read_sources(left, settings.source_language, raw, split, tags, encoding)
        raw = tokenize or is_raw(right, settings.target_language)
        references = [split_words(line, settings.target_language, raw) for line in right.lines()]
        pairs = [
            pair for pair in zip(sources, references, strict=True) if pair[0].words and pair[1]
        ]
        if not pairs:
            raise DataError(f"{left.name} and {right.name}: no line has text in both")
        tuner = _Tuner(loaded, Vocabulary(loaded), pairs, beam, pool, np.random.default_rng(seed))
        trials = tuner.trials(settings, rounds)
        if loaded.table.scores.shape[1] > 1:
            tuned = max(trials, key=lambda trial: trial[0])[1]
            for share in _SHARES:
                trials += tuner.trials(replace(tuned, share=share), (rounds + 3) // 4)
    after, best = max(trials, key=lambda trial: trial[0])
    files = [Path(text.name).name for text in (left, right)]
    save_settings(model, best, {"files": files, "seed": seed, "bleu": [trials[0][0], after]})
    return trials[0][0], after


@dataclass(frozen=True)
class _Tuner:
    model: TranslationModel
    vocabulary: Vocabulary
    pairs: Sequence[tuple[Source, list[str]]]
    beam: int
    pool: ThreadPool
    random: np.random.Generator

    def trials(self, settings: Settings, rounds: int) -> list[tuple[float, Settings]]:
        """Run MERT rounds, and return the decoded BLEU and the settings of each round."""
        trials, seen = [], [dict[bytes, None]() for _ in self.pairs]
        rows: list[list[tuple[Floats, Ints]]] = [[] for _ in self.pairs]
        for done in range(rounds + 1):
            found = self._decode_n_best(settings, _N_BEST if done < rounds else 1)
            trials.append(
                (float(bleu(np.sum([counts[0] for _, counts in found], axis=0))), settings)
            )
            log.debug(f"round {done}, share {settings.share}: BLEU {trials[-1][0]:.2f}")
            before = sum(map(len, seen))
            for known, kept, (values, counts) in zip(seen, rows, found, strict=True):
                keys = [row.tobytes() for row in values.astype(np.float32)]
                new = np.array([key not in known for key in keys])
                known |= dict.fromkeys(keys)
                kept.append((values[new], counts[new]))
            if done == rounds or sum(map(len, seen)) == before:
                break
            starts = np.cumsum([0, *(sum(len(values) for values, _ in kept) for kept in rows)])
            arrays = zip(*(part for kept in rows for part in kept), strict=True)
            best = max(trials, key=lambda trial: trial[0])[1]
            settings = self._optimized(NBestLists(starts, *map(np.concatenate, arrays)), best)
        return trials

    def _decode_n_best(self, settings: Settings, count: int) -> list[tuple[Floats, Ints]]:
        translator = Translator(replace(self.model, settings=settings), self.beam, self.vocabulary)
        known = self.vocabulary.target

        def scored(pair: tuple[Source, list[str]]) -> tuple[Floats, Ints]:
            found = translator.candidates(pair[0], count)
            copies = {copy.lower(): len(known) + at for at, copy in enumerate(found.copies)}
            ids = [known.get(word, copies.get(word, -1)) for word in map(str.lower, pair[1])]
            words = found.words.copy()
            for token in np.flatnonzero(words >= len(known)):  # A word may be copied twice.
                words[token] = copies[found.copies[words[token] - len(known)].lower()]
            advance(1)
            return found.features, statistics(words, found.starts, np.array(ids, np.int32))

        with progress("Translating", len(self.pairs)) as advance:
            return list(self.pool.map(scored, self.pairs))

    def _optimized(self, n_best: NBestLists, settings: Settings) -> Settings:
        """Move the weights halfway to the mean of two MERT runs.

        A full step overshoots, because the n-best lists hold few of the possible translations.
        """
        start = np.array(list(settings.weights.values()))
        with progress("Optimising"):
            optima = self.pool.map(
                lambda random: optimize(n_best, start, random), self.random.spawn(2)
            )
            top = np.mean([weights for weights, _ in optima], axis=0)
        weights = (start / np.abs(start).sum() + top) / 2
        # A negative weight on a log probability rewards unlikely options, and the decoder finds
        # far more of those than the n-best lists hold.
        for log_probabilities in weights[:PHRASES], weights[AFTER:]:
            log_probabilities[log_probabilities < 0] = 0
        return replace(settings, weights=dict(zip(settings.weights, weights.tolist(), strict=True)))
