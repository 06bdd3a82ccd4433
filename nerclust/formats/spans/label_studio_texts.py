"""The texts of a Label Studio task, and where regions of its HTML or dialogue lie in them.

Such a region counts from the start of a text node or of a paragraph, and not of the whole text.
"""

import html
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import msgspec

from nerclust.documents.document import Range
from nerclust.formats.spans.counting import CODE_POINTS, UTF_16, positions

_PIECE = re.compile(r"<!--.*?(?:-->|\Z)|<[!?][^<>]*>|<(/?)([a-zA-Z][^\s/<>]*)[^<>]*>|.[^<]*", re.S)
_CHARACTER = re.compile(r"&#?\w{1,32};|\r\n|.", re.S)
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "wbr"}


def texts_of(data: Mapping[str, Any]) -> dict[str, list[str]]:
    """The paragraphs of each value that may be a task's text. A nested key is `doc.body`."""
    texts = {}
    for key, value in data.items():
        if isinstance(value, str):
            texts[key] = [value]
        elif isinstance(value, dict):
            texts |= {f"{key}.{name}": [v] for name, v in value.items() if isinstance(v, str)}
        elif isinstance(value, list) and (turns := _turns(value)):
            texts[key] = turns
    return texts


def _turns(dialogue: Sequence[Any]) -> list[str]:
    """What is said in each turn. It stands under `text`, or else under the key with the most."""
    if not all(isinstance(turn, dict) for turn in dialogue):
        return []
    lengths = Counter[str]()
    for turn in dialogue:
        lengths.update({key: len(said) for key, said in turn.items() if isinstance(said, str)})
    key = max(lengths, key=lambda key: (key == "text", lengths[key]), default=None)
    return [str(turn.get(key) or "") for turn in dialogue] if key else []


def squeezed(words: str) -> str:
    """Without white space, which browsers change. Label Studio writes a line end as `\\n`."""
    return "".join(words.replace("\\n", "").split())


class Shown:
    """A task's text, with a line for each paragraph, and what a browser shows of it."""

    def __init__(self, paragraphs: Sequence[str]) -> None:
        self.paragraphs, self.text = paragraphs, "\n".join(paragraphs)

    def find(self, value: Mapping[str, Any], quote: str) -> Range | None:
        """Where a region lies in `text`: at its offsets if it has its words there, or else in the
        only place that has them.

        >>> region = {"start": "/p[1]/text()[1]", "startOffset": 5, "endOffset": 9}
        >>> Shown(["<p>Nach K&ouml;ln</p>"]).find(region | {"end": region["start"]}, "Köln")
        (8, 17)
        """
        is_dialogue = str(value.get("start")).isdecimal()
        view = self._dialogue if is_dialogue else self._page
        for first, stop in view.candidates(value, quote):
            if 0 <= first < stop <= len(view.places) and (
                not quote or squeezed("".join(view.characters[first:stop])) == squeezed(quote)
            ):
                return view.places[first][0], view.places[stop - 1][1]
        return None

    @cached_property
    def _dialogue(self) -> "_View":
        view, start = _View(), 0
        for number, paragraph in enumerate(self.paragraphs):
            view.nodes[str(number)] = start, start + len(paragraph)
            start += len(paragraph) + 1
        view.characters = list(self.text)
        view.places = [(at, at + 1) for at in range(len(self.text))]
        return view

    @cached_property
    def _page(self) -> "_View":
        """Text nodes are named by their XPath, such as `/p[2]/text()[1]`."""
        view, steps, children = _View(), list[str](), [Counter[str]()]
        for piece in _PIECE.finditer(self.text):
            name = (piece[2] or "text()").lower()
            if piece[1]:
                if steps and steps[-1].startswith(f"/{name}["):
                    del steps[-1], children[-1]
            elif not piece[0].startswith(("<!", "<?")) and name not in ("html", "body"):
                children[-1][name] += 1
                step = f"/{name}[{children[-1][name]}]"
                if not piece[2]:
                    view.add_node("".join(steps[:100]) + step, piece)
                elif name == "br":
                    view.add("\n", piece.span())
                elif name not in _VOID and not piece[0].endswith("/>"):
                    steps.append(step)
                    children.append(Counter())
        return view


class _View:
    """The characters that are shown, each one's place in the text, and those of each node."""

    def __init__(self) -> None:
        self.characters, self.places, self.nodes = list[str](), list[Range](), dict[str, Range]()

    def add(self, shown: str, place: Range) -> None:
        self.characters += shown
        self.places += [place] * len(shown)

    def add_node(self, path: str, piece: re.Match[str]) -> None:
        first = len(self.places)
        for written in _CHARACTER.finditer(piece.string, *piece.span()):
            self.add(html.unescape(written[0]).replace("\r\n", "\n"), written.span())
        self.nodes[path] = first, len(self.places)

    def candidates(self, value: Mapping[str, Any], quote: str) -> Iterator[Range]:
        """The shown characters that a region may mean, the likeliest first."""
        for counting in UTF_16, CODE_POINTS:
            with suppress(LookupError):
                yield self._edge(value, "start", counting), self._edge(value, "end", counting)
        if offsets := value.get("globalOffsets"):
            yield _whole(offsets["start"]), _whole(offsets["end"])
        if words := squeezed(quote):
            pattern = r"\s*".join(map(re.escape, words))
            found = [match.span() for match in re.finditer(pattern, "".join(self.characters))]
            yield from found if len(found) == 1 else ()

    def _edge(self, value: Mapping[str, Any], edge: str, counting: str) -> int:
        first, stop = self.nodes[str(value[edge])]
        table = positions("".join(self.characters[first:stop]), counting)
        offset = table[_whole(value[f"{edge}Offset"])]
        return first + offset if offset >= 0 else -1


def _whole(offset: Any) -> int:
    return msgspec.convert(offset, int, strict=False)  # pandas writes 7 as 7.0
