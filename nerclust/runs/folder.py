"""Run folders: a trained tagger with all that it looks up, its predictions and its scores."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from statistics import fmean
from typing import TYPE_CHECKING, Any

import numpy as np

from nerclust.documents.document import Document
from nerclust.errors import DataError
from nerclust.evaluation.mistakes import name_of
from nerclust.evaluation.predictions import parse_predictions, predictions_text
from nerclust.evaluation.scores import Score, Scores, score
from nerclust.features.registry import load_groups, save_groups
from nerclust.io.folders import FolderFormat
from nerclust.io.json_text import json_line
from nerclust.io.stored import Files, NewFiles, npy_bytes, npz_bytes, read_npy, read_npz
from nerclust.tokenization.learned import from_counts
from nerclust.tokenization.tokenizer import Tokenizer, by_rules

if TYPE_CHECKING:  # These load numba, which scores do not need.
    from nerclust.crf.learners.learner import History
    from nerclust.features.glossary import Glossary
    from nerclust.taggers.crf import CrfStep

RUNS = FolderFormat("runs", 3, results="*.predictions*.conll")
_METRICS, _TOKENIZER, _NAMES = "metrics.json", "tokenizer.json", "names.json"
_WORDS, _GLOSSARY, _SPLITTER = "words.npy", "features.json", "splitter.npz"
CURVE = "curve.png"
_TRAINING = "training"  # the one key of metrics.json that is not a split


def save_crf(
    crf: "CrfStep", training: Sequence[Document], earlier: "Glossary | None", files: NewFiles
) -> dict[str, Any]:
    """Add a CRF to the files of a run, and return what meta.json must say about it.

    The `training` documents have their tokens. `earlier` is from the run that this one adapts.
    """
    from nerclust.features.glossary import glossary_of

    tokenizer, normalizer, featurizer = crf.frontend
    crf.cascade.save(files)
    _save_tokenizer(tokenizer, files)
    files[_WORDS] = npy_bytes(normalizer.common_words)
    if weights := crf.cascade.layers[0].state_weights():
        glossary = glossary_of(featurizer, normalizer, *weights, training, earlier)
        files[_GLOSSARY] = json_line(glossary._asdict()).encode()
    texts = {span.text for document in training for span in document.spans}
    names = {_name_hash(name_of(text)) for text in texts}
    files[_NAMES] = json_line(sorted(names)).encode()
    return {
        "language": tokenizer.language,
        "nestings": sorted(crf.cascade.nestings),
        "feature_groups": save_groups(featurizer.groups, files),
    }


def save_results(
    histories: Sequence["History | None"],
    predictions: Mapping[str, Sequence[list[Document]]],
    keep_text: bool,
    files: NewFiles,
) -> None:
    """Add each seed's losses, and its predictions and scores for each split."""
    metrics: dict[str, Any] = {}
    for split, of_seeds in sorted(predictions.items()):
        for number, documents in enumerate(of_seeds):
            files[_predictions_file(split, number)] = predictions_text(
                documents, keep_text
            ).encode()
        metrics[split] = _metrics(list(map(score, of_seeds)))
    metrics[_TRAINING] = [history._asdict() for history in histories if history]
    files[_METRICS] = f"{json.dumps(metrics, indent=2)}\n".encode()


def load_crf(files: Files, meta: dict[str, Any]) -> "CrfStep":
    """The CRF of a run of any format version, whose files have been checked."""
    from nerclust.crf.cascade import Cascade
    from nerclust.crf.frontend import Frontend
    from nerclust.taggers.crf import CrfStep

    meta, is_old = _migrated(meta), meta["format_version"] < 3
    groups = load_groups(meta["feature_groups"], files)
    words = np.zeros(0, np.int64) if is_old else read_npy(files, _WORDS)
    cascade = Cascade.load(files, meta["learner"], set(map(tuple, meta.get("nestings", ()))))
    crf = CrfStep(Frontend.of(_load_tokenizer(files), groups, words), cascade, is_old)
    crf.identity = meta["files"]
    return crf


def _save_tokenizer(tokenizer: Tokenizer, files: NewFiles) -> None:
    """Version 3 has a splitter, so that a release which would ignore that refuses the run."""
    record = {"version": 2, "language": tokenizer.language, "counts": [*tokenizer.counts.items()]}
    if tokenizer.splitter:
        record["version"], files[_SPLITTER] = 3, npz_bytes(tokenizer.splitter.arrays())
    files[_TOKENIZER] = json_line(record).encode()


def _load_tokenizer(files: Files) -> Tokenizer:
    """A run's tokeniser. A run of version 1 has none, and tokenises by the German rules."""
    if _TOKENIZER not in files:
        return by_rules("de")
    stored = json.loads(files[_TOKENIZER])
    if stored["version"] == 1:
        return from_counts(stored["language"], stored["dots"], stored["signs"])
    if stored["version"] not in (2, 3):
        raise DataError("the run needs a later version of the tokeniser; upgrade nerclust")
    tokenizer = Tokenizer(stored["language"], dict(stored["counts"]))
    if _SPLITTER not in files:
        return tokenizer
    from nerclust.tokenization.splitter import Splitter

    return replace(tokenizer, splitter=Splitter.of_arrays(read_npz(files[_SPLITTER])))


def stored_glossary(files: Files) -> "Glossary | None":
    from nerclust.features.glossary import Glossary

    return Glossary(**json.loads(files[_GLOSSARY])) if _GLOSSARY in files else None


def load_glossary(files: Files, crf: "CrfStep") -> "Glossary":
    """The features that `inspect` may name. An older run names all, and has its tables' words."""
    from nerclust.crf.learners.crfsuite_internals import unpacked
    from nerclust.features.glossary import Glossary
    from nerclust.features.lookup import LookupGroup

    if stored := stored_glossary(files):
        return stored
    if "model.npz" in files:
        names = read_npz(files["model.npz"])["features"].tobytes().split(b"\xff")[:-1]
    else:
        names = unpacked(files["model.crfsuite"])[0]
    examples: dict[str, list[str]] = {}
    for group in (group for group in crf.frontend.groups if isinstance(group, LookupGroup)):
        group.frequent = getattr(group, "table", ())
        examples |= group.examples()
    return Glossary(list(map(bytes.decode, names)), examples)


def training_names(files: Files, meta: dict[str, Any]) -> Callable[[str], bool] | None:
    """A test of whether a name was in the training data. A run of version 1 cannot tell."""
    if _NAMES not in files:
        return None
    names = json.loads(files[_NAMES])
    hashes = set(map(_name_hash, names) if meta["format_version"] < 3 else names)
    return lambda name: _name_hash(name) in hashes


def _name_hash(name: str) -> str:
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:12]


def read_scores(files: Files) -> dict[str, list[Scores]]:
    """For each split, the scores of each seed."""
    return {
        split: list(map(_stored_scores, metrics["seeds"]))
        for split, metrics in json.loads(files[_METRICS]).items()
        if split != _TRAINING
    }


def _stored_scores(stored: dict[str, Any]) -> Scores:
    types = {name: Score(**row) for name, row in stored["types"].items()}
    layered = Score(**stored["layered"]) if stored.get("layered") else None
    return replace(Scores(**stored), types=types, layered=layered)


def stored_predictions(
    files: Files, meta: dict[str, Any], split: str, name: str
) -> list[list[Document]]:
    """Each seed's predictions for a split. `name` is the run's, for errors."""
    if split not in meta["splits"]:
        raise DataError(f"{name}: has no {split} predictions; train it with --{split}")
    wanted = [_predictions_file(split, seed) for seed in range(meta["options"]["seeds"])]
    if not all(file in files for file in wanted):
        raise DataError(f"{name}: its {split} predictions have been removed, or it is a pickle")
    return [parse_predictions(files[file].decode().split("\n"), file) for file in wanted]


def _migrated(meta: dict[str, Any]) -> dict[str, Any]:
    """Bring a meta.json up to date. Version 1 names no learner and no groups: all are alike."""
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
