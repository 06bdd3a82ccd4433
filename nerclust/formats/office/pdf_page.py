"""What pdfium finds on a page: glyphs, comments, and ink that is no text."""

import ctypes
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import regex
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from nerclust.errors import import_extra
from nerclust.formats.office.pdf_lines import RIGHT_TO_LEFT, UNKNOWN, Glyph

pdfium = import_extra("pypdfium2", "office", "a PDF")
raw = pdfium.raw

PICTURES, DRAWINGS, UNREAD = "pictures", "drawings", "words in unreadable letters"

Box = tuple[float, float, float, float]  # left, bottom, right, top
Figure = list[tuple[float, float, bool]]  # points, and whether each belongs to a curve

_UNUSABLE = regex.compile(r"[\p{Cc}\p{Co}\p{Cs}\p{Cn}]")
_BULLETS = dict.fromkeys([0xF0B7, 0xF0A7, 0xF0D8, 0xF0FC, 0xF076, 0xF02D], "•")  # Word's
_MOST_POINTS = 20  # of a box with round corners
_SPECK, _LETTER, _ROUND_LETTER, _CROWD = 2, 9, 36, 5.5  # points
_FEW_PIXELS = 800  # about forty letters, as in a scanner's stamp
_FAINT = 3  # pixels for a glyph, of which one that can be seen has about twenty


class Drawn(NamedTuple):
    """An object of a page, and the matrix from the form that it is in to the page."""

    handle: Any
    kind: int
    matrix: Any
    is_cut_out: bool = False  # A form around it is clipped to a shape that is not plain.

    @property
    def box(self) -> Box:
        box: Box = self.matrix.on_rect(*_numbers(raw.FPDFPageObj_GetBounds, self.handle, count=4))
        return box


def flat_page(document: Any, number: int) -> tuple[Any, list[str], list[str]]:
    """The page with its fields and stamps drawn into it, its comments, and the fields' values."""
    page, comments, values = document[number], list[str](), list[str]()
    for at in reversed(range(raw.FPDFPage_GetAnnotCount(page))):
        note = raw.FPDFPage_GetAnnot(page, at)
        kind = raw.FPDFAnnot_GetSubtype(note)
        if kind == raw.FPDF_ANNOT_WIDGET:
            field = document.formenv, note
            if field[0] and raw.FPDFAnnot_GetFormFieldType(*field) in (4, 5, 6):  # choice or text
                values.append(_string(raw.FPDFAnnot_GetFormFieldValue, *field))
        elif kind not in (raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_LINK):
            comments.append(_string(raw.FPDFAnnot_GetStringValue, note, b"Contents"))
        if raw.FPDFAnnot_GetFlags(note) & raw.FPDF_ANNOT_FLAG_NOVIEW:
            raw.FPDFAnnot_SetFlags(note, raw.FPDF_ANNOT_FLAG_HIDDEN)
        raw.FPDFPage_CloseAnnot(note)
    if raw.FPDFPage_GetAnnotCount(page):
        page.set_mediabox(*page.get_bbox())  # Flattening overlooks a size that is inherited.
        page.set_cropbox(*page.get_mediabox())
        raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
        page.close()
        page = document[number]
    page.turn = page.get_rotation()
    page.set_rotation(0)
    return page, [*filter(None, comments[::-1])], [*filter(None, values[::-1])]


def objects_of(page: Any) -> list[Drawn]:
    """All that a page draws, in order, with each form's objects in its place."""

    def within(handles: Iterator[Any], matrix: Any, is_cut_out: bool) -> Iterator[Drawn]:
        for handle in handles:
            if (kind := raw.FPDFPageObj_GetType(handle)) == raw.FPDF_PAGEOBJ_FORM:
                count = raw.FPDFFormObj_CountObjects(handle)
                parts = map(raw.FPDFFormObj_GetObject, [handle] * count, range(count))
                inner = _matrix(handle).multiply(matrix)
                yield from within(parts, inner, is_cut_out or _is_cut_out(handle))
            else:
                yield Drawn(handle, kind, matrix, is_cut_out)

    own = (raw.FPDFPage_GetObject(page, at) for at in range(raw.FPDFPage_CountObjects(page)))
    return list(within(own, pdfium.PdfMatrix(), False))


def plain_text(page: Any) -> str:
    """The text as a search finds it. pdfium marks a hyphen at the end of a line by U+FFFE."""
    text: str = page.get_textpage().get_text_range()
    return text.replace("\r\n", "\n").replace("\ufffe", "-\n")


def glyphs_of(page: Any, objects: Sequence[Drawn]) -> list[Glyph]:
    """The glyphs in the order of drawing. A ligature is one glyph with several letters."""
    owner_at = {_address(one.handle): at for at, one in enumerate(objects)}
    texts = page.get_textpage()
    handle, glyphs, frames = texts.raw, list[Glyph](), dict[int, tuple[float, int]]()
    x, y, left, right, bottom, top = (ctypes.c_double() for _ in range(6))
    loose, last = raw.FS_RECTF(), None
    for at in range(texts.count_chars()):
        drawn = raw.FPDFText_GetTextObject(handle, at)
        if not drawn or raw.FPDFText_IsGenerated(handle, at):
            continue
        owner, text = owner_at[_address(drawn)], _character(handle, at)
        if owner not in frames:
            frames[owner] = _frame(objects[owner], handle, at)
        size, angle = frames[owner]
        raw.FPDFText_GetCharOrigin(handle, at, x, y)
        raw.FPDFText_GetCharBox(handle, at, left, right, bottom, top)
        raw.FPDFText_GetLooseCharBox(handle, at, loose)
        ink = turned((left.value, bottom.value, right.value, top.value), angle)
        room = turned((loose.left, loose.bottom, loose.right, loose.top), angle)
        box = min(ink[0], room[0]), ink[1], max(ink[2], room[2]), ink[3]
        start, baseline, _, _ = turned((x.value, y.value, x.value, y.value), angle)
        has_ink = ink[3] - ink[1] > size / 50
        if (
            angle % 90 and has_ink
        ):  # pdfium's boxes are upright, and so too large, but their middle is right.
            box = start, baseline - 0.35 * size, room[0] + room[2] - start, baseline + 1.05 * size
        if not abs(sum(box)) + size < 1e7:
            continue
        if text == UNKNOWN and not has_ink:
            text = " "
        before, last = last, (owner, x.value, y.value)
        if before == last:
            glyphs[-1] = glyphs[-1].grown(box)._replace(text=glyphs[-1].text + text)
        else:
            glyphs.append(Glyph(text, *box, baseline, size, angle, owner, len(glyphs)))
    texts.close()
    return [one if len(one.text) == 1 and one.text != " " else _settled(one) for one in glyphs]


def _character(texts: Any, at: int) -> str:
    code = raw.FPDFText_GetUnicode(texts, at)
    if code == 2 and raw.FPDFText_IsHyphen(texts, at):
        return "-"
    if raw.FPDFText_HasUnicodeMapError(texts, at) or code > 0x10FFFF:
        return UNKNOWN
    if 0xD800 <= code < 0xE000:  # half of a pair, which `_settled` joins
        is_first = code < 0xDC00
        other = raw.FPDFText_GetUnicode(texts, at + 1 if is_first else at - 1)
        return chr(code) if other >> 10 == (0x37 if is_first else 0x36) else UNKNOWN
    text = _BULLETS.get(code, chr(code))
    if text.isspace():
        return " "
    return UNKNOWN if _UNUSABLE.match(text) else text


def _settled(glyph: Glyph) -> Glyph:
    """A ligature with its letters in order, or a space, which is none if it has ink."""
    if glyph.text.isspace():
        has_ink = glyph.top - glyph.bottom > glyph.size / 5
        return glyph._replace(text=f" {UNKNOWN} " if has_ink else " ")
    text = glyph.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if RIGHT_TO_LEFT.search(text) and text != "لا":  # pdfium has turned its letters round.
        text = text[::-1]
    return glyph._replace(text=text)


def _frame(text: Drawn, texts: Any, first: int) -> tuple[float, int]:
    """The size of an object's letters, and the direction in which they follow one another."""
    (size,) = _numbers(raw.FPDFTextObj_GetFontSize, text.handle, count=1)
    a, b, c, d, _, _ = _matrix(text.handle).multiply(text.matrix).get()
    angle, size = math.atan2(b * size, a * size), max(abs(size) * math.hypot(c, d), 0.01)
    following = raw.FPDFText_GetTextObject(texts, first + 1)
    if following and _address(following) == _address(text.handle):
        (x, y), (next_x, next_y) = (
            _numbers(partial(raw.FPDFText_GetCharOrigin, texts), at, 2, ctypes.c_double)
            for at in (first, first + 1)
        )
        if (next_x - x) * math.sin(angle) - (next_y - y) * math.cos(angle) > size / 2:
            angle -= math.pi / 2  # It is written from top to bottom, as Japanese may be.
    return size, 0 if math.isnan(angle) else round(math.degrees(angle)) % 360


def _address(handle: Any) -> int:
    return ctypes.addressof(handle.contents)


def turned(box: Box, angle: int) -> Box:
    """A box of the page, in the frame of text with this direction."""
    if angle:
        box = pdfium.PdfMatrix().rotate(angle).on_rect(*box)
    return box


def unread_ink(page: Any, objects: Sequence[Drawn], glyphs: list[Glyph]) -> dict[int, str]:
    """The objects that must not be drawn, with what they count as, if they are worth counting.

    Where one text stands for the glyphs of several objects, its glyph grows to cover them all.
    """
    last_of = {glyph.owner: at for at, glyph in enumerate(glyphs)}
    unread, shapes, last = dict[int, str](), list[tuple[int, Box]](), None
    for at, one in enumerate(objects):
        if at in last_of:
            last = last_of[at]
        elif one.kind == raw.FPDF_PAGEOBJ_TEXT:
            if last is not None and _actual_texts(one) & _actual_texts(objects[glyphs[last].owner]):
                glyphs[last] = glyphs[last].grown(turned(one.box, glyphs[last].angle))
            else:
                is_shadow = last is not None and math.dist(one.box, objects[at - 1].box) < 4
                unread[at] = "" if is_shadow or _length(one.box) < _SPECK else UNREAD
        elif one.kind != raw.FPDF_PAGEOBJ_PATH or _has_pattern(page, one.handle):
            unread[at] = PICTURES
        elif boxes := _plain_shapes(one):
            shapes += ((at, box) for box in boxes)
        else:
            unread[at] = DRAWINGS if _length(one.box) > _SPECK else ""
    return unread | dict.fromkeys(_crowded(shapes), DRAWINGS)


def counts_of(unread: dict[int, str]) -> Counter[str]:
    """Paths that are drawn one after the other are one drawing."""
    return Counter(
        kind for at, kind in unread.items() if kind and not kind == DRAWINGS == unread.get(at - 1)
    )


def _actual_texts(text: Drawn) -> set[int]:
    """The marks around an object that give a text in the place of its own."""
    count = raw.FPDFPageObj_CountMarks(text.handle)
    marks = (raw.FPDFPageObj_GetMark(text.handle, at) for at in range(count))
    return {_address(x) for x in marks if raw.FPDFPageObjMark_GetParamValueType(x, b"ActualText")}


def _has_pattern(page: Any, handle: Any) -> bool:
    for drawn in raw.FPDFPageObj_GetRenderedFillPattern, raw.FPDFPageObj_GetRenderedStrokePattern:
        if tile := drawn(page.pdf, handle):
            raw.FPDFBitmap_Destroy(tile)
            return True
    return False


def _plain_shapes(path: Drawn) -> list[Box]:
    """The rules and boxes of a path, or none if it has anything else, or a shape could hide."""
    handle, matrix = path.handle, _matrix(path.handle).multiply(path.matrix)
    is_filled, _ = _numbers(raw.FPDFPath_GetDrawMode, handle, count=2, kind=ctypes.c_int)
    opacity = _numbers(raw.FPDFPageObj_GetFillColor, handle, count=4, kind=ctypes.c_uint)[3]
    is_masked = is_filled and opacity == 255 and raw.FPDFPageObj_HasTransparency(handle)
    if is_masked or path.is_cut_out or _is_cut_out(handle):
        return []
    count, boxes = raw.FPDFPath_CountSegments(handle), list[Box]()
    for points in _figures((raw.FPDFPath_GetPathSegment(handle, n) for n in range(count)), matrix):
        is_round = any(is_curve for _, _, is_curve in points)
        least = _CROWD if not is_filled else _ROUND_LETTER if is_round else _LETTER
        if not ((box := _as_box(points)) and least <= _length(box) < 1e7):
            return []
        boxes.append(box)
    return boxes


def _is_cut_out(handle: Any) -> bool:
    """Whether an object is clipped to a shape that is not plain."""
    clip = raw.FPDFPageObj_GetClipPath(handle)
    for path in range(raw.FPDFClipPath_CountPaths(clip)):
        count = raw.FPDFClipPath_CountPathSegments(clip, path)
        segments = (raw.FPDFClipPath_GetPathSegment(clip, path, at) for at in range(count))
        if count > _MOST_POINTS or not all(map(_as_box, _figures(segments, pdfium.PdfMatrix()))):
            return True
    return False


def _figures(segments: Iterator[Any], matrix: Any) -> list[Figure]:
    figures: list[Figure] = [[]]
    for segment in segments:
        if (kind := raw.FPDFPathSegment_GetType(segment)) == raw.FPDF_SEGMENT_MOVETO:
            figures.append([])
        x, y = matrix.on_point(*_numbers(raw.FPDFPathSegment_GetPoint, segment, count=2))
        figures[-1].append((x, y, kind == raw.FPDF_SEGMENT_BEZIERTO))
    return [figure for figure in figures if len(figure) > 1]


def _as_box(points: Figure) -> Box | None:
    """The figure's box, if it only runs along the edges of that, perhaps with round corners."""
    xs, ys, curved = zip(*points, strict=True)
    left, bottom, right, top = box = min(xs), min(ys), max(xs), max(ys)
    if len(points) > _MOST_POINTS or (any(curved) and math.dist(points[0][:2], points[-1][:2]) > 1):
        return None
    for (last_x, last_y, _), (x, y, is_curve) in pairwise(points):
        slant = 0 if is_curve else min(abs(x - last_x), abs(y - last_y))
        if not max(min(x - left, right - x, y - bottom, top - y), slant) < 1:
            return None
    return box


def _crowded(shapes: Sequence[tuple[int, Box]]) -> set[int]:
    """The objects whose shapes stand as close as the bars of a code."""
    if not shapes:
        return set()
    boxes = np.array([box for _, box in shapes])
    middles, which = np.unique(
        ((boxes[:, :2] + boxes[:, 2:]) / 2).round(), axis=0, return_inverse=True
    )
    pairs = KDTree(middles).query_pairs(_CROWD, output_type="ndarray")
    near = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(middles),) * 2)
    crowd = connected_components(near, directed=False)[1]
    return {shapes[at][0] for at in np.flatnonzero(np.bincount(crowd)[crowd][which] > 5).tolist()}


def is_scan(page: Any, objects: Sequence[Drawn], glyphs: int) -> bool:
    """Whether the page is mainly a picture, and its `glyphs`, if any, make hardly a difference."""
    boxes = [one.box for one in objects if one.kind == raw.FPDF_PAGEOBJ_IMAGE]
    share = sum((r - x) * (t - y) for x, y, r, t in boxes) / math.prod(page.get_size())
    if share < 0.1 or not glyphs:
        return share > 0.5
    scale = min(1, 1000 / max(page.get_size()))
    before = pixels(page, scale)
    for one in objects:
        raw.FPDFPageObj_SetIsActive(one.handle, one.kind != raw.FPDF_PAGEOBJ_TEXT)
    shown = (before != pixels(page, scale)).any(axis=2).sum()
    return bool(shown < max(_FEW_PIXELS if share > 0.5 else 0, _FAINT * glyphs) * scale**2)


def pixels(page: Any, scale: float) -> Any:
    """Rows of (red, green, blue)."""
    bitmap = page.render(scale, may_draw_forms=False, draw_annots=False, rev_byteorder=True)
    rows = bitmap.to_numpy()[:, :, :3].copy()
    bitmap.close()
    return rows


def _length(box: Box) -> float:
    return max(box[2] - box[0], box[3] - box[1])


def _matrix(handle: Any) -> Any:
    raw.FPDFPageObj_GetMatrix(handle, matrix := raw.FS_MATRIX())
    return pdfium.PdfMatrix.from_raw(matrix)


def _numbers(get: Any, handle: Any, count: int, kind: Any = ctypes.c_float) -> list[float]:
    numbers = [kind() for _ in range(count)]
    get(handle, *numbers)
    return [number.value for number in numbers]


def _string(get: Any, *arguments: Any) -> str:
    size = get(*arguments, None, 0)
    get(*arguments, buffer := (ctypes.c_ushort * (size // 2 + 1))(), size)
    text = bytes(buffer).decode("utf-16-le", "replace").replace("\0", "")
    return "\n".join(text.strip().splitlines())
