"""Views of a cluster folder: its words and classes as text, and a page to browse them."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from pathlib import Path
from unicodedata import normalize

import numpy as np

from nerclust.clusters.classes import Classes
from nerclust.clusters.folder import Table
from nerclust.errors import printable
from nerclust.features.backoff import back_off
from nerclust.io.files import StrPath
from nerclust.report.pages import write_page
from nerclust.report.terminal import clusters_text

_WIDTH = 80  # characters of a list of words


def overview_text(classes: Classes, language: str) -> Iterator[str]:
    """Classes come in the order of the merge tree, so that similar ones are neighbours."""
    yield clusters_text(classes.clusters)
    yield f"\n{language}, K = {classes.k}\nclass    words  commonest"
    for cluster in _tree_order(classes.tables[language]):
        members = classes.members(language, cluster)
        yield f"{cluster:5}  {len(members):7,}  {_some(members)}"


def word_text(classes: Classes, languages: Sequence[str], word: str) -> Iterator[str]:
    """The word in each language that has it, or else the back-off that a tagger would use."""
    word = normalize("NFC", word)
    having = [name for name in languages if word in classes.tables[name].words]
    if not having:
        having, missing = [languages[0]], printable(word)
        word, kind = back_off(word, set(classes.tables[languages[0]].words))
        if kind == "unknown":
            yield f"{missing} is not in the {' or '.join(languages)} text, and has no back-off\n"
            return
        yield f"{missing} is not in the text; its back-off ({kind}) is"
    for language in having:
        table = classes.tables[language]
        row = table.words.index(word)
        cluster = int(table.clusters[row])
        mates = [mate for mate in classes.members(language, cluster) if mate != word]
        yield (
            f"{printable(word)}: {language}, count {table.counts[row]:,}, "
            f"class {cluster} of {classes.k}, with {len(mates):,} other words"
        )
        yield f"  {'mates':<18}{_some(mates)}"
        for other, partner, share in classes.aligned(language, cluster):
            label = f"{other} {partner} ({share:.0%})"
            yield f"  {label:<18}{_some(classes.members(other, partner))}"
        yield ""


def write_browser(path: StrPath, sizes: Sequence[Classes], shown: int) -> None:
    """The words go in as one string and the classes as bytes, which browsers load at once."""
    languages = [
        {
            "name": name,
            "words": "\n".join(table.words),
            "counts": np.column_stack(np.unique(table.counts, return_counts=True))[::-1].tolist(),
            "classes": {each.k: _packed(each.tables[name]) for each in sizes},
            "order": {each.k: _tree_order(each.tables[name]) for each in sizes},
        }
        for name, table in sizes[0].tables.items()
    ]
    links = {
        each.k: [
            {
                "pair": pair,
                "cells": np.column_stack([*counts.nonzero(), counts[counts > 0]]).tolist(),
            }
            for pair, counts in each.links.items()
        ]
        for each in sizes
    }
    content = {"name": Path(sizes[0].clusters).resolve().name, "sizes": list(links), "shown": shown}
    write_page(path, "browser.html", content | {"data": {"languages": languages, "links": links}})


def _packed(table: Table) -> str:
    return b64encode(table.clusters.astype("<u2").tobytes()).decode()


def _tree_order(table: Table) -> list[int]:
    return sorted(range(table.k), key=table.bit_strings.__getitem__)


def _some(words: Sequence[str]) -> str:
    text = printable(" ".join(words[:_WIDTH]))
    return text if len(text) <= _WIDTH else f"{text[:_WIDTH].rsplit(' ', 1)[0]} ..."
