"""The `mt train` command: train a translation model on a bitext."""

from collections.abc import Iterator, Sequence

import numpy as np

from nerclust.alignment.aligner import train_aligner
from nerclust.alignment.association import read_links
from nerclust.alignment.bayes import sample_alignment
from nerclust.alignment.links import Links, Spans
from nerclust.clusters.folder import is_folder, open_clusters, table_files
from nerclust.clusters.lookups import read_table
from nerclust.datasets.names import expand
from nerclust.errors import DataError, UsageError, log, require_at_least, require_choice
from nerclust.io.executors import ThreadPool
from nerclust.io.files import StrPath, StrPaths, path_list
from nerclust.io.progress import progress
from nerclust.io.stored import (
    read_rows,
)
from nerclust.text.bitext import (
    Bitext,
    Side,
    check_line_counts,
    mapped,
    read_bitext,
    read_side,
)
from nerclust.text.escapes import unescaped
from nerclust.text.files import Text, TextOpener, text_opener
from nerclust.text.sources import Source, parse_source
from nerclust.translation import recaser
from nerclust.translation.arpa import looks_like_arpa, read_arpa
from nerclust.translation.extraction import consistent_spans
from nerclust.translation.features import FIRST_WEIGHTS, LANGUAGE_MODELS_WEIGHT, MAX_PHRASE
from nerclust.translation.language_model import MARKERS, UNKNOWN, estimate
from nerclust.translation.model import TRANSLATORS, Reader, Settings, TranslationModel, save_model
from nerclust.translation.moses import read_tables
from nerclust.translation.phrases import PhraseTable, build_table
from nerclust.translation.text import check_language, is_raw, split_words
from nerclust.translation.translator import check_search

PHRASES = "heuristic", "bayes", "both"
MAX_ORDER = 5


def train(
    files: StrPaths,
    output: StrPath,
    *,
    bitexts: Sequence[StrPaths] = (),
    links: StrPath | None = None,
    phrases: str = "heuristic",
    max_phrase: int = 7,
    phrase_table: StrPath | None = None,
    reordering_table: StrPath | None = None,
    lm: StrPaths = (),
    order: int = MAX_ORDER,
    clusters: StrPath | None = None,
    distortion_limit: int | None = None,
    seed: int = 0,
    tokenize: bool = False,
    encoding: str = "utf-8",
    threads: int | None = None,
) -> list[int]:
    """Train a model that translates the first of `files` into the second, and save it.

    Returns the number of phrase pairs from each aligner.

    Args:
        files: Line-aligned translations, each as `PATH` or `LANG=PATH`.
        output: The folder to write.
        bitexts: Further pairs of line-aligned files.
        links: Another aligner's links, for all the bitexts.
        phrases: How phrase pairs are found: `heuristic`, `bayes` or `both`.
        max_phrase: The most words on one side of a pair.
        phrase_table: A table of Moses's to take the pairs from.
        reordering_table: Its msd-bidirectional-fe table.
        lm: Text or ARPA files, for one more language model each.
        order: The order of the language models that are made here.
        clusters: Clusters to add a language model over.
        distortion_limit: The longest jump between phrases.
        seed: The seed of all random choices.
        tokenize: Whether the text is raw.
        encoding: The encoding of the inputs.
        threads: How many cores to use; by default all.

    >>> (pairs,) = train(["text.de", "text.en"], "translator")
    >>> pairs > 1000
    True
    """
    require_choice("--phrases", phrases, PHRASES)
    require_at_least("--seed", seed, 0)
    check_search(1, distortion_limit)
    for flag, value, most in (
        ("--order", order, MAX_ORDER),
        ("--max-phrase", max_phrase, MAX_PHRASE),
    ):
        if not 1 <= value <= most:
            raise UsageError(f"{flag} must be from 1 to {most}, not {value}")
    if reordering_table and not phrase_table:
        raise UsageError("--reordering-table goes with --phrase-table")
    if phrase_table and (links or phrases != "heuristic"):
        raise UsageError("--phrase-table takes the place of --links and --phrases")
    if links and phrases == "bayes":
        raise UsageError("--phrases bayes finds its own links, so it takes no --links")
    TRANSLATORS.check_output(output)
    with ThreadPool(threads) as pool, text_opener(encoding, False, 1, warn=False) as opener:
        parts = _open_parts([files, *bitexts], opener, tokenize)
        source, target = (text.language for text in parts[0])
        given = read_bitext(parts, pool)
        bitext = Bitext(given.name, _lowered(given.left), _lowered(given.right))
        readers = [Reader(estimate(bitext.right, order), None)]
        for path in path_list(lm):
            text = opener.one_side(Source(parse_source(path).path, (target,)))
            readers.append(_reader(text, opener, tokenize, order, pool))
            _warn_of_vocabulary_mismatch(text.name, readers[-1].model.words, bitext.right)
        if clusters is not None:
            readers.append(_cluster_reader(clusters, target, encoding, bitext.right, order))
        if phrase_table:
            table = read_tables(phrase_table, reordering_table, encoding)
        else:
            linked = opener.plain(parse_source(links)) if links else None
            table = _table(bitext, linked, phrases, max_phrase, seed, pool)
    share = LANGUAGE_MODELS_WEIGHT / len(readers)
    weights = FIRST_WEIGHTS | {f"lm{number + 1}": share for number in range(len(readers))}
    settings = Settings(source, target, distortion_limit, weights, share=0.5)
    model = TranslationModel(
        settings, table, readers, estimate(mapped(given.right, unescaped), recaser.ORDER)
    )
    meta = {
        "options": {"phrases": phrases, "max_phrase": max_phrase, "order": order, "seed": seed},
        "inputs": [text.description() for part in parts for text in part],
        "phrase_pairs": {"each": table.sizes(), "all": len(table.targets)},
    }
    save_model(output, model, meta)
    return table.sizes()


def _open_parts(
    groups: Sequence[StrPaths], opener: TextOpener, raw: bool
) -> list[tuple[Text, Text]]:
    parts = []
    for group in groups:
        sources = [parse_source(file) for given in path_list(group) for file in expand(given)]
        parts.append(opener.two_sides(sources))
        languages = [[text.language for text in part] for part in (parts[0], parts[-1])]
        if languages[0] != languages[1]:
            raise UsageError(
                f"--bitext {sources[0].path} is {'-'.join(languages[1])}, not "
                f"{'-'.join(languages[0])}; give the source first, as LANG=PATH"
            )
    for text in parts[0]:
        check_language(text)
    check_line_counts(parts)
    return [(_split(left, opener, raw), _split(right, opener, raw)) for left, right in parts]


def _split(text: Text, opener: TextOpener, raw: bool) -> Text:
    if not (raw or is_raw(text, text.language)):
        return text
    with progress(f"Tokenising {text.name}"):
        lines = (" ".join(split_words(line, text.language, True)) for line in text.lines())
        return opener.rewritten(text, "words", lines)


def _reader(text: Text, opener: TextOpener, raw: bool, order: int, pool: ThreadPool) -> Reader:
    if looks_like_arpa(text.head()):
        return Reader(read_arpa(text.lines(), text.name), None)
    return Reader(estimate(_lowered(read_side([_split(text, opener, raw)], pool)), order), None)


def _lowered(side: Side) -> Side:
    return mapped(side, lambda word: unescaped(word).lower())


def _warn_of_vocabulary_mismatch(name: str, words: Sequence[str], target: Side) -> None:
    known = set(words)
    share = np.array([word in known for word in target.words])[target.sentences.tokens].mean()
    if share < 0.5 or any(word != word.lower() for word in words):
        log.warning(
            f"{name}: knows {share:.0%} of the target's tokens; a language model must be over "
            "lower-cased words of the target language"
        )


def _cluster_reader(path: StrPath, language: str, encoding: str, text: Side, order: int) -> Reader:
    """Estimate a class-based language model. Of a cluster folder, the largest K is used.

    A lower-cased word takes the class of its most frequent cased form.
    """
    if is_folder(path):
        folder = open_clusters(path)
        rows = read_rows(folder.files[table_files(folder, language)[folder.size()]])
        table = {row[0]: row[1] for row in rows}
    else:
        table = read_table(path, encoding)
    cluster_of = {unescaped(w).lower(): found.split()[0] for w, found in reversed(table.items())}
    classes = mapped(text, lambda word: cluster_of.get(word, MARKERS[UNKNOWN]))
    return Reader(estimate(classes, order), cluster_of)


def _table(
    bitext: Bitext, links: Text | None, phrases: str, longest: int, seed: int, pool: ThreadPool
) -> PhraseTable:
    def models() -> Iterator[tuple[Links, Spans]]:
        if phrases != "bayes":
            found = Links.joined(read_links(links, bitext, False) if links else aligned)
            yield found, consistent_spans(bitext, found, longest)
        if phrases != "heuristic":
            yield sample_alignment(bitext, aligner, seed, longest)

    if not links or phrases != "heuristic":
        aligner, aligned = train_aligner(bitext, "hmm", "grow-diag-final-and", pool)
    found = list(models())
    if not all(len(spans) for _, spans in found):
        raise DataError(f"{bitext.name}: no words are linked, so there are no phrase pairs")
    with progress("Scoring phrase pairs"):
        return build_table(bitext, found, longest)
