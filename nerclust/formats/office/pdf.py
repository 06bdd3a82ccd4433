"""A PDF: read as lines of text, and written anew as pictures under the invisible new text."""

import ctypes
import math
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from statistics import median_low
from threading import Lock
from typing import Any

import numpy as np

from nerclust.errors import DataError
from nerclust.formats.office import pdf_page
from nerclust.formats.office.editable import BREAK, Edit, Editable, Given
from nerclust.formats.office.pdf_lines import RIGHT_TO_LEFT, UNKNOWN, Line, lines_of, separator
from nerclust.formats.office.pdf_page import Box, pdfium, raw
from nerclust.formats.office.pdf_writer import Word, Writer, is_sealed

MAX_PAGES, MAX_SIDE = 5_000, 14_400  # The side is in points, and is about five metres.

_SCALE, _MAX_PIXELS = 150 / 72, 25_000_000  # A page beyond A1 gets under 150 dots an inch.
_MARGIN = 0.2  # of a page's height, where a header or footer may stand
_GREY, _WHITE = (208, 208, 208), (255, 255, 255)
_WORD = re.compile(r"\S+")
_PAGE_NUMBER = re.compile(r"(\w+\.? )?\W*0\W*(\w* ?0\W*)?")
_OCR = "run OCR, and give its result as text or as a Word file"
_IN_PDFIUM = Lock()  # It is not safe for threads, even with different files.


@dataclass
class Page:
    name: str
    box: Box
    lines: list[Line]
    notes: list[str]  # comments, and values of fields, that the page does not show
    unread: list[int]  # the objects that are not drawn again
    blanks: list[tuple[int, Box]]  # unreadable words, each with the angle of its frame


def read(given: Given, open_file: object) -> Editable:
    return Pdf(given)


class Pdf(Editable):
    suffix = ".pdf"

    def __init__(self, given: Given) -> None:
        super().__init__()
        self._given, self._start_of = given, dict[Line, int]()
        self._edits_of = defaultdict[Line, list[Edit]](list)
        self._is_redacted = given.is_ours or is_sealed(given.content)
        if self._is_redacted and given.for_editing and not given.is_ours:
            raise DataError(f"{given.name}: is redacted already; redact its original again")
        with _opened(given) as document:
            self._pages = [self._read_page(document, number) for number in range(len(document))]
            self.left_out["attachments"] += document.count_attachments()
        if self._is_redacted:
            self.left_out = Counter({"PDFs, which stay redacted": 1})
        elif not any(page.lines for page in self._pages) and any(p.unread for p in self._pages):
            raise DataError(f"{given.name}: is a scan or a drawing, and has no text; {_OCR}")
        self._add_pages()

    def _read_page(self, document: Any, number: int) -> Page:
        page, comments, values = pdf_page.flat_page(document, number)
        name = f"page {number + 1}"
        where = f"{self._given.name}: {name}"
        if not 1 <= min(page.get_size()) <= max(page.get_size()) <= MAX_SIDE:
            raise DataError(f"{where} has a side outside 1 to {MAX_SIDE:,} points; scale it")
        # For the check, pdfium's own order is good enough, and ten times as quick.
        if self._given.is_ours and not RIGHT_TO_LEFT.search(text := pdf_page.plain_text(page)):
            page.close()
            return Page(name, (0, 0, 1, 1), [], [text], [], [])
        objects = pdf_page.objects_of(page)
        glyphs = pdf_page.glyphs_of(page, objects)
        if not self._is_redacted and pdf_page.is_scan(page, objects, len(glyphs)):
            raise DataError(f"{where} is a scan, and a name in a picture cannot be checked; {_OCR}")
        if sum(UNKNOWN in glyph.text for glyph in glyphs) > max(len(glyphs) / 2, 5):
            raise DataError(f"{where} has a font that does not say what its letters are; {_OCR}")
        unread = pdf_page.unread_ink(page, objects, glyphs)
        blanks = list[tuple[int, Box]]()
        lines = [line for found in lines_of(glyphs) if (line := _readable(found, blanks)).text]
        shown = "".join("".join(line.text for line in lines).split())
        notes = [note for note in [*values, *comments] if "".join(note.split()) not in shown]
        self.left_out += pdf_page.counts_of(unread)
        self.left_out.update(
            {pdf_page.UNREAD: len(blanks), "comments and hidden fields": len(notes)}
        )
        box = page.get_bbox()
        page.close()
        return Page(name, box, lines, notes, list(unread), blanks)

    def _add_pages(self) -> None:
        """What stands aside, as a footer does, waits for the end of the paragraph that it cuts."""
        repeated = Counter(key for page in self._pages for key in {*map(_key, page.lines)})
        body, waiting = list[tuple[Page, Line]](), list[tuple[Page, Line | str]]()
        for page in self._pages:
            head, middle, foot = _parts(page, repeated)
            waiting += [(page, line) for line in head]
            for line in middle:
                if not body or separator(body[-1][1], line, body[-1][0] is page) == BREAK:
                    self._add_passage(body)
                    self._add_passage(waiting)
                    body, waiting = [], []
                body.append((page, line))
            waiting += [(page, line) for line in foot] + [(page, note) for note in page.notes]
        self._add_passage(body)
        self._add_passage(waiting)

    def _add_passage(self, passage: Sequence[tuple[Page, Line | str]]) -> None:
        for at, (page, line) in enumerate(passage):
            last_page, last = passage[at - 1]
            if at and isinstance(last, Line) and isinstance(line, Line):
                self.add(separator(last, line, last_page is page))
            elif self.length:
                self.add(BREAK)
            if not self.places or self.places[-1][1] != page.name:
                self.begin(page.name)
            if isinstance(line, Line):
                self._start_of[line] = self.length
            self.add(line if isinstance(line, str) else line.text)

    def edited(self, edits: Sequence[Edit]) -> bytes:
        if self._given.is_ours:
            return self._given.content
        lines, starts = list(self._start_of), list(self._start_of.values())
        for start, end, text in edits:
            for at in range(max(bisect_right(starts, start) - 1, 0), bisect_right(starts, end - 1)):
                first, last = max(start - starts[at], 0), min(end - starts[at], len(lines[at].text))
                if first < last:
                    self._edits_of[lines[at]].append(Edit(first, last, text))
                    text = ""
        return self.content()

    def content(self) -> bytes:
        writer = Writer()
        with _opened(self._given) as document:
            for number, page in enumerate(self._pages):
                drawn = pdf_page.flat_page(document, number)[0]
                scale = min(_SCALE, math.sqrt(_MAX_PIXELS / math.prod(drawn.get_size())))
                if page.unread:
                    _blank(drawn, page, scale)
                self._paint_over(drawn, page)
                pixels = pdf_page.pixels(drawn, scale)
                writer.add_page(pixels, page.box, drawn.turn, self._searchable(page, pixels))
                drawn.close()
        return writer.content()

    def _searchable(self, page: Page, pixels: Any) -> Iterator[Word]:
        for line in page.lines:
            for word in _words(line, self._edits_of[line]):
                if _has_ink(_under(word, pixels, page.box)):
                    yield word
                elif word.is_undrawn:
                    self.left_out["words in fonts that are not installed"] += 1
                    yield word
                else:
                    self.left_out["hidden words"] += 1

    def _paint_over(self, drawn: Any, page: Page) -> None:
        for angle, box in page.blanks:
            _paint(drawn, box, angle, _WHITE)
        places = [
            (line, box, text if number == 0 else "")
            for line in page.lines
            for start, end, text in self._edits_of[line]
            for number, box in enumerate(_covers(line, start, end))
        ]
        for line, box, _ in places:
            _paint(drawn, box, line.angle, _GREY)
        for line, box, text in places:
            if text:
                _label(drawn, text, box, line)


@contextmanager
def _opened(given: Given) -> Iterator[Any]:
    try:
        with _IN_PDFIUM, pdfium.PdfDocument(given.content) as document:
            if len(document) > MAX_PAGES:
                raise DataError(f"{given.name}: has over {MAX_PAGES:,} pages; split it")
            if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
                raise DataError(f"{given.name}: is an XFA form, which is not read; print it to PDF")
            document.init_forms()
            yield document
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise DataError(f"{given.name}: has a password; save it without one") from None
        raise DataError(f"{given.name}: is damaged or cut short; get a new copy") from None


def _readable(line: Line, blanks: list[tuple[int, Box]]) -> Line:
    """Without each word that has an unknown letter, since the rest of it could be a name's."""
    if UNKNOWN not in line.text:
        return line
    kept = list[int]()
    for word in _WORD.finditer(line.text):
        if UNKNOWN in word[0]:
            blanks += ((line.angle, box) for box in _covers(line, *word.span()))
        else:
            kept += range(word.start() - bool(kept), word.end())
    return replace(line, text="".join(line.text[at] for at in kept), boxes=line.boxes[kept])


def _key(line: Line) -> tuple[str, int]:
    """The same for a header or footer on every page."""
    return re.sub(r"\d+", "0", line.text), round(line.baseline)


def _parts(page: Page, repeated: Counter[tuple[str, int]]) -> tuple[list[Line], ...]:
    """The page's header, its body, and its footer with the footnotes."""
    lines, (_, bottom, _, top) = page.lines, page.box
    usual = median_low([line.size for line in lines for _ in line.text[::10]] or [0])

    def is_aside(line: Line) -> bool:
        is_inside = _MARGIN < (line.baseline - bottom) / (top - bottom) < 1 - _MARGIN
        is_running = repeated[_key(line)] > 1 or bool(_PAGE_NUMBER.fullmatch(_key(line)[0]))
        is_apart = line.size < 0.92 * usual or line.angle != lines[0].angle
        return is_apart or (is_running and (not is_inside or line.angle != 0))

    body = [at for at, line in enumerate(lines) if not is_aside(line)] or [0, len(lines)]
    return lines[: body[0]], lines[body[0] : body[-1] + 1], lines[body[-1] + 1 :]


def _covers(line: Line, start: int, end: int) -> Iterator[Box]:
    """Boxes over these characters, the fullest first. Their height gives no letter away."""
    others = np.delete(line.boxes, slice(start, end), axis=0)
    middles = np.sort(others[:, 0] + others[:, 2])
    boxes = line.boxes[start:end]
    sides = np.searchsorted(middles, boxes[:, 0] + boxes[:, 2])  # Directions may be mixed.
    for side, _ in Counter(sides.tolist()).most_common():
        part = boxes[sides == side]
        (left, bottom), (right, top) = part[:, :2].min(0).tolist(), part[:, 2:].max(0).tolist()
        bottom = min(bottom - 0.5, line.baseline - 0.26 * line.size)
        yield left - 0.6, bottom, right + 0.6, max(top + 0.5, line.baseline + 0.85 * line.size)


def _blank(drawn: Any, page: Page, scale: float) -> None:
    """Take away the ink that was not read, but do not lay bare the words that it has covered."""
    pixels, objects = pdf_page.pixels(drawn, scale), pdf_page.objects_of(drawn)
    for at in page.unread:
        raw.FPDFPageObj_SetIsActive(objects[at].handle, False)
    for word in (word for line in page.lines for word in _words(line, [])):
        if (patch := _under(word, pixels, page.box)).size and not _has_ink(patch):
            low, high = word.baseline - 0.26 * word.size, word.baseline + 0.9 * word.size
            _paint(drawn, (word.left, low, word.right, high), word.angle, patch[0, 0].tolist())


def _paint(page: Any, box: Box, angle: int, colour: Sequence[int]) -> None:
    patch = raw.FPDFPageObj_CreateNewRect(box[0], box[1], box[2] - box[0], box[3] - box[1])
    raw.FPDFPageObj_SetFillColor(patch, *colour, 255)
    raw.FPDFPath_SetDrawMode(patch, raw.FPDF_FILLMODE_WINDING, False)
    _insert(page, patch, pdfium.PdfMatrix(), angle)


def _label(page: Any, text: str, box: Box, line: Line) -> None:
    """Write a placeholder into its box, narrower and then smaller if it does not fit."""
    label = raw.FPDFPageObj_NewTextObj(page.pdf, b"Helvetica", 1)
    letters = ctypes.create_string_buffer(f"{text}\0".encode("utf-16-le"))
    raw.FPDFText_SetText(label, ctypes.cast(letters, raw.FPDF_WIDESTRING))
    length = max(pdf_page.Drawn(label, raw.FPDF_PAGEOBJ_TEXT, pdfium.PdfMatrix()).box[2], 0.1)
    width = min(0.9 * line.size, (box[2] - box[0] - 1) / length)
    height, left = min(0.9 * line.size, 1.8 * width), (box[0] + box[2] - width * length) / 2
    _insert(page, label, pdfium.PdfMatrix(width, 0, 0, height, left, line.baseline), line.angle)


def _insert(page: Any, drawn: Any, matrix: Any, angle: int) -> None:
    raw.FPDFPageObj_Transform(drawn, *matrix.rotate(angle, ccw=True).get())
    raw.FPDFPage_InsertObject(page, drawn)


def _words(line: Line, edits: Sequence[Edit]) -> Iterator[Word]:
    """The line's new words from left to right, each with the space after it."""
    texts, boxes = list(line.text), line.boxes[:, ::2].tolist()
    for start, end, text in edits:
        left, _, right, _ = next(_covers(line, start, end))
        texts[start:end] = [text, *[""] * (end - start - 1)]
        boxes[start] = [left + 0.6, right - 0.6]
    order = [at for at, text in enumerate(texts) if text]
    if RIGHT_TO_LEFT.search(line.text):
        order.sort(key=lambda at: (sum(boxes[at]), -at if RIGHT_TO_LEFT.match(texts[at]) else at))
    word, heights = list[int](), (line.boxes[:, 3] - line.boxes[:, 1]).tolist()
    for at in order:
        word.append(at)
        if texts[at] == " " or at == order[-1]:
            if (text := "".join(texts[one] for one in word)).strip():
                left, right = boxes[word[0]][0], boxes[at][1]
                is_undrawn = all(heights[one] < line.size / 50 for one in word)
                yield Word(text, left, right, line.baseline, line.size, line.angle, is_undrawn)
            word = []


def _under(word: Word, pixels: Any, page: Box) -> Any:
    """The pixels in the middle of a word."""
    letters = word.text.strip()
    inset = min((word.right - word.left) / len(word.text), word.size) if len(letters) > 3 else 0
    low, high = (0.1, 0.6) if any(map(str.isalnum, letters)) else (-0.3, 1)
    start, end = word.left + inset / 2, word.right - inset
    box = start, word.baseline + low * word.size, end, word.baseline + high * word.size
    left, bottom, right, top = pdf_page.turned(box, -word.angle)
    across, down = pixels.shape[1] / (page[2] - page[0]), len(pixels) / (page[3] - page[1])
    rows = slice(max(int((page[3] - top) * down), 0), max(int((page[3] - bottom) * down) + 1, 0))
    start, end = int((left - page[0]) * across), int((right - page[0]) * across) + 1
    return pixels[rows, max(start, 0) : max(end, 0)]


def _has_ink(patch: Any) -> bool:
    """A word without any, as under a black bar, must not be found by a search."""
    return bool(patch.size and (patch != patch[0, 0]).any())
