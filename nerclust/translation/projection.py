"""Carry entity labels into another language, by translating each entity as a zone."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Unpack
from unicodedata import normalize

from nerclust.documents.iob import Sentence
from nerclust.documents.tags import OUTSIDE, token_spans
from nerclust.errors import log
from nerclust.formats.columns.conll import conll_lines
from nerclust.formats.labelled import flat_sentences, read_all
from nerclust.formats.options import Reading, read_options
from nerclust.io.executors import ThreadPool
from nerclust.io.files import StrPath, write_text
from nerclust.io.folders import check_output_file
from nerclust.io.progress import track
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
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> tuple[int, int]:
    """Translate labelled sentences. Returns the number of entities read, and of those written.

    Args:
        model: A folder from `train`.
        file: Labelled data in the source language.
        output: The file to write, as `token TAB tag`.
        copy: The types whose entities are not translated.
        beam: How many hypotheses are kept for each number of words.
        distortion_limit: The longest jump between phrases; by default the model's.
        threads: How many cores to use; by default all.
        **reading: As for `nerclust.read_documents`.

    >>> read, written = project(translator, "test.conll", "test.en.conll")
    >>> 0 < written <= read
    True
    """
    options = read_options(reading, project)
    check_search(beam, distortion_limit)
    check_output_file(output, [file])
    sentences = flat_sentences(*read_all([file], options))
    translator = Translator(load_model(model, distortion_limit), beam)
    types = {name.upper() for name in ([copy] if isinstance(copy, str) else copy)}
    before = _type_counts(sentences)
    if unused := types - {"", *PERSONS, *map(str.upper, before)}:
        log.warning(f"--copy {','.join(sorted(unused))}: {file} has only {', '.join(before)}")
    with ThreadPool(threads) as pool:
        tracked = track(sentences, "Translating")
        found = list(pool.map(lambda sentence: _projected(translator, sentence, types), tracked))
    found = [sentence for sentence in found if sentence.tokens]
    tokens, tags = [s.tokens for s in found], [s.tags for s in found]
    write_text(output, conll_lines(tokens, tags, separator="\t"))
    after = _type_counts(found)
    for name, lost in (before - after).items():
        if 10 * lost > before[name]:
            log.warning(f"{lost} of {before[name]} {name} entities translate to nothing")
    return before.total(), after.total()


def _type_counts(sentences: Sequence[Sentence]) -> Counter[str]:
    return Counter(type for sentence in sentences for _, _, type in token_spans(sentence.tags))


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
