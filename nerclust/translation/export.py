"""The `mt export` command: write a translation model in other tools' formats."""

from pathlib import Path

from nerclust.errors import UsageError, log
from nerclust.io.files import StrPath, write_text
from nerclust.io.folders import FolderFormat
from nerclust.text.escapes import escaped
from nerclust.translation.arpa import arpa_lines
from nerclust.translation.features import (
    AFTER,
    COPIED,
    DISTORTION,
    LANGUAGE_MODELS,
    PHRASES,
    SHARED,
    WORDS,
)
from nerclust.translation.model import TranslationModel, load_model
from nerclust.translation.moses import table_lines

EXPORTS = FolderFormat("Moses files", 1)


def export(model: StrPath, output: StrPath) -> None:
    """Write the tables in Moses's text format, the language models in ARPA, and a moses.ini.

    Args:
        model: A folder from `train`.
        output: The folder to write.

    >>> export(translator, "moses")
    >>> Path("moses/phrase-table").exists()
    True
    """
    if Path(output).resolve().is_relative_to(Path(model).resolve()):
        raise UsageError(f"{output} lies inside the model; choose another output")
    EXPORTS.check_output(output)
    loaded = load_model(model)
    with EXPORTS.create(output, {"weights": loaded.settings.weights}) as folder:
        for name, reordering in ("phrase-table", False), ("reordering-table", True):
            write_text(folder / name, table_lines(loaded.table, loaded.settings.share, reordering))
        write_text(folder / "moses.ini", [_configuration(loaded)])
        if any(reader.cluster_of for reader in loaded.readers):
            log.warning("moses.ini leaves out the language models over classes, which need factors")
        for number, reader in enumerate(loaded.readers, 1):
            write_text(folder / f"lm.{number}.arpa", arpa_lines(reader.model))
            if reader.cluster_of:
                rows = (f"{escaped(word)}\t{each}\n" for word, each in reader.cluster_of.items())
                write_text(folder / f"lm.{number}.classes", rows)


def _configuration(model: TranslationModel) -> str:
    """Moses counts words and distortion as negative numbers, so their weights change sign.

    It gives each unknown word -100, where we count 1. Paths are relative to the folder.
    """
    weights, limit = model.settings.weights, model.settings.distortion_limit
    values = list(weights.values())
    translation = [*values[:PHRASES], *[values[SHARED]] * (model.table.scores.shape[1] > 1)]
    factors = "input-factor=0 output-factor=0"
    features = {
        "UnknownWordPenalty0": ("UnknownWordPenalty", [values[COPIED] / -100]),
        "WordPenalty0": ("WordPenalty", [-values[WORDS]]),
        "PhrasePenalty0": ("PhrasePenalty", [values[PHRASES]]),
        "TranslationModel0": (
            f"PhraseDictionaryMemory num-features={len(translation)} path=phrase-table {factors}",
            translation,
        ),
        "LexicalReordering0": (
            "LexicalReordering num-features=6 type=wbe-msd-bidirectional-fe-allff "
            f"path=reordering-table {factors}",
            values[AFTER:LANGUAGE_MODELS],
        ),
        "Distortion0": ("Distortion", [-values[DISTORTION]]),
    }
    for number, reader in enumerate(model.readers):
        if not reader.cluster_of:
            line = f"KENLM factor=0 path=lm.{number + 1}.arpa"
            features[f"LM{number}"] = line, [values[LANGUAGE_MODELS + number]]
    sections = {
        "input-factors": ["0"],
        "mapping": ["0 T 0"],
        "distortion-limit": [str(-1 if limit is None else limit)],
        "feature": [f"{line} name={name}" for name, (line, _) in features.items()],
        "weight": [
            f"{name}= {' '.join(f'{w:.6g}' for w in each)}" for name, (_, each) in features.items()
        ],
    }
    return "\n".join(
        f"[{name}]\n" + "".join(f"{line}\n" for line in lines) for name, lines in sections.items()
    )
