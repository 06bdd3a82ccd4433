import random
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pypdfium2
import pytest

import nerclust
from nerclust.errors import DataError
from nerclust.formats.office import pdf as pdf_format
from nerclust.formats.office.editable import Edit, Given
from nerclust.formats.office.kinds import open_file

NAME = "Jördis Wendelmuth"
LONG = "Der Befund ist nach allem, was wir heute wissen, gut, sagt"
PICTURE = "BI /W 2 /H 2 /BPC 8 /CS /G /F /AHx ID 00406020> EI"
FULL_PAGE = f"q 400 0 0 400 0 0 cm {PICTURE} Q "
SCRIBBLE = "50 50 m 80 120 90 10 120 70 c 130 20 160 90 200 55 c"
FOREIGN = "אבגדהו山田太郎さんが😀Ida\ue000"  # the codes of the fonts `U` and `V`, from `A` on


def stream(content, entries=""):
    return f"<<{entries}/Length {len(content)}>>\nstream\n{content}\nendstream"


SHAPE = stream("7 0 0 0 6 7 d1 0 0 6 7 re f")  # the glyph of the font `X`


def pdf(*pages, page="", catalog="", trailer="", more=()):
    """Pages of 400 by 400 points. `more` are the objects from number 4 on."""
    codes = [f"<{65 + at:02x}> <{x.encode('utf-16-be').hex()}>" for at, x in enumerate(FOREIGN)]
    meanings = f"begincmap {len(codes)} beginbfchar {' '.join(codes)} endbfchar endcmap"
    font = "/Type/Font/Subtype/Type1/BaseFont/Helvetica"
    upright = (
        "/Subtype/Type0/Encoding/Identity-V/ToUnicode 3 0 R/DescendantFonts[<</BaseFont/Helvetica"
        "/Subtype/CIDFontType2/CIDToGIDMap/Identity>>]"
    )
    resources = (
        f"/Font<</F<<{font}/Encoding/WinAnsiEncoding>>/U<<{font}/ToUnicode 3 0 R>>/V<<{upright}>>"
        f"/H<<{upright.replace('-V', '-H')}>>"
        "/X<</Subtype/Type3/FontMatrix[.1 0 0 .1 0 0]/FontBBox[0 0 6 7]/FirstChar 65/Widths[7]"
        "/Encoding<</Differences[65/g1]>>/CharProcs<</g1 4 0 R>>>>>>"
        "/XObject<</Form 4 0 R>>/Pattern<</Tile 4 0 R>>/ExtGState<</Mask<</SMask<</S/Luminosity"
        "/G 4 0 R>>>>>>"
    )
    first = 4 + len(more)
    kids = " ".join(f"{first + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 400 400]>>",
        stream(meanings),
        *more,
    ]
    for at, content in enumerate(pages):
        own = f"/Contents {first + 2 * at + 1} 0 R/Resources<<{resources}>>{page}"
        objects += f"<</Type/Page/Parent 2 0 R{own}>>", stream(content)
    body = "".join(f"{n} 0 obj\n{one}\nendobj\n" for n, one in enumerate(objects, 1))
    return f"%PDF-1.7\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF\n".encode("cp1252")


def text(words, x=30, y=300, font="F", size=10, turn="1 0 0 1"):
    return f"BT /{font} {size} Tf {turn} {x} {y} Tm ({words}) Tj ET "


def text_of(content):
    return open_file(Given(content, "a.pdf")).text


def pixels_of(content, number=0):
    with pypdfium2.PdfDocument(content) as document:
        return document[number].render(150 / 72).to_numpy().copy()


def is_blank(content, below=150):
    return pixels_of(content)[-int(below * 150 / 72) :].min() == 255


@pytest.fixture
def rules(tmp_path):
    names = NAME, "Wendelmuth", "Tilo Brennecke", "אבג", "山田太郎"
    (tmp_path / "names.tsv").write_text("".join(f"{name}\tPER\n" for name in names), "utf-8")
    return f"rules:{tmp_path / 'names.tsv'}"


@pytest.fixture
def redacted(tmp_path, rules):
    def redacted(content):
        (tmp_path / "in.pdf").write_bytes(content)
        (tmp_path / "out.pdf").unlink(missing_ok=True)
        nerclust.redact(rules, tmp_path / "in.pdf", tmp_path / "out.pdf")
        return (tmp_path / "out.pdf").read_bytes()

    return redacted


@pytest.mark.parametrize(
    "pages",
    [
        [text(f"{LONG} Jördis") + text("Wendelmuth heute.", y=288)],
        [text(f"{LONG} Jördis Wen-") + text("delmuth heute.", y=288)],
        [text("Wendelmuth", x=60) + text("unten", y=20) + text("Jördis")],
        ["BT /F 10 Tf 30 300 Td [(Jör) 20 (dis) -280 (Wendel)] TJ (muth) Tj ET"],
        ["BT /F 10 Tf 30 300 Td [(J) -110 (¨) 444 (ordis Wendelmuth)] TJ ET"],
        ["2.5 Tc " + text(NAME)],
        [text("_" * 30) + text(NAME, x=50, y=301)],
        [
            text(f"{LONG} Jördis", y=60) + text("Seite 1 von 2", y=30) + text("Klinik", y=380),
            text("Wendelmuth heute.", y=350) + text("Seite 2 von 2", y=30) + text("Klinik", y=380),
        ],
        [text(f"{LONG} Jördis Wen-", y=60) + text("Fußnote", y=40, size=8), text("delmuth.")],
    ],
)
def test_a_split_name_is_one_name(redacted, pages):
    left = text_of(redacted(pdf(*pages)))
    assert left.count("[PER-") == 1
    assert not any(part in left for part in ("rdis", "Wen", "muth"))


def test_columns_are_read_in_turn_however_they_are_drawn():
    left = ["Links steht ein Satz von Tilo", "Brennecke, der weiter geht und"]
    right = ["rechts oben seinen Lauf nimmt", "und dann erst zu Ende ist."]
    rows = [text(left[n], y=300 - 12 * n) + text(right[n], 220, 300 - 12 * n) for n in (1, 0)]
    found = text_of(pdf("".join(rows) + text("Der Titel steht über den beiden Spalten", 90, 350)))
    assert found.split()[7:] == " ".join(left + right).split()


def test_a_table_is_read_by_rows_and_a_wrapped_cell_is_whole():
    cells = text("Arzt") + text("Tilo", 150) + text("Brennecke", 150, 288) + text("3", 300)
    found = text_of(pdf(cells + text("Ort", y=276) + text("Kiel", 150, 276)))
    assert found.split() == ["Arzt", "Tilo", "Brennecke", "3", "Ort", "Kiel"]


@pytest.mark.parametrize(
    ("content", "before", "after"),
    [
        (text("FED 12 CBA", font="U"), "אבג 12 דהו", "דהו"),
        (
            text("K" * 25 + "GH", font="U") + text("IJ", y=288, font="U"),
            "さ" * 25 + "山田太郎",
            "さ[PER-1]",
        ),
        (text("GHIJKLMN", font="U"), "山田太郎さんが😀", "[PER-1]さんが😀"),
        (
            "BT /V 10 Tf 99 300 Td <004f004700480049004a> Tj <00500051> Tj ET",
            "I山田太郎da",
            "[PER-1]",
        ),
        ("BT /H 10 Tf 99 300 Td <004b004c> Tj ET", "さん", "さん"),
    ],
)
def test_other_scripts_are_read_in_order_and_stay_searchable(redacted, content, before, after):
    assert text_of(pdf(content)) == before
    assert after in (left := text_of(redacted(pdf(content))))
    assert "山" not in left
    assert "א" not in left


def test_an_entity_says_its_page(tmp_path, rules):
    (tmp_path / "a.pdf").write_bytes(pdf(text("Nichts."), "", text(f"Von {NAME}.")))
    nerclust.tag(rules, tmp_path / "a.pdf", tmp_path / "a.jsonl")
    assert '"page 3"' in (tmp_path / "a.jsonl").read_text("utf-8")


@pytest.mark.parametrize(
    ("turn", "page"),
    [
        ("1 0 0 1", ""),
        ("1 0 0 1", "/Rotate 90/CropBox[20 30 390 380]"),
        ("0 1 -1 0", "/Rotate 90"),
        ("-1 0 0 -1", ""),
        ("0.8 0.6 -0.6 0.8", ""),
        ("1 0 0.3 1", ""),
    ],
)
def test_no_pixel_depends_on_the_name_and_the_rest_looks_as_before(turn, page):
    """The names have the same letters, and so the same width."""
    results = []
    for name in "Tilo Jagyp Bk", "Tgpy aJoli Bk":
        content = pdf(text(f"Von {name} heute", 200, 200, turn=turn) + text("Befund"), page=page)
        opened = open_file(Given(content, "a.pdf", True))
        start = opened.text.index(name)
        results.append(opened.edited([Edit(start, start + len(name), "[PER-1]")]))
    assert np.array_equal(*map(pixels_of, results))
    assert "Von [PER-1] heute" in text_of(results[0])
    old, new = (pixels_of(one).astype(int) for one in (content, results[1]))
    assert 0 < (abs(old - new) > 100).mean() < 0.004
    assert (new < 128).sum() > 0.6 * (old < 128).sum()


@pytest.mark.parametrize(
    ("ink", "more", "kind"),
    [
        (f"q 90 0 0 40 50 50 cm {PICTURE} Q", "", "pictures"),
        (f"{SCRIBBLE} S", "", "drawings"),
        ("50 50 m 90 80 l S 90 80 m 99 40 l S", "", "drawings"),
        ("50 50 m 50 70 l 53 70 l 53 53 l 62 53 l 62 50 l f", "", "drawings"),
        ("".join(f"{50 + 3 * n} 50 1.5 30 re f " for n in range(20)), "", "drawings"),
        (f"{SCRIBBLE} W n 0 0 300 140 re f", "", "drawings"),
        ("/Form Do", stream(f"{SCRIBBLE} S", "/Subtype/Form/BBox[0 0 400 400]"), "drawings"),
        (
            "/Mask gs 0 0 300 140 re f",
            stream(f"1 G {SCRIBBLE} S", "/Subtype/Form/BBox[0 0 400 400]/Group<</S/Transparency>>"),
            "drawings",
        ),
        (
            "/Pattern cs /Tile scn 0 0 300 140 re f",
            stream(
                f"{SCRIBBLE} S",
                "/PatternType 1/PaintType 1/TilingType 1/BBox[0 0 300 140]/XStep 300/YStep 140",
            ),
            "pictures",
        ),
        (text("WendRlmuth", y=50, font="U"), "", "words in unreadable letters"),
        (text("AA", y=50, font="X"), SHAPE, "words in unreadable letters"),
    ],
)
def test_ink_that_was_not_read_is_blanked_and_counted(redacted, caplog, ink, more, kind):
    content = pdf(text(f"Befund von {NAME}") + ink, more=[more] if more else [])
    assert not is_blank(content)
    assert is_blank(result := redacted(content))
    assert f"{kind} (1)" in caplog.text
    assert text_of(result) == "Befund von [PER-1]"


def test_rules_and_boxes_stay(redacted, caplog):
    content = pdf(text("Befund") + "30 50 m 300 50 l S 30 60 99 20 re S 1 0 0 rg 30 90 99 9 re f")
    old, new = (pixels_of(one).astype(int) for one in (content, redacted(content)))
    assert (abs(old - new) > 100).mean() < 0.001
    assert "left out" not in caplog.text


@pytest.mark.parametrize("cover", ["25 45 80 16 re f", "20 40 m 140 42 l 130 70 l 22 66 l f"])
def test_covered_words_stay_hidden(redacted, cover):
    first, second = (
        redacted(pdf(text("Befund") + text(x, y=50) + cover)) for x in ("Kain", "Kina")
    )
    assert text_of(first) == "Befund"
    assert np.array_equal(pixels_of(first), pixels_of(second))


def test_fields_and_comments_count_and_nothing_of_the_old_file_survives(redacted, caplog):
    field = f"<</Subtype/Widget/FT/Tx/T(n)/V({NAME})/DA(/Helv 10 Tf 0 g)/Rect[30 200 200 220]/F 4>>"
    content = pdf(
        text("Befund"),
        page="/Annots[4 0 R<</Subtype/Text/Contents(Tilo Brennecke fragen)/Rect[9 9 30 30]>>]",
        catalog="/AcroForm<</Fields[4 0 R]>>/Outlines<</Title(Wendelmuth)>>",
        trailer="/Info<</Author(Wendelmuth)>>",
        more=[field],
    )
    assert text_of(content) == f"Befund\n\n{NAME}\n\nTilo Brennecke fragen"
    result = redacted(content)
    assert text_of(result) == "Befund\n\n[PER-1]"
    assert pixels_of(result).shape == pixels_of(content).shape
    assert "comments and hidden fields (1)" in caplog.text
    packed = [part.partition(b"\nendstream")[0] for part in result.split(b">>\nstream\n")[1:]]
    whole = b"".join([result, *map(zlib.decompress, packed)])
    assert not any(old in whole for old in (b"Wendel", b"Tilo", b"Helv", b"Annot", b"<0057>"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (pdf(text(LONG), FULL_PAGE), "page 2 is a scan.*OCR"),
        (pdf(FULL_PAGE + "3 Tr " + text(LONG)), "is a scan"),
        (
            pdf(
                f"{FULL_PAGE} 1 g {text(LONG)} 3 Tr "
                + "".join(text(LONG, y=14 * n) for n in range(20))
            ),
            "is a scan",
        ),
        (pdf(text(LONG) + FULL_PAGE), "is a scan"),
        (pdf(FULL_PAGE + "1 g " + text("Seite 1")), "is a scan"),
        (pdf(f"{SCRIBBLE} f"), "has no text"),
        (pdf(text("A" * 9, font="X"), more=[SHAPE]), "does not say what its letters are"),
        (pdf("", page="/MediaBox[0 0 20000 99]"), "14,400 points"),
        (b"%PDF-1.7\n1 0 obj", "damaged"),
        (
            pdf(
                "", trailer=f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>"
            ),
            "has a password",
        ),
    ],
    ids=range(10),
)
def test_what_cannot_be_checked_is_refused(redacted, tmp_path, content, cause):
    with pytest.raises(DataError, match=cause):
        redacted(content)
    assert not (tmp_path / "out.pdf").exists()


def test_text_on_a_background_is_no_scan():
    assert LONG in text_of(pdf(FULL_PAGE + "1 g " + text(LONG) + text(LONG, y=200)))


def test_too_many_pages_are_refused(monkeypatch):
    monkeypatch.setattr(pdf_format, "MAX_PAGES", 2)
    with pytest.raises(DataError, match="over 2 pages"):
        text_of(pdf("", "", ""))


def test_our_own_file_is_read_only_while_it_is_unchanged(redacted):
    result = redacted(pdf(text(f"Von {NAME}")))
    with pytest.raises(DataError, match="is a scan"):
        text_of(result.replace(b"/Rotate 0", b"/Rotate 9"))
    with pytest.raises(DataError, match="redacted already"):
        redacted(result)
    ours = open_file(Given(result, "a.pdf", True, is_ours=True))
    assert ours.text == "Von [PER-1]"
    assert ours.edited([Edit(4, 11, NAME)]) == result
    assert ours.left_out.total() == 1


def test_a_name_that_is_left_is_noticed(redacted, monkeypatch):
    monkeypatch.setattr(pdf_format.Pdf, "edited", lambda self, edits: self.content())
    with pytest.raises(DataError, match="left in page 2"):
        redacted(pdf(text("Befund"), text(f"{LONG} Tilo Bren-") + text("necke.", y=288)))


def test_threads_give_the_same_bytes():
    def written(_):
        return open_file(Given(pdf(text(LONG)), "a.pdf", True)).edited([Edit(0, 3, "[X-1]")])

    with ThreadPoolExecutor(4) as threads:
        assert len(set(threads.map(written, range(8)))) == 1


def test_damage_gives_a_file_or_a_plain_error():
    chance = random.Random(0)
    words = (text(LONG) + text("CBA", 99, 99, "U") + f"9 9 50 50 re f {SCRIBBLE} S").split()
    for _ in range(30):
        odd = ["0", "-1", "99999999999", "0.00001", "Tz", "cm", "()"]
        content = pdf(" ".join(chance.choice(odd) if chance.random() < 0.1 else x for x in words))
        try:
            opened = open_file(Given(content, "a.pdf", True))
        except DataError:
            continue
        assert "Befund" not in text_of(opened.edited([Edit(0, len(opened.text), "[X-1]")]))
