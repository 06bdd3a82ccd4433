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


def optima(beta):
    """Each best pair of clusterings: its objective, its AVI, and whether it joins the verbs."""
    arabic, english = token_lists("f.ar"), token_lists("f.en")
    links, found = slow.linked_words(arabic, english, link_lists("f.links")), []
    for left in slow.partitions(["Al", "AwlAd", "ylEb", "ylEbwn"], 3):
        for right in slow.partitions(english[0], 3):
            avi = slow.avi(links, left, right)
            total = beta * avi - slow.mi(arabic, left) - slow.mi(english, right)
            found.append((total, avi, left["ylEb"] == left["ylEbwn"]))
    best = min(found)[0]
    return [each for each in found if each[0] < best + 1e-9]


def test_no_monolingual_optimum_joins_the_verbs():
    assert not any(joined for *_, joined in optima(0))
    assert min(avi for _, avi, _ in optima(0)) == pytest.approx(1)


def test_a_small_beta_joins_them():
    assert all(joined and avi == pytest.approx(0) for _, avi, joined in optima(0.07))


@pytest.mark.parametrize(
    ("recipe", "beta"),
    [("likelihood", 0), ("likelihood", 0.1), ("likelihood", 1), ("paper", 0), ("paper", 1)],
)
def test_the_search_finds_the_optimum(recipe, beta):
    result = nerclust.cluster(
        ["f.ar", "f.en"], "out", links="f.links", k=3, beta=beta, recipe=recipe
    )
    assert result.meta["objective"]["3"]["total"] == pytest.approx(optima(beta)[0][0])
    arabic = table("out/ar.3.tsv")
    assert (arabic["ylEb"] == arabic["ylEbwn"]) == (beta > 0)
