"""Turn what users bring into tokenised text files that can be read more than once."""

import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, islice
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING

from nerclust.datasets.names import locate
from nerclust.documents.document import Document, document_batches
from nerclust.errors import DataError, UsageError
from nerclust.formats import whole_file
from nerclust.formats.columns.conll import is_conllu
from nerclust.formats.columns.quoting import is_quoted
from nerclust.formats.columns.webanno import is_webanno
from nerclust.formats.input_file import InputFile
from nerclust.formats.inputs import input_files, is_collection
from nerclust.formats.options import ReadOptions
from nerclust.formats.plain.sniff import (
    check_tokenized,
    has_ids,
    is_page,
    is_two_sided,
    is_wrapped,
    looks_like_csv,
    looks_raw,
    refuse_table,
)
from nerclust.formats.plain.tmx import is_tmx, tmx_languages, tmx_lines
from nerclust.formats.plain.wit3 import looks_like_wit3, wit3_sentences
from nerclust.formats.registry import looks_labelled, read_file
from nerclust.formats.spans import table
from nerclust.io.files import MAX_LINE, digest, read_chunks, read_lines, without_marks, write_text
from nerclust.io.json_text import is_json
from nerclust.text import two_sided
from nerclust.text.sources import UNDETERMINED, Source
from nerclust.tokenization.tidy import tidy_words
from nerclust.tokenization.tokenizer import by_rules, tokenize_lines

if TYPE_CHECKING:  # It loads numba.
    from nerclust.text.splitting import Splitting

_BINARY = {".parquet": "parquet", ".spacy": "docbin", ".xmi": "cas"}
_HEAD = 1 << 14  # characters that decide what a file looks like
_UP_TO_LAST_SPACE = re.compile(r".*\s", re.DOTALL)


@dataclass(frozen=True)
class Text:
    """Text in one language, a sentence a line."""

    name: str  # the user's name for the file
    language: str
    path: Path  # the user's file, or a temporary one made from it
    encoding: str
    sha256: str  # of the user's file
    steps: tuple[str, ...] = ()  # how `path` was made from it

    @property
    def identity(self) -> object:
        """All that the content depends on."""
        return self.sha256, self.language, self.encoding, self.steps

    def description(self) -> dict[str, str]:
        return {"file": Path(self.name).name, "language": self.language, "sha256": self.sha256}

    def lines(self) -> Iterator[str]:
        return read_lines(self.path, self.encoding, self.name)

    def blocks(self) -> Iterator[bytes]:
        """UTF-8 in pieces of a few megabytes that split no token. The last ends a line."""
        begun, line_is_open = "", False
        chunks = read_chunks(self.path, self.encoding, self.name, any_length=True)
        for chunk in filter(None, chunks):
            chunk = without_marks(chunk if line_is_open else chunk.removeprefix("\ufeff"))
            if len(begun) > MAX_LINE:
                raise DataError(f"{self.name}: a token has over {MAX_LINE:,} characters")
            line_is_open = not chunk.endswith("\n")
            if whole := _UP_TO_LAST_SPACE.match(chunk):
                yield (begun + whole[0]).encode()
                begun = chunk[whole.end() :]
            else:
                begun += chunk
        if line_is_open:
            yield f"{begun}\n".encode()

    @cached_property
    def line_count(self) -> int:
        return sum(block.count(b"\n") for block in self.blocks())

    @cached_property
    def _start(self) -> str:
        return next(read_chunks(self.path, self.encoding, self.name))[: _HEAD + 1]

    def head(self) -> list[str]:
        """The first lines."""
        start = self._start
        lines = start[:_HEAD].split("\n")
        return lines[:-1] if len(start) > _HEAD and len(lines) > 1 else lines


class TextOpener:
    """Opens sources as `Text`s. Those that need converting are written to `scratch`.

    If `tokenize` is None, a text is tokenised if it looks raw, and loses any column of IDs.
    """

    text_key: str | None = None  # of tables and records
    splitting: "Splitting | None" = None  # for a script without spaces

    def __init__(
        self, scratch: Path, encoding: str, tokenize: bool | None, threads: int, warn: bool
    ):
        self.encoding, self._tokenize = encoding, tokenize
        self._threads, self._warn = threads, warn
        self._spare_paths = (scratch / str(number) for number in count())

    def as_given(self) -> "TextOpener":
        """An opener for text whose tokens another file counts. Only `tokenize` changes them."""
        if self._tokenize:
            return self
        opener = copy(self)
        opener._tokenize, opener._warn, opener.splitting = False, False, None
        return opener

    def plain(self, source: Source) -> Text:
        """The file as it is. A pipe is copied, as it can be read only once."""
        path = Path(locate(source.path))
        if source.path == "-" and sys.stdin.closed:
            raise UsageError("standard input, `-`, can be given only once")
        try:
            if source.path == "-" or not path.is_file():
                stream = sys.stdin.buffer if source.path == "-" else path.open("rb")
                path = next(self._spare_paths)
                with stream, path.open("wb") as spare:
                    shutil.copyfileobj(stream, spare)
            language = "-".join(source.languages) or UNDETERMINED
            return Text(source.path, language, path, self.encoding, digest(path))
        except OSError as error:
            raise DataError(f"{source.path}: {error.strerror}") from None

    def sides(self, source: Source) -> list[Text]:
        """One text, or two from a file that holds a language pair."""
        if is_tmx(source.path):
            return [self.tokenized(text) for text in self._tmx_sides(source)]
        text = self._without_markup(self.plain(source))
        if is_conllu(text.head()):
            if source.languages[1:]:
                raise DataError(f"{text.name}: CoNLL-U holds one language; give a file for each")
            return [self._tokens_of(text)]
        if len(source.languages) < 2:
            return [self.tokenized(text)]
        return [self.tokenized(side) for side in self._split(text, source.languages)]

    def _split(self, text: Text, languages: Sequence[str]) -> Iterator[Text]:
        head = list(islice(text.lines(), 100))
        separator = two_sided.separator_of(head)
        skipped = two_sided.lines_above_pairs(head, separator, languages, text.name)
        quoted = separator == "\t" and is_quoted(islice(text.lines(), skipped, None))
        for side, language in enumerate(languages):
            lines = two_sided.one_side(text.lines(), skipped, separator, quoted, side, text.name)
            yield self.rewritten(replace(text, language=language), f"side {side}", lines)

    def one_side(self, source: Source) -> Text:
        """Text whose lines must stay as they are numbered."""
        return self.sides(replace(source, languages=source.languages[-1:]))[0]

    def two_sides(self, sources: Sequence[Source]) -> tuple[Text, Text]:
        """A bitext in two files or one, which need not name their languages."""
        if len(sources) not in (1, 2):
            raise UsageError("give two files, or one with `|||` or a tab between the sides")
        wanted = 3 - len(sources)
        unnamed = (UNDETERMINED,) * wanted
        named = (
            s if len(s.languages) == wanted else replace(s, languages=unnamed) for s in sources
        )
        left, right = (text for source in named for text in self.sides(source))
        return left, right

    def monolingual(self, source: Source) -> Text:
        """Text without translations, which may be the tokens of a labelled file."""
        if is_tmx(source.path):
            return self.sides(source)[0]
        if is_collection(source.path):
            return self._joined(source)
        if (format := _BINARY.get(Path(source.path).suffix.lower())) is not None:
            return self._tokens_of(self.plain(source), format)
        text = self.plain(source)
        if whole_file.matches(self._file(text, "auto")):
            return self._tokens_of(text, "file")
        text = self._without_markup(text)
        if text.steps:  # These are the sentences of an XML file.
            return self.tokenized(text)
        head = text.head()
        if looks_labelled(head):
            return self._tokens_of(text, "auto" if is_json(head) or is_webanno(head) else "columns")
        may_split = self._tokenize is not False and not self.text_key
        if may_split and is_page(text.name, head) and any(map(str.strip, head)):
            return self._tokens_of(text, "text")
        is_table = looks_like_csv(text.name, head) and not self._tokenize
        if self.text_key or is_table or table.matches(self._file(text, "auto")):
            return self._tokens_of(text, "csv")
        if is_two_sided(head):
            raise DataError(
                f"{text.name}: its lines have two sides. If it is a bitext, name its languages, as "
                f"in de-en={text.name}; if it is a table, name the column by --text-key"
            )
        if may_split and is_wrapped(head) and not has_ids(head):
            return self._tokens_of(text, "text")
        return self.tokenized(text)

    def _joined(self, source: Source) -> Text:
        """The files of a folder or an archive, as one text."""

        def lines() -> Iterator[str]:
            for file in input_files(source.path, ReadOptions(labelled=False)):
                try:
                    yield from self.monolingual(replace(source, path=str(file.path))).lines()
                except DataError as error:  # An archive's files lie in a temporary folder.
                    raise DataError(str(error).replace(str(file.path), file.name)) from None

        return self.written(source.path, "-".join(source.languages) or UNDETERMINED, lines())

    def _file(self, text: Text, format: str) -> InputFile:
        options = ReadOptions(
            format, text.encoding, text_key=self.text_key, labelled=False, max_tokens=inf
        )
        return InputFile(text.path, options, text.name)

    def _tokens_of(self, text: Text, format: str = "columns") -> Text:
        documents = read_file(self._file(text, format))
        step = f"tokens of {self.text_key}" if self.text_key else "tokens"
        step += f" like {self.splitting.identity}" if self.splitting else ""
        return self.rewritten(text, step, self.sentence_lines(documents, text.language))

    def sentence_lines(self, documents: Iterable[Document], language: str) -> Iterator[str]:
        """Each sentence with spaces between its tokens. Raw documents are tokenised."""
        for batch in document_batches(documents):
            tokenizer, raw = by_rules(language), [doc.text for doc in batch if doc.is_raw]
            if self.splitting and self.splitting.applies_to(language, raw):
                tokenizer = self.splitting.tokenizer
            for given, document in zip(batch, tokenizer.tokenized(batch), strict=True):
                sentences = list(map(" ".join, document.sentence_tokens()))
                yield from (
                    tidy_words("\0".join(sentences)).split("\0") if given.is_raw else sentences
                )

    def _tmx_sides(self, source: Source) -> list[Text]:
        """Languages that are not named are the file's first."""
        text, languages = self.plain(source), source.languages
        if not languages or UNDETERMINED in languages:
            languages = tuple(tmx_languages(text.path, text.name)[: len(languages) or 2])
        return [
            self.rewritten(
                replace(text, language=each), "tmx", tmx_lines(text.path, text.name, each)
            )
            for each in languages
        ]

    def _without_markup(self, text: Text) -> Text:
        if looks_like_wit3(text.head()):
            return self.rewritten(text, "wit3", wit3_sentences(text.lines(), text.name))
        return text

    def tokenized(self, text: Text) -> Text:
        if self._tokenize is not False and has_ids(text.head()):
            text = self.rewritten(
                text, "no IDs", (line.split("\t", 1)[-1] for line in text.lines())
            )
        if self._warn and not self._tokenize:
            refuse_table(text.name, text.head())
        if self.splitting and self.splitting.applies_to(text.language, text.head()):
            lines = tokenize_lines(text.lines(), self.splitting.tokenizer, self._threads)
            return self.rewritten(text, f"split like {self.splitting.identity}", lines)
        if self._tokenize or (self._tokenize is None and looks_raw(text.head())):
            tokenizer = by_rules(text.language, by_character=False)
            lines = tokenize_lines(text.lines(), tokenizer, self._threads)
            text = self.rewritten(text, "tokenized 2", lines)  # Saved counts go by this name.
        if self._warn:
            check_tokenized(text.name, text.head())
        return text

    def written(self, name: str, language: str, lines: Iterable[str]) -> Text:
        """A text that has no file of the user's."""
        path = next(self._spare_paths)
        write_text(path, (f"{line}\n" for line in lines))
        return Text(name, language, path, "utf-8", digest(path))

    def rewritten(self, text: Text, step: str, lines: Iterable[str]) -> Text:
        path = next(self._spare_paths)
        write_text(path, (f"{line}\n" for line in lines))
        return replace(text, path=path, encoding="utf-8", steps=(*text.steps, text.encoding, step))


@contextmanager
def text_opener(
    encoding: str, tokenize: bool | None, threads: int, warn: bool = True
) -> Iterator[TextOpener]:
    """The texts that it opens can be read until the block ends."""
    with tempfile.TemporaryDirectory(prefix="nerclust-") as scratch:
        yield TextOpener(Path(scratch), encoding, tokenize, threads, warn)
