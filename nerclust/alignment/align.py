"""The `align` and `links` commands: align a bitext, symmetrise links, and score them."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from nerclust.alignment.aligner import train_aligner
from nerclust.alignment.batches import MAX_LENGTH
from nerclust.alignment.bayes import find_links
from nerclust.alignment.decoding import symmetrize_links
from nerclust.alignment.gold import (
    LinkScores,
    check_line_count,
    check_positions,
    read_gold,
    score_last_lines,
)
from nerclust.alignment.links import Links, parse_links
from nerclust.alignment.models import BAYES, DEFAULT_MODEL, HEURISTICS, METHODS, MODEL_NAMES
from nerclust.alignment.store import ALIGNERS, load_aligner, save_aligner
from nerclust.datasets.names import expand
from nerclust.errors import DataError, UsageError, log, require_at_least, require_choice
from nerclust.io.executors import ThreadPool
from nerclust.io.files import (
    StrPath,
    StrPaths,
    new_file,
    path_list,
    read_lines,
    write_text,
)
from nerclust.io.folders import check_output_file
from nerclust.text.bitext import check_line_counts, read_bitext
from nerclust.text.files import Text, text_opener
from nerclust.text.sources import Source, parse_source


def align(
    files: StrPaths,
    output: StrPath,
    *,
    model: str | None = None,
    symmetrize: str | None = None,
    save: StrPath | None = None,
    load: StrPath | None = None,
    gold: StrPath | None = None,
    gold_base: int = 0,
    seed: int = 0,
    tokenize: bool = False,
    tokens: StrPath | None = None,
    encoding: str = "utf-8",
    threads: int | None = None,
) -> LinkScores | None:
    """Write a line of links for each line of a bitext; with `gold`, return their scores.

    Args:
        files: One file for each language, or a single file with both sides.
        output: The file of links to write. `-` is standard output.
        model: `hmm`, the default, or `quick`, `diagonal` or `bayes`.
        symmetrize: How the two directions are joined; by default as suits the model.
        save: A folder to store the trained aligner in.
        load: A stored aligner to apply, in place of training one.
        gold: A file of gold links for the last lines.
        gold_base: The number of the first token in `gold`, 0 or 1.
        seed: The seed of all random choices.
        tokenize: Whether the text is raw.
        tokens: A file to write the tokens to that the links refer to.
        encoding: The encoding of the inputs.
        threads: How many cores to use; by default all.

    >>> align(["text.de", "text.en"], "text.links")
    >>> Path("text.links").read_text().count("\\n")
    360
    """
    sources = [parse_source(file) for given in path_list(files) for file in expand(given)]
    require_choice("--model", model or DEFAULT_MODEL, MODEL_NAMES)
    require_at_least("--seed", seed, 0)
    if model == BAYES and (symmetrize or save):
        raise UsageError(
            "--model bayes samples links for one text, so it has no --symmetrize or --save"
        )
    if symmetrize is not None:
        require_choice("--symmetrize", symmetrize, METHODS)
    if load is not None and (model or save):
        raise UsageError("--load takes a trained aligner as it is; leave out --model and --save")
    inputs = [path for path in (*(source.path for source in sources), gold, save) if path]
    check_output_file(output, inputs)
    if tokens is not None:
        check_output_file(tokens, [*inputs, output])
    if save is not None:
        ALIGNERS.check_output(save)
    reference = [] if gold is None else read_gold(gold, gold_base, encoding)
    with ThreadPool(threads) as pool, text_opener(encoding, tokenize, pool.size) as opener:
        sides = opener.two_sides(sources)
        bitext = read_bitext([sides], pool)
        if gold is not None:
            check_line_count(gold, reference, bitext.name, bitext.lines)
            check_positions(gold, reference, bitext)
        if model == BAYES:
            links = find_links(bitext, model, seed, pool)
        elif load is None:
            aligner, links = train_aligner(bitext, model or DEFAULT_MODEL, symmetrize, pool)
        else:
            aligner = load_aligner(load)
            links = aligner.links(bitext, symmetrize, pool)
        if save is not None:
            save_aligner(save, aligner)
        with new_file(output) as file:
            last = _last_lines(_written(links, file), len(reference))
        if tokens is not None:
            pairs = zip(sides[0].lines(), sides[1].lines(), strict=True)
            write_text(
                tokens, (f"{' '.join(a.split())}\t{' '.join(b.split())}\n" for a, b in pairs)
            )
    return score_last_lines(reference, last) if reference else None


def symmetrize(
    forward: StrPath, reverse: StrPath, output: StrPath, *, method: str, encoding: str = "utf-8"
) -> None:
    """Join the links that any aligner found in its two directions.

    Args:
        forward: The links of one direction, as `left-right` pairs.
        reverse: Those of the other, also with the left position first.
        output: The file to write. `-` is standard output.
        method: A heuristic such as `intersect`, `union` or `grow-diag-final-and`.
        encoding: The encoding of the inputs.

    >>> _ = Path("forward").write_text("0-0 1-1"), Path("reverse").write_text("0-0 1-2")
    >>> symmetrize("forward", "reverse", "both", method="intersect")
    >>> Path("both").read_text()
    '0-0\\n'
    """
    require_choice("--method", method, HEURISTICS)
    check_output_file(output, [forward, reverse])
    with text_opener(encoding, False, 1) as opener, new_file(output) as file:
        first, second = (opener.plain(Source(os.fspath(path), ())) for path in (forward, reverse))
        check_line_counts([(first, second)])
        for blocks in zip(_length_checked_links(first), _length_checked_links(second), strict=True):
            file.write(symmetrize_links(*blocks, method).to_pharaoh())


def score_links(
    gold: StrPath, links: StrPath, *, gold_base: int = 0, encoding: str = "utf-8"
) -> LinkScores:
    """Score the last lines of a file of links, as many as the gold file has.

    Args:
        gold: Sure links as `i-j`, and possible ones as `ipj`.
        links: The links to score.
        gold_base: The number of the first token in `gold`, 0 or 1.
        encoding: The encoding of both files.

    >>> _ = Path("gold").write_text("0-0 1-1"), Path("links").write_text("0-0")
    >>> score_links("gold", "links").recall
    50.0
    """
    reference, name = read_gold(gold, gold_base, encoding), os.fspath(links)
    last = _last_lines(parse_links(read_lines(links, encoding), name), len(reference) + 1)
    check_line_count(gold, reference, name, len(last))
    if len(last) > len(reference) and not last[-1]:
        log.warning(f"{name}: the last line is empty; unless it stands for a pair, remove it")
    return score_last_lines(reference, last)


def _written(blocks: Iterable[Links], file: BinaryIO) -> Iterator[Links]:
    for links in blocks:
        file.write(links.to_pharaoh())
        yield links


def _last_lines(blocks: Iterable[Links], count: int) -> list[list[tuple[int, int]]]:
    """Consume `blocks` and return at least the last `count` lines, or all if there are fewer."""
    kept: deque[Links] = deque()
    for links in blocks:
        kept.append(links)
        while kept and sum(block.lines for block in kept) - kept[0].lines >= count:
            kept.popleft()
    return [line for links in kept for line in links.to_lists()]


def _length_checked_links(file: Text) -> Iterator[Links]:
    done = 0
    for links in parse_links(file.lines(), file.name):
        if (far := (links.left >= MAX_LENGTH) | (links.right >= MAX_LENGTH)).any():
            line = done + links.line_numbers()[far.argmax()] + 1
            raise DataError(f"{file.name}:{line}: positions must be below {MAX_LENGTH}")
        done += links.lines
        yield links
