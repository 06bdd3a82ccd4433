"""The paper's example: only the links show that two Arabic verb forms belong together."""

import pytest

import nerclust
from tests.clustering import slow
from tests.helpers import link_lists, table, token_lists, write_lines


@pytest.fixture(autouse=True)
def _files():
    write_lines("f.ar", ["Al AwlAd ylEbwn", "ylEb Al AwlAd"])
    write_lines("f.en", ["The boys are playing"] * 2)
    write_lines("f.links", ["0-0 1-1 2-2 2-3", "0-2 0-3 1-0 2-1"])


def least_objective(beta):
    """By trying every pair of clusterings."""
    arabic, english = token_lists("f.ar"), token_lists("f.en")
    links = slow.linked_words(arabic, english, link_lists("f.links"))
    return min(
        beta * slow.avi(links, left, right) - slow.mi(arabic, left) - slow.mi(english, right)
        for left in slow.partitions(["Al", "AwlAd", "ylEb", "ylEbwn"], 3)
        for right in slow.partitions(english[0], 3)
    )


@pytest.mark.parametrize(
    ("recipe", "beta"),
    [*(("likelihood", beta) for beta in (0, 0.06, 0.07, 1)), ("paper", 0), ("paper", 1)],
)
def test_the_search_finds_the_optimum_which_joins_the_verbs_from_beta_0_07_on(recipe, beta):
    result = nerclust.cluster(
        ["f.ar", "f.en"], "out", links="f.links", k=3, beta=beta, recipe=recipe
    )
    terms, arabic = result.meta["objective"]["3"], table("out/ar.3.tsv")
    assert terms["total"] == pytest.approx(least_objective(beta))
    assert (arabic["ylEb"] == arabic["ylEbwn"]) == (beta >= 0.07)
    assert (terms["avi"]["ar-en"] < 1e-9) == (beta >= 0.07)
