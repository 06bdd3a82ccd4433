"""A name goes in any spelling, and a person has one placeholder."""

import re
from pathlib import Path

import pytest

import nerclust
from nerclust import Document
from nerclust.redaction.placeholders import Placeholders, filled
from tests.helpers import records, write_lines


def redacted(text, *rules):
    return nerclust.redact_text(f"rules:{write_lines('names.tsv', rules)}", text)[0]


def marked(text):
    """A document whose spans are written as `{Ida}`, or with a type as `{Ulm|LOC}`."""
    plain, spans = "", []
    for number, part in enumerate(re.split("[{}]", text)):
        name, _, type = part.partition("|")
        spans += [(len(plain), len(plain + name), type or "PER")] * (number % 2)
        plain += name
    return Document(plain, spans)


def numbers(*texts):
    """The number of each placeholder in these linked texts."""
    documents = list(map(marked, texts))
    placeholders = Placeholders(documents)
    done = (filled(placeholders.assigned(document)) for document in documents)
    return " ".join("".join(re.findall(r"-(\d+)\]", text)) for text in done)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Inés Muñoz", "Hoy vino {Inés} o {MUNOZ} o {Munoz, Ines} o {Muñoz Inés} también."),
        ("Inés Muñoz", "Firma {I. Muñoz} o {Inés R. Muñoz} o {Muñoz, I.} o {Inés de la Muñoz} hoy"),
        ("Inés Muñoz", "En Alta{InésMuñoz}.pdf, alta{inesmunoz}2.doc, {munoz}_3 y {imunoz} hoy"),
        ("Inés Muñoz", r"A {In\u00e9s} o {Mu%C3%B1oz}, {Mu&ntilde;oz}, {Mu=C3=B1oz} y {Mu=F1oz}."),
        ("Inés Muñoz", r'"Hola\n{Mu\u00f1oz}" y <i>{Muñoz}</i> <b>{Inés}</b>'),
        ("Prof. Dr. Bärbel Größer", "Prof. Dr. Alt sah {Baerbels} Hut und Frau {GROESSER}."),
        ("Bärbel Größer", "Da kam {Bär-\nbel} bei {Gro\u0308\xadßer}, C:\\home\\{baerbel}."),
        ("Baerbel Groesser", "Da kam {Bärbel}."),
        ("Otto von Kern", "Der Brief von {Kern} nennt Kernspin, Kerne und {Otto von Kern}."),
        ("Sara Hill", "{Hill} went up the hill. Her hills are shill, says {hill, sara}."),
        ("Marek Kowalski", "Widzę {Marka Kowalskiego} i mówię o {Kowalskim}."),
        ("Anna Nováková", "Mluvil s {Annou Novákovou} o {Novákové}."),
        ("Иван Петров", "Письмо {Ивану Петрову} от {Петрова}."),
        ("Pekka Virtanen", "Se on {Pekan} kirje {Virtaselle}."),
        ("Işıl Yılmaz", "Dün {YILMAZ}'ın evinde {Isil}'a baktı."),
        ("Γιώργος Λαμπράκης", "Το σπίτι του {Γιώργου Λαμπράκη}."),
        ("박지훈", "어제 {지훈}이가 {박지훈}에게 말했다. {박} 씨는 박수를 쳤다."),
        ("山田 太郎", "昨日{山田}さんと{太郎}は山に行った。"),
        ("山田太郎", "昨日{山田}さんが来た。"),
        ("דוד לוינסון", "שלחתי ל{לוינסון} וגם ול{דוד}."),
        ("أحمد منصور", "كتبت ل{احمد} و{منصور} اليوم"),
        ("Seán O'Brien", "Ask {O’Brien} or {Sean}."),
    ],
)
def test_a_listed_person_goes_in_any_spelling_under_one_placeholder(name, text):
    result = redacted(re.sub("[{}]", "", text), f"{name}\tPER")
    assert re.sub(r"\[PER-\d\]", "#", result) == re.sub("{[^}]*}", "#", text)
    if name in re.sub("[{}]", "", text):
        assert "PER-2" not in result


@pytest.mark.parametrize("type", ["", "\tPERSON", "\tPATIENT", "\tNOMBRE_SUJETO"])
def test_people_have_many_types(type):
    assert "Kern" not in redacted("Da kam Kern.", f"Ida Kern{type}")


@pytest.mark.parametrize("type", ["", "\tORG"])
def test_another_name_counts_only_as_a_whole(type):
    result = redacted("Die Universität in Ulm ist die Universitaet Ulm.", f"Universität Ulm{type}")
    assert re.fullmatch(r"Die Universität in Ulm ist die \[\w+-1\]\.", result)


def test_an_acronym_is_no_word_in_lower_case():
    assert redacted("He was Lee. WAS?", "WAS\tX", "LEE\tPER") == "He was [PER-1]. [X-1]?"


def test_a_found_person_goes_in_any_spelling_beside_an_address():
    text = "Jo Hill (jo.hill@example.org) left. Hill's hill is in JoHill.txt."
    result, _ = nerclust.redact_text(lambda text: [(0, 7, "PER")] * text.startswith("Jo "), text)
    assert result == "[PER-1] ([EMAIL-1]) left. [PER-1]'s hill is in [PER-1].txt."


def test_a_listed_name_goes_from_an_id_in_lower_case():
    write_lines("names.tsv", ["Ida Kern\tPER"])
    nerclust.redact("rules:names.tsv", [Document("x", id=id) for id in ("kern-1", "a-1")], "out")
    assert [record["id"] for record in records(Path("out").read_text())] == ["[ID-1]", "a-1"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "{Kern} {Mr Jörg Kern} {KERN, JOERG} {J. Kern} {Jörgs} {jkern} {Herr Dr. Kern}",
            "1111111",
        ),
        ("{Ida Kern}; {Otto Kern}; {Kern}; {Kerns}; {O. Kern}; {Ida}", "123321"),
        ("{Ida Kern}; {Ida Holm}; {Ida}; {Holm}", "1232"),
        ("{Mr Kern}; {Mrs Kern}; {Kern}; {Mr. Kern}", "1231"),
        ("Mr {Kern}; Mrs {Kern}; Mr {Kern}", "121"),
        ("{Karl Kern}; {Mr Kern}; {Mrs Kern}; {Kern}", "1234"),
        ("{Mr Karl Kern}; {Mr Kern}; {Mrs Kern}; {Kern}", "1123"),
        ("{Ida Kern}; {O. Kern}; {Kern}", "123"),
        ("{Ida M. Kern}; {Ida R. Kern}; {Ida Kern}", "123"),
        ("{Daniel Kern}; {Daniela Kern}; {Daniela}; {Daniel}", "1221"),
        ("{Martin Kern}; {Martina}", "12"),
        ("{IdaKern}; {ikern}; {Kern}; {Tom MacKay}; {TOM MACKAY}", "11122"),
        ("{Jan Nowak}; {Jana Nowaka}; {Nowakowi}", "111"),
        ("{Tom Hill Jr.}; {Tom Hill Sr.}", "12"),
        ("{Ida Kern}; {Otto Kern}; <a>{Ida}</a><b>{Kern}</b>", "1211"),
        ("{김민서}; {김민서는}; {민서}; {김민준}; {김}", "11123"),
        ("{1-12-2020|DATE} {11-2-2020|DATE} {1–12–2020|DATE} {May 2020|DATE} {May|DATE}", "12134"),
        ("{0731 161-99|PHONE} {0731/16199|PHONE} {0731 16198|PHONE}", "112"),
        ("{a.b@x.org|EMAIL} {ab@x.org|EMAIL} {A.B@x.org|EMAIL}", "121"),
        ("{Bad Tölz|LOC} {BAD TOELZ|LOC} {Tölz|LOC}", "112"),
    ],
)
def test_one_placeholder_for_each_person_or_value_and_none_by_guess(text, expected):
    assert numbers(text) == expected


def test_a_linked_surname_goes_by_its_own_document():
    texts = "{Ida Kern}; {Kern}", "{Kern}; {Otto Kern}", "{Kern}", "{Kern, Ida}; {Otto}"
    assert numbers(*texts) == "11 22 3 12"
    assert numbers("{Karl Kern}; {Mr Kern}", "{Mrs Kern}", "{Mr Kern}") == "11 2 1"


def test_people_are_linked_across_jobs():
    def job(text):
        nerclust.redact(
            lambda texts: [[]] * len(texts), [marked(text)], "out", key="key", link=True
        )
        result = records(Path("out").read_text())[0]["text"]
        Path("out").unlink()
        return "".join(re.findall(r"\d", result))

    assert job("{Jörg Kern}; {Kerns}; Mr {Holm}") == "112"
    assert job("{KERN, JOERG}; Mrs {Holm}") == "13"
    assert job("{Kern}") == "1"
    assert job("{Ida Kern}; {Kern}") == "44"
    assert job("{Kern}") == "5"
    assert nerclust.restore_text("key", "[PER-1], [PER-4]") == "Jörg Kern, Ida Kern"
