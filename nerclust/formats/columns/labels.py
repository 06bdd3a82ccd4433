"""Check the tags that a file gives its tokens, and turn them into spans."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from nerclust.documents.document import Document
from nerclust.documents.iob import OUTSIDE, PREFIXED, is_tag, scheme_of, to_iob2, token_spans
from nerclust.errors import DataError, excerpt
from nerclust.formats.format import InputFile

PREFIXES = "BIMESLU"
BLANKS = "_", "-", "*"  # These stand for `O` in a file that has none.

# A type without a prefix, such as PER. It must not look like a prefix gone wrong, as B_PER does.
_BARE_LABEL = re.compile(r"(?![BIMESLU]$|.[-_]|.*[-_][BIMESLU]$)[^\W\d][^|]*")
_UNTYPED = "ENTITY"
_BETWEEN_TAGS = re.compile(r"[|+,;#] ?(?=[BIMESLU]-\w|O$|O[|+])")
_AFTER_TAG = re.compile(r"\s([BI]-\w|#)")
_LANGUAGE_PREFIX = re.compile(r"[a-z]{2,3}(-[a-z]+)*:(?=.)")


class RawSentence(NamedTuple):
    """Tokens with their tags as the file spells them, and the line of each token."""

    tokens: list[str]
    tags: list[str]
    lines: Sequence[int]


def to_documents(sentences: Sequence[RawSentence], file: InputFile) -> list[Document]:
    """Make a document of each sentence. With labels, `sentences` must be the whole file."""
    for sentence in sentences:
        file.check_length(len(sentence.tokens), sentence.lines[0])
        if file.options.labelled and "\0" in "".join(sentence.tokens):
            line = next(line for token, _, line in zip(*sentence, strict=True) if "\0" in token)
            raise DataError(f"{file.name}:{line}: a token holds the character NUL; remove it")
    _strip_language_prefix(sentences)
    if not file.options.labelled:
        return [Document.from_tokens(sentence.tokens) for sentence in sentences]
    if nested := _choose_outer_tags(sentences):
        file.repairs[f"tags of nested entities, such as {nested[0]}, left out"] += len(nested)
    names = check_tags(sentences, file.name, file.options.tag_names)
    documents, first_tags = [], []
    for tokens, written, lines in sentences:
        named = [names[tag] for tag in written]
        tags = to_iob2(named)
        documents.append(Document.from_tokens(tokens, tags))
        first_tags += [(lines[first], named[first]) for first, _, _ in token_spans(tags)]
    file.scheme = scheme_of(names.values(), [tag for _, tag in first_tags])
    if file.scheme not in ("IOB1", "bare labels"):
        file.repaired_lines = [line for line, tag in first_tags if tag[0].upper() in "IMEL"]
    return documents


def _strip_language_prefix(sentences: Sequence[RawSentence]) -> None:
    """WikiANN writes `de:` before every token."""
    prefix = _LANGUAGE_PREFIX.match(sentences[0].tokens[0]) if sentences else None
    tokens = (token for sentence in sentences for token in sentence.tokens)
    several = sum(len(sentence.tokens) for sentence in sentences) > 2
    if prefix and several and all(token.startswith(prefix[0]) for token in tokens):
        for sentence in sentences:
            sentence.tokens[:] = [token[prefix.end() :] or token for token in sentence.tokens]


def _choose_outer_tags(sentences: Sequence[RawSentence]) -> list[str]:
    """Of a cell such as `I-ORG|B-LOC`, keep the tag of the longer entity. Returns the others."""
    left_out = list[str]()
    if not any(map(_BETWEEN_TAGS.search, {tag for each in sentences for tag in each.tags})):
        return left_out
    for sentence in sentences:
        cells = [_BETWEEN_TAGS.split(tag) for tag in sentence.tags]
        for at, tags in enumerate(cells):
            before = sentence.tags[at - 1] if at else OUTSIDE
            outer, *inner = sorted(
                tags, key=partial(_reach, before, cells[at + 1 : at + 50]), reverse=True
            )
            sentence.tags[at] = outer
            left_out += (tag for tag in inner if tag != OUTSIDE)
    return left_out


def _reach(before: str, later: Sequence[Sequence[str]], tag: str) -> tuple[bool, bool, int]:
    """Whether a tag is an entity's, whether it goes on from `before`, and how far it goes on."""
    goes_on = {f"{prefix}-{tag[2:]}" for prefix in "IMEL"}
    length = len(list(takewhile(goes_on.intersection, later)))
    return tag != OUTSIDE, tag in goes_on and before[2:] == tag[2:], length


def check_tags(
    sentences: Sequence[RawSentence], name: str, tag_names: Sequence[str] = ()
) -> Mapping[str, str]:
    """Refuse what is no tag, and map each tag to itself or, if it is a number, to its name.

    Bare labels count only in a file where no tag has a prefix.
    """
    given = tag_names.split(",") if isinstance(tag_names, str) else tag_names
    numbered = {str(number): tag for number, tag in enumerate(given)}
    names = {tag: numbered.get(tag, tag) for each in sentences for tag in dict.fromkeys(each.tags)}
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
        line = next(each.lines[each.tags.index(tag)] for each in sentences if tag in each.tags)
        if any_prefix and tag.isalnum() and tag == sentences[0].tags[0]:
            problem += "; if this row names the columns, remove it"
        raise DataError(f"{name}:{line}: {problem}")
    if len(names) > 2 and not any_prefix and OUTSIDE not in names.values():
        raise DataError(
            f"{name}:{sentences[0].lines[0]}: no tag is {OUTSIDE} or has a prefix such as B-, so "
            f"{', '.join(list(names)[:3])} are no entity tags; are they parts of speech?"
        )
    return names
