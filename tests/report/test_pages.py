"""Both pages in headless Chromium, with no network."""

import json

import pytest

import nerclust
from tests.helpers import table, token_lists, write, write_lines

MARKUP = ["<script>alert(1)</script>", "</script><b>x", "[/red]", "<!--", "{{x}}&amp;", "\x1b[31m"]


@pytest.fixture
def show(browser, tmp_path):
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url.startswith("file:") or faults.append(request))
    yield lambda name: page.goto((tmp_path / name).as_uri()) and page
    page.close()
    assert faults == []


def test_the_browser_shows_a_words_mates_and_aligned_classes(command, clusters, show):
    command("inspect", clusters.path, "--html", "page.html")
    page = show("page.html")
    for k in 20, 8:
        page.select_option("#size", str(k))
        page.fill("#search", "und")
        german = table(clusters.tables()[k])
        links = [tuple(map(int, row)) for row in token_lists(clusters.path / f"de-en.{k}.links")]
        _, aligned = max((count, to) for source, to, count in links if source == german["und"])
        shown = page.locator("[lang=de] .members bdi").all_inner_texts()
        assert shown[0] == "und"
        assert {german[word] for word in shown} == {german["und"]}
        assert page.inner_text("section[lang=en] .chosen small") == str(aligned)
        assert page.get_attribute("canvas", "width") == str(k)
    page.click("canvas", position={"x": 2, "y": 2})
    assert "% to " in page.inner_text(".tip")


def test_markup_in_words_is_text_in_the_browser_and_the_terminal(command, show):
    nerclust.cluster(write_lines("text", [" , ".join(MARKUP)]), "clusters", k=2)
    printed = command("inspect", "clusters").out + command("inspect", "clusters", *MARKUP).out
    assert all(word in printed for word in MARKUP[:-1])
    assert "\x1b" not in printed
    command("inspect", "clusters", "--html", "page.html")
    page = show("page.html")
    for word in MARKUP:
        page.fill("#search", word)
        assert page.text_content("mark") == word


def test_the_comparison_shows_counts_and_the_sentences_that_differ(command, show):
    sentences = "{} B-<i> {}\nruft O O\n\nUlm B-LOC B-LOC\n\nBonn B-LOC {}\n\nJena B-LOC O\n"
    write("old", sentences.format(MARKUP[0], "O", "B-LOC"))
    write("<u>new", sentences.format(MARKUP[0], "B-<i>", "B-PER"))
    assert command("compare", "old", "<u>new", "--html", "page.html").code == 0
    page = show("page.html")
    assert page.locator(".agreement td").all_inner_texts() == ["1", "2", "1", "1"]
    assert page.locator(".types tr:nth-child(3) td").all_inner_texts()[2].startswith("80.0 (")
    location = page.locator(".matrix").nth(1).locator("tr:nth-child(3) td")
    assert location.all_inner_texts() == ["", "1", "1", "1"]
    assert page.locator("summary").all_inner_texts() == ["Only <u>new: 1", "Only old: 1"]
    assert page.locator("mark.right").all_text_contents() == [f"{MARKUP[0]} <i>", "Bonn LOC"]
    assert page.locator("mark.wrong").all_text_contents() == ["Bonn PER"]


def test_the_page_of_mistakes_shows_each_in_its_context_and_markup_as_text(command, run, show):
    text = f"{' '.join(MARKUP[:3])}. Er wohnt in Hamburg. Das ist gut."
    start = text.index("gut")
    write(
        "gold",
        json.dumps({"id": MARKUP[1], "text": text, "label": [[start, start + 3, MARKUP[0]]]}),
    )
    assert command("evaluate", run.path, "gold", "--html", "page.html").code == 0
    page = show("page.html")
    page.click("#missed summary")
    place, context, gold, *_ = page.locator("#missed td").all_inner_texts()
    assert (place, gold) == (MARKUP[1], f"gut {MARKUP[0]}")
    assert context.strip("…") in text
    assert MARKUP[1] in context
    assert "Hamburg" in page.locator("#confident mark").all_inner_texts()
    assert "names unseen" in page.inner_text("#scores")
    assert page.locator("script, b:not(p > b)").count() == 0


def test_the_page_of_mistakes_opens_with_their_kinds_and_counts(show):
    rows = (
        ["a B-X O"] * 4 + ["b O B-X"] * 3 + ["c B-X B-Y"] * 2 + ["d B-X B-X\ne I-X O", "f B-X B-X"]
    )
    nerclust.evaluate(predictions=write("tags", "\n\n".join(rows)), html="page.html")
    page = show("page.html")
    shown = [row.split("\t")[:3] for row in page.locator("h1 + table tr").all_inner_texts()]
    assert shown[1:] == [
        ["missed", "4", "40%"],
        ["spurious", "3", "30%"],
        ["mistyped", "2", "20%"],
        ["wrongly bounded", "1", "10%"],
        ["all", "10", ""],
    ]
    page.click("#kinds >> text=wrongly bounded")
    page.wait_for_selector("#wrongly-bounded mark", state="visible")


def test_the_page_of_mistakes_has_the_curve_of_thresholds(run, sample, show):
    scores = nerclust.evaluate(run, sample / "test.conll", html="page.html")
    page = show("page.html")
    assert page.locator("#curve circle").count() == len(scores.thresholds) > 5
    assert f"{scores.thresholds[0].recall:.1f}%" in page.inner_text("#thresholds")
    assert "count tokens" in page.inner_text("h2 + p")
