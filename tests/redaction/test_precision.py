"""Rules that cannot fail in silence, and what must stay in the text."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nerclust
from nerclust.documents.chances import Chances
from nerclust.documents.span import Span, in_order
from nerclust.redaction.redactor import Redactor
from nerclust.taggers.published import PublishedStep
from nerclust.taggers.settling import allowed
from nerclust.taggers.step import Match, Request, Step
from nerclust.taggers.tagger import Tagger
from tests.helpers import write, write_lines

PLACES = st.lists(st.integers(0, 20), min_size=2, max_size=2, unique=True).map(sorted)


class Told(Step):
    """A model whose text says the chances: `Ida:90` has 0.9. Each line is a sentence."""

    has_chances = True

    def __init__(self, marked, type):
        tokens = re.findall(r"(\w+|\S)(?::(\d+))?", marked)
        self._inside, self._type = np.float32([int(p or 0) / 100 for _, p in tokens]), type

    def __call__(self, documents, request):
        text = documents[0].text
        starts, ends = np.array([m.span() for m in re.finditer(r"\w+|\S", text)]).T
        is_first = np.array([text[start - 1 : start] in "\n" for start in starts])
        labels, tags = [f"I-{self._type}", "O"], np.zeros(len(starts), np.int32)
        chances = Chances(labels, starts, ends, is_first, self._inside, tags, *[self._inside] * 2)
        return [replace(documents[0], predicted=[], chances=chances)]


def gone(marked, *rules, type="ORG", threshold=None):
    """What is replaced, and the notes."""
    paths = [write_lines("rules", rules)] if rules else []
    tagger = Tagger(Told(marked, type), "told").add_steps(paths, threshold, "utf-8")
    redactor = Redactor(tagger, Request())
    (found,) = redactor([nerclust.Document(re.sub(r":\d+", "", marked))])
    return [span.text for span in found.entities], redactor.notes()


def redacted(tagger, text):
    nerclust.redact(tagger, write("in.txt", text), "out.txt")
    return re.sub(r"\[\w+-\d+\]", "_", Path("out.txt").read_text())


@pytest.mark.parametrize("of_rules", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_encoding_of_the_texts_does_not_garble_the_rules(of_rules):
    write("rules", "Jörg Maaß\tPER\n".encode(of_rules))
    tagger = nerclust.open_tagger("rules:rules", encoding="cp1252")
    assert [span.text for span in tagger.entities("an Jörg Maaß")] == ["Jörg Maaß"]


def test_rules_in_two_encodings_are_refused():
    write("rules", "Jörg\tPER\n".encode() + "Maaß\tPER\n".encode("cp1252"))
    with pytest.raises(nerclust.DataError, match="rules:2: "):
        nerclust.open_tagger("rules:rules", encoding="cp1252")


@pytest.mark.parametrize(
    "rows",
    [
        "Zoë\tO'Neill",
        "Kern\tIda|Berg\tAnna Maria",
        "Anna Maria\tKern|Otto\tMeyer-Berg|Jan\tKern",
        "IDA\tKERN|OTTO\tBERG",
        "ida\tkern|otto\tberg",
        "山田\t太郎|佐藤\t花子",
        "Vorname\tNachname|Ida\tKern",
        "Ida Kern\tPER|Otto\tBerg",
        "|".join(f"Ida\tKERN{letter}" for letter in "ABCDEFGHI"),
        "Ulm\to",
        "Ida\tPER|Ulm\t0",
    ],
)
def test_split_names_and_slips_for_the_letter_o_are_refused(rows):
    with pytest.raises(nerclust.DataError, match=r"rules:\d: "):
        nerclust.open_tagger(f"rules:{write_lines('rules', rows.split('|'))}")


@pytest.mark.parametrize(
    "rows",
    [
        "Ida\tPerson|Ulm\tOrt",
        "Amsel\tVogel|Meise\tVogel",
        "Ida\tPER|EKG\tBEFUND",
        "Ida\tmieter|Otto\tMAKLER",
        "/a+/\tAktenzeichen",
    ],
)
def test_types_of_ones_own_are_not_taken_for_names(rows):
    tagger = nerclust.open_tagger(f"rules:{write_lines('rules', rows.split('|'))}")
    assert tagger.types == sorted({row.split("\t")[1] for row in rows.split("|")})


def test_a_never_rule_keeps_its_words_in_a_wider_span_but_not_in_a_longer_match():
    marked = "bei Ida:90 Kern:90 ,:90 Morbus:90 Crohn:90 und Burrill Crohn, crohn@example.org"
    assert gone(marked, "Morbus Crohn\tO", "Crohn\tO", "Burrill Crohn\tX")[0] == [
        "Ida Kern",
        "Burrill Crohn",
        "crohn@example.org",
    ]


@given(st.lists(PLACES), st.lists(PLACES))
def test_never_rules_take_exactly_their_characters_from_a_models_spans(found, never):
    def characters(places):
        return {at for start, end in places for at in range(start, end)}

    spans = in_order([*(Span(*p, "X") for p in found), *(Match(*p, "O") for p in never)])
    left = characters(span.key[:2] for span in allowed(spans))
    assert left == characters(found) - characters(never)


def test_the_summary_counts_the_rules_that_never_matched_and_names_none(command):
    used = ["Ida Kern\tPER", "Jörg Maaß\tPER", "Jan Holm\tPER", "Ulm\tO", "/K\\d+/\tX", "ULM\tO"]
    unused = ["Ida Berg\tPER", "Bad Ulm\tLOC", "/Z\\d+/\tX"]
    write("in.txt", "Kern, Ida traf Herrn Maass in Ulm, siehe jholm.pdf und K12.")
    write_lines("rules", [*used, *unused])
    said = command("redact", "rules:rules", "in.txt", "-o", "-").err
    assert "Rules that never matched: 3 of 9" in " ".join(said.split())
    assert "Berg" not in said
    write_lines("rules", used)
    assert "never" not in command("redact", "rules:rules", "in.txt", "-o", "-").err


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("(„Ida Kern“), 🎉\n", "(„_“), 🎉\n"),
        ("❤️Ida❤️", "❤️_❤️"),
        ("<a>Ida</a><b n='1'>Kern</b>", "<a>_</a><b n='1'>_</b>"),
        ("**Ida** Kern", "**_** _"),
        ("Ida\n\nKern\tOtto", "_\n\n_\t_"),
        ("&quot;Ren&eacute;&quot;!", "&quot;_&quot;!"),
        ("Kern (Ulm),", "_,"),
        ("$5 bis 7 %;", "_;"),
    ],
)
def test_signs_and_markup_stay_though_a_tagger_takes_them(text, wanted):
    def everything(texts):
        return [[(0, len(text), "X")] if one == text else [] for one in texts]

    assert redacted(everything, text) == wanted


def test_a_pattern_goes_whole_and_a_listed_name_keeps_its_signs():
    write_lines("rules", ["/<n .*?</n>/\tX", "Yahoo!\tORG"])
    assert redacted("rules:rules", 'Yahoo! <n id="kq">a b</n>.') == "_ _."


def test_a_stop_goes_with_an_abbreviation_but_not_at_the_end_of_a_sentence():
    assert gone("bei Dr:9. med:9. Kern:90 und Ida:90.:9")[0] == ["Dr. med. Kern", "Ida"]


def test_a_small_word_stays_unless_it_joins_two_that_go():
    assert gone("Er kam von:8 Bank:90 of:8 Ulm:90 her")[0] == ["Bank of Ulm"]
    assert gone("es kam max:8 her")[0] == ["max"]


def test_a_doubtful_word_goes_in_all_its_places():
    assert gone("Es kam Xaver:30 und dann ging Xaver")[0] == ["Xaver", "Xaver"]


def test_a_word_of_a_sure_name_stays_where_it_is_plainly_ordinary_unless_it_is_a_persons():
    marked = "the Lower:90 Court:90 and this Court"
    assert gone(marked)[0] == ["Lower Court"]
    assert gone(marked, type="PER")[0] == ["Lower Court", "Court"]


def test_on_unfamiliar_text_doubtful_words_stay_and_the_summary_says_so():
    line = "Eine Zyste:20 und Ödeme:20 sind da\n"
    assert gone(line) == (["Zyste", "Ödeme"], [])
    marked = f"{line * 30}Es ist Prof:9 Kern:90 in 89073:9 und\nWendt:9"
    found, (note,) = gone(marked)
    assert found == ["Prof Kern", "89073", "Wendt"]
    assert "does not fit" in note
    assert gone(marked, threshold=0.04)[0].count("Zyste") == 30
    assert gone("Es ist Kern:90 da\n" * 40)[1] == []


def test_a_published_models_impersonal_types_stay_unless_they_are_asked_for():
    class Published(PublishedStep):
        types, has_chances = ("ORDINAL", "PERSON"), False
        _load = _labelled = lambda *_: None

        def __call__(self, documents, request):
            return [documents[0].with_predicted([Span(0, 5, "ORDINAL"), Span(6, 9, "PERSON")])]

    tagger, text = Tagger(Published("", ""), ""), [nerclust.Document("first Ida")]
    for types, wanted in ((), "Ida"), (["ORDINAL"], "first"):
        (found,) = Redactor(tagger, Request(types=types))(text)
        assert [span.text for span in found.entities] == [wanted]
