import json
import re
import zipfile
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote

import pytest
from lxml import etree

import nerclust
from nerclust.errors import DataError
from nerclust.formats.office import package, word
from nerclust.formats.office.editable import Given

NAME = "Jördis Wendelmuth"
OPEN = "http://schemas.openxmlformats.org"
LINKS = f"{OPEN}/officeDocument/2006/relationships"
NAMESPACES = {
    "w": f"{OPEN}/wordprocessingml/2006/main",
    "r": LINKS,
    "m": f"{OPEN}/officeDocument/2006/math",
    "a": f"{OPEN}/drawingml/2006/main",
    "c": f"{OPEN}/drawingml/2006/chart",
    "wp": f"{OPEN}/drawingml/2006/wordprocessingDrawing",
    "mc": f"{OPEN}/markup-compatibility/2006",
    "v": "urn:schemas-microsoft-com:vml",
    "o": "urn:schemas-microsoft-com:office:office",
    "x": "urn:some-add-in",
}


def run(text, tag="t"):
    return f'<w:r><w:{tag} xml:space="preserve">{text}</w:{tag}></w:r>'


def paragraph(*content):
    return f"<w:p>{''.join(one if one.startswith('<') else run(one) for one in content)}</w:p>"


def deleted(text):
    return f'<w:del w:id="1" w:author="{NAME}">{run(text, "delText")}</w:del>'


def field(*instruction):
    begin, end = (f'<w:r><w:fldChar w:fldCharType="{t}"/></w:r>' for t in ("begin", "end"))
    return begin + "".join(run(text, "instrText") for text in instruction) + end


def box(text):
    return f"<w:txbxContent>{paragraph(text)}</w:txbxContent>"


def alternatives(choice, fallback):
    both = f"<mc:Choice>{choice}</mc:Choice><mc:Fallback>{fallback}</mc:Fallback>"
    return f"<w:r><mc:AlternateContent>{both}</mc:AlternateContent></w:r>"


def docx(body, strict=False, **parts):
    """Each part is named by the kind of its link, which is also that link's ID."""
    declared = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items())
    files, links = {}, ""
    for kind, content in parts.items():
        if content.startswith("<"):
            files[f"word/{kind}.xml"] = f"<w:part {declared}>{content}</w:part>"
            target = f'Target="{kind}.xml"'
        else:
            target = f'Target="{content}" TargetMode="External"'
        links += f'<Relationship Id="{kind}" Type="{LINKS}/{kind}" {target}/>'
    types = "".join(f'<Override PartName="/{name}" ContentType="text/xml"/>' for name in files)
    main = f'<Relationship Id="a" Type="{LINKS}/officeDocument" Target="word/document.xml"/>'
    files |= {
        "[Content_Types].xml": f"<Types>{types}</Types>",
        "_rels/.rels": f"<Relationships>{main}</Relationships>",
        "word/_rels/document.xml.rels": f"<Relationships>{links}</Relationships>",
        "word/document.xml": f"<w:document {declared}><w:body>{body}</w:body></w:document>",
    }
    with zipfile.ZipFile(written := BytesIO(), "w") as archive:
        for name, text in files.items():
            if strict:
                text = re.sub(rf"{OPEN}/(\w+)/2006", r"http://purl.oclc.org/ooxml/\1", text)
            archive.writestr(name, text)
    return written.getvalue()


def markup(content):
    archive = zipfile.ZipFile(BytesIO(content))
    parts = (etree.fromstring(archive.read(name)) for name in archive.namelist())
    return "\n".join(etree.tostring(root, encoding="unicode") for root in parts)


def text_of(content, for_editing=False):
    return word.WordFile(Given(content, "a.docx", for_editing)).text


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("names.tsv").write_text(f"{NAME}\tPER\nWendelmuth\tPER\nPage\tPER\n", "utf-8")


def redacted(content, **options):
    Path("in.docx").write_bytes(content)
    nerclust.redact("rules:names.tsv", "in.docx", "out.docx", threads=1, **options)
    return Path("out.docx").read_bytes()


def test_entities_come_in_reading_order_and_say_their_part():
    cells = f"<w:tbl><w:tr><w:tc>{paragraph('Name')}</w:tc><w:tc>{paragraph(NAME)}</w:tc></w:tr>"
    body = paragraph("Frau Wend", alternatives(box(NAME), box(NAME)), "elmuth", deleted(" x"))
    kinds = "comments", "endnotes", "footnotes", "footer", "header"
    content = docx(f"{body}{cells}</w:tbl>", **dict.fromkeys(kinds, paragraph(NAME)))
    Path("in.docx").write_bytes(content)
    nerclust.tag("rules:names.tsv", "in.docx", "out.jsonl", format="spans", threads=1)
    record = json.loads(Path("out.jsonl").read_text("utf-8"))
    assert record["text"].split("\n\n") == ["Frau Wendelmuth", " x", NAME, "Name", *[NAME] * 6]
    places = [entity["place"] for entity in record["entities"]]
    assert places == ["body", "body, text box", "body", *kinds[::-1]]


HIDDEN_RUN = f"<w:r><w:rPr><w:vanish/></w:rPr><w:t>{NAME}</w:t></w:r>"
DRAWN = "<a:p><a:r><a:t>Wendel</a:t></a:r><a:r><a:t>muth</a:t></a:r></a:p>"
REPLACED = {
    "runs": docx(paragraph("Jördis We", "<w:r><w:softHyphen/></w:r>", "ndel", "muth")),
    "strict": docx(paragraph("Wend", "elmuth"), strict=True, header=paragraph(NAME)),
    "symbol": docx(paragraph('<w:r><w:sym w:char="0057"/></w:r>', "endelmuth")),
    "initial": docx(
        paragraph('<w:pPr><w:framePr w:dropCap="drop"/></w:pPr>', "W") + paragraph("endelmuth")
    ),
    "deleted": docx(paragraph("an", deleted("Wendel"), deleted("muth"), "die")),
    "half deleted": docx(paragraph("Wend", deleted("elmuth"), f"<w:ins>{run('ler')}</w:ins>")),
    "around a deletion": docx(paragraph("Wendel", deleted("xx"), "muth")),
    "moved": docx(paragraph("an", f"<w:moveFrom>{run(NAME)}</w:moveFrom>")),
    "hidden": docx(paragraph("an", HIDDEN_RUN)),
    "copy": docx(paragraph(alternatives(box(NAME), box(NAME)))),
    "other copy": docx(paragraph(alternatives(box("Akte"), box(NAME)))),
    "link": docx(paragraph(), hyperlink="file:///C:/J%C3%B6rdis%20Wendelmuth/a.txt"),
    "tip": docx(paragraph(f'<w:hyperlink w:tooltip="{NAME}"/>')),
    "field": docx(paragraph(field(' IF 1 = 1 "Wend', 'elmuth" \\* MERGEFORMAT'))),
    "simple field": docx(paragraph(f'<w:fldSimple w:instr="AUTHOR {NAME}"/>')),
    "form": docx(paragraph(f'<w:ffData><w:default w:val="{NAME}"/></w:ffData>')),
    "choices": docx(f'<w:sdtPr><w:listItem w:displayText="{NAME}" w:value="{NAME}"/></w:sdtPr>'),
    "alt text": docx(paragraph(f'<wp:docPr name="Wendelmuth.png" descr="{NAME}"/>')),
    "watermark": docx(
        "", header=f'<v:shape id="Wendelmuth"><v:textpath string="{NAME}"/></v:shape>'
    ),
    "numbering": docx("", numbering='<w:lvlText w:val="Wendelmuth %1."/>'),
    "math": docx(paragraph(f"<m:f><m:num><m:t>{NAME}</m:t></m:num><m:t>x</m:t></m:f>")),
    "chart": docx("", chart=f"{DRAWN}<c:f>Wendelmuth!$A$1</c:f><c:v>{NAME}</c:v>"),
    "number format": docx("", chart='<c:formatCode>0 "Wendelmuth"</c:formatCode>'),
    "diagram": docx("", diagramData=DRAWN, diagramDrawing=DRAWN),
    "unknown element": docx(f"<w:new>{NAME}</w:new>"),
}
DROPPED = {
    "author": docx("", comments=f'<w:comment w:author="{NAME}" w:initials="Wendelmuth"/>'),
    "parts": docx("", **dict.fromkeys(["people", "customXml", "core-properties"], paragraph(NAME))),
    "building blocks": docx("", glossaryDocument=paragraph(NAME)),
    "control": docx(f'<w:alias w:val="{NAME}"/><w:dataBinding w:xpath="/Wendelmuth"/>'),
    "smart tag": docx(paragraph('<w:smartTag w:uri="Wendelmuth" w:element="Wendelmuth"/>')),
    "variables": docx("", settings=f'<w:docVars><w:docVar w:val="{NAME}"/></w:docVars>'),
    "mail merge": docx("", settings=f'<w:mailMerge><w:query w:val="{NAME}"/></w:mailMerge>'),
    "template": docx("", attachedTemplate="file:///Wendelmuth.dotx"),
    "encoded": docx('<v:shape o:gfxdata="Wendelmuth"/><w:fldData>Wendelmuth</w:fldData>'),
    "add-in": docx(f'<w:p x:by="{NAME}"><!-- {NAME} --><x:note of="{NAME}"/>{NAME}</w:p>'),
}


def has_name(content):
    text = unquote(markup(content)).lower()
    return bool(re.search("jördis|elmuth", text + re.sub("<[^>]*>", "", text)))


@pytest.mark.parametrize("place", REPLACED)
def test_a_name_is_replaced_and_restored_wherever_it_is(place):
    content = redacted(REPLACED[place], key="key.jsonl")
    assert not has_name(content)
    assert ("[URL-1]" if place == "link" else "[PER-1]") in unquote(markup(content))
    nerclust.restore("key.jsonl", "out.docx", "back.docx")
    restored = Path("back.docx").read_bytes()
    assert has_name(restored)
    assert not re.search("PER-|URL-", markup(restored))


@pytest.mark.parametrize("place", DROPPED)
def test_what_no_page_shows_is_dropped(place):
    assert has_name(DROPPED[place])
    assert not has_name(redacted(DROPPED[place]))


def test_each_spelling_is_restored_to_its_own_place():
    body = paragraph("Frau Wend", "elmuth") + paragraph(NAME) + paragraph("an ", deleted(NAME), "x")
    content = docx(body + paragraph(alternatives(box(NAME), box(NAME)), field('XE "Wendelmuth"')))
    assert redacted(content, key="key.jsonl") == redacted(content)
    nerclust.restore("key.jsonl", "out.docx", "back.docx")
    assert text_of(Path("back.docx").read_bytes(), True) == text_of(content, True)


def test_runs_keep_their_looks_and_their_spaces():
    body = (
        "<w:p><w:r><w:rPr><w:b/></w:rPr><w:t>Wend</w:t></w:r><w:r><w:t>elmuth kam</w:t></w:r></w:p>"
    )
    assert (
        '<w:b/></w:rPr><w:t>[PER-1]</w:t></w:r><w:r><w:t xml:space="preserve"> kam</w:t>'
        in markup(redacted(docx(body)))
    )


def test_fields_keep_their_syntax_and_stale_ones_are_locked():
    fields = field(" PAGE \\* MERGEFORMAT") + field(" DOCPROPERTY Patient")
    result = markup(redacted(docx(paragraph("Mr Page", fields))))
    assert "Mr [PER-1]" in result
    assert " PAGE \\* MERGEFORMAT" in result
    assert result.count("fldLock") == 1


def test_bookmarks_and_own_styles_are_renamed_with_all_that_refers_to_them():
    body = paragraph(
        '<w:pPr><w:pStyle w:val="WendelmuthBrief"/></w:pPr>',
        '<w:bookmarkStart w:name="zuWendelmuth"/><w:hyperlink w:anchor="zuwendelmuth"/>',
        field(" REF zuWendel", "muth \\h"),
        field(' HYPERLINK \\o "hin" \\l "zuWendelmuth"'),
        field(" = zuWendelmuth * 2"),
        field(' STYLEREF "Wendelmuth Brief"'),
    )
    styles = (
        '<w:style w:styleId="WendelmuthBrief"><w:name w:val="Wendelmuth Brief"/></w:style>'
        '<w:style w:styleId="Heading1"><w:name w:val="heading 1"/></w:style>'
    )
    content = redacted(docx(body, styles=styles))
    assert not has_name(content)
    assert [markup(content).count(name) for name in ("mark1", "Own1", "heading 1")] == [5, 4, 1]


def test_the_reading_of_a_replaced_name_goes_with_it():
    ruby = f"<w:ruby><w:rt>{run('ヴェ')}</w:rt><w:rubyBase>{run(NAME)}</w:rubyBase></w:ruby>"
    assert "ヴェ" not in markup(redacted(docx(paragraph(ruby))))


def test_what_cannot_be_checked_is_counted_and_nothing_refers_to_it(caplog):
    body = paragraph(
        '<wp:extent cx="7"/><a:blip r:embed="image"/><v:imagedata r:id="image"/>',
        '<o:OLEObject r:id="oleObject"/>',
        '<w:drawing><a:graphicData><c:new r:id="novelty"/></a:graphicData></w:drawing>',
    )
    kinds = "image", "oleObject", "aFChunk", "vbaProject", "thumbnail", "novelty"
    content = docx(f'{body}<w:altChunk r:id="aFChunk"/>', **dict.fromkeys(kinds, paragraph(NAME)))
    result = markup(redacted(content))
    assert not re.search("|".join([*kinds, "r:id", "r:embed", "graphicData"]), result)
    assert '<wp:extent cx="7"/>' in result
    assert (
        "pictures (1); embedded objects (1); embedded documents (1); macros (1); thumbnails (1); "
        "unknown parts (1)"
    ) in caplog.text


def test_a_picture_in_a_comment_leaves_no_frame_as_libreoffice_would_not_open_the_file():
    picture = paragraph('<w:r><w:drawing><a:blip r:embed="image"/></w:drawing></w:r>')
    content = redacted(docx("", comments=f"<w:comment>{picture}</w:comment>"))
    assert "<w:comment><w:p><w:r/></w:p></w:comment>" in markup(content)


def test_a_name_in_markup_that_is_not_understood_stops_the_file():
    with pytest.raises(DataError, match="a name would be left in the markup of the body"):
        redacted(docx(paragraph(NAME, f'<w:new w:who="{NAME}"/>')))
    assert not Path("out.docx").exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (docx(paragraph(NAME))[:-40], "damaged or cut short"),
        (docx("<w:p>"), "word/document.xml is damaged"),
        (docx("<w:p>" * 999 + "</w:p>" * 999), "word/document.xml is damaged"),
        (docx("").replace(b"_rels/.rels", b"_rels/.rell"), "has no Word document"),
    ],
    ids=["cut", "not XML", "deep", "empty"],
)
def test_a_damaged_file_is_refused(content, cause):
    with pytest.raises(DataError, match=cause):
        redacted(content)


@pytest.mark.parametrize(("module", "limit"), [(package, "MAX_UNPACKED"), (word, "MAX_TAGS")])
def test_an_oversized_file_is_refused(monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 2000)
    assert text_of(docx(paragraph("kurz"))) == "kurz"
    with pytest.raises(DataError, match=r"over 2,000 .*; split it"):
        text_of(docx("<w:p/>" * 2000))


def test_packing_that_could_unpack_past_its_declared_size_is_refused():
    with zipfile.ZipFile(written := BytesIO(), "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("word/document.xml", "<a/>")
    with pytest.raises(DataError, match="is not packed as Office packs"):
        text_of(written.getvalue())
