"""What a command must have made of a mangled file, if it succeeded.

Each check takes the file's text and the command's output, and reads the text in the plainest way.
test_faults.py shows that each rejects an empty and a wrong output.
"""

import html
import json
import re
import tomllib
from collections import Counter
from itertools import chain
from pathlib import Path
from unicodedata import category, normalize
from xml.etree import ElementTree

import numpy as np
import pytest

from nerclust.compiled.hashing import hashed
from tests.helpers import table, token_lists

STUCK = r'[A-Za-z]{3}[.,;:"]+(?!\S)'


def words(text):
    return normalize("NFC", text).split()


def is_raw(text):
    """Whether a sign sticks to a word, and none stands apart."""
    text = text.replace("&amp;", "&")
    return re.search(STUCK, text) and not re.search(r'(?<!\S)[.,;:"](?!\S)', text)


def lines(text):
    return text.removesuffix("\n").split("\n") if text else []


def unjoined(text):
    """Files that were joined have a byte-order mark where each began."""
    return text.replace("\n\ufeff", "\n")


def filled(text):
    return [line for line in lines(text) if line.strip()]


def cells(line):
    """Tabs separate cells, or else spaces do."""
    line = line.rstrip("\r").strip(" \t")
    return [
        cell.strip(" ") for cell in line.split("\t" if "\t" in line else " ") if cell.strip(" ")
    ]


def rows(text):
    """The lines that hold a token. `#` starts a comment unless its line is like the others."""
    found = filled(unjoined(text))
    widths = {len(cells(line)) for line in found if not line.lstrip().startswith("#")}
    return [
        line for line in found if not line.lstrip().startswith("#") or len(cells(line)) in widths
    ]


def visible(text):
    return "".join(sign for sign in text if not sign.isspace() and category(sign)[0] != "C")


def without_footnotes(text):
    """A raised digit after three letters or a closing mark is one. That of `km²` is not."""
    return re.sub(r'(?:(?<=[^\W\d²]{3})|(?<=[.,"]))²(?:,?²)*', "", text)


def is_first_cell(token, line):
    """Whether spaces separate cells depends on the other lines."""
    return visible(token) in map(visible, (line.split("\t")[0], cells(line)[0], line.split()[0]))


def links(text, sign="-"):
    found = (re.findall(rf"(\d+)[{sign}](\d+)", line) for line in text.split("\n"))
    return {(line, int(i), int(j)) for line, each in enumerate(found) for i, j in each}


def table_counts():
    (path,) = Path("out").glob("[du]*.2.tsv")
    return {word: int(count) for word, _, count in token_lists(path)}


def clustered_words(text, _):
    assert table_counts() == Counter(words(text))


def clustered_segments(text, _):
    if text.lstrip().startswith(("<mteval", "<seg ")):
        text = html.unescape(" ".join(re.findall(r"<seg\b[^>]*>(.*?)</seg>", text, re.DOTALL)))
    if is_raw(text):
        clustered = list(Counter(table_counts()).elements())
        assert not re.search(STUCK, " ".join(clustered))
        assert set(re.findall(r"[A-Za-z]{3,}(?=[.,;:]\s)", text)) <= set(clustered)
    else:
        assert table_counts() == Counter(words(text))


def counted_links(text, _):
    german, english = token_lists("t.de"), token_lists("t.en")
    de, en = table("out/de.2.tsv"), table("out/en.2.tsv")
    linked = [(german[line][i], english[line][j]) for line, i, j in links(text)]
    expected = Counter((de.get(source), en.get(target)) for source, target in linked)
    assert {(int(a), int(b)): int(n) for a, b, n in token_lists("out/de-en.2.links")} == expected


def same_links(text, out):
    assert links(out) == links(text)


def scored_links(text, out):
    """A shorter gold file is for the last lines."""
    scores, skipped = json.loads(out), 2 - len(lines(text))
    ours = links("\n".join(lines(Path("links").read_text())[skipped:]))
    sure, possible = links(text), links(text, "-p")
    assert scores["recall"] == pytest.approx(100 * len(sure & ours) / max(len(sure), 1))
    assert scores["precision"] == pytest.approx(100 * len(possible & ours) / len(ours))


def aligned_sides(text, out):
    title = text[: text.rfind("\n", 0, max(text.find("|||"), 0)) + 1]
    text = text.removeprefix(title) if title.strip() else text
    pairs = [line.split("\t") for line in lines(Path("tokens").read_bytes().decode())]
    for line, pair, _ in zip(lines(text), pairs, lines(out), strict=True):
        sides = without_footnotes(line).removesuffix("|||").partition("|||")[::2]
        assert [words(visible(side)) for side in pair] == [words(visible(side)) for side in sides]
    assert links(out) or not any(map(all, pairs))
    for line, i, j in links(out):
        assert i < len(pairs[line][0].split())
        assert j < len(pairs[line][1].split())


def predicted_rows(text, _):
    found = filled(Path("out/dev.predictions.conll").read_bytes().decode())
    for line, row in zip(rows(text), found, strict=True):
        token, gold, _ = row.split(" ")
        assert is_first_cell(token, line)
        assert visible(gold) in map(visible, cells(line)[1:] + line.split()[1:])


def kept_lines(text, out):
    """Each row gains a cell with its token's cluster. `Ulm-` may back off to `Ulm`."""
    known = {"Ida": "1", "Ulm": "2"}
    for before, after in zip(text.split("\n"), out.split("\n"), strict=True):
        if before.removeprefix("\ufeff") in rows(text):
            token = cells(before.removeprefix("\ufeff"))[0]
            near = "".join(cluster for word, cluster in known.items() if word in visible(token))
            added = re.finditer(rf"[ \t][{known.get(token, near + '?')}]", after)
            assert before in {after[: cell.start()] + after[cell.end() :] for cell in added}
        else:
            assert after == before


def counted_rows(text, out):
    report = json.loads(out)
    numbered = "tokens in column 2" in report["layout"]  # Then `#` is a comment, `1-2` a range.
    kept = [line for line in rows(text) if not (numbered and re.match(r"\s*#|\d+-\d+\t", line))]
    assert report["tokens"] == len(kept)
    column = int(re.search(r"tags in (\d+)", report["layout"])[1]) - 1
    assert sum(report["entities"].values()) == sum(cells(line)[column] != "O" for line in kept)


def counted_records(text, out):
    if text.lstrip().startswith("{"):
        records = json.loads("[" + re.sub(r"\}\s*\{", "},{", text.strip()) + "]")
        report, tags = json.loads(out), [tag for each in records for tag in each["ner_tags"]]
        assert report["tokens"] == sum(len(each["tokens"]) for each in records)
        assert sum(report["entities"].values()) == sum(tag != "O" for tag in tags)
    else:
        counted_rows(text, out)


def same_spans(text, marks, out):
    record = json.loads(out)
    assert record["text"] == text
    found = [(entity["text"], entity["type"]) for entity in record["entities"]]
    assert found == [(text[int(a) : int(b)].strip(), " ".join(t.split())) for a, b, t in marks]


def keyed_spans(text, out):
    record = json.loads(text)
    same_spans(record["body"], [(m["from"], m["to"], m["type"]) for m in record["marks"]], out)


def cas_spans(text, out):
    sofa, span, _ = ElementTree.fromstring(text.strip())
    same_spans(sofa.get("sofaString"), [map(span.get, ("begin", "end", "label"))], out)


def counted_gold(text, out):
    tags = [re.split(r"[ \t]+", line.strip(" \t\r"))[-2:] for line in rows(text)]
    found = [gold == predicted for gold, predicted in tags if gold != "O"]
    assert json.loads(out)["support"] == len(found)
    assert json.loads(out)["recall"] == pytest.approx(100 * sum(found) / max(len(found), 1))


def looked_up(text, out):
    """Brown's paths have the bits before the word. A word's first row counts."""
    pairs = [cells(line)[:2] for line in filled(unjoined(text))]
    if all(re.fullmatch("[01]+", first) for first, _ in pairs):
        pairs = [(word, bits) for bits, word in pairs]
    cluster_of = dict(reversed(pairs))
    expected = [[word, cluster_of.get(word, "?")] for word in Path("t.de").read_text().split()]
    assert [token.split("|")[:2] for token in out.split()] == expected


def listed_names(text, _):
    """The run keeps a hash of each name. A first line that alone has no type is a title."""
    listed = [
        line.strip() for line in filled(unjoined(text)) if not re.match(r"\s*(##|#\s|#$|//)", line)
    ]
    if len(listed) > 2 and ["\t" in line for line in listed] == [False] + [True] * len(listed[1:]):
        del listed[0]
    names = {"".join(words(line.split("\t")[0].lower())) for line in listed}
    with np.load("out/gazetteer.0.table.npz") as stored:
        assert set(stored["keys"]) == {hashed(name).code for name in names}


def tokens_of(out):
    return [token for line in filled(out) for token in json.loads(line)["tokens"]]


def tagged_text(text, out):
    """The bars of a row of a Markdown table get no token."""
    text = re.sub(r"(?m)^\|.+\|(?=[ \t\r]*$)", lambda row: row[0].replace("|", " "), text)
    assert visible("".join(tokens_of(out))) == visible(without_footnotes(text))


def tagged_lines(text, out):
    """Tabs can turn sentences into columns, and a stop that sticks to a word into raw text."""
    if is_raw(text):
        tagged_text(text, out)
        assert not re.search(STUCK, " ".join(tokens_of(out)))
    elif "\t" in text:
        tagged_rows(text, out)
    else:
        assert tokens_of(out) == unjoined(text).split()


def tagged_rows(text, out):
    """Without its tabs, the file may as well be a sentence on each line."""
    if (tokens := tokens_of(out)) != unjoined(text).split():
        for line, token in zip(rows(text), tokens, strict=True):
            assert is_first_cell(token, line)


def planned_steps(text, out):
    (row,) = tomllib.loads(text)["rows"]
    assert out.count(f"cluster  {row['name']}: ner, K {row.get('k', 100)},") == 4


def moses_table(text):
    fields = (line.split("|||") for line in filled(text))
    return {
        (*words(html.unescape(f"{source} | {target}").lower()),): list(map(float, scores.split()))
        for source, target, scores, *_ in fields
    }


def exported(name):
    return Path("moses", name).read_bytes().decode()


def phrase_pairs(text, _):
    stored = moses_table(exported("phrase-table"))
    assert stored.keys() == moses_table(text).keys()
    for pair, scores in moses_table(text).items():
        assert stored[pair] == pytest.approx(scores[:4], abs=1e-4)


def reordering_scores(text, _):
    """Only pairs of the phrase table are kept, and those without scores get uniform ones."""
    stored, given = moses_table(exported("reordering-table")), moses_table(text)
    assert stored.keys() == moses_table(Path("phrases").read_text()).keys()
    for pair, scores in stored.items():
        assert scores == pytest.approx(given.get(pair, [1 / 3] * 6), abs=1e-3)


def arpa_entries(text):
    """Each n-gram's log probability and back-off weight."""
    entries, order = {}, 0
    for line in map(str.strip, filled(text)):
        if heading := re.fullmatch(r"\\(\d)-grams:", line):
            order = int(heading[1])
        elif line == "\\end\\":
            break
        elif order:
            probability, *rest = re.split("[ \t]", html.unescape(normalize("NFC", line)))
            numbers = probability, *rest[order:], "0"
            entries[*rest[:order]] = [max(float(number), -99) for number in numbers[:2]]
    return entries


def ngrams(text, _):
    stored, markers = arpa_entries(exported("lm.2.arpa")), {("<s>",), ("</s>",), ("<unk>",)}
    if {"\\data\\", "\\1-grams:"} & set(map(str.strip, lines(text))):
        for ngram, numbers in arpa_entries(text).items():
            assert stored.get(ngram) == pytest.approx(numbers, abs=1e-4)
    else:  # The file is plain text, from which a model is made.
        known = {ngram for ngram in stored if len(ngram) == 1}
        if is_raw(text):
            prose = re.sub("</?s>", "", text.lower())
            assert set(visible("".join(chain(*known - markers)))) == set(visible(prose))
        else:
            assert known == {(word,) for word in words(text.lower())} | markers


def translated_lines(text, out):
    """The phrase table changes one word. Order, case and spaces are the translator's choice."""

    def signs(sentence):
        return sorted("".join(words(sentence.lower().replace("lives", "wohnt"))))

    sources = lines(re.sub(r"<wall\s*/>|</?zone>", " ", text).replace("&amp;", "&"))
    found = [line.rsplit(" ||| ", 2)[0].split(" ||| ", 1) for line in lines(out)]
    assert {int(number) for number, _ in found} == set(range(len(sources)))
    for number, translation in found:
        assert signs(html.unescape(translation)) == signs(html.unescape(sources[int(number)]))
