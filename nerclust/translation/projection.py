"""Carry entity labels into another language, by translating each entity as a zone."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any
from unicodedata import normalize

from nerclust.documents.document import Sentence
from nerclust.documents.iob import OUTSIDE, token_spans
from nerclust.errors import log
from nerclust.formats.columns.conll import conll_lines
from nerclust.formats.labelled import read_labelled
from nerclust.io.executors import ThreadPool
from nerclust.io.files import StrPath, write_text
from nerclust.io.folders import check_output_file
from nerclust.io.progress import track
from nerclust.tagging.checks import entity_types
from nerclust.translation.model import load_model
from nerclust.translation.source import Source
from nerclust.translation.text import without_chinese
from nerclust.translation.translator import BEAM, Translator, check_search

PERSONS = "PER", "PERS", "PERSON"


def project(
    model: StrPath,
    file: StrPath,
    output: StrPath,
    *,
    copy: Collection[str] = PERSONS,
    beam: int = BEAM,
    distortion_limit: int | None = None,
    encoding: str = "utf-8",
    token_column: int | None = None,
    tag_column: int | None = None,
    tag_names: Sequence[str] = (),
    threads: int | None = None,
    **reading: Any,
) -> tuple[int, int]:
    """Translate labelled sentences. Returns the number of entities read, and of those written.

    The arguments are the flags of `nerclust mt project`.
    """
    check_search(beam, distortion_limit)
    check_output_file(output, [file])
    sentences = read_labelled(
        file,
        encoding=encoding,
        token_column=token_column,
        tag_column=tag_column,
        tag_names=tag_names,
        **reading,
    )
    translator = Translator(load_model(model, distortion_limit), beam)
    types = {name.upper() for name in ([copy] if isinstance(copy, str) else copy)}
    before = Counter(entity_types(sentences))
    if unused := types - {"", *PERSONS, *map(str.upper, before)}:
        log.warning(f"--copy {','.join(sorted(unused))}: {file} has only {', '.join(before)}")
    with ThreadPool(threads) as pool:
        tracked = track(sentences, "Translating")
        found = list(pool.map(lambda each: _projected(translator, each, types), tracked))
    found = [sentence for sentence in found if sentence.tokens]
    tokens, tags = [each.tokens for each in found], [each.tags for each in found]
    write_text(output, conll_lines(tokens, tags, separator="\t"))
    after = Counter(entity_types(found))
    for name, lost in (before - after).items():
        if 10 * lost > before[name]:
            log.warning(f"{lost} of {before[name]} {name} entities translate to nothing")
    return before.total(), after.total()


def _projected(translator: Translator, sentence: Sentence, copy: Collection[str]) -> Sentence:
    """An entity is lost if no word of its translation has a letter or a digit."""
    entities = token_spans(sentence.tags)
    words = ["\u00a0".join(normalize("NFC", token).split()) or token for token in sentence.tokens]
    language = translator.model.settings.target_language
    kept = [at for start, end, name in entities if name.upper() in copy for at in range(start, end)]
    kept = [at for at in kept if without_chinese(words[at], language) == words[at]]
    source = Source(words, [], [(start, end) for start, end, _ in entities], kept)
    translation = next(translator.translations(source))
    tokens, tags = translation.words, [OUTSIDE] * len(translation.words)
    for start, end, name in entities:
        places = [at for at, origin in enumerate(translation.origins) if start <= origin < end]
        spellings = {word.lower(): word for word in words[start:end]}
        for at in places:  # `Apple` stays `Apple`, though the recaser may know only the fruit.
            tokens[at] = spellings.get(tokens[at].lower(), tokens[at]) if at else tokens[at]
        for at in (core := _core(tokens, places, words[start:end])):
            tags[at] = f"{'I' if at > core[0] else 'B'}-{name}"
    return Sentence(tokens, tags)


def _core(tokens: Sequence[str], places: Sequence[int], source: Sequence[str]) -> range:
    """Phrases bring unlinked words along: `Schweiz` may become `of Switzerland ,`."""
    wordy = [at for at in places if tokens[at] in source or any(map(str.isalnum, tokens[at]))]
    named = [at for at in wordy if tokens[at] in source or not tokens[at].islower()]
    if not wordy:
        return range(0)
    first = named[0] if named and not source[0].islower() else wordy[0]
    last = named[-1] if named and not source[-1].islower() else wordy[-1]
    return range(first, last + 1)
