"""What pdfium finds on a page: glyphs, comments, and ink that is no text."""

import ctypes
import math
from collections import Counter
from collections.abc import Iterator, Sequence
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

_UNUSABLE = regex.compile(r"[\p{Cc}\p{Co}\p{Cs}\p{Cn}]")
_BULLETS = dict.fromkeys([0xF0B7, 0xF0A7, 0xF0D8, 0xF0FC, 0xF076, 0xF02D], "•")  # Word's
_MOST_POINTS = 20  # of a box with round corners
_SPECK, _LETTER, _ROUND_LETTER, _CROWD = 2, 9, 36, 5.5  # points
_FEW_PIXELS = 800  # about forty letters, as in a scanner's stamp


class Drawn(NamedTuple):
    """An object of a page, and the matrix from the form that it is in to the page."""

    handle: Any
    kind: int
    matrix: Any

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

    def within(handles: Iterator[Any], matrix: Any) -> Iterator[Drawn]:
        for handle in handles:
            if (kind := raw.FPDFPageObj_GetType(handle)) == raw.FPDF_PAGEOBJ_FORM:
                count = raw.FPDFFormObj_CountObjects(handle)
                parts = map(raw.FPDFFormObj_GetObject, [handle] * count, range(count))
                yield from within(parts, _matrix(handle).multiply(matrix))
            else:
                yield Drawn(handle, kind, matrix)

    own = (raw.FPDFPage_GetObject(page, at) for at in range(raw.FPDFPage_CountObjects(page)))
    return list(within(own, pdfium.PdfMatrix()))


def glyphs_of(page: Any, objects: Sequence[Drawn]) -> list[Glyph]:
    """The glyphs in the order of drawing. A ligature is one glyph with several letters."""
    owner_at = {ctypes.addressof(one.handle.contents): at for at, one in enumerate(objects)}
    texts = page.get_textpage()
    handle, glyphs, frames = texts.raw, list[Glyph](), dict[int, tuple[float, int]]()
    x, y, left, right, bottom, top = (ctypes.c_double() for _ in range(6))
    loose, last = raw.FS_RECTF(), None
    for at in range(texts.count_chars()):
        drawn = raw.FPDFText_GetTextObject(handle, at)
        if not drawn or raw.FPDFText_IsGenerated(handle, at):
            continue
        owner, text = owner_at[ctypes.addressof(drawn.contents)], _character(handle, at)
        if owner not in frames:
            frames[owner] = _frame(objects[owner])
        size, angle = frames[owner]
        raw.FPDFText_GetCharOrigin(handle, at, x, y)
        raw.FPDFText_GetCharBox(handle, at, left, right, bottom, top)
        raw.FPDFText_GetLooseCharBox(handle, at, loose)
        ink = turned((left.value, bottom.value, right.value, top.value), angle)
        room = turned((loose.left, loose.bottom, loose.right, loose.top), angle)
        box = min(ink[0], room[0]), ink[1], max(ink[2], room[2]), ink[3]
        if not abs(sum(box)) + size < 1e7:
            continue
        if last == (last := (owner, x.value, y.value)):
            glyphs[-1] = _grown(glyphs[-1], box)._replace(text=glyphs[-1].text + text)
        else:
            baseline = turned((x.value, y.value, x.value, y.value), angle)[1]
            glyphs.append(Glyph(text, *box, baseline, size, angle, owner, len(glyphs)))
    texts.close()
    return [glyph if len(glyph.text) == 1 else _ligature(glyph) for glyph in glyphs]


def _character(texts: Any, at: int) -> str:
    code = raw.FPDFText_GetUnicode(texts, at)
    if code == 2 and raw.FPDFText_IsHyphen(texts, at):
        return "-"
    if raw.FPDFText_HasUnicodeMapError(texts, at) or code > 0x10FFFF:
        return " " if code == 32 else UNKNOWN
    if 0xD800 <= code < 0xE000:  # half of a pair, which `_ligature` joins
        is_first = code < 0xDC00
        other = raw.FPDFText_GetUnicode(texts, at + 1 if is_first else at - 1)
        return chr(code) if other >> 10 == (0x37 if is_first else 0x36) else UNKNOWN
    text = _BULLETS.get(code, chr(code))
    return " " if text.isspace() else UNKNOWN if code > 126 and _UNUSABLE.match(text) or code < 32 else text


def _ligature(glyph: Glyph) -> Glyph:
    text = glyph.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if RIGHT_TO_LEFT.match(text) and text != "لا":  # pdfium has turned its letters round.
        text = text[::-1]
    return glyph._replace(text=text if text.strip() else " ")


def _frame(text: Drawn) -> tuple[float, int]:
    """The size of an object's letters, and the direction of its baseline."""
    (size,) = _numbers(raw.FPDFTextObj_GetFontSize, text.handle, count=1)
    a, b, c, d, _, _ = _matrix(text.handle).multiply(text.matrix).get()
    angle = math.degrees(math.atan2(b * size, a * size))
    return max(abs(size) * math.hypot(c, d), 0.01), round(angle) % 360 if angle == angle else 0


def turned(box: Box, angle: int) -> Box:
    """A box of the page, in the frame of text with this direction."""
    return pdfium.PdfMatrix().rotate(angle).on_rect(*box) if angle else box  # type: ignore[no-any-return]


def _grown(glyph: Glyph, box: Box) -> Glyph:
    left, bottom = map(min, glyph[1:3], box[:2])
    right, top = map(max, glyph[3:5], box[2:])
    return glyph._replace(left=left, bottom=bottom, right=right, top=top)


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
            if last is not None and _has_actual_text(one.handle):
                glyphs[last] = _grown(glyphs[last], turned(one.box, glyphs[last].angle))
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


def _has_actual_text(handle: Any) -> bool:
    marks = (raw.FPDFPageObj_GetMark(handle, n) for n in range(raw.FPDFPageObj_CountMarks(handle)))
    return any(raw.FPDFPageObjMark_GetParamValueType(mark, b"ActualText") for mark in marks)


def _has_pattern(page: Any, handle: Any) -> bool:
    for drawn in raw.FPDFPageObj_GetRenderedFillPattern, raw.FPDFPageObj_GetRenderedStrokePattern:
        if tile := drawn(page.pdf, handle):
            raw.FPDFBitmap_Destroy(tile)
            return True
    return False


def _plain_shapes(path: Drawn) -> list[Box]:
    """The rules and boxes of a path, or none if it has anything else, or a shape could hide."""
    handle, matrix = path.handle, _matrix(path.handle).multiply(path.matrix)
    clip = raw.FPDFPageObj_GetClipPath(handle)
    clips = range(raw.FPDFClipPath_CountPaths(clip))
    if any(raw.FPDFClipPath_CountPathSegments(clip, at) > _MOST_POINTS for at in clips):
        return []
    is_filled, _ = _numbers(raw.FPDFPath_GetDrawMode, handle, count=2, kind=ctypes.c_int)
    opacity = _numbers(raw.FPDFPageObj_GetFillColor, handle, count=4, kind=ctypes.c_uint)[3]
    if is_filled and opacity == 255 and raw.FPDFPageObj_HasTransparency(handle):  # a mask
        return []
    figures, boxes = list[list[tuple[float, float, bool]]](), list[Box]()
    for at in range(raw.FPDFPath_CountSegments(handle)):
        segment = raw.FPDFPath_GetPathSegment(handle, at)
        if (kind := raw.FPDFPathSegment_GetType(segment)) == raw.FPDF_SEGMENT_MOVETO or not figures:
            figures.append([])
        x, y = matrix.on_point(*_numbers(raw.FPDFPathSegment_GetPoint, segment, count=2))
        figures[-1].append((x, y, kind == raw.FPDF_SEGMENT_BEZIERTO))
    for points in (figure for figure in figures if len(figure) > 1):
        xs, ys, curved = zip(*points, strict=True)
        box = min(xs), min(ys), max(xs), max(ys)
        least = _ROUND_LETTER if is_filled and any(curved) else _LETTER if is_filled else _CROWD
        if not (len(points) <= _MOST_POINTS and least <= _length(box) < 1e7):
            return []
        for (x, y, _), (next_x, next_y, is_curve) in zip(points, points[1:], strict=False):
            inside = min(next_x - box[0], box[2] - next_x, next_y - box[1], box[3] - next_y)
            slant = 0 if is_curve else min(abs(next_x - x), abs(next_y - y))
            if not max(inside, slant) < 1:
                return []
        if any(curved) and math.dist(points[0][:2], points[-1][:2]) > 1:
            return []
        boxes.append(box)
    return boxes


def _crowded(shapes: Sequence[tuple[int, Box]]) -> set[int]:
    """The objects whose shapes stand as close as the bars of a code."""
    if not shapes:
        return set()
    boxes = np.array([box for _, box in shapes])
    middles, which = np.unique(((boxes[:, :2] + boxes[:, 2:]) / 2).round(), axis=0, return_inverse=True)
    pairs = KDTree(middles).query_pairs(_CROWD, output_type="ndarray")
    near = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(middles),) * 2)
    crowd = connected_components(near, directed=False)[1]
    return {shapes[at][0] for at in np.flatnonzero(np.bincount(crowd)[crowd][which] > 5)}


def is_scan(page: Any, objects: Sequence[Drawn], has_text: bool) -> bool:
    """Whether the page is mainly a picture, and its text, if any, makes hardly a difference."""
    boxes = [one.box for one in objects if one.kind == raw.FPDF_PAGEOBJ_IMAGE]
    share = sum((r - x) * (t - y) for x, y, r, t in boxes) / math.prod(page.get_size())
    if share < 0.1 or not has_text:
        return share > 0.5
    scale = min(1, 1000 / max(page.get_size()))
    before = pixels(page, scale)
    for one in objects:
        raw.FPDFPageObj_SetIsActive(one.handle, one.kind != raw.FPDF_PAGEOBJ_TEXT)
    shown = (before != pixels(page, scale)).any(axis=2).sum()
    return bool(shown < (_FEW_PIXELS * scale**2 if share > 0.5 else 1))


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
