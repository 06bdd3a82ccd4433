"""Check the tags that a file gives its tokens, and turn them into spans."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from nerclust.data.document import Document
from nerclust.data.formats.format import InputFile
from nerclust.data.tags import OUTSIDE, PREFIXED, is_tag, scheme_of, to_iob2, token_spans
from nerclust.errors import DataError, excerpt

# A type without a prefix, such as PER. It must not look like a prefix gone wrong, as B_PER does.
_BARE_LABEL = re.compile(r"(?![BIESLU]$|.[-_]|.*[-_][BIESLU]$)[^\W\d]\S*")


class RawSentence(NamedTuple):
    """Tokens with their tags as the file spells them, and the line of each token."""

    tokens: list[str]
    tags: list[str]
    lines: Sequence[int]


def to_documents(sentences: Sequence[RawSentence], file: InputFile) -> list[Document]:
    """Make a document of each sentence. With labels, `sentences` must be the whole file."""
    for sentence in sentences:
        file.check_length(len(sentence.tokens), sentence.lines[0])
    if not file.options.labelled:
        return [Document.from_tokens(sentence.tokens) for sentence in sentences]
    names = check_tags(sentences, file.name, file.options.tag_names)
    documents, first_tags = [], []
    for tokens, written, lines in sentences:
        named = [names[tag] for tag in written]
        tags = to_iob2(named)
        documents.append(Document.from_tokens(tokens, tags))
        first_tags += [(lines[first], named[first]) for first, _, _ in token_spans(tags)]
    file.scheme = scheme_of(names.values(), [tag for _, tag in first_tags])
    if file.scheme not in ("IOB1", "bare labels"):
        file.repaired_lines = [line for line, tag in first_tags if tag[0].upper() in "IEL"]
    return documents


def check_tags(
    sentences: Sequence[RawSentence], name: str, tag_names: Sequence[str] = ()
) -> Mapping[str, str]:
    """Refuse what is no tag, and map each tag to itself or, if it is a number, to its name.

    Bare labels count only in a file where no tag has a prefix.
    """
    given = tag_names.split(",") if isinstance(tag_names, str) else tag_names
    numbered = {str(number): tag for number, tag in enumerate(given)}
    names = {tag: numbered.get(tag, tag) for each in sentences for tag in dict.fromkeys(each.tags)}
    any_prefix = any(map(PREFIXED.fullmatch, names.values()))
    for tag, named in names.items():
        if tag.isdecimal() and tag not in numbered and not any_prefix:
            problem = (
                f"tag {tag} is a number; give the tags' names in order from 0, "
                "as in --tag-names O,B-PER,I-PER,B-LOC,I-LOC"
            )
        elif not is_tag(named) and (any_prefix or not _BARE_LABEL.fullmatch(named)):
            problem = (
                f"tag {excerpt(tag)} is neither {OUTSIDE} nor a type with a known "
                "prefix (B-, I-, E-, S-, L-, U-)"
            )
        else:
            continue
        line = next(each.lines[each.tags.index(tag)] for each in sentences if tag in each.tags)
        raise DataError(f"{name}:{line}: {problem}")
    return names
