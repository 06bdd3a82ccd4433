"""What the reader of a Word file, a PDF, a table or a mail gives."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from nerclust.documents.span import Span

BREAK = "\n\n"  # between two paragraphs or cells. No name runs over it.


class Edit(NamedTuple):
    """`text` is to stand in the place of the characters from `start` to `end`."""

    start: int
    end: int
    text: str


class Presumed(Span):
    """A person's name by its place alone, as in `From:`. Rules and `--types` may still keep it."""


class Given(NamedTuple):
    """A file that is to be opened."""

    content: bytes
    name: str  # for messages, and for its suffix
    for_editing: bool = False  # Its text then also has what a reader does not see, such as links.
    encoding: str = "utf-8"  # if it is text that does not say
    depth: int = 0  # how many mails it is attached within
    is_ours: bool = False  # `redact` has written it, and it is being checked or restored.


class Editable(ABC):
    """The text of a file in reading order, made of pieces that each know how to be rewritten.

    Attributes:
        places: Where each page, cell or part begins in the text, with its name.
        left_out: Counts what cannot be read as text, and so is not written again, by a plural noun.
        presumed: The names that `redact` is to take as found.
    """

    suffix: str  # of the file that `content` gives, such as `.docx`

    def __init__(self) -> None:
        self.places, self.left_out = list[tuple[int, str]](), Counter[str]()
        self.presumed = list[Span]()
        self._pieces, self._starts = list[str](), [0]
        self._writers = list[Callable[[str], object] | None]()

    @property
    def length(self) -> int:
        """Of the text so far."""
        return self._starts[-1]

    def begin(self, place: str) -> None:
        """Let the next pieces lie in this place, such as `page 3` or `Sheet1!B2`."""
        self.places.append((self.length, place))

    def add(self, text: str, write: Callable[[str], object] | None = None) -> None:
        """Add a piece. `write` puts a new text in its place, and a mere separator has none."""
        if text:
            self._pieces.append(text)
            self._writers.append(write)
            self._starts.append(self.length + len(text))

    @cached_property
    def text(self) -> str:
        return "".join(self._pieces)

    def widened(self, spans: list[Span]) -> list[Span]:
        """The spans that are to be replaced, with whatever the format says must go with them."""
        return spans

    def unedited(self) -> Iterator[tuple[str, str]]:
        """Each string that is written again though it is no part of the text, after its place."""
        return iter(())

    def edited(self, edits: Sequence[Edit]) -> bytes:
        """The file with these edits, which are in order. This can be called only once.

        An edit over several pieces puts its text into the first, and cuts the others.
        """
        of_piece = defaultdict[int, list[Edit]](list)
        for start, end, text in edits:
            number = bisect_right(self._starts, start) - 1
            while number < len(self._pieces) and (first := self._starts[number]) < end:
                if self._writers[number]:
                    of_piece[number].append(Edit(max(start - first, 0), end - first, text))
                    text = ""
                number += 1
        for number, own in of_piece.items():
            if write := self._writers[number]:
                write(with_edits(self._pieces[number], own))
        return self.content()

    @abstractmethod
    def content(self) -> bytes:
        """The file as it now stands, less all that is left out."""


def with_edits(text: str, edits: Sequence[Edit]) -> str:
    """The text with these edits, which are in order.

    >>> with_edits("Ida kam.", [Edit(0, 3, "[PER-1]")])
    '[PER-1] kam.'
    """
    parts, done = list[str](), 0
    for start, end, new in edits:
        parts += text[done:start], new
        done = end
    return "".join([*parts, text[done:]])


def blocks_of(text: str, size: int) -> Iterator[tuple[int, str]]:
    """Parts of at least this size that end with a `BREAK`, each after its offset.

    >>> list(blocks_of("a\\n\\nbc\\n\\nd", 2))
    [(0, 'a\\n\\nbc\\n\\n'), (7, 'd')]
    """
    start = 0
    while start < len(text):
        cut = text.find(BREAK, start + size)
        end = len(text) if cut < 0 else cut + len(BREAK)
        yield start, text[start:end]
        start = end


def place_at(places: Sequence[tuple[int, str]], offset: int) -> str:
    """The place that a character of the text lies in."""
    return places[max(bisect_right(places, offset, key=lambda place: place[0]) - 1, 0)][1]
