"""What a command must have made of a mangled file, if it succeeded.

Each check takes the file's text and the command's output, and reads the text in the plainest way.
"""

import html
import json
import re
import tomllib
from collections import Counter
from pathlib import Path
from unicodedata import category, normalize

import pytest

from nerclust.formats.name_list import read_names
from tests.helpers import token_lists


def words(text):
    return normalize("NFC", text).split()


def filled(text):
    return [line for line in text.split("\n") if line.strip()]


def rows(text):
    """The lines that hold a token. `#` starts a comment unless its line is like the others."""
    widths = {len(line.split()) for line in filled(text) if not line.lstrip().startswith("#")}
    return [
        line
        for line in filled(text)
        if not line.lstrip().startswith("#") or len(line.split()) in widths
    ]


def visible(text):
    return "".join(sign for sign in text if not sign.isspace() and category(sign)[0] != "C")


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
    counts = table_counts()
    for path in Path("out").iterdir():  # The next example's table may have another language.
        path.unlink()
    assert counts == Counter(words(text))


def counted_links(text, _):
    assert sum(int(row[2]) for row in token_lists("out/de-en.2.links")) == len(links(text))


def same_links(text, out):
    assert links(out) == links(text)


def scored_links(text, out):
    scores = json.loads(out)
    ours = {(line - 2 + scores["lines"], i, j) for line, i, j in links(Path("links").read_text())}
    sure = links(text)
    assert scores["recall"] == pytest.approx(100 * len(sure & ours) / max(len(sure), 1))


def aligned_sides(text, out):
    title = text[: text.rfind("\n", 0, max(text.find("|||"), 0)) + 1]
    text = text.removeprefix(title) if title.strip() else text
    assert out.count("\n") == text.removesuffix("\n").count("\n") + 1
    ours, theirs = Path("tokens").read_text("utf-8"), text.replace("|||", "")
    assert normalize("NFC", visible(ours)) == normalize("NFC", visible(theirs))


def predicted_rows(text, _):
    found = filled(Path("out/dev.predictions.conll").read_bytes().decode())
    for line, row in zip(rows(text), found, strict=True):
        token, gold, _ = row.split(" ")
        assert visible(line).startswith(visible(token))
        assert visible(gold[2:] or gold) in visible(line)


def kept_lines(text, out):
    for before, after in zip(text.split("\n"), out.split("\n"), strict=True):
        assert before == after or before in {
            after[: cell.start()] + after[cell.end() :] for cell in re.finditer(r"\s[12?]", after)
        }


def counted_rows(text, out):
    report = json.loads(out)
    numbered = "tokens in column 2" in report["layout"]  # Then each `#` starts a comment.
    kept = [line for line in rows(text) if not (numbered and line.lstrip().startswith("#"))]
    assert report["tokens"] == len(kept)


def counted_records(text, out):
    if text.lstrip().startswith("{"):
        records = json.loads("[" + re.sub(r"\}\s*\{", "},{", text.strip()) + "]")
        assert json.loads(out)["tokens"] == sum(len(each["tokens"]) for each in records)
    else:
        counted_rows(text, out)


def counted_gold(text, out):
    gold = [re.split(r"[ \t]+", line.strip(" \t\r"))[-2] for line in rows(text)]
    assert json.loads(out)["support"] == sum(tag != "O" for tag in gold)


def looked_up(text, out):
    given = {factors[0]: factors[1] for factors in (token.split("|") for token in out.split())}
    for first, second, *_ in reversed([row for row in map(str.split, filled(text)) if row[1:]]):
        word, cluster = (second, first) if second in given else (first, second)
        if word in given and word in re.split(r"[ \t\n]", text) and text.count(word) == 1:
            assert given[word] == cluster


def listed_names(text, _):
    lines = [line for line in filled(text) if not re.match(r"\s*(##|#\s|#$|//)", line)]
    names = {"".join(words(line.strip().split("\t")[0].lower())) for line in lines}
    title = "".join(words(lines[0].strip().lower()))
    stored = read_names("names", "utf-8")
    assert set(map(visible, stored)) | {visible(title)} == set(map(visible, {*names, title}))


def tokens_of(out):
    return [token for line in filled(out) for token in json.loads(line)["tokens"]]


def tagged_text(text, out):
    """A raised digit may be a footnote mark, which gets no token."""
    ours, theirs = (visible(own).replace("²", "") for own in ("".join(tokens_of(out)), text))
    assert ours == theirs


def tagged_lines(text, out):
    """Tabs can turn sentences into columns."""
    (tagged_rows if "\t" in text else tagged_text)(text, out)


def tagged_rows(text, out):
    """Without its tabs, the file may as well be a sentence on each line."""
    if (tokens := tokens_of(out)) != text.split():
        for line, token in zip(rows(text), tokens, strict=True):
            assert visible(line).startswith(visible(token))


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
    stored = moses_table(exported("reordering-table"))
    for pair, scores in moses_table(text).items():
        assert stored.get(pair, scores) == pytest.approx(scores, abs=1e-3)


def unigrams(text, _):
    pattern = r"^(\S+)[ \t]ulm[ \t]"
    given = re.findall(pattern, text.partition("\\2-grams:")[0], re.MULTILINE)
    if given and "\\data\\" in text.split():  # Without this line, the file is plain text.
        (stored,) = re.findall(pattern, exported("lm.2.arpa").replace("\n", "\t\n"), re.MULTILINE)
        assert float(stored) == pytest.approx(max(float(given[0]), -99))


def translated_lines(text, out):
    numbers = {int(line.partition(" ")[0]) for line in filled(out)}
    assert numbers == set(range(text.removesuffix("\n").count("\n") + 1) if text else ())
