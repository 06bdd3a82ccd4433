import json
import random
from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from seqeval.metrics import classification_report

import nerclust
from nerclust.documents.iob import from_tags, spans_of
from nerclust.documents.tags import to_iob2
from nerclust.evaluation.comparison import System, compare_systems
from nerclust.evaluation.predictions import predictions_text
from nerclust.evaluation.scores import score
from nerclust.evaluation.significance import (
    SEED_SPREAD,
    McNemar,
    Tally,
    bootstrap,
    entity_counts,
    f1_of,
    holm,
    mcnemar,
)
from tests.helpers import write


def sentence(gold, found):
    document = from_tags(["w"] * len(gold), gold)
    document.predicted = spans_of(document, found)
    return document


def predictions(*sentences):
    """Each sentence is `gold tags / predicted tags`."""
    return [sentence(*map(to_iob2, map(str.split, text.split("/")))) for text in sentences]


def finds(pattern):
    """A one-token entity in each sentence, found where the pattern has a 1."""
    return predictions(*("B-X / B-X" if hit == "1" else "B-X / O" for hit in pattern))


def mcnemar_of(baseline, candidate, unit="entity"):
    return mcnemar(Tally.of(baseline, unit), Tally.of(candidate, unit))


def saved(name, sentences):
    write(name, predictions_text(sentences))
    return name


@pytest.mark.parametrize(
    ("only_baseline", "only_candidate", "p"),
    [(0, 0, 1), (3, 3, 1), (0, 1, 1), (0, 5, 2 / 32), (1, 9, 22 / 1024), (8, 2, 112 / 1024)],
)
def test_mcnemar_matches_hand_computed_cases(only_baseline, only_candidate, p):
    baseline = finds("10" + "1" * only_baseline + "0" * only_candidate)
    candidate = finds("10" + "0" * only_baseline + "1" * only_candidate)
    expected = McNemar("entity", only_baseline, only_candidate, pytest.approx(p))
    assert mcnemar_of(baseline, candidate) == expected


def test_mcnemar_is_exact_for_large_counts():
    result = mcnemar_of(finds("1" * 400 + "0" * 600), finds("0" * 400 + "1" * 600))
    assert result.p == pytest.approx(2 * sum(comb(1000, n) for n in range(401)) / 2**1000, rel=1e-9)


@pytest.mark.parametrize(
    ("unit", "expected"), [("entity", (1, 2)), ("token", (1, 1)), ("sentence", (0, 0))]
)
def test_the_unit_decides_the_items(unit, expected):
    baseline = predictions("B-X I-X O / B-X O O")  # misses the entity, and makes up a shorter one
    candidate = predictions("B-X I-X O / B-X I-X B-Y")
    result = mcnemar_of(baseline, candidate, unit)
    assert (result.only_baseline, result.only_candidate) == expected


def test_the_bootstrap_agrees_with_plain_resampling():
    draw = random.Random(0)
    ours, theirs = (entity_counts(finds(draw.choices("01", [1, odds], k=80))) for odds in (1, 2))
    samples = (draw.choices(range(80), k=80) for _ in range(4000))
    gains = np.array([f1_of(theirs[s].sum(axis=0)) - f1_of(ours[s].sum(axis=0)) for s in samples])
    gains += [draw.gauss(0, SEED_SPREAD) - draw.gauss(0, SEED_SPREAD) for _ in gains]
    result = bootstrap([ours], [theirs], seed=0)
    assert [result.low, result.high] == pytest.approx(np.percentile(gains, [2.5, 97.5]), abs=1)
    assert result.p == pytest.approx(2 * min(np.mean(gains <= 0), np.mean(gains >= 0)), abs=0.03)


def test_single_seeds_need_a_gain_that_their_luck_cannot_explain():
    def p(found, seeds):
        ours, theirs = (entity_counts(finds("1" * n + "0" * (1000 - n))) for n in (600, found))
        return bootstrap([ours] * seeds, [theirs] * seeds, seed=0).p

    assert p(625, seeds=3) < 0.001 < 0.2 < p(625, seeds=1)
    assert p(720, seeds=1) < 0.001


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


tags = st.sampled_from(["O", "B-X", "I-X", "B-Y-Z", "I-Y-Z"])


@given(st.lists(st.lists(st.tuples(tags, tags), min_size=1), min_size=1))
def test_scores_and_the_bootstraps_counts_equal_seqevals(sentences):
    gold, found = (
        [to_iob2([pair[side] for pair in each]) for each in sentences] for side in (0, 1)
    )
    documents = list(map(sentence, gold, found))
    scores = score(documents)
    assert scores.f1 == pytest.approx(f1_of(entity_counts(documents).sum(axis=0)))
    if scores.types:
        report = classification_report(gold, found, output_dict=True, zero_division=0)
        for name, ours in {"micro avg": scores, **scores.types}.items():
            figures = [ours.precision / 100, ours.recall / 100, ours.f1 / 100, ours.support]
            assert figures == pytest.approx(list(report[name].values()))


def test_scores_per_type_from_iob1():
    scores = nerclust.evaluate(write("p", "w I-X I-X\nw I-X I-X\nw O I-Y\nw I-Y I-Y\n\nw I-X O"))
    assert (scores.precision, scores.recall, scores.f1) == pytest.approx((50, 100 / 3, 40))
    assert (scores.types["X"].recall, scores.types["X"].support, scores.types["Y"].f1) == (50, 2, 0)


def test_identical_taggers_get_p_of_one(command):
    path = saved("p", finds("1101"))
    (result,) = json.loads(command("compare", path, path, "--json").out)["comparisons"]
    assert result["mcnemar"] == {"unit": "entity", "only_baseline": 0, "only_candidate": 0, "p": 1}
    assert result["bootstrap"] == {"low": 0, "high": 0, "p": 1}
    assert result["f1_baseline"] == result["f1_candidate"] == pytest.approx(600 / 7)


def test_verdicts_and_holms_correction(command):
    weak, strong = saved("weak", finds("1" * 10 + "0" * 10)), saved("strong", finds("1" * 20))
    assert "strong is significantly better than weak." in command("compare", weak, strong).out
    assert "weak is significantly worse than strong." in command("compare", strong, weak).out
    first, second = nerclust.compare(weak, strong, weak)
    assert first.mcnemar.p == pytest.approx(2 * 2 / 1024)
    assert second.verdict == "weak does not differ significantly from weak."


def test_a_gain_that_trades_precision_for_recall_is_significant_and_the_disagreement_is_told(
    command,
):
    careful = predictions(*["B-X / B-X"] * 20, *["B-X / O"] * 80, *["O / O"] * 80)
    bold = predictions(*["B-X / B-X"] * 100, *["O / B-X"] * 80)
    (result,) = nerclust.compare(saved("a", careful), saved("b", bold))
    assert (result.mcnemar.p, result.significant) == (1, True)
    assert "precision is traded for recall" in command("compare", "a", "b").out


def test_seeds_that_agree_add_power_and_seeds_that_scatter_take_it_away():
    draw = random.Random(0)

    def p(*odds):
        sides = (
            [entity_counts(finds(draw.choices("01", [1, x], k=200))) for x in side]
            for side in ([1] * len(odds), odds)
        )
        return bootstrap(*sides, seed=0).p

    assert p(*[1.5] * 8) < 0.05 < p(0.5, 1.5, 9)


def test_a_few_sentences_prove_nothing_and_predictions_without_breaks_get_some(caplog):
    assert (
        nerclust.compare(saved("a", finds("000")), saved("b", finds("111")))[0].bootstrap.p == 0.25
    )
    a, b = (
        write(name, f"Ulm B-X B-X\n. O O\nEms B-X {tag}\n. O O\n" * 20)
        for name, tag in (("a", "O"), ("b", "B-X"))
    )
    (result,) = nerclust.compare(a, b)
    assert 0 < result.bootstrap.low < result.gain < result.bootstrap.high
    assert "no empty lines" in caplog.text


def test_seeds_give_mean_spread_and_median_p():
    baseline = System("a", [finds("0" * 10)] * 3)
    candidate = System("b", [finds("1" * n + "0" * (10 - n)) for n in (10, 0, 6)])
    (result,) = compare_systems(baseline, [candidate], None, "entity", 0)
    assert result.f1_candidate == pytest.approx((100 + 0 + 75) / 3)
    assert result.spread_candidate == pytest.approx(np.std([100, 0, 75], ddof=1))
    assert result.mcnemar == McNemar("entity", 0, 6, pytest.approx(2 / 64))


@pytest.mark.parametrize(
    "other", ["w B-X O\n", "w B-X O\n\nv B-X O\n", "w B-X O\n\nw B-Y O\n", "w B-X O\nw B-X O\n"]
)
def test_different_data_is_refused(command, other):
    outcome = command("compare", saved("a", finds("11")), write("b", other))
    assert outcome.code == 1
    assert "different data: sentence" in outcome.err


@pytest.mark.parametrize(
    "content", ["Ulm B-LOC\nist O\n", "1\tUlm\tB-LOC\tO\n", "Ulm NE I-NC I-LOC\n"]
)
def test_a_labelled_file_is_not_taken_for_predictions(content):
    with pytest.raises(nerclust.DataError, match="expected predictions"):
        nerclust.evaluate(write("p", content))


def test_types_with_other_names_get_a_warning(command):
    assert (
        "no predicted type is a gold one"
        in command("evaluate", write("p", "Ida B-PERSON B-PER\n")).err
    )


@pytest.mark.parametrize("seeds", [1, 3])
def test_clusterings_that_differ_alike_on_all_sentences_get_students_interval(seeds):
    levels = [50, 61, 47, 58, 55], [53, 62, 52, 57, 59]
    sides = [[np.full((30, 2), (f1, 200)) for f1 in own for _ in range(seeds)] for own in levels]
    ours, theirs = bootstrap(*sides, 0, (5, 5)), stats.ttest_rel(*reversed(levels))
    assert (ours.low, ours.high) == pytest.approx(theirs.confidence_interval(), abs=0.2)
    assert ours.p == pytest.approx(theirs.pvalue, abs=0.01)


def test_the_luck_of_clusterings_with_single_sentences_counts_once():
    right = np.random.default_rng(0).integers(2, size=(2, 40, 300))
    sides = [[np.column_stack([own, np.full(300, 2)]) for own in side] for side in right]
    result, error = bootstrap(*sides, 0, (40, 40)), 50 * (2 / (40 * 300)) ** 0.5
    assert (result.high - result.low) / 2 == pytest.approx(1.96 * error, rel=0.2)
