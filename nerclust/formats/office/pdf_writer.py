"""Write a PDF from nothing but a picture of each page and its words, which are invisible."""

import hashlib
import math
import re
import struct
import zlib
from collections.abc import Iterable
from io import BytesIO
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_SEALED = re.compile(rb"%sha256 (\w{64})\nstartxref\n\d+\n%%EOF\n\Z")
_CATALOG, _PAGES, _FONT = 1, 2, 3  # numbers of objects
_WIDTH = 500  # of every glyph, in thousandths of an em


class Word(NamedTuple):
    """Characters from left to right, in the frame of a baseline that is turned by `angle`."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    angle: int
    is_undrawn: bool  # Its font has no glyphs for it.


def is_sealed(content: bytes) -> bool:
    """Whether a `Writer` made these bytes, and no program has changed them since."""
    seal = _SEALED.search(content, max(len(content) - 200, 0))
    return bool(seal and seal[1].decode() == _digest(memoryview(content)[: seal.start()]))


def _digest(content: memoryview) -> str:
    return hashlib.sha256(content).hexdigest()


class Writer:
    """Takes pages one by one, and holds only their compressed bytes."""

    def __init__(self) -> None:
        self._file, self._offsets = BytesIO(), dict.fromkeys([_CATALOG, _PAGES, _FONT], 0)
        self._pages, self._codes = list[int](), dict[str, int]()
        self._file.write(b"%PDF-1.5\n%\xe2\xe3\xcf\xd3\n")

    def add_page(
        self,
        pixels: NDArray[np.uint8],
        box: tuple[float, float, float, float],
        rotation: int,
        words: Iterable[Word],
    ) -> None:
        """`pixels` are rows of (red, green, blue), and fill the `box` that the words lie in."""
        left, bottom, width, height = *box[:2], box[2] - box[0], box[3] - box[1]
        drawing = [f"q {width:.3f} 0 0 {height:.3f} 0 0 cm /Picture Do Q"]
        drawing += f"1 0 0 1 {-left:.3f} {-bottom:.3f} cm BT 3 Tr", *map(self._shown, words), "ET"
        picture, contents = self._picture(pixels), self._stream("\n".join(drawing).encode())
        page = self._object(
            f"/Type/Page/Parent {_PAGES} 0 R/MediaBox[0 0 {width:.3f} {height:.3f}]"
            f"/Rotate {rotation}/Contents {contents} 0 R"
            f"/Resources<</XObject<</Picture {picture} 0 R>>/Font<</F {_FONT} 0 R>>>>"
        )
        self._pages.append(page)

    def content(self) -> bytes:
        self._write_font()
        kids = " ".join(f"{page} 0 R" for page in self._pages)
        self._object(f"/Type/Pages/Count {len(self._pages)}/Kids[{kids}]", _PAGES)
        self._object(f"/Type/Catalog/Pages {_PAGES} 0 R", _CATALOG)
        start, size = self._file.tell(), len(self._offsets) + 1
        rows = "".join(f"{offset:010} 00000 n \n" for offset in self._offsets.values())
        trailer = f"trailer\n<</Size {size}/Root {_CATALOG} 0 R>>\n"
        self._file.write(f"xref\n0 {size}\n0000000000 65535 f \n{rows}{trailer}".encode())
        digest = _digest(self._file.getbuffer())
        self._file.write(f"%sha256 {digest}\nstartxref\n{start}\n%%EOF\n".encode())
        return self._file.getvalue()

    def _shown(self, word: Word) -> str:
        codes = (self._codes.setdefault(one, len(self._codes) % 0xFFFF + 1) for one in word.text)
        cos, sin = math.cos(math.radians(word.angle)), math.sin(math.radians(word.angle))
        x, y = word.left * cos - word.baseline * sin, word.left * sin + word.baseline * cos
        stretch = max(word.right - word.left, 0.1) / (len(word.text) * word.size * _WIDTH / 1000)
        return (
            f"/F {word.size:.2f} Tf {100 * stretch:.1f} Tz "
            f"{cos:.4f} {sin:.4f} {-sin:.4f} {cos:.4f} {x:.2f} {y:.2f} Tm "
            f"<{''.join(f'{code:04x}' for code in codes)}> Tj"
        )

    def _picture(self, pixels: NDArray[np.uint8]) -> int:
        """Sixteen shades are enough for text, and a page without colour needs one channel."""
        shades = pixels >> 4
        red, green, blue = shades.transpose(2, 0, 1)
        is_grey = np.array_equal(red, green) and np.array_equal(red, blue)
        rows = red if is_grey else shades.reshape(len(shades), -1)
        rows = np.pad(rows, [(0, 0), (0, rows.shape[1] % 2)])
        return self._stream(
            (rows[:, ::2] << 4 | rows[:, 1::2]).tobytes(),
            f"/Subtype/Image/Width {pixels.shape[1]}/Height {len(pixels)}/BitsPerComponent 4"
            f"/ColorSpace/Device{'Gray' if is_grey else 'RGB'}",
        )

    def _write_font(self) -> None:
        """A font whose codes all have one empty glyph, and say which character they stand for."""
        pairs = [f"<{n:04x}> <{one.encode('utf-16-be').hex()}>" for one, n in self._codes.items()]
        groups = (pairs[at : at + 100] for at in range(0, len(pairs), 100))
        meanings = [
            "/CIDInit /ProcSet findresource begin 12 dict begin begincmap /CMapType 2 def",
            "/CMapName /Unseen def 1 begincodespacerange <0000> <ffff> endcodespacerange",
            *("\n".join([f"{len(group)} beginbfchar", *group, "endbfchar"]) for group in groups),
            "endcmap CMapName currentdict /CMap defineresource pop end end",
        ]
        program = _empty_font()
        descriptor = self._object(
            f"/Type/FontDescriptor/FontName/Unseen/Flags 5/FontBBox[0 -200 {_WIDTH} 800]"
            "/ItalicAngle 0/Ascent 800/Descent -200/CapHeight 800/StemV 80"
            f"/FontFile2 {self._stream(program, f'/Length1 {len(program)}')} 0 R"
        )
        glyphs = self._stream(b"\0\1" * (len(pairs) + 1))
        font = self._object(
            f"/Type/Font/Subtype/CIDFontType2/BaseFont/Unseen/DW {_WIDTH}"
            "/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>"
            f"/FontDescriptor {descriptor} 0 R/CIDToGIDMap {glyphs} 0 R"
        )
        to_unicode = self._stream("\n".join(meanings).encode())
        self._object(
            "/Type/Font/Subtype/Type0/BaseFont/Unseen/Encoding/Identity-H"
            f"/DescendantFonts[{font} 0 R]/ToUnicode {to_unicode} 0 R",
            _FONT,
        )

    def _stream(self, data: bytes, entries: str = "") -> int:
        packed = zlib.compress(data, 4)
        entries += f"/Filter/FlateDecode/Length {len(packed)}"
        return self._object(entries, stream=b"stream\n%s\nendstream\n" % packed)

    def _object(self, entries: str, number: int = 0, stream: bytes = b"") -> int:
        number = number or len(self._offsets) + 1
        self._offsets[number] = self._file.tell()
        self._file.write(f"{number} 0 obj\n<<{entries}>>\n".encode() + stream + b"endobj\n")
        return number


def _empty_font() -> bytes:
    """TrueType with a second glyph that is a mere diagonal, so that it has a size but no ink."""
    box, one = (0, -200, _WIDTH, 800), 0x10000
    glyph = struct.pack(">5h2H2B4h", 1, *box, 1, 0, 1, 1, 0, _WIDTH, -200, 1000)
    tables = {
        b"glyf": glyph,
        b"head": struct.pack(">4I2H16x4h5h", one, one, 0, 0x5F0F3CF5, 3, 1000, *box, 0, 8, 2, 0, 0),
        b"hhea": struct.pack(">I8h14xH", one, 800, -200, 0, _WIDTH, 0, 0, _WIDTH, 1, 2),
        b"hmtx": struct.pack(">4H", _WIDTH, 0, _WIDTH, 0),
        b"loca": struct.pack(">3H", 0, 0, len(glyph) // 2),
        b"maxp": struct.pack(">I6H16x", one, 2, 2, 1, 0, 0, 1),
    }
    head, body = struct.pack(">I4H", one, len(tables), 64, 2, 32), b""
    for name, table in tables.items():
        padded = table + b"\0" * (-len(table) % 4)
        checksum = sum(struct.unpack(f">{len(padded) // 4}I", padded)) % 2**32
        head += struct.pack(">4s3I", name, checksum, 12 + 16 * len(tables) + len(body), len(table))
        body += padded
    return head + body
