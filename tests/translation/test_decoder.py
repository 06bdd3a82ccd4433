from itertools import pairwise
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerclust.translation import features
from nerclust.translation.decoder import WINDOW, Constraints, decode
from nerclust.translation.language_model import estimate, joined
from nerclust.translation.paths import best_paths
from nerclust.translation.scoring import Options, Scorer
from nerclust.translation.scoring import estimate as estimate_options
from tests.helpers import side
from tests.translation.test_language_model import log_probabilities

TEXT = ["abcab", "bca", "cc", "abba", "cab"]
MODELS = [estimate(side(TEXT), 3), estimate(side(TEXT[:2]), 2)]


class Task:
    """Random options and weights for a short sentence."""

    def __init__(self, length, seed):
        random = np.random.default_rng(seed)
        every = [(a, b) for a in range(length) for b in range(a + 1, min(a + 3, length) + 1)]
        self.length, self.random = length, random
        self.spans = [s for s in every for _ in range(random.integers(s[1] - s[0] == 1, 3))]
        self.weights = random.normal(size=features.LANGUAGE_MODELS + 2)

    def prepare(self, borders=()):
        random = self.random
        spans = [(a, b) for a, b in self.spans if not any(a < at < b for at in borders)]
        rows = [
            (span, random.choice(list("abc"), random.integers(3)).tolist(), random.normal(size=15))
            for span in spans
        ]
        self.scorer = Scorer(self.weights, *joined([model.ngrams for model in MODELS]))
        estimates = self._options(rows).estimates
        self.rows = [
            rows[n] for n in sorted(range(len(rows)), key=lambda n: (spans[n], -estimates[n]))
        ]
        self.options = self._options(self.rows)

    def _options(self, rows):
        spans, phrases, values = zip(*rows, strict=True)
        words = [word for phrase in phrases for word in phrase]
        readings = [[model.words.index(word) for model in MODELS] for word in words]
        options = Options(
            self.length,
            np.array(spans, np.int32),
            np.cumsum([0, *map(len, phrases)]),
            np.array(list(map(ord, words)), np.int32),
            np.array(readings, np.int32).reshape(-1, 2),
            np.array(values),
            np.empty(len(rows)),
        )
        estimate_options(self.scorer, options)
        return options

    def decoded(self, beam, count, walls=(), zones=(), limit=WINDOW):
        arrays = np.array(walls, np.int32).reshape(-1, 3), np.array(zones, np.int32).reshape(-1, 2)
        lattice = decode(self.scorer, self.options, Constraints(*arrays, limit), beam)
        paths = best_paths(self.scorer, self.options, lattice, count)
        chosen = [[n for n in path if n >= 0] for path in paths.options.tolist()]
        return chosen, (paths.features @ self.weights).tolist()

    def derivations(self, covered=()):
        if len(covered) == self.length:
            yield []
        for number, ((a, b), _, _) in enumerate(self.rows):
            if not set(covered) & set(range(a, b)):
                yield from ([number, *rest] for rest in self.derivations((*covered, *range(a, b))))

    def order(self, path):
        return [at for number in path for at in range(*self.rows[number][0])]

    def words(self, path):
        return tuple(word for number in path for word in self.rows[number][1])

    def score(self, path):
        total, nothing = np.zeros(len(self.weights)), np.zeros(15)
        ends = ((0, 0), [], nothing), ((self.length, -1), [], nothing)
        for (last, _, old), (span, _, new) in pairwise(
            [ends[0], *(self.rows[n] for n in path), ends[1]]
        ):
            placed = 0 if span[0] == last[1] else 1 if span[1] == last[0] else 2
            total[: features.DISTORTION] += new[: features.DISTORTION]
            total[features.DISTORTION] += abs(span[0] - last[1]) * (span[1] > 0)
            total[features.AFTER + placed] += new[features.AFTER + placed]
            total[features.BEFORE + placed] += old[features.BEFORE + placed]
        total[-2:] = [sum(log_probabilities(model, self.words(path))) for model in MODELS]
        return total @ self.weights


def obeys(order, walls, zones):
    place = {word: at for at, word in enumerate(order)}
    for a, b, c in walls:
        if any(place[x] > place[y] for x in range(a, b) for y in range(b, c)):
            return False
    return all(np.ptp([place[x] for x in range(a, b)]) == b - a - 1 for a, b in zones)


@st.composite
def constrained(draw, longest):
    task = Task(draw(st.integers(1, longest)), draw(st.integers(0, 10_000)))
    places = st.integers(0, task.length)
    a, b, c = sorted(draw(places) for _ in range(3))
    zones = [(a, c)] if a < c and draw(st.booleans()) else []
    walls = [(a, b, c) if zones else (0, b, task.length)] * draw(st.booleans())
    task.prepare([at for each in (*walls, *zones) for at in each])
    return task, walls, zones


@given(constrained(4))
def test_an_unbounded_beam_equals_exhaustive_search(case):
    task, walls, zones = case
    best = {}
    for path in task.derivations():
        if obeys(task.order(path), walls, zones):
            best[task.words(path)] = max(task.score(path), best.get(task.words(path), -np.inf))
    with patch("nerclust.translation.paths._PATHS_PER_TRANSLATION", 2000):
        paths, scores = task.decoded(2000, 5, walls, zones)
    assert scores == pytest.approx(sorted(best.values(), reverse=True)[:5], abs=1e-4)
    assert scores == pytest.approx(list(map(task.score, paths)), abs=1e-4)


@given(constrained(80), st.integers(1, 3), st.sampled_from([0, 1, 3, 6, WINDOW]))
def test_a_narrow_beam_covers_every_word_within_walls_zones_and_the_limit(case, beam, limit):
    task, walls, zones = case
    paths, scores = task.decoded(beam, 3, walls, zones, limit)
    assert scores[0] == pytest.approx(task.score(paths[0]), abs=1e-3)
    for order in map(task.order, paths):
        assert sorted(order) == list(range(task.length))
        assert obeys(order, walls, zones)
        assert max(abs(b - a - 1) for a, b in pairwise([-1, *order])) <= limit
