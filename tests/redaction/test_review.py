"""The page for review, opened as a file in headless Chromium."""

import json
import shlex
from pathlib import Path

import pytest

import nerclust
from nerclust.documents.document import Document
from nerclust.redaction import review
from nerclust.redaction.suspects import CapitalisedWords, joined
from tests.helpers import write, write_lines

SELECT = """(words) => {
  const walker = document.createTreeWalker(document.getElementById("text"), NodeFilter.SHOW_TEXT);
  while (!walker.nextNode().data.includes(words));
  const node = walker.currentNode, start = node.data.indexOf(words), range = new Range();
  range.setStart(node, start), range.setEnd(node, start + words.length);
  const {left, right, top, bottom} = range.getBoundingClientRect();
  return [left + 1, right - 1, (top + bottom) / 2];
}"""


@pytest.fixture
def opened(browser):
    """Opens review.html, which must raise no error, ask for nothing and store nothing."""
    page, faults = browser.new_page(), []
    page.set_default_timeout(20_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda r: r.url.endswith("review.html") or faults.append(r.url))

    def open():
        page.goto(Path("review.html").resolve().as_uri())
        return page

    yield open
    assert page.evaluate("localStorage.length + sessionStorage.length + document.cookie") == "0"
    page.close()
    assert faults == []


def job(texts, *rules, ids=None, tagger="rules:rules.tsv"):
    write_lines("rules.tsv", rules or ["Nobody\tPER"])
    records = zip(ids or range(len(texts)), texts, strict=True)
    write_lines("in.jsonl", (json.dumps({"id": id, "text": text}) for id, text in records))
    nerclust.redact(tagger, "in.jsonl", "out.jsonl", html="review.html")


def select(page, words):
    left, right, y = page.evaluate(SELECT, words)
    page.mouse.move(left, y)
    page.mouse.down()
    page.mouse.move(right, y)
    page.mouse.up()


def saved(page):
    with page.expect_download() as download:
        page.keyboard.press("Control+s")
    download.value.save_as(name := download.value.suggested_filename)
    return name


def lines(path):
    return list(map(json.loads, Path(path).read_text("utf-8").splitlines()))


def hidden(page):
    return [[(s["text"], s["type"]) for s in line["entities"]] for line in lines(saved(page))]


def test_corrections_reach_the_output_by_the_command_that_the_page_shows(opened, command):
    Path("my letters").mkdir()
    write("my letters/a.txt", "🙂 Ida met Zora Maaß in Essen.\r\nthey like Essen.".encode())
    write("my letters/b.txt", "ask ZORA\nMAASS, the baker, about Parkinson.")
    write_lines("rules.tsv", ["Ida\tPER", "Essen\tLOC", "Parkinson\tPER"])
    flags = "-o", "out", "--html", "review.html", "--key", "key.jsonl"
    assert command("redact", "rules:rules.tsv", "my letters", *flags).code == 0
    page = opened()
    page.click("[aria-label='Hide Zora Maaß']")
    page.click("#text mark:has-text('Essen') >> nth=1")
    page.click("text=Leave only here")
    page.click("#sure")
    page.click("[aria-label='Leave Parkinson']")
    select(page, "baker")
    page.once("dialog", lambda dialog: dialog.accept("job"))
    page.select_option("#type", label="Another kind…")
    page.click("text=Hide everywhere")
    saved(page)
    assert command(*shlex.split(page.inner_text("#command"))[1:]).code == 0
    assert [path.read_bytes().decode() for path in sorted(Path("reviewed-out").iterdir())] == [
        "🙂 [PER-1] met [PER-2] in [LOC-1].\r\nthey like Essen.",
        "ask [PER-1], the [JOB-1], about Parkinson.",
    ]


def test_every_document_is_saved_with_its_id_and_its_exact_text(opened):
    odd = (
        "\ufeff\u0301😀\r\n\r\u2028\x85\0</script><!--<img src=x>&amp; 👩‍👩‍👧 Ida 𠮷 e\u0301 ulm \n"
    )
    texts, ids = [odd, "", " ", "nothing", "nothing"], ["<img src=x>", 2**63 + 1, "3", 4, 5]
    job(texts, "Ida\t<b>", ids=ids)
    select(page := opened(), "ulm")
    page.select_option("#type", "LOC")
    page.click("#hide-one")
    assert page.locator("img, #text b").count() == 0
    found = lines(name := saved(page))
    assert [(line["id"], line["text"]) for line in found] == list(zip(ids, texts, strict=True))
    assert [odd[span["start"] : span["end"]] for span in found[0]["entities"]] == ["Ida", "ulm"]
    nerclust.redact("rules:rules.tsv", "in.jsonl", "again.jsonl", reviewed=name)
    expected = odd.replace("Ida", "[<b>-1]").replace("ulm", "[LOC-1]")
    assert [line["text"] for line in lines("again.jsonl")] == [expected, *texts[1:]]


def test_a_tagger_learns_from_the_file_though_most_documents_have_no_span(opened):
    texts = [f"we met Ida on day {n}." for n in range(12)] + [
        f"day {n} was dry." for n in range(40)
    ]
    job(texts, "Ida\tPER")
    run = nerclust.train_ner(saved(opened()), "run", seeds=1)
    nerclust.redact(run, write("new.txt", "we met Ida on day 77."), "new.out", threshold=0.5)
    assert Path("new.out").read_text() == "we met [PER-1] on day 77."


def test_the_keyboard_alone_hides_leaves_finds_and_undoes(opened):
    job(["ask Zora or Ida, and then Zora.", "the baker knows Zora, and bakery."], "Ida\tPER")
    page = opened()
    for key in "j", "h", "n", "Shift+L", "f":
        page.keyboard.press(key)
    page.keyboard.type("baker\nh")
    zora, ida = ("Zora", "PER"), ("Ida", "PER")
    assert hidden(page) == [[zora, ida], [("baker", "PER"), zora]]
    page.keyboard.press("Control+z")
    page.keyboard.press("Control+z")
    assert hidden(page) == [[zora, ida, zora], [zora]]


def test_other_mentions_are_whole_words_and_no_decision_uncovers_another_name(opened):
    texts = ["so Berg, BERG, berg, Bergen, x@Berg.org", "见王伟说, 王伟", "so Émil, E\u0301mil"]
    job(texts, "Nobody\tPER")
    page = opened()
    for words in "Berg", "王伟", "Émil":
        page.fill("#find", words)
        page.keyboard.type("\nh")
    found = [[words for words, _ in spans] for spans in hidden(page)]
    assert found == [["Berg", "BERG", "x@Berg.org"], ["王伟", "王伟"], ["Émil", "E\u0301mil"]]
    page.fill("#find", "Berg")
    page.keyboard.type("\nl")
    assert hidden(page)[0] == [("x@Berg.org", "EMAIL")]


def test_a_part_of_what_is_hidden_can_be_left(opened):
    job(["ask Nurse Ida today"], "Nurse Ida\tPER")
    select(page := opened(), "Nurse")
    page.click("#leave-one")
    assert hidden(page) == [[("Ida", "PER")]]
    page.check("#preview")
    assert page.inner_text("#text").split() == ["ask", "Nurse", "today"]


def test_only_unsaved_work_brings_a_question(opened):
    job(["ask Zora"])
    page, asked = opened(), []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    page.click("[aria-label='Hide Zora']")
    saved(page)
    page.reload()
    assert asked == []
    page.click("[aria-label='Hide Zora']")
    page.reload()
    assert asked == ["beforeunload"]


def test_a_large_job_is_shown_in_parts_and_saved_whole(opened):
    names = [f"Z{n}x".translate(str.maketrans("0123456789", "abcdefghij")) for n in range(2000)]
    job([*(f"ask {name} or Ida" for name in names), "😀 word " * 9000 + "baker"], "Ida\tPER")
    page = opened()
    assert page.locator("*").count() < 1000
    page.fill("#find", "baker")
    page.keyboard.type("\nh")
    assert "part 4" in page.inner_text("#name")
    assert hidden(page) == [[("Ida", "PER")]] * 2000 + [[("baker", "PER")]]


def test_the_taggers_doubts_come_first_and_types_have_their_own_colours(opened, run, sample):
    nerclust.redact(run, sample / "test.conll", "out", html="review.html")
    page = opened()
    assert all(int(page.inner_text(f"#{name} b").replace(",", "")) for name in ("left", "unsure"))
    weights = page.evaluate("lists.left.map((key) => groups.get(key).left)")
    assert weights == sorted(weights, reverse=True)
    assert weights[0] > 1.6  # capitalised, and nearly replaced
    assert len({*page.evaluate("[...Array(40).keys()].map((n) => colourOf(`T${n}`))")}) == 40


@pytest.mark.parametrize("limit", ["MOST_DOCUMENTS", "MOST_CHARACTERS"])
def test_a_job_too_large_for_a_page_is_refused_before_it_is_tagged(monkeypatch, limit):
    monkeypatch.setattr(review, limit, 2)
    monkeypatch.setattr("nerclust.redaction.redactor.Redactor.__call__", None)
    with pytest.raises(nerclust.UsageError, match=r"at most .* in\.jsonl"):
        job(["a", "b", "c"])
    assert {path.name for path in Path().iterdir()} == {"in.jsonl", "rules.tsv"}


def test_rare_capitalised_words_are_suspects_and_those_replaced_elsewhere_lead():
    texts = ["Rain came. The Clinic saw Dr. O'Neil-Ray, Berg and the Clinic Zora Maaß."]
    documents = [Document(text, predicted=[]) for text in texts + ["the Clinic"] * 4]
    documents.append(Document("Ida Berg", [(0, 8, "PER")]))
    suspects = joined(texts[0], CapitalisedWords(documents).left_in(documents[0]))
    ordered = [texts[0][s.start : s.end] for s in sorted(suspects, key=lambda s: -s.weight)]
    assert ordered == ["Berg", "Zora Maaß", "Dr", "O'Neil-Ray", "Rain"]
