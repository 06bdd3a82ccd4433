"""Workbooks lose their names wherever these are, and stay workbooks."""

import re
import zipfile
from pathlib import Path

import pytest

import nerclust
from nerclust.formats.office import sheets
from nerclust.formats.office.editable import Given, place_at
from nerclust.formats.office.kinds import open_file
from nerclust.formats.office.number_formats import displayed
from tests.helpers import records, write_lines

RULES = "rules:names.tsv"
USUAL = "http://schemas.openxmlformats.org/", "spreadsheetml/2006/", "officeDocument/2006/"
STRICT = "http://purl.oclc.org/ooxml/", "spreadsheetml/", "officeDocument/"
PACKAGE = "http://schemas.openxmlformats.org/package/2006/"
NOTE = '<comment ref="A1"><text><r><t>Laut Ida </t></r><r><t>Kern</t></r></text></comment>'
PIVOT = """<pivotCacheDefinition refreshedBy="Ida Kern" r:id="gone"><cacheSource type="worksheet">
<worksheetSource sheet="Ida Kern"/></cacheSource><cacheFields><cacheField name="a">
<sharedItems minValue="29284">{}</sharedItems></cacheField></cacheFields></pivotCacheDefinition>"""


@pytest.fixture(autouse=True)
def _names():
    write_lines("names.tsv", ["Ida Kern\tPER", "Otto Holm\tPER"])


def text_cell(text):
    return f'<c t="inlineStr"><is><t>{text}</t></is></c>'


def workbook(rows=(), after="", linked=(), name="Cases", book="", shared="", spelling=USUAL):
    """Write in.xlsx. `linked` has more parts of its sheet, each as kind and XML or address."""
    site, main, office = spelling
    relations = f"{site}{office}relationships"
    spaces = f' xmlns="{site}{main}main" xmlns:r="{relations}"'
    lines = "".join(f"<row>{row}</row>" for row in rows)
    styles = """<styleSheet><numFmts><numFmt numFmtId="164" formatCode="dd.mm.yyyy"/>
        <numFmt numFmtId="165" formatCode='0 "x Ida Kern"'/></numFmts>
        <cellXfs><xf numFmtId="0"/><xf numFmtId="164"/></cellXfs></styleSheet>"""
    named = f'<sheets><sheet name="{name}" sheetId="1" r:id="worksheet"/></sheets>'
    links = {
        "": [("officeDocument", f"<workbook>{named}{book}</workbook>")],
        "officeDocument.xml": [
            ("worksheet", f"<worksheet><sheetData>{lines}</sheetData>{after}</worksheet>"),
            ("sharedStrings", f"<sst>{shared}</sst>"),
            ("styles", styles),
        ],
        "worksheet.xml": linked,
    }
    with zipfile.ZipFile("in.xlsx", "w") as archive:
        archive.writestr("[Content_Types].xml", f'<Types xmlns="{PACKAGE}content-types"/>')
        for part, targets in links.items():
            listed = ""
            for kind, content in targets:
                target = f'Target="{content}" TargetMode="External"'
                if content.startswith("<"):
                    archive.writestr(f"{kind}.xml", re.sub(r"^<\w+", rf"\g<0>{spaces}", content))
                    target = f'Target="{kind}.xml"'
                listed += f'<Relationship Id="{kind}" Type="{relations}/{kind}" {target}/>'
            whole = f'<Relationships xmlns="{PACKAGE}relationships">{listed}</Relationships>'
            archive.writestr(f"_rels/{part}.rels", whole)


def unpacked(path):
    with zipfile.ZipFile(path) as archive:
        return "".join(archive.read(name).decode() for name in archive.namelist())


def read(path, for_editing=True):
    return open_file(Given(Path(path).read_bytes(), path, for_editing))


def redacted():
    nerclust.redact(RULES, "in.xlsx", "out.xlsx", key="key")
    xml = unpacked("out.xlsx")
    assert not re.search("Ida|Kern|Otto|Holm", xml)
    return xml


@pytest.mark.parametrize("spelling", [USUAL, STRICT])
def test_an_entity_says_its_cell(spelling, command):
    rich = "<si><r><t>Otto </t></r><r><t>Holm</t></r><rPh><t>otto</t></rPh></si>"
    rows = [text_cell("Wer"), '<c r="C2" t="s"><v>0</v></c>' + text_cell("bei Ida Kern")]
    workbook(rows, shared=rich, spelling=spelling)
    [record] = records(command("tag", RULES, "in.xlsx", "--format", "spans").out)
    assert record["text"].split("\n\n") == ["Cases", "Wer", "Otto Holm", "bei Ida Kern", ""]
    assert [span["place"] for span in record["entities"]] == ["Cases!C2", "Cases!D2"]


@pytest.mark.parametrize(
    "where",
    [
        {
            "rows": ['<c t="s"><v>0</v></c>'],
            "shared": "<si><r><rPr><b/></rPr><t>Ida K</t></r><r><t>ern</t></r></si>",
        },
        {"rows": [text_cell("Ida_x0020_Kern_x0001_")]},
        {"rows": ['<c t="str"><f>A2&amp;"Ida Kern"</f><v>Ida Kern</v></c>']},
        {"rows": ['<c><f>LEN("Ida K"&amp;"ern")</f><v>8</v></c>']},
        {"name": "Ida Kern", "rows": ["<c><f>'Ida Kern'!A2</f></c>"]},
        {
            "book": '<definedNames><definedName name="Ida_Kern">"Otto Holm"</definedName>'
            "</definedNames>"
        },
        {
            "after": "<headerFooter><oddFooter>&amp;LIda &amp;BKern&amp;R&amp;P</oddFooter>"
            "</headerFooter>"
        },
        {"after": '<autoFilter><filterColumn><filter val="Ida Kern"/></filterColumn></autoFilter>'},
        {
            "after": '<dataValidation prompt="Otto Holm">'
            '<formula1>"a,Ida Kern"</formula1></dataValidation>'
        },
        {"after": '<cfRule text="Ida Kern"><formula>SEARCH("Ida Kern",A1)</formula></cfRule>'},
        {
            "after": '<hyperlink r:id="hyperlink" tooltip="Otto Holm"/>',
            "linked": [("hyperlink", "a/Ida%20Kern")],
        },
        {"linked": [("comments", f"<comments><author>Otto Holm</author>{NOTE}</comments>")]},
        {
            "linked": [
                (
                    "threadedComment",
                    "<a><threadedComment><text>Ida Kern</text></threadedComment></a>",
                )
            ]
        },
        {
            "linked": [
                ("chart", "<chartSpace><strCache><pt><v>Ida Kern</v></pt></strCache></chartSpace>")
            ]
        },
        {
            "linked": [
                (
                    "drawing",
                    '<wsDr><a><sp><cNvPr descr="Otto Holm"/><p><t>Ida K</t>'
                    "<t>ern</t></p></sp></a></wsDr>",
                )
            ]
        },
        {"linked": [("pivotCacheDefinition", PIVOT.format('<s v="Otto Holm"/>'))]},
        {"linked": [("externalLink", '<externalLink><sheetName val="Ida Kern"/></externalLink>')]},
    ],
)
def test_a_name_goes_from_each_place_and_comes_back(where):
    workbook(**where)
    redacted()
    nerclust.restore("key", "out.xlsx", "back.xlsx")
    old, back = (read(name).text.replace("_", " ").split() for name in ("in.xlsx", "back.xlsx"))
    assert back == old
    assert "Kern" in " ".join(back).replace("x Ida Kern", "")


def test_what_cannot_be_checked_is_left_out(command):
    unread = [("image", "<Kern/>"), ("oleObject", "<Kern/>"), ("vbaProject", "<Kern/>")]
    cache = "<externalLink><sheetDataSet><v>Ida Kern</v></sheetDataSet></externalLink>"
    people = '<personList><person displayName="Ida Kern" userId="Kern"/></personList>'
    linked = [*unread, ("externalLink", cache), ("person", people)]
    workbook([text_cell("a")], '<picture r:id="image"/>', linked, shared="<si><t>Kern</t></si>")
    said = command("redact", RULES, "in.xlsx", "-o", "out.xlsx").err
    assert all(noun in said for noun in ("pictures", "embedded objects", "macros"))
    assert not re.search("Kern|picture", unpacked("out.xlsx"))


def test_a_note_loses_the_author_that_it_begins_with():
    note = "<comment><text><r><t>Zora Neu:</t></r><r><t> gut</t></r></text></comment>"
    workbook(linked=[("comments", f"<comments><author>Zora Neu</author>{note}</comments>")])
    assert "Zora" not in redacted()


def test_a_name_in_an_unknown_place_is_refused():
    workbook([text_cell("Ida Kern")], '<novelty owner="Ida Kern"/>')
    with pytest.raises(nerclust.DataError, match="left in the sheet Cases"):
        redacted()


def test_names_stay_valid_and_formulas_follow_them():
    name, columns = "Die Akte von Ida Kern, Ida Kern", ["Ida Kern", "IDA KERN "]
    listed = "".join(f'<tableColumn name="{column}"/>' for column in columns)
    table = f'<table name="Otto_Holm" ref="A1:B2"><tableColumns>{listed}</tableColumns></table>'
    formula = f"<c><f>SUM('{name}'!A2:B2,Otto_Holm[Ida Kern],Otto_Holm[[#All],[IDA KERN ]])</f></c>"
    workbook(["".join(map(text_cell, columns)), formula], name=name, linked=[("table", table)])
    xml, sheet = redacted(), "Die Akte von {PER-1}, {PER-1}"
    assert f"SUM('{sheet}'!A2:B2,_PER.2_['[PER-1']],_PER.2_[[#All],['[PER-1'] ]])" in xml
    assert all(f' name="{new}"' in xml for new in (sheet, "_PER.2_", "[PER-1]", "[PER-1] "))


def test_a_long_name_of_a_sheet_keeps_its_placeholder():
    write_lines("names.tsv", ["Ida Kern\tA_VERY_LONG_TYPE"])
    workbook(name="Alle Befunde der Frau Ida Kern")
    assert 'name="Alle Befund{A_VERY_LONG_TYPE-1}"' in redacted()


def test_numbers_go_as_they_are_shown_and_others_stay_numbers():
    row = '<c s="1"><v>29284</v></c><c><v>4</v></c><c><f>B1*1000000</f><v>4.5</v></c>'
    chart = "<chartSpace><pt><v>29284</v></pt><pt><v>4.5</v></pt></chartSpace>"
    cache = PIVOT.format('<d v="1980-03-04T00:00:00"/>')
    constant = '<c s="1"><f>DATE(1980,3,4)</f><v>29284</v></c>'
    workbook([row + constant], linked=[("chart", chart), ("pivotCacheDefinition", cache)])
    xml = redacted()
    assert '<c s="1" t="inlineStr"><is><t>[DATE-1]</t></is></c><c><v>4</v></c>' in xml
    assert "<f>B1*1000000</f><v>4.5</v>" in xml
    assert "<pt><v>4.5</v></pt>" in xml
    assert not re.search("29284|1980", xml)


def test_a_column_goes_whole_with_its_copies(monkeypatch):
    monkeypatch.setattr(sheets, "_PIECE", 1)
    rows = [text_cell("Title"), text_cell("Wer") + text_cell("Was")]
    rows += [
        text_cell(name) + text_cell("gut") for name in ["Ida Kern", "Otto Holm"] * 9 + ["Zora"]
    ]
    workbook(rows, linked=[("pivotCacheDefinition", PIVOT.format('<s v="Zora"/>'))])
    assert "Zora" not in redacted()
    opened = read("out.xlsx", for_editing=False)
    assert opened.text.split()[:5] == ["Cases", "Title", "Wer", "Was", "[PER-1]"]
    assert place_at(opened.places, opened.text.index("[PER-3]")) == "Cases!A21"


def test_a_restored_name_stays_text():
    workbook([text_cell("=EVIL()")])
    nerclust.redact(lambda text: [(7, 14, "PER")] * ("=" in text), "in.xlsx", "out.xlsx", key="key")
    nerclust.restore("key", "out.xlsx", "back.xlsx")
    assert text_cell("=EVIL()") in unpacked("back.xlsx")


@pytest.mark.parametrize("row", ['<c t="s"><v>7</v></c>', "<c>", '<c r="!"/>', "<c>&name;</c>"])
def test_damage_is_refused(row):
    workbook([row])
    with pytest.raises(nerclust.DataError, match="damaged"):
        redacted()


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (29284.75, "d. mmmm yy h:mm AM/PM", "4. March 80 6:00 PM"),
        (29284.0, "[$-407]mm/dd/yyyy;@", "03/04/1980"),
        (1234567.891, '#,##0.00 "kg"', "1,234,567.89 kg"),
        (-5.0, "0.0;[Red]\\(0.0\\)", "(5.0)"),
        (123456789.0, "000\\-00\\-0000", "123-45-6789"),
        (5551234567.0, "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", "(555) 123-4567"),
        (42.0, '"Fall "00000', "Fall 00042"),
        (7311619900.0, ";;;", "7311619900"),
        (1e300, "yyyy", "1e+300"),
    ],
)
def test_a_number_is_shown_by_its_format(value, code, shown):
    assert displayed(value, code) == shown
