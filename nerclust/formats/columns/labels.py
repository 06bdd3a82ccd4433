"""Check the tags that a file gives its tokens, and turn them into spans."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from nerclust.documents.document import Document
from nerclust.documents.span import in_order
from nerclust.documents.tags import (
    OUTSIDE,
    PREFIXED,
    is_tag,
    respelled,
    scheme_of,
    to_iob2,
    token_spans,
)
from nerclust.errors import DataError, excerpt
from nerclust.formats.columns.stacks import is_stacked, unstacked
from nerclust.formats.input_file import InputFile

PREFIXES = "BIMESLU"
BLANKS = "_", "-", "*"  # These stand for `O` in a file that has none.

# A type without a prefix, such as PER. It must not look like a prefix gone wrong, as B_PER does.
_BARE_LABEL = re.compile(r"(?![BIMESLU]$|.[-_]|.*[-_][BIMESLU]$)[^\W\d][^|]*")
_UNTYPED = "ENTITY"
_AFTER_TAG = re.compile(r"\s([BI]-\w|#)")
_LANGUAGE_PREFIX = re.compile(r"[a-z]{2,3}(-[a-z]+)*:(?=.)")


class Rows(NamedTuple):
    """A sentence's rows: the tokens, their tags as the file spells them, and their lines."""

    tokens: list[str]
    tags: list[str]
    lines: Sequence[int]


def to_documents(
    sentences: Sequence[Rows],
    file: InputFile,
    inner: Sequence[Sequence[Rows]] = (),
    glued: Collection[int] = (),
) -> list[Document]:
    """Make a document of each sentence. With labels, `sentences` must be the whole file.

    Each of `inner` has the same sentences with the tags of a further layer. `glued` are the lines
    whose tokens have no space after them.
    """
    for sentence in sentences:
        file.check_length(len(sentence.tokens), sentence.lines[0])
        if file.options.labelled and "\0" in "".join(sentence.tokens):
            line = next(line for token, _, line in zip(*sentence, strict=True) if "\0" in token)
            raise DataError(f"{file.name}:{line}: a token holds the character NUL; remove it")
    _strip_language_prefix(sentences)
    documents = [Document.from_tokens(sentence.tokens) for sentence in sentences]
    if not file.options.labelled:
        return documents
    if glued and _glues_words(sentences, glued):
        documents = [_glued(sentence, glued) for sentence in sentences]
    layers, first_tags = tag_layers(sentences, file.name, file.options.tag_names), []
    for rows in inner:
        further = tag_layers(rows, file.name, file.options.tag_names)
        layers = [[*own, *more] for own, more in zip(layers, further, strict=True)]
    for document, sentence, own in zip(documents, sentences, layers, strict=True):
        for tags in (tags for tags in own if tags.count(OUTSIDE) < len(tags)):
            for first, stop, type in token_spans(to_iob2(tags)):
                document.spans.append(document.token_span(first, stop, type))
                first_tags.append((sentence.lines[first], tags[first]))
        if len(own) > 1:
            document.spans = in_order(document.spans)
    file.scheme = scheme_of(all_tags(layers), [tag for _, tag in first_tags])
    if file.scheme not in ("IOB1", "bare labels"):
        file.repaired_lines = [line for line, tag in first_tags if tag[0].upper() in "IMEL"]
    return documents


def _glues_words(sentences: Sequence[Rows], glued: Collection[int]) -> bool:
    """Whether a tenth of the words touch the next, as no words of a spaced language do."""
    touching = [
        line in glued
        for tokens, _, lines in sentences
        for token, after, line in zip(tokens, tokens[1:], lines, strict=False)
        if token[0].isalpha() and after[0].isalpha()
    ]
    return 10 * sum(touching) > len(touching)


def _glued(sentence: Rows, glued: Collection[int]) -> Document:
    """The sentence with spaces only where it had them."""
    text, places = "", []
    for token, _, line in zip(*sentence, strict=True):
        places.append((len(text), len(text) + len(token)))
        text += token if line in glued else f"{token} "
    return Document(text[: places[-1][1]], offset=None).with_tokens([places])


def tag_layers(
    sentences: Sequence[Rows], name: str, tag_names: Sequence[str] = ()
) -> list[list[list[str]]]:
    """Each sentence's checked tags: one layer, or more where a cell holds several tags."""
    stacks = set(filter(is_stacked, set().union(*(sentence.tags for sentence in sentences))))
    layers = [
        [sentence]
        if stacks.isdisjoint(sentence.tags)
        else [sentence._replace(tags=tags) for tags in unstacked(sentence.tags)]
        for sentence in sentences
    ]
    names = _check_tags([layer for own in layers for layer in own], name, tag_names)
    if all(tag == named for tag, named in names.items()):
        return [[layer.tags for layer in own] for own in layers]
    return [[list(map(names.__getitem__, layer.tags)) for layer in own] for own in layers]


def all_tags(layers: Iterable[Iterable[Iterable[str]]]) -> set[str]:
    return set[str]().union(*chain.from_iterable(layers))


def _strip_language_prefix(sentences: Sequence[Rows]) -> None:
    """WikiANN writes `de:` before every token."""
    prefix = _LANGUAGE_PREFIX.match(sentences[0].tokens[0]) if sentences else None
    tokens = (token for sentence in sentences for token in sentence.tokens)
    several = sum(len(sentence.tokens) for sentence in sentences) > 2
    if prefix and several and all(token.startswith(prefix[0]) for token in tokens):
        for sentence in sentences:
            sentence.tokens[:] = [
                token[prefix.end() :].lstrip("\ufeff") or token for token in sentence.tokens
            ]


def _check_tags(
    sentences: Sequence[Rows], name: str, tag_names: Sequence[str] = ()
) -> Mapping[str, str]:
    """Refuse what is no tag, and map each tag to itself or, if it is a number, to its name.

    Bare labels count only in a file where no tag has a prefix.
    """
    numbered = {str(number): tag for number, tag in enumerate(tag_names)}
    written = dict.fromkeys(chain.from_iterable(rows.tags for rows in sentences))
    names = {tag: numbered.get(tag, tag) for tag in written}
    spellings = respelled({*names.values()})
    names = {tag: spellings.get(named, named) for tag, named in names.items()}
    if not all(map(str.isdecimal, names.values())):
        names |= {tag: OUTSIDE for tag, named in names.items() if named in ("o", "0")}
    if {*names.values()} <= {*PREFIXES, OUTSIDE} and {"B", "I", "S", "U"} & {*names.values()}:
        names |= {tag: f"{named}-{_UNTYPED}" for tag, named in names.items() if named != OUTSIDE}
    any_prefix = any(map(PREFIXED.fullmatch, names.values()))
    if any_prefix and OUTSIDE not in names.values():
        names |= {tag: OUTSIDE for tag in names if tag in BLANKS}
    for tag, named in names.items():
        if tag.isdecimal() and tag not in numbered and not any_prefix:
            problem = (
                f"tag {tag} is a number; give the tags' names in order from 0, "
                "as in --tag-names O,B-PER,I-PER,B-LOC,I-LOC"
            )
        elif not " ".join(named.split()).isprintable():
            problem = f"tag {excerpt(tag)} holds a character that cannot be printed"
        elif not named:
            problem = f"the tag is empty; give a token that is in no entity the tag {OUTSIDE}"
        elif _AFTER_TAG.search(named):
            problem = f"expected one tag, but {excerpt(tag)} goes on with another or a remark"
        elif not is_tag(named) and (any_prefix or not _BARE_LABEL.fullmatch(named)):
            problem = (
                f"tag {excerpt(tag)} is neither {OUTSIDE} nor a type with a known "
                "prefix (B-, I-, M-, E-, S-, L-, U-)"
            )
        else:
            continue
        line = next(rows.lines[rows.tags.index(tag)] for rows in sentences if tag in rows.tags)
        if any_prefix and tag.isalnum() and tag == sentences[0].tags[0]:
            problem += "; if this row names the columns, remove it"
        raise DataError(f"{name}:{line}: {problem}")
    if len(names) > 2 and not any_prefix and OUTSIDE not in names.values():
        raise DataError(
            f"{name}:{sentences[0].lines[0]}: no tag is {OUTSIDE} or has a prefix such as B-, so "
            f"{', '.join(list(names)[:3])} are no entity tags; are they parts of speech?"
        )
    return names
