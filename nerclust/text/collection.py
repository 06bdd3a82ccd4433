"""Sort the files of a clustering job into languages and bitexts."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from nerclust.datasets.names import expand
from nerclust.errors import UsageError
from nerclust.formats.in_memory import InMemory, Input, paths_among
from nerclust.formats.plain.tmx import is_tmx
from nerclust.io.files import StrPath
from nerclust.text.files import Text, TextOpener
from nerclust.text.in_memory import texts_in_memory
from nerclust.text.sources import UNDETERMINED, Source, parse_source, split_prefix

LanguagePair = tuple[str, str]


@dataclass
class Collection:
    """Languages in order of appearance. All translations between two languages are one bitext."""

    texts: dict[str, list[Text]] = field(default_factory=dict)
    bitexts: dict[LanguagePair, list[tuple[Text, Text]]] = field(default_factory=dict)
    links: dict[LanguagePair, list[Text]] = field(default_factory=dict)

    def files(self) -> list[Text]:
        return [text for texts in (*self.texts.values(), *self.links.values()) for text in texts]

    def add_text(self, text: Text) -> None:
        """A file that is the hub of several bitexts counts once."""
        known = self.texts.setdefault(text.language, [])
        if not any(Path(text.name).resolve() == Path(other.name).resolve() for other in known):
            known.append(text)

    def add_translations(self, texts: Sequence[Text]) -> None:
        for text in texts:
            self.add_text(text)
        for other in texts[1:]:
            hub = texts[0]
            if (other.language, hub.language) in self.bitexts:
                hub, other = other, hub
            self.bitexts.setdefault((hub.language, other.language), []).append((hub, other))

    def add_links(self, source: Source, opener: TextOpener) -> None:
        """The file's `language` is its pair, in the order of its links."""
        pairs = ", ".join("-".join(pair) for pair in self.bitexts)
        if not self.bitexts:
            raise UsageError(f"--links {source.path} needs a bitext: give both files")
        if not source.languages and len(self.bitexts) > 1:
            raise UsageError(f"say which of {pairs} the links are for: --links L1-L2={source.path}")
        order = source.languages or next(iter(self.bitexts))
        pair = next((pair for pair in self.bitexts if order in (pair, pair[::-1])), None)
        if pair is None:
            raise UsageError(f"--links {'-'.join(order)}=: no such bitext; there is {pairs}")
        self.links.setdefault(pair, []).append(opener.plain(replace(source, languages=order)))


def open_collection(
    groups: Sequence[Sequence[Input]],
    mono: Sequence[Input],
    links: Sequence[StrPath],
    opener: TextOpener,
) -> Collection:
    """Open all the texts of a job.

    A group is line-aligned translations, with the first as hub. Group 0 may be one text.
    """
    of_bitexts = opener.as_given() if links else opener
    collection, sides = Collection(), cache(of_bitexts.sides)
    for number, group in enumerate(groups):
        sources = [parse_source(part) for given in paths_among(group) for part in expand(given)]
        if in_memory := [given for given in group if isinstance(given, InMemory)]:
            if len(group) > 1:
                raise UsageError(
                    "give further text as `mono`, and translations as one table with a column for "
                    'each language, as in `pandas.DataFrame({"de": german, "en": english})`'
                )
            collection.add_translations(texts_in_memory(in_memory[0], UNDETERMINED, of_bitexts))
        elif len(sources) == 1 and is_tmx(sources[0].path) and not sources[0].languages:
            collection.add_translations(sides(sources[0]))
        elif len(sources) == 1 and len(sources[0].languages) < 2:
            if number:
                raise UsageError(f"--bitext {sources[0].path} needs a second file")
            collection.add_text(opener.monolingual(sources[0]))
        else:
            _check_languages(sources)
            collection.add_translations([text for source in sources for text in sides(source)])
    for given in mono:
        for text in open_mono(given, next(iter(collection.texts), UNDETERMINED), opener):
            collection.add_text(text)
    if not collection.texts:
        raise UsageError("give at least one text file")
    for argument in links:
        collection.add_links(split_prefix(argument), opener)
    return collection


def open_mono(given: Input, language: str, opener: TextOpener) -> list[Text]:
    """Text without translations, which is in this `language` unless it names another."""
    if isinstance(given, InMemory):
        return texts_in_memory(given, language, opener)
    source = parse_source(given)
    if len(source.languages) > 1:
        raise UsageError(f"--mono takes one language; name it, as in --mono de={source.path}")
    return [opener.monolingual(replace(source, languages=source.languages or (language,)))]


def _check_languages(sources: Sequence[Source]) -> None:
    seen: set[str] = set()
    for source in sources:
        if not source.languages:
            raise UsageError(
                f"the name {Path(source.path).name} shows no language; give the file as "
                f"LANG=PATH, such as de={source.path}"
            )
        for language in source.languages:
            if language in seen:
                raise UsageError(
                    f"{source.path}: {language} is given twice among line-aligned translations; "
                    "add more text of one language with --mono, or name another with LANG=PATH"
                )
            seen.add(language)
