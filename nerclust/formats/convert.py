"""Write documents in any format, and the `convert` command."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Unpack

from nerclust.documents.document import Document
from nerclust.errors import UsageError, kind_of, log
from nerclust.formats.capacity import reduced
from nerclust.formats.in_memory import Data, inputs_of, paths_among
from nerclust.formats.labelled import AMBIGUOUS_FORMATS, counted, fit_tokens, read_all
from nerclust.formats.options import Reading, read_options
from nerclust.formats.output import Output
from nerclust.formats.records import with_labelled_types_key
from nerclust.formats.registry import FORMATS
from nerclust.formats.repairs import drop_loose_relations
from nerclust.io.files import StrPath
from nerclust.tokenization.learned import tokenizer_for

# Where the input leaves no doubt about its offsets, these values are for the output.
_DOCCANOS_OFFSETS = "code-points", "utf-16", "graphemes"


def convert(
    inputs: Data,
    output: StrPath,
    *,
    format: str | None = None,
    language: str | None = None,
    **reading: Unpack[Reading],
) -> None:
    """Write labelled data in another format. A warning counts what that cannot hold.

    Args:
        inputs: One or more labelled files or folders, which are joined.
        output: The file to write, or for `brat` a new folder. `-` is standard output.
        format: The output's format, such as `spans` or `doccano`; by default the one that
            its suffix names.
        language: Whose rules split raw text, if the format needs tokens; by default a guess.
        **reading: As for `read_documents`.

    >>> convert("test.conll", "test.jsonl", format="spans")
    >>> nerclust.read_documents("test.jsonl")[0].id
    1
    """
    options, sources = read_options(reading, convert), inputs_of(inputs, "inputs")
    out = Output.checked(output, format, None, paths_among(sources), default=None)
    if out.format_name in AMBIGUOUS_FORMATS:  # Whoever reads the output can still be asked.
        options = replace(options, empty=options.empty or "labelled")
    documents, files = [], read_all(sources, options)
    for file in files:
        documents += _for_format(
            file.documents, out.format_name, language, file.repairs, file.unread
        )
        file.warn(_left_out(out.format_name, file.unread))
    is_spare = options.offsets in _DOCCANOS_OFFSETS and not any(f.needs_offsets for f in files)
    if is_spare and out.format_name.startswith("doccano"):
        out = replace(out, offsets=options.offsets)
    _save(documents, out)


def write_documents(
    documents: Iterable[Document],
    output: StrPath,
    *,
    format: str | None = None,
    language: str | None = None,
    offsets: str | None = None,
) -> None:
    """Write documents: their predicted spans if a tagger has seen them, or else their gold ones.

    Args:
        documents: The documents, as from `read_documents` or `Run.predict`.
        output: The file to write, or for `brat` a new folder. `-` is standard output.
        format: As for `convert`. A warning counts what it cannot hold.
        language: Whose rules split raw text, if the format needs tokens; by default a guess.
        offsets: What doccano's project counts, if not UTF-16 units.

    >>> document = Document("In Ulm.", [nerclust.Span(3, 6, "LOC")], id="a")
    >>> write_documents([document], "out.jsonl", format="doccano")
    >>> Path("out.jsonl").read_text()
    '{"id": "a", "text": "In Ulm.", "label": [[3, 6, "LOC"]]}\\n'
    """
    out = Output.checked(output, format, offsets, [], default=None)
    repairs, losses = Counter[str](), Counter[str]()
    checked = list(map(_checked, [documents] if isinstance(documents, Document) else documents))
    for document in checked:
        drop_loose_relations(document, repairs)
    written = _for_format(checked, out.format_name, language, repairs, losses)
    if notes := "; ".join(filter(None, [counted(repairs), _left_out(out.format_name, losses)])):
        log.warning(f"{output}: {notes}")
    _save(written, out)


def _checked(document: object) -> Document:
    if not isinstance(document, Document):
        raise UsageError(
            f"`write_documents` takes `Document`s, not {kind_of(document)}; "
            "for a table, call `nerclust.convert(frame, output)`"
        )
    return replace(document)  # This puts its spans in order.


def _for_format(
    documents: Sequence[Document],
    name: str,
    language: str | None,
    repairs: Counter[str],
    losses: Counter[str],
) -> list[Document]:
    """Cut the documents down to what the format holds, and give them tokens if it needs any."""
    format, kept = FORMATS[name], []
    for document in documents:
        if document.predicted is not None:
            document = replace(document, spans=[], relations=(), unlabelled=(), original=None)
        else:
            document = with_labelled_types_key(document)
        is_own = document.original and name in document.original.formats
        if is_own and (format.holds.unlabelled_documents or not document.is_unlabelled):
            kept.append(document)
        elif held := reduced(document, format.holds, losses):
            kept.append(held)
    if not format.has_tokens:
        return kept
    tokenizer = tokenizer_for([document for document in kept if document.is_raw], language)
    kept = [fit_tokens(doc, doc.entities, repairs) for doc in tokenizer.tokenized(kept)]
    if not format.has_documents:
        losses["documents without any token"] += sum(document.is_raw for document in kept)
    return kept


def _left_out(format: str, losses: Counter[str]) -> str:
    return f"{format} cannot hold, and so leaves out: {counted(losses)}" if +losses else ""


def _save(documents: list[Document], output: Output) -> None:
    for number, document in enumerate(documents, 1):
        if document.id is None and output.format.holds.ids:
            document.id = number
    output.save([output.pieces(output.format.prepare(documents))])
