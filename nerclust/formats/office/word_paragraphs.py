"""The paragraphs in a part of a Word file, as pieces of text that know how to be rewritten."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Literal, NamedTuple

from nerclust.formats.office.package import local, remove
from nerclust.formats.office.word_markup import attribute, beside, set_text

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

State = Literal["kept", "inserted", "deleted", "hidden"]
View = Literal[
    "shown", "hidden", "copy"
]  # A copy is there for programs that cannot show the first.

_STATES: dict[str, State] = {
    "ins": "inserted",
    "moveTo": "inserted",
    "del": "deleted",
    "moveFrom": "deleted",
}
_SEPARATORS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n"}
_OF_MATH = {"oMath", "e", "num", "den", "sub", "sup", "deg", "lim", "fName"}
_WITHOUT_TEXT = {"pPr", "rPr", "tblPr", "trPr", "tcPr", "sdtPr", "fldData", "binData"}
_NOT_PROSE = {
    *("instrText", "delInstrText", "formatCode", "f", "nf", "sqref", "separator", "txfldGUID"),
    *("posOffset", "align", "pctWidth", "pctHeight", "pctPosHOffset", "pctPosVOffset", "x", "y"),
}
_OF_NUMBERS = "{*}numCache", "{*}numLit", "{*}numDim"
_APART = {"txbxContent": "text box", "rt": "phonetic guide"}
_LONGEST_WORD = 50  # letters


class Piece(NamedTuple):
    text: str
    write: Callable[[str], object] | None = None
    state: State = "kept"


class Paragraph(NamedTuple):
    place: str
    pieces: Sequence[Piece]
    view: View = "hidden"


def paragraphs(root: "Element", place: str, view: View) -> list[Paragraph]:
    """In reading order. A text box or a deletion follows the paragraph that it stands in."""
    return _Walk(root, place).paragraphs(root, place, view)


class _Walk:
    def __init__(self, root: "Element", part: str) -> None:
        self._part = part
        marks = (m for m in root.iter("{*}vanish") if attribute(m, "val") not in ("0", "false"))
        self._hidden_runs = {run for mark in marks for run in _owner(mark)}
        frames = (f for f in root.iter("{*}framePr") if attribute(f, "dropCap") not in ("", "none"))
        self._initials = {paragraph for frame in frames for paragraph in _owner(frame)}

    def paragraphs(self, story: "Element", place: str, view: View) -> list[Paragraph]:
        done, apart, pieces = list[Paragraph](), list[Paragraph](), list[Piece]()

        def end_paragraph() -> None:
            current = [piece for piece in pieces if not _is_gone(piece)]
            if _text(current).strip():
                done.append(Paragraph(place, current, view))
            if len(current) < len(pieces):
                done.extend(_deletions(pieces, self._part, view))
            done.extend(apart)
            del pieces[:], apart[:]

        def visit(parent: "Element", state: State) -> None:
            for element in parent:
                if (name := local(element.tag)) in _WITHOUT_TEXT:
                    continue
                if name in ("t", "delText") and not len(element):
                    pieces.append(Piece(element.text or "", partial(set_text, element), state))
                elif name in _SEPARATORS:
                    pieces.append(Piece(_SEPARATORS[name], None, state))
                elif name in ("noBreakHyphen", "sym") and "wordprocessingml" in element.tag:
                    pieces.append(Piece(_symbol(element), partial(_write_symbol, element), state))
                elif name == "Fallback":
                    apart.extend(self.paragraphs(element, f"{self._part}, hidden text", "copy"))
                elif name in _APART:
                    inner = _hidden(view) if name == "rt" else view
                    apart.extend(self.paragraphs(element, f"{self._part}, {_APART[name]}", inner))
                else:
                    apart.extend(_lone(element, name, place, view))
                    own = "hidden" if element in self._hidden_runs else _STATES.get(name, state)
                    visit(element, state if state in ("deleted", "hidden") else own)
                    if name == "p" and element not in self._initials:
                        end_paragraph()
                    elif name in _OF_MATH:
                        pieces.append(Piece(" ", None, state))

        visit(story, "kept")
        end_paragraph()
        return done


def _lone(element: "Element", name: str, place: str, view: View) -> Iterator[Paragraph]:
    """A string outside paragraphs: a watermark, a chart's label, or one that is not known."""
    if name == "textpath" and (text := element.get("string")):
        yield Paragraph(place, [Piece(text, partial(element.set, "string"))], view)
    text = element.text or ""
    if name in _NOT_PROSE or not text.strip():
        return
    is_plotted = next(element.iterancestors(*_OF_NUMBERS), None) is not None
    if not (is_plotted and re.fullmatch(r"[-+.\dE]+|#N/A", text, re.I)):
        pieces = [Piece(text, partial(set_text, element))]
        yield Paragraph(place, pieces, view if name in ("v", "pt") else _hidden(view))


def _deletions(pieces: Sequence[Piece], part: str, view: View) -> Iterator[Paragraph]:
    """Each deleted or hidden stretch, and then any word that it cuts, as that word once was."""
    old = (piece for piece in pieces if piece.state != "inserted" and piece.text)
    stretches = [list(group) for _, group in groupby(old, _is_gone)]
    texts = ["", *map(_text, stretches), ""]
    for stretch, before, text, after in zip(stretches, texts, texts[1:], texts[2:], strict=False):
        if not _is_gone(stretch[0]) or not text.strip():
            continue
        place, deletion = f"{part}, {stretch[0].state} text", _Deletion(stretch)
        is_struck = stretch[0].state == "deleted"
        yield Paragraph(place, deletion.pieces(), view if is_struck else _hidden(view))
        for word in deletion.cut_words(_first_word(before[::-1])[::-1], _first_word(after)):
            yield Paragraph(place, [word], _hidden(view))


class _Deletion:
    """In `Wend<del>elmuth</del>`, the name is neither in the deleted text nor in the rest."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self._pieces, self._text, self._is_edited = pieces, _text(pieces), False

    def pieces(self) -> list[Piece]:
        return [Piece(p.text, p.write and partial(self._write, p.write)) for p in self._pieces]

    def cut_words(self, head: str, tail: str) -> Iterator[Piece]:
        """`head` and `tail` are the letters just before and after it."""
        for word in re.finditer(r"^\w+|\b\w+\Z", self._text):
            before = head if word.start() == 0 else ""
            after = tail if word.end() == len(self._text) else ""
            if before or after:
                yield Piece(before + word[0] + after, partial(self._write_cut, word, before, after))

    def _write(self, write: Callable[[str], object], text: str) -> None:
        self._is_edited = True
        write(text)

    def _write_cut(self, word: re.Match[str], before: str, after: str, text: str) -> None:
        """Only the deleted letters are replaced, and only if they were no name by themselves."""
        if self._is_edited:
            return
        letters = text.removeprefix(before).removesuffix(after)
        text = self._text[: word.start()] + letters + self._text[word.end() :]
        for piece in self.pieces():
            if piece.write:
                piece.write(text)
                text = ""


def _is_gone(piece: Piece) -> bool:
    return piece.state in ("deleted", "hidden")


def _hidden(view: View) -> View:
    return "hidden" if view == "shown" else view


def _symbol(element: "Element") -> str:
    """The character of a hyphen or a symbol. One from a font of pictures counts as a space."""
    if not (code := attribute(element, "char")):
        return "-"
    return chr(int(code, 16)) if re.fullmatch(r"(?!00[01])[0-2][0-9a-fA-F]{3}", code) else " "


def _write_symbol(element: "Element", text: str) -> None:
    if not text:
        remove(element)
        return
    is_deleted = next(element.iterancestors("{*}del"), None) is not None
    element.tag = beside(element, "delText" if is_deleted else "t")
    element.attrib.clear()
    set_text(element, text)


def _first_word(text: str) -> str:
    return re.split(r"\W", text[:_LONGEST_WORD], maxsplit=1)[0]


def _owner(property: "Element") -> list["Element"]:
    """The run or the paragraph that has a property, if there is one."""
    return list(property.iterancestors())[1:2]


def _text(pieces: Sequence[Piece]) -> str:
    return "".join(piece.text for piece in pieces)
