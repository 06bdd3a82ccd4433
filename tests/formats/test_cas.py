"""INCEpTION's CAS, alone and in its folders and archives."""

import io
import json
import zipfile
from pathlib import Path

import cassis
import pytest

import nerclust
from tests.helpers import entities, write

TEXT = "Ida Kern 🎉 lebt\r\nin Trier."
FOUND = [("Ida Kern", "PER"), ("Trier", "LOC")]
NAMED = "de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity"
LAYERS = {
    NAMED: ["value", "identifier"],
    "webanno.custom.PHI": ["kind"],
    "webanno.custom.Mark": ["colour", "sort"],
    "webanno.custom.Town": [],
    "org.example.Name": ["value"],
}


def made(*marks):
    """A mark is its words, its layer and its features."""
    system = cassis.TypeSystem()
    for name, features in LAYERS.items():
        layer = system.create_type(name)
        for feature in features:
            system.create_feature(layer, feature, "uima.cas.String")
    cas = cassis.Cas(system, sofa_string=TEXT)
    for words, layer, features in marks:
        begin = TEXT.index(words)
        cas.add(system.get_type(layer)(begin=begin, end=begin + len(words), **features))
    return cas


def both(layer=NAMED, feature="value"):
    return [(words, layer, {feature: type}) for words, type in FOUND]


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def archive_of(cas):
    return zipped({"a.xmi": cas.to_xmi(), "TypeSystem.xml": cas.typesystem.to_xml()})


EXPORTS = {
    "json": lambda cas: write("f.json", cas.to_json(pretty_print=True)),
    "xmi": lambda cas: write("f", cas.to_xmi()),
    "zip": lambda cas: write("f.zip", archive_of(cas)),
    "zips": lambda cas: write("f.zip", zipped({"inner/a.zip": archive_of(cas)})),
}
each_export = pytest.mark.parametrize("export", EXPORTS.values(), ids=EXPORTS)


@each_export
@pytest.mark.parametrize("marks", [both(), both("webanno.custom.PHI", "kind")])
def test_the_entities_are_read_at_their_code_points(export, marks, caplog):
    (document,) = nerclust.read_documents(export(made(*marks)))
    assert [(span.text, span.type) for span in document.spans] == FOUND
    assert (document.text, caplog.text) == (TEXT, "")


def test_without_a_type_system_numbers_and_truth_values_are_no_types():
    xmi = made(*both("webanno.custom.PHI", "kind")).to_xmi()
    assert entities(write("f", xmi.replace(" kind=", ' links="2 1" sure="true" kind='))) == FOUND


def test_json_may_leave_out_an_offset_of_zero():
    content = json.loads(made(*both()).to_json())
    for item in content["%FEATURE_STRUCTURES"]:
        if item.get("begin") == 0:
            del item["begin"]
    assert entities(write("f", json.dumps(content))) == FOUND


@each_export
def test_an_entity_without_a_value_is_unlabelled_and_a_link_is_kept(export):
    cas = made(("Ida Kern", NAMED, {}), ("Trier", NAMED, {"value": "LOC", "identifier": "Q3138"}))
    (document,) = nerclust.read_documents(export(cas))
    assert (document.unlabelled, document.spans[0].extra) == ([(0, 8)], {"kb_id": "Q3138"})


@each_export
def test_a_doubtful_layer_or_feature_must_be_named(export):
    marks = [(w, "webanno.custom.Mark", {"sort": t, "colour": "red"}) for w, t in FOUND]
    with pytest.raises(nerclust.DataError, match="--keys type=FEATURE"):
        entities(path := export(made(*marks)))
    assert entities(path, keys="type=sort") == FOUND
    with pytest.raises(nerclust.DataError, match=r"layers Name; .* --keys spans=LAYER"):
        entities(path := export(made(*both("org.example.Name"))))
    assert entities(path, keys="spans=Name") == FOUND


def test_all_documents_of_a_folder_are_read_from_the_same_layer(caplog):
    Path("f").mkdir()
    write("f/a.json", made(("Trier", "webanno.custom.Town", {})).to_json())
    assert entities("f") == [("Trier", "Town")]
    write("f/b.json", made(*both()).to_json())
    assert entities("f") == FOUND
    assert "spans of other layers, left out; --keys spans=LAYER reads one (1)" in caplog.text


def test_a_project_gives_each_document_once_and_its_curated_version_first():
    person, place = both()
    files = {
        "exportedproject.json": "{}",
        "source/a.txt": TEXT,
        "annotation_ser/a.txt/ida.ser": b"\0" * 9,
        "annotation/a.txt/ida.zip": archive_of(made(("lebt", NAMED, {"value": "X"}))),
        "curation/a.txt/CURATION_USER.zip": archive_of(made(person, place)),
        "annotation/b.txt/INITIAL_CAS.json": made(("lebt", NAMED, {"value": "X"})).to_json(),
        "annotation/b.txt/ida.json": made(person).to_json(),
        "annotation/b.txt/ole.json": made(person, place).to_json(),
        "annotation/c.txt/INITIAL_CAS.json": made().to_json(),
    }
    documents = nerclust.read_documents(write("f.zip", zipped(files)))
    assert [(d.id, d.is_unlabelled) for d in documents] == [
        *(("a.txt", False), ("b.txt", False), ("c.txt", True))
    ]
    assert entities("f.zip") == FOUND * 2
    with pytest.raises(nerclust.DataError, match="with a secondary format"):
        entities(write("f.zip", zipped(dict(list(files.items())[:3]))))


@pytest.mark.parametrize("name", ["a.xmi", "TypeSystem.xml"])
def test_xml_that_defines_an_entity_is_refused(name):
    cas, secret = made(*both()), write("secret", "Geheim").resolve()
    files = {"a.xmi": cas.to_xmi(), "TypeSystem.xml": cas.typesystem.to_xml()}
    doctype = f'?><!DOCTYPE x [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
    files[name] = files[name].replace("?>", doctype, 1)
    with pytest.raises(nerclust.DataError, match=f"{name}: has a DOCTYPE"):
        entities(write("f.zip", zipped(files)))


def test_a_form_feed_of_xml_1_1_moves_no_span():
    xmi = made(*both()).to_xmi().replace("'1.0'", "'1.1'").replace(" lebt", "&#12;lebt")
    assert entities(write("f", xmi)) == FOUND


@pytest.mark.parametrize("slip", [('end="8"', 'end="10"'), ('end="8"', 'end="99"'), ("</xmi", "")])
def test_a_damaged_cas_is_refused(slip):
    with pytest.raises(nerclust.DataError, match="f: this CAS is damaged"):
        entities(write("f", made(*both()).to_xmi().replace(*slip)))


def test_the_text_of_a_cas_can_be_clustered():
    clusters = nerclust.cluster(write("f.xmi", made(*both()).to_xmi()), "out", k=2)
    (table,) = Path(clusters.path).glob("*.2.tsv")
    assert "Trier\t" in table.read_text()
