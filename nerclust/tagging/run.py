"""Run folders: a trained tagger with all that it needs, its predictions and its scores."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any

from nerclust.corpus.labelled import Sentence
from nerclust.corpus.passages import running_text, spaced
from nerclust.corpus.tags import to_iob2
from nerclust.errors import DataError
from nerclust.evaluation.predictions import Predictions, conll_lines, read_predictions
from nerclust.evaluation.scores import Score, Scores, score
from nerclust.features.extractor import FEATURE_SET, Extractor
from nerclust.features.gazetteer import Gazetteer
from nerclust.files import StrPath, read_rows, write_text
from nerclust.folders import FolderFormat, write_json
from nerclust.progress import track
from nerclust.tables.reading import Lookups
from nerclust.tables.translations import read_translations, translation_lines
from nerclust.tagging.crf import Entity, Tagger

RUNS = FolderFormat("runs", 1)

_MODEL = "model.crfsuite"
_METRICS = "metrics.json"


@dataclass(frozen=True)
class Run:
    """A run folder, from `train_ner` or `open_run`. It can stand wherever its path can."""

    path: Path
    meta: dict[str, Any]

    def __fspath__(self) -> str:
        return str(self.path)

    def __getstate__(self) -> dict[str, Any]:
        return {"path": self.path, "meta": self.meta}

    @property
    def scores(self) -> dict[str, list[Scores]]:
        """For `dev` and `test`, if they were given, the scores of each seed."""
        return {
            split: [
                Scores(
                    **each | {"types": {name: Score(**row) for name, row in each["types"].items()}}
                )
                for each in metrics["seeds"]
            ]
            for split, metrics in json.loads((self.path / _METRICS).read_bytes()).items()
        }

    def tag(self, sentences: Iterable[Sequence[str]]) -> list[list[str]]:
        """IOB2 tags for sentences given as lists of tokens."""
        return [self._tagger.tag(tokens) for tokens in track(list(sentences), "Tagging")]

    def entities(self, text: str | Sequence[str], language: str = "de") -> list[Entity]:
        """Those in running text, split by the rules of `language`; or in one sentence's tokens.

        Tokens count as a text with a space between each two.
        """
        passages = running_text(text, language) if isinstance(text, str) else [spaced(text)]
        return [
            replace(entity, start=entity.start + offset, end=entity.end + offset)
            for passage in passages
            for offset in [passage.offset or 0]
            for entity in self._tagger.find(passage)[1]
        ]

    def evaluate(self, sentences: Sequence[Sentence]) -> Scores:
        tokens = [sentence.tokens for sentence in sentences]
        return score(
            Predictions(
                tokens, [to_iob2(sentence.tags) for sentence in sentences], self.tag(tokens)
            )
        )

    @cached_property
    def _tagger(self) -> Tagger:
        return open_tagger(self.path)


def open_run(path: StrPath) -> Run:
    meta = RUNS.open(path)
    if meta.get("feature_set") != FEATURE_SET:
        raise DataError(f"{path}: its feature set is newer than this nerclust; upgrade nerclust")
    return Run(Path(path), meta)


def open_tagger(path: StrPath) -> Tagger:
    run = open_run(path)
    return Tagger((run.path / _MODEL).read_bytes(), _read_extractor(run.path, run.meta))


def stored_predictions(run: Run, split: str) -> list[Predictions]:
    if split not in run.meta["splits"]:
        raise DataError(f"{run.path}: has no {split} predictions; train it with --{split}")
    seeds = range(run.meta["options"]["seeds"])
    return [read_predictions(run.path / _predictions_file(split, seed)) for seed in seeds]


def write_run(
    path: StrPath,
    model: bytes,
    extractor: Extractor,
    predictions: Mapping[str, Sequence[Predictions]],
    meta: dict[str, Any],
) -> Run:
    header = {"feature_set": FEATURE_SET, "splits": list(predictions)} | meta
    with RUNS.create(path, header) as folder:
        (folder / _MODEL).write_bytes(model)
        header |= _write_extractor(folder, extractor)
        for split, seeds in predictions.items():
            for seed, each in enumerate(seeds):
                lines = conll_lines(each.tokens, each.gold, each.predicted)
                write_text(folder / _predictions_file(split, seed), lines)
        write_json(
            folder / _METRICS, {split: _metrics(seeds) for split, seeds in predictions.items()}
        )
    return open_run(path)


def _write_extractor(folder: Path, extractor: Extractor) -> dict[str, Any]:
    """Returns the entries of meta.json that list its files."""
    listed: dict[str, Any] = {"clusters": [], "translations": [], "gazetteers": []}
    for number, table in enumerate(extractor.lookups.clusters):
        listed["clusters"].append(f"clusters.{number}.tsv")
        rows = [f"{word}\t{clusters}\n" for word, clusters in table.items()]
        write_text(folder / listed["clusters"][-1], ["".join(rows)])
    for number, translations in enumerate(extractor.lookups.translations):
        listed["translations"].append(f"translations.{number}.tsv")
        write_text(folder / listed["translations"][-1], translation_lines(translations))
    for number, gazetteer in enumerate(extractor.gazetteers):
        listed["gazetteers"].append(f"gazetteer.{number}.json")
        write_json(folder / listed["gazetteers"][-1], gazetteer.types_of)
    return listed


def _read_extractor(folder: Path, meta: dict[str, Any]) -> Extractor:
    lookups = Lookups(
        [{row[0]: row[1] for row in read_rows(folder / name)} for name in meta["clusters"]],
        [read_translations(folder / name) for name in meta["translations"]],
    )
    names = (json.loads((folder / name).read_bytes()) for name in meta["gazetteers"])
    return Extractor(lookups, list(map(Gazetteer, names)))


def _predictions_file(split: str, seed: int) -> str:
    return f"{split}.predictions{f'.{seed + 1}' if seed else ''}.conll"


def _metrics(seeds: Sequence[Predictions]) -> dict[str, Any]:
    scores = [asdict(score(each)) for each in seeds]
    means = {key: fmean(each[key] for each in scores) for key in ("precision", "recall", "f1")}
    return means | {"seeds": scores}
