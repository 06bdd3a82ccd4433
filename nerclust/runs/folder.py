"""Run folders: a trained tagger with all that it looks up, its predictions and its scores."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

import numpy as np

from nerclust.documents.document import Document
from nerclust.documents.iob import tagged_sentences
from nerclust.errors import DataError
from nerclust.evaluation.curve import Point
from nerclust.evaluation.mistakes import name_of
from nerclust.evaluation.predictions import read_predictions, write_predictions
from nerclust.evaluation.scores import Score, Scores, score
from nerclust.features.group import spellings_in
from nerclust.features.registry import load_groups, save_groups
from nerclust.io.files import StrPath, write_text
from nerclust.io.folders import FolderFormat, write_json
from nerclust.io.json_text import json_line
from nerclust.report.plots import can_plot, plot_curve
from nerclust.tokenization.learned import from_counts
from nerclust.tokenization.tokenizer import Tokenizer, by_rules

if TYPE_CHECKING:  # These load numba, which scores do not need.
    from nerclust.features.glossary import Glossary
    from nerclust.taggers.crf import Tagger
    from nerclust.training.trainer import Trained, Trainer

RUNS = FolderFormat("runs", 3, results="*.predictions*.conll")
_METRICS, _TOKENIZER, _NAMES = "metrics.json", "tokenizer.json", "names.json"
_WORDS, _GLOSSARY = "words.npy", "features.json"
CURVE = "curve.png"
_TRAINING = "training"  # the one key of metrics.json that is not a split


def write_run(
    path: StrPath,
    trainer: "Trainer",
    seeds: Sequence["Trained"],
    training: Sequence[Document],
    meta: dict[str, Any],
    earlier: "Glossary | None" = None,
) -> None:
    """Keep the first seed's model, and everyone's predictions and losses.

    The `training` documents have their tokens. `earlier` is from the run that this one adapts.
    """
    from nerclust.features.glossary import glossary_of

    splits, cascade = sorted(seeds[0].predictions), seeds[0].cascade
    header = {"splits": splits, **meta, "language": trainer.tokenizer.language}
    header["nestings"] = sorted(cascade.nestings)
    names = {_name_hash(name_of(span.text)) for document in training for span in document.spans}
    with RUNS.create(path, header) as folder:
        cascade.save(folder)
        write_text(folder / _TOKENIZER, [json_line(_tokenizer_record(trainer.tokenizer))])
        np.save(folder / _WORDS, trainer.normalizer.common_words)
        if weights := cascade.layers[0].state_weights():
            glossary = glossary_of(
                trainer.featurizer, trainer.normalizer, *weights, training, earlier
            )
            write_text(folder / _GLOSSARY, [json_line(glossary._asdict())])
        write_text(folder / _NAMES, [json_line(sorted(names))])
        header["feature_groups"] = save_groups(trainer.featurizer.groups, folder)
        metrics: dict[str, Any] = {}
        for split in splits:
            for number, seed in enumerate(seeds):
                write_predictions(
                    folder / _predictions_file(split, number), seed.predictions[split]
                )
            metrics[split] = _metrics([score(seed.predictions[split]) for seed in seeds])
        histories = (seed.cascade.layers[0].history for seed in seeds)
        metrics[_TRAINING] = [history._asdict() for history in histories if history]
        write_json(folder / _METRICS, metrics)
        if "curve" in meta and can_plot():
            plot_curve(folder / CURVE, [Point(**point) for point in meta["curve"]])


def describe_input(paths: Sequence[StrPath], documents: Sequence[Document]) -> dict[str, object]:
    sentences = tagged_sentences(documents)
    content = json.dumps([(sentence.tokens, sentence.tags) for sentence in sentences])
    checksum = hashlib.sha256(content.encode()).hexdigest()
    names = ", ".join(Path(path).name for path in paths)
    return {"file": names, "sentences": len(sentences), "content_sha256": checksum}


def load_tagger(folder: Path, meta: dict[str, Any]) -> "Tagger":
    """`meta` is from `RUNS.open`, which has checked the files."""
    from nerclust.crf.cascade import Cascade
    from nerclust.features.featurizer import Featurizer
    from nerclust.taggers.crf import Tagger
    from nerclust.tokenization.normalizer import Normalizer

    meta, is_old = _migrated(meta), meta["format_version"] < 3
    groups = load_groups(meta["feature_groups"], folder)
    normalizer = Normalizer(
        spellings_in(groups), np.zeros(0, np.int64) if is_old else np.load(folder / _WORDS)
    )
    nestings = set(map(tuple, meta.get("nestings", ())))
    cascade = Cascade.load(folder, meta["files"], meta["learner"], nestings)
    return Tagger(_load_tokenizer(folder, meta), normalizer, Featurizer(groups), cascade, is_old)


def _tokenizer_record(tokenizer: Tokenizer) -> dict[str, Any]:
    return {"version": 2, "language": tokenizer.language, "counts": [*tokenizer.counts.items()]}


def _load_tokenizer(folder: Path, meta: dict[str, Any]) -> Tokenizer:
    """A run of version 1 has none of its own, and tokenises by the German rules."""
    if _TOKENIZER not in meta["files"]:
        return by_rules("de")
    stored = json.loads((folder / _TOKENIZER).read_bytes())
    if stored["version"] == 1:
        return from_counts(stored["language"], stored["dots"], stored["signs"])
    if stored["version"] != 2:
        raise DataError(f"{folder}: needs a later version of the tokeniser; upgrade nerclust")
    return Tokenizer(stored["language"], dict(stored["counts"]))


def stored_glossary(folder: Path, meta: dict[str, Any]) -> "Glossary | None":
    from nerclust.features.glossary import Glossary

    if _GLOSSARY not in meta["files"]:
        return None
    return Glossary(**json.loads((folder / _GLOSSARY).read_bytes()))


def load_glossary(folder: Path, meta: dict[str, Any], tagger: "Tagger") -> "Glossary":
    """An older run holds the names of all its features, and the words of all its tables."""
    from nerclust.crf.learners.crfsuite_internals import unpacked
    from nerclust.features.glossary import Glossary
    from nerclust.features.lookup import LookupGroup

    if stored := stored_glossary(folder, meta):
        return stored
    if "model.npz" in meta["files"]:
        with np.load(folder / "model.npz") as arrays:
            names = arrays["features"].tobytes().split(b"\xff")[:-1]
    else:
        names = unpacked((folder / "model.crfsuite").read_bytes())[0]
    examples: dict[str, list[str]] = {}
    for group in (group for group in tagger.featurizer.groups if isinstance(group, LookupGroup)):
        group.frequent = getattr(group, "table", ())
        examples |= group.examples()
    return Glossary(list(map(bytes.decode, names)), examples)


def training_names(path: StrPath, meta: dict[str, Any]) -> Callable[[str], bool] | None:
    """A test of whether a name was in the training data. A run of version 1 cannot tell."""
    if _NAMES not in meta["files"]:
        return None
    names = json.loads(Path(path, _NAMES).read_bytes())
    hashes = set(map(_name_hash, names) if meta["format_version"] < 3 else names)
    return lambda name: _name_hash(name) in hashes


def _name_hash(name: str) -> str:
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:12]


def read_scores(folder: Path) -> dict[str, list[Scores]]:
    """For each split, the scores of each seed."""
    return {
        split: list(map(_stored_scores, metrics["seeds"]))
        for split, metrics in json.loads((folder / _METRICS).read_bytes()).items()
        if split != _TRAINING
    }


def _stored_scores(stored: dict[str, Any]) -> Scores:
    types = {name: Score(**row) for name, row in stored["types"].items()}
    layered = Score(**stored["layered"]) if stored.get("layered") else None
    return replace(Scores(**stored), types=types, layered=layered)


def stored_predictions(folder: Path, meta: dict[str, Any], split: str) -> list[list[Document]]:
    if split not in meta["splits"]:
        raise DataError(f"{folder}: has no {split} predictions; train it with --{split}")
    seeds = range(meta["options"]["seeds"])
    paths = [folder / _predictions_file(split, seed) for seed in seeds]
    if not all(map(Path.exists, paths)):
        raise DataError(f"{folder}: its {split} predictions have been removed; train it again")
    return list(map(read_predictions, paths))


def _migrated(meta: dict[str, Any]) -> dict[str, Any]:
    """Version 1 names no learner and no feature groups, as all its runs have the same ones."""
    if meta["format_version"] > 1:
        return meta

    def listed(name: str, files: Sequence[str]) -> list[dict[str, Any]]:
        return [{"name": name, "file": file, "number": number} for number, file in enumerate(files)]

    groups = [
        {"name": "spelling"},
        *listed("clusters", meta["clusters"]),
        *listed("translations", meta["translations"]),
        {"name": "context"},
        *listed("gazetteer", meta["gazetteers"]),
    ]
    return meta | {"learner": "crfsuite", "feature_groups": [g | {"version": 1} for g in groups]}


def _predictions_file(split: str, seed: int) -> str:
    return f"{split}.predictions{f'.{seed + 1}' if seed else ''}.conll"


def _metrics(seeds: Sequence[Scores]) -> dict[str, Any]:
    rows = list(map(asdict, seeds))
    means = {key: fmean(row[key] for row in rows) for key in ("precision", "recall", "f1")}
    return means | {"seeds": rows}
