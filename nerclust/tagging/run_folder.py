"""Run folders: a trained tagger with all that it looks up, its predictions and its scores."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

from nerclust.errors import DataError
from nerclust.evaluation.predictions import Predictions, read_predictions, write_predictions
from nerclust.evaluation.scores import Score, Scores, score
from nerclust.features.registry import load_groups, save_groups
from nerclust.io.files import StrPath, write_text
from nerclust.io.folders import FolderFormat, write_json
from nerclust.io.json_text import json_line
from nerclust.tagging.learners.learner import History
from nerclust.tagging.learners.registry import learner_named
from nerclust.tokenization.learned import LearnedTokenizer
from nerclust.tokenization.tokenizer import Tokenizer

if TYPE_CHECKING:
    from nerclust.tagging.tagger import Tagger

RUNS = FolderFormat("runs", 2)
_METRICS, _TOKENIZER, _NAMES = "metrics.json", "tokenizer.json", "names.json"
_TRAINING = "training"  # the one key of metrics.json that is not a split
# Keys of meta.json that list the files of each kind of feature group.
_FILE_LISTS = {"clusters": "clusters", "translations": "translations", "gazetteers": "gazetteer"}


def write_run(
    path: StrPath,
    tagger: "Tagger",
    predictions: Mapping[str, Sequence[Predictions]],
    histories: Sequence[History | None],
    names: Collection[str],
    meta: dict[str, Any],
) -> None:
    """`predictions`, for each split, and `histories` have an entry for each seed.

    `names` are the entities of the training data.
    """
    header = {"splits": list(predictions)} | meta
    with RUNS.create(path, header) as folder:
        tagger.model.save(folder)
        tokenizer = {"version": 1, **asdict(tagger.tokenizer)}
        header["language"] = tagger.tokenizer.language
        write_text(folder / _TOKENIZER, [json_line(tokenizer)])
        write_text(folder / _NAMES, [json_line(sorted(names))])
        groups = header["feature_groups"] = save_groups(tagger.encoder.groups, folder)
        header["feature_set"] = max(group["version"] for group in groups)
        for key, name in _FILE_LISTS.items():
            header[key] = [group["file"] for group in groups if group["name"] == name]
        for split, seeds in predictions.items():
            for seed, each in enumerate(seeds):
                write_predictions(folder / _predictions_file(split, seed), each)
        metrics = {split: _metrics(seeds) for split, seeds in predictions.items()}
        training = [history._asdict() for history in histories if history]
        write_json(folder / _METRICS, metrics | {_TRAINING: training})


def load_tagger(path: StrPath) -> "Tagger":
    from nerclust.features.encoder import Encoder  # These load numba, which scores do not need.
    from nerclust.tagging.tagger import Tagger

    meta = _migrated(RUNS.open(path))
    groups = load_groups(meta["feature_groups"], Path(path))
    model = learner_named(meta["learner"]).load(Path(path))
    return Tagger(Encoder(groups), model, load_tokenizer(path, meta))


def load_tokenizer(path: StrPath, meta: dict[str, Any]) -> Tokenizer:
    """A run of version 1 has none of its own, and tokenises by the German rules."""
    if _TOKENIZER not in meta["files"]:
        return Tokenizer("de", whole_emoji=False)
    stored = json.loads(Path(path, _TOKENIZER).read_bytes())
    if stored.pop("version") != 1:
        raise DataError(f"{path}: needs a later version of the tokeniser; upgrade nerclust")
    return LearnedTokenizer(**stored)


def training_names(path: StrPath, meta: dict[str, Any]) -> set[str] | None:
    """A run of version 1 does not have them."""
    return set(json.loads(Path(path, _NAMES).read_bytes())) if _NAMES in meta["files"] else None


def read_scores(folder: Path) -> dict[str, list[Scores]]:
    """For each split, the scores of each seed."""
    return {
        split: [
            Scores(**each | {"types": {name: Score(**row) for name, row in each["types"].items()}})
            for each in metrics["seeds"]
        ]
        for split, metrics in json.loads((folder / _METRICS).read_bytes()).items()
        if split != _TRAINING
    }


def stored_predictions(folder: Path, meta: dict[str, Any], split: str) -> list[Predictions]:
    if split not in meta["splits"]:
        raise DataError(f"{folder}: has no {split} predictions; train it with --{split}")
    seeds = range(meta["options"]["seeds"])
    return [read_predictions(folder / _predictions_file(split, seed)) for seed in seeds]


def _migrated(meta: dict[str, Any]) -> dict[str, Any]:
    """Version 1 names no learner and no feature groups, as all its runs have the same ones."""
    if meta["format_version"] > 1:
        return meta

    def with_files(key: str) -> list[dict[str, Any]]:
        return [
            {"name": _FILE_LISTS[key], "file": file, "number": number}
            for number, file in enumerate(meta[key])
        ]

    groups = [{"name": "spelling"}, *with_files("clusters"), *with_files("translations")]
    groups += [{"name": "context"}, *with_files("gazetteers")]
    return meta | {"learner": "crfsuite", "feature_groups": [g | {"version": 1} for g in groups]}


def _predictions_file(split: str, seed: int) -> str:
    return f"{split}.predictions{f'.{seed + 1}' if seed else ''}.conll"


def _metrics(seeds: Sequence[Predictions]) -> dict[str, Any]:
    scores = [asdict(score(each)) for each in seeds]
    means = {key: fmean(each[key] for each in scores) for key in ("precision", "recall", "f1")}
    return means | {"seeds": scores}
