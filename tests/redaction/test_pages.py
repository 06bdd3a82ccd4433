"""Pages stay well formed and lose their names, and encoded text is never taken for prose."""

import base64
import binascii
import random
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

import nerclust
from nerclust import Span
from nerclust.redaction.encoded import encoded_blocks
from nerclust.redaction.well_formed import beside_syntax, without_code
from tests.helpers import write_lines

NAME = "Jörg Maaßen"
LETTER = f"Sehr geehrter Herr {NAME}, anbei der Befund. ".encode() * 4 + NAME.encode()
NOISE = random.Random(0).randbytes(3001)


def redacted(text, name="in.txt"):
    """The redacted text, which must also be restored byte for byte."""
    Path(name).write_bytes(text.encode())
    rules = write_lines("names.tsv", [f"{NAME}\tPER"])
    nerclust.redact(f"rules:{rules}", name, "out", key="key.jsonl")
    nerclust.restore("key.jsonl", "out", "back")
    assert Path("back").read_bytes() == text.encode()
    return Path("out").read_bytes().decode()


def b64(content):
    return base64.b64encode(content).decode()


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (f"<p title='{NAME}'/>", "<p title='[PER-1]'/>"),
        ('<p a="Jörg" b="Maaßen"/>', '<p a="[PER-1]" b="[PER-2]"/>'),
        (f"<!--{NAME}-->", "<!--[PER-1]-->"),
        (f"<![CDATA[{NAME}]]>", "<![CDATA[[PER-1]]]>"),
        (f"<?note {NAME}?>", "<?note [PER-1]?>"),
        ("<title>J&#246;rg&#32;Maa&#xDF;en</title>", "<title>[PER-1]</title>"),
        ('<script>{"n":"J\\u00f6rg Maa\\u00dfen"}</script>', '<script>{"n":"[PER-1]"}</script>'),
        ("<script>f('http://a.org/x','b')</script>", "<script>f('[URL-1]','b')</script>"),
        ("<b>Jörg</b> <i>Maaßen</i>", "<b>[PER-1]</b> <i>[PER-2]</i>"),
        ("<b>J</b>örg Maa<!-- -->ßen", "<b>[PER-1]</b>[PER-2]<!-- -->[PER-3]"),
        ("<Maaßen>x</Maaßen>", "<PER-1>x</PER-1>"),
        ("<Maaßen>Jörg</Maaßen>", "<PER-1>[PER-2]</PER-1>"),
        ('<a href="mailto:jm@example.org">x</a>', '<a href="mailto:[EMAIL-1]">x</a>'),
        (f"[{NAME}]>", "[[PER-1]"),
        ('<a xmlns="http://example.org/a"/>', '<a xmlns="URL-1"/>'),
        ("<First>Jörg</First><Last>Maaßen</Last>", "<First>[PER-1]</First><Last>[PER-2]</Last>"),
        ("&lt;jm@example.org&gt;", "&lt;[EMAIL-1]&gt;"),
        (f'<img src="data:image/png;base64,{b64(NOISE)}"/>', '<img src="[PICTURE-1]"/>'),
        ('<a href="data:,x" b="data:text/plain,J%C3%B6"/>', '<a href="data:,x" b="[ENCODED-1]"/>'),
        ('<p><svg><svg></svg><path d="M1 2"/></svg></p>', "<p>[PICTURE-1]</p>"),
    ],
)
def test_a_page_stays_well_formed(given, expected):
    page = '<?xml version="1.0"?>\n<html xmlns="http://www.w3.org/1999/xhtml">{}</html>\n'.format
    done = redacted(page(given), "in.xml")
    assert done == page(expected)
    ElementTree.fromstring(done)


def test_no_span_takes_syntax_or_a_part_of_an_escape():
    text = '<p id="Ida">a &amp; b</p>'
    spans = beside_syntax(text, [Span(0, 16, "ORG", confidence=0.9)])
    assert [text[span.start : span.end] for span in spans] == ["Ida", "a &amp;"]


def test_a_model_reads_no_code():
    page = '<p lang="De" title="Ida"/><style>a{font:Times}</style><script>Go({"Key":"Bo"})</script>'
    assert re.findall(r"\w+", without_code(page, page)) == ["Ida", "Bo"]


@pytest.mark.parametrize(
    "block",
    [
        b64(NAME.encode()),
        b64(b"Tilo"),
        b64(NAME.encode("latin-1")),
        b64(NAME.encode("utf-16-le")),
        NAME.encode().hex(),
        base64.urlsafe_b64encode(NOISE[:60]).decode(),
        base64.encodebytes(LETTER).decode().strip(),
        base64.encodebytes(NOISE).decode().strip().replace("\n", "\r\n> "),
        base64.encodebytes(LETTER).decode().strip().replace("\n", "\\n"),
        f"begin 644 a.txt\n{binascii.b2a_uu(LETTER[:45]).decode()}`\nend",
        "-----BEGIN PGP MESSAGE-----\nComment: a-b\n\nhQEM\n=njUN\n-----END PGP MESSAGE-----",
        "=?utf-8?B?SsO2?=",
        "=4A=6F=20=4B=65=72=6E",
    ],
    ids=lambda block: block[:12],
)
def test_an_encoded_block_goes_whole_and_is_counted(block, caplog):
    caplog.set_level("INFO", "nerclust")
    assert redacted(f"It was:\n{block}\nThat is all.\n") == "It was:\n[ENCODED-1]\nThat is all.\n"
    assert "replaced unread: 1" in caplog.text


def test_a_picture_in_markdown_goes():
    assert redacted(f"![a](data:image/png;base64,{b64(NOISE)}) b\n") == "![a]([PICTURE-1]) b\n"


def test_quoted_printable_is_read_by_any_tagger():
    def tagger(texts):
        starts = (text.replace("\ufdd0", "_").find("Jö") for text in texts)
        return [[(start, start + 9, "PER")] * (start >= 0) for start in starts]

    assert nerclust.redact_text(tagger, "Gr=C3=BC=C3=9Fe, J=C3=B6rg")[0].endswith("e, [PER-1]")


@pytest.mark.parametrize(
    "text",
    [
        "Donaudampfschifffahrtsgesellschaftskapitänswitwe getElementsByTagNameNS userID=3",
        "/usr/local/lib/Python3/site-packages/SomePackage/AbstractSingletonProxyFactoryBean",
        f"{NOISE[:32].hex()} 123e4567-e89b-12d3-a456-426614174000 {'-' * 80} {'ACGT' * 60}",
        "MEDICATION AND DOSE AT DISCHARGE, AS AGREED WITH THE PATIENT:\nNONE\n",
    ],
)
def test_words_paths_and_hashes_are_not_taken_for_encoded(text):
    assert not encoded_blocks(text)
