"""The `annotate` command: add clusters to a file, for taggers that read their features from one."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, repeat

from nerclust.clusters.language import for_text
from nerclust.clusters.lookups import Lookups, read_lookups
from nerclust.documents.document import Document
from nerclust.documents.iob import Sentence
from nerclust.errors import UsageError
from nerclust.features.columns import UNKNOWN
from nerclust.features.dicts import FeatureDicts
from nerclust.features.registry import default_groups, lookup_groups
from nerclust.features.state_classes import StateClasses, in_context, read_state_classes
from nerclust.formats.columns.conll import conll_lines
from nerclust.formats.columns.layout import parse_columns
from nerclust.formats.columns.rows import csv_delimiter, split_cells
from nerclust.formats.input_file import InputFile
from nerclust.formats.inputs import is_collection
from nerclust.formats.labelled import Labelled, flat_sentences
from nerclust.formats.options import ReadOptions
from nerclust.formats.plain.sniff import refuse_table
from nerclust.formats.registry import format_of, looks_labelled
from nerclust.io.files import Block, StrPath, write_text
from nerclust.io.folders import check_output_file

_BINARY = "parquet", "docbin"
_CRFSUITE = str.maketrans({"\\": "\\\\", ":": "\\:"} | dict.fromkeys("\t\r\n\0", " "))


@dataclass(frozen=True)
class Values:
    """Each token's values: those of its word, and then any that depend on its sentence."""

    of_word: Callable[[str], list[str]]
    classes: Sequence[StateClasses]
    cache: StrPath | None

    @property
    def counts(self) -> tuple[int, int]:
        return len(self.of_word("a")), sum(len(own.centroids) for own in self.classes)

    def in_context(self, sentences: Sequence[Sequence[str]]) -> Iterator[dict[str, str]]:
        found = chain.from_iterable(in_context(self.classes, sentences, self.cache))
        return found if self.classes else repeat({})

    def __call__(self, sentences: Sequence[Sequence[str]]) -> Iterator[list[str]]:
        pairs = zip(chain(*sentences), self.in_context(sentences), strict=False)
        return ([*self.of_word(word), *more.values()] for word, more in pairs)


def annotate(
    clusters: StrPath,
    path: StrPath,
    output: StrPath,
    format: str,
    template: StrPath | None,
    language: str | None,
    options: ReadOptions,
    cache: StrPath | None = None,
) -> None:
    check_output_file(output, [path, clusters])
    if template is not None:
        if format != "columns":
            raise UsageError("--template goes with --format columns")
        check_output_file(template, [path, clusters, output])
    file, sources = InputFile(path, options), [clusters]
    if not (language or is_collection(path) or format_of(file) in _BINARY):
        sources = for_text(sources, re.findall(r"\w+", " ".join(file.head)))
    lookups = read_lookups(sources, language, options.encoding)
    source = path if is_collection(path) else file
    of_word = FeatureDicts(lookup_groups(lookups)).seen_by_neighbours
    columns = Values(of_word, read_state_classes(sources, language), cache)
    if format == "crfsuite":
        sentences = flat_sentences(Labelled(source, options))
        write_text(output, _crfsuite_lines(sentences, lookups, columns))
        return
    if format == "moses":
        if looks_labelled(file.head):
            raise UsageError(f"{path} is labelled; --format moses takes a sentence on each line")
        refuse_table(file.name, file.head)
        write_text(output, [_factored(file.text(), columns)], options.encoding)
        return
    is_plain = source is file and format_of(file) == "conll" and not csv_delimiter(file.head)
    if is_plain and not (options.types or options.rename):
        text = file.text()
    else:
        sentences = flat_sentences(Labelled(source, options))
        text = "".join(conll_lines([s.tokens for s in sentences], [s.tags for s in sentences]))
        options = ReadOptions(encoding=options.encoding)
    added = AddedColumns(text, file.name, columns, options)
    write_text(output, [added.text()], options.encoding)
    if template is not None:
        write_text(template, added.template())


class AddedColumns:
    """Columns go just before the tags, or last in a file that has none after its tokens."""

    def __init__(self, text: str, name: str, values: Values, options: ReadOptions) -> None:
        self._lines, self._values = text.split("\n"), values
        columns = self._columns = parse_columns(Block(text, 1, 0).lines(), name)
        self._token = columns.chosen(options.token_column, columns.token_column)
        tagged = options.tag_column is not None or columns.has_tags(self._token)
        tag = columns.tag_column(self._token, options.tag_column) if tagged else -1
        self._place = tag if tag > self._token else columns.width

    def text(self) -> str:
        """Document markers and a header get placeholders, as CRF++ wants equally wide lines."""
        lines, width = list(self._lines), self._columns.width
        rows = {row.line: row for rows in self._columns.sentences for row in rows}
        sentences = [[row.cells[self._token] for row in rows] for rows in self._columns.sentences]
        values, count = self._values(sentences), sum(self._values.counts)
        for number, line in enumerate(lines, 1):
            row = rows.get(number)
            cells = row.written if row else split_cells(line.rstrip("\r"), tabbed=True)
            if row:
                added = next(values)
            elif len(cells) == width and line.strip() and not line.startswith("#"):
                added = [UNKNOWN] * count
            else:
                continue
            lines[number - 1] = _inserted(line, cells, self._place, added)
        return "\n".join(lines)

    def template(self) -> Iterator[str]:
        """For CRF++ and Wapiti: the words up to two tokens away, and their clusters up to one."""
        of_word, of_sentence = self._values.counts
        added = range(self._place, self._place + of_word)
        cells = [(offset, self._token) for offset in range(-2, 3)]
        cells += [(offset, column) for column in added for offset in range(-1, 2)]
        cells += [(0, added.stop + number) for number in range(of_sentence)]
        yield from (f"U{n:02}:%x[{offset},{column}]\n" for n, (offset, column) in enumerate(cells))
        yield "B\n"


def _inserted(line: str, cells: Sequence[str], place: int, added: Sequence[str]) -> str:
    end = 0
    for cell in cells[:place]:
        end = line.index(cell, end) + len(cell) if cell else end + bool(end)
    separator = " " if len(cells) > 1 and "\t" not in line.strip() else "\t"
    return line[:end] + "".join(separator + cell for cell in added) + line[end:]


def _crfsuite_lines(
    sentences: Sequence[Sentence], lookups: Lookups, values: Values
) -> Iterator[str]:
    """The features that `train-ner` gives CRFsuite. An unescaped colon would start a weight."""
    from nerclust.documents.batch import Batch
    from nerclust.features.names import Namer
    from nerclust.tokenization.normalizer import as_given

    batch = Batch.of([Document.from_tokens(sentence.tokens) for sentence in sentences])
    names = Namer(default_groups(lookups)).of_tokens(batch, as_given(batch))
    classes = values.in_context([sentence.tokens for sentence in sentences])
    for sentence, named in zip(sentences, names, strict=True):
        for tag, features in zip(sentence.tags, named, strict=True):
            fields = tag, *features, *map("=".join, next(classes).items())
            yield "\t".join(field.translate(_CRFSUITE) for field in fields) + "\n"
        yield "\n"


def _factored(text: str, values: Values) -> str:
    """Each token as `word|class|...`, with all white space kept."""
    rows = values([line.split() for line in Block(text, 1, 0).lines()])

    def factors(token: re.Match[str]) -> str:
        return "|".join(field.replace("|", "&#124;") for field in (token[0], *next(rows)))

    return re.sub(r"(?m)(?!^\ufeff)\S+", factors, text)
