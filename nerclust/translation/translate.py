"""The `mt translate` command: translate a file, line by line."""

import os
from collections.abc import Sequence
from functools import partial

from nerclust.errors import DataError, UsageError
from nerclust.io.executors import ThreadPool
from nerclust.io.files import StrPath, read_lines, write_text
from nerclust.io.folders import check_output_file
from nerclust.io.progress import track
from nerclust.text import sources
from nerclust.text.files import Text, text_opener
from nerclust.translation.chinese import penn_tag, split_positions
from nerclust.translation.model import load_model
from nerclust.translation.source import Source, parse_source
from nerclust.translation.text import detokenize, is_raw, split_words
from nerclust.translation.translator import BEAM, Translator, check_search


def translate(
    model: StrPath,
    file: StrPath,
    output: StrPath,
    *,
    n_best: int | None = None,
    split: bool = False,
    tags: StrPath | None = None,
    beam: int = BEAM,
    distortion_limit: int | None = None,
    tokenize: bool = False,
    encoding: str = "utf-8",
    threads: int | None = None,
) -> None:
    """Write a line of translation for each line of `file`.

    Args:
        model: A folder from `train`.
        file: A sentence on each line. `-` is standard input.
        output: The file to write. `-` is standard output.
        n_best: How many translations of each to list, as Moses does.
        split: Whether to put walls at the commas that end a clause.
        tags: A file with a Penn Chinese tag for each word, to split by.
        beam: How many hypotheses are kept for each number of words.
        distortion_limit: The longest jump between phrases; by default the model's.
        tokenize: Whether the text is raw.
        encoding: The encoding of the inputs.
        threads: How many cores to use; by default all.

    >>> _ = Path("sentence.de").write_text("Hamburg")
    >>> translate(translator, "sentence.de", "sentence.en")
    >>> Path("sentence.en").read_text()
    'Hamburg\\n'
    """
    check_search(beam, distortion_limit, 1 if n_best is None else n_best)
    check_output_file(output, [file, *([tags] if tags else [])])
    translator = Translator(load_model(model, distortion_limit), beam)
    settings = translator.model.settings
    with text_opener(encoding, False, 1, warn=False) as opener:
        text = opener.one_side(sources.parse_source(file))
        tokenize = tokenize or is_raw(text, settings.source_language)
        sentences = read_sources(text, settings.source_language, tokenize, split, tags, encoding)

    def lines(number: int) -> str:
        written = []
        for each in translator.translations(sentences[number], n_best or 1):
            line = " ".join(each.words)
            line = detokenize(each.words, settings.target_language) if tokenize else line
            if n_best:
                named = zip(settings.weights, each.features, strict=True)
                values = " ".join(f"{name}= {value:.6g}" for name, value in named)
                score = (translator.weights * each.features).sum()
                line = f"{number} ||| {line.replace('|', '&#124;')} ||| {values} ||| {score:.6g}"
            written.append(f"{line}\n")
        return "".join(written)

    with ThreadPool(threads) as pool:
        write_text(output, pool.map(lines, track(range(len(sentences)), "Translating")))


def read_sources(
    text: Text, language: str, raw: bool, split: bool, tags: StrPath | None, encoding: str
) -> list[Source]:
    """Parse the source sentences. With `split` or `tags`, add Finch et al.'s walls at commas."""
    if split and not tags and language != "zh":
        raise UsageError(f"--split tags only Chinese by itself; for {language}, give --tags")
    words = partial(split_words, language=language, raw=raw)
    found = [
        parse_source(line, words, f"{text.name}:{n}") for n, line in enumerate(text.lines(), 1)
    ]
    given = _read_tags(tags, encoding, text.name, found) if tags else None
    for number, source in enumerate(found if split or tags else ()):

        def tag_at(at: int, number: int = number) -> str:
            return given[number][at] if given else penn_tag(found[number].words[at])

        for wall in split_positions(source.words, tag_at):
            if not any(start < wall < end for start, end in source.zones):
                source.walls.append((0, wall, len(source.words)))
    return found


def _read_tags(
    path: StrPath, encoding: str, name: str, sentences: Sequence[Source]
) -> list[list[str]]:
    """Read POS tags, either bare or as `word#TAG` as Stanford's tagger writes them."""
    lines = [
        [cell.rpartition("#")[2] for cell in line.split()] for line in read_lines(path, encoding)
    ]
    if len(lines) != len(sentences):
        raise DataError(f"{os.fspath(path)} has {len(lines)} lines and {name} has {len(sentences)}")
    for number, (tags, source) in enumerate(zip(lines, sentences, strict=True), 1):
        if len(tags) != len(source.words):
            raise DataError(
                f"{os.fspath(path)}:{number}: has {len(tags)} tags for {len(source.words)} words"
            )
    return lines
