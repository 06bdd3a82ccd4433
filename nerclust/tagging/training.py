"""From labelled files to a run folder."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import index
from pathlib import Path

from nerclust.corpus.labelled import Sentence, read_labelled
from nerclust.corpus.tags import OUTSIDE
from nerclust.errors import DataError, UsageError, require_at_least, require_choice
from nerclust.evaluation.predictions import Predictions
from nerclust.files import StrPath, StrPaths, path_list
from nerclust.parallel import map_in_processes, thread_count
from nerclust.progress import progress
from nerclust.tables.reading import Lookup, read_lookups
from nerclust.tagging.algorithms import ALGORITHMS, DEFAULT_ALGORITHM
from nerclust.tagging.crf import Extractor, Tagger, train_model
from nerclust.tagging.run import RUNS, Run, write_run

MAX_LABELS = 1000

Tags = list[list[str]]


@dataclass(frozen=True)
class _Job:
    """Train one model, and tag the held-out sentences of each split."""

    train: Sequence[Sentence]
    held_out: Mapping[str, Sequence[Sentence]]
    lookups: Sequence[Lookup]
    algorithm: str
    seed: int

    def run(
        self, advance: Callable[[float], None] = lambda _: None
    ) -> tuple[bytes, dict[str, Tags]]:
        extractor = Extractor(self.lookups)
        model = train_model(self.train, extractor, self.algorithm, self.seed, advance)
        tag = Tagger(model, extractor).tag
        return model, {
            split: [tag(s.tokens) for s in part] for split, part in self.held_out.items()
        }


def train_ner(
    train: StrPath,
    output: StrPath,
    *,
    dev: StrPath | None = None,
    test: StrPath | None = None,
    folds: int | None = None,
    clusters: StrPaths = (),
    language: str | None = None,
    algorithm: str = DEFAULT_ALGORITHM,
    seed: int = 0,
    seeds: int = 1,
    encoding: str = "utf-8",
    token_column: int | None = None,
    tag_column: int | None = None,
    tag_names: Sequence[str] = (),
    threads: int | None = None,
) -> Run:
    """Train a tagger and write it to the folder `output`.

    The arguments are the flags of `nerclust train-ner`.
    """
    require_choice("--algorithm", algorithm, ALGORITHMS)
    seed, seeds, folds = index(seed), index(seeds), folds and index(folds)  # from NumPy, say
    require_at_least("--seed", seed, 0)
    require_at_least("--seeds", seeds, 1)
    if folds is not None:
        require_at_least("--folds", folds, 2)
        if dev is not None:
            raise UsageError("--folds stands in for a dev set; give it or --dev, not both")
    processes = thread_count(threads)
    RUNS.check_output(output)
    paths = {"train": train, "dev": dev, "test": test}
    if sum(str(path) == "-" for path in paths.values()) > 1:
        raise UsageError("standard input, `-`, can be given only once")
    data = {
        split: read_labelled(
            path,
            encoding=encoding,
            token_column=token_column,
            tag_column=tag_column,
            tag_names=tag_names,
        )
        for split, path in paths.items()
        if path is not None
    }
    inputs = {split: _describe(paths[split] or "", sentences) for split, sentences in data.items()}
    sentences = data.pop("train")
    _check_trainable(train, sentences, folds or 1)
    lookups = read_lookups(path_list(clusters), language, encoding)

    tasks = [(sentences, dict(data)), *_folds(sentences, folds or 0)]
    jobs = [_Job(*task, lookups, algorithm, seed + n) for n in range(seeds) for task in tasks]
    model, tags = _run_all(jobs, processes)
    held_out = ({"dev": sentences} if folds else {}) | data
    predictions = {
        split: [
            Predictions([s.tokens for s in part], [s.tags for s in part], tags[split, seed + n])
            for n in range(seeds)
        ]
        for split, part in held_out.items()
    }
    options = {"algorithm": algorithm, "seed": seed, "seeds": seeds, "folds": folds}
    options |= {"clusters": [Path(path).name for path in path_list(clusters)], "language": language}
    return write_run(output, model, lookups, predictions, {"options": options, "inputs": inputs})


def _check_trainable(path: StrPath, sentences: Sequence[Sentence], folds: int) -> None:
    labels = {tag for sentence in sentences for tag in sentence.tags}
    if labels == {OUTSIDE}:
        raise DataError(f"{path}: no token is part of an entity; is --tag-column needed?")
    if len(labels) > MAX_LABELS:
        raise DataError(
            f"{path}: has {len(labels)} tags, over {MAX_LABELS}; is --tag-column needed?"
        )
    if len(sentences) < folds:
        raise DataError(f"{path}: has {len(sentences)} sentences, too few for --folds {folds}")


def _folds(
    sentences: list[Sentence], count: int
) -> list[tuple[list[Sentence], dict[str, list[Sentence]]]]:
    """Unbroken stretches, so that a document's names are seldom on both sides."""
    bounds = [len(sentences) * fold // count for fold in range(count + 1)] if count else []
    return [(sentences[:a] + sentences[b:], {"dev": sentences[a:b]}) for a, b in pairwise(bounds)]


def _run_all(jobs: Sequence[_Job], processes: int) -> tuple[bytes, dict[tuple[str, int], Tags]]:
    """The first job's model, and the tags for each split and seed."""
    first_model, tags = b"", dict[tuple[str, int], Tags]()
    with progress("Training", len(jobs)) as advance:
        alone = min(processes, len(jobs)) == 1
        results = (
            (job.run(advance) for job in jobs)
            if alone
            else map_in_processes(_Job.run, jobs, processes)
        )
        for job, (model, found) in zip(jobs, results, strict=True):
            first_model = first_model or model
            for split, part in found.items():
                tags.setdefault((split, job.seed), []).extend(part)
            advance(0 if alone else 1)
    return first_model, tags


def _describe(path: StrPath, sentences: Sequence[Sentence]) -> dict[str, object]:
    content = json.dumps([(sentence.tokens, sentence.tags) for sentence in sentences])
    checksum = hashlib.sha256(content.encode()).hexdigest()
    return {"file": Path(path).name, "sentences": len(sentences), "content_sha256": checksum}
