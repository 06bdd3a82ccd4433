"""The `mt export` command: write a translation model in other tools' formats."""

from pathlib import Path

from nerclust.data.text.escapes import escaped
from nerclust.errors import UsageError
from nerclust.io.files import StrPath, write_text
from nerclust.io.folders import FolderFormat
from nerclust.translation.arpa import arpa_lines
from nerclust.translation.model import load_model
from nerclust.translation.moses import table_lines

EXPORTS = FolderFormat("Moses files", 1)


def export(model: StrPath, output: StrPath) -> None:
    """Write the tables in Moses's text format, and the language models in ARPA, to a folder."""
    if Path(output).resolve().is_relative_to(Path(model).resolve()):
        raise UsageError(f"{output} lies inside the model; choose another output")
    EXPORTS.check_output(output)
    loaded = load_model(model)
    with EXPORTS.create(output, {"weights": loaded.settings.weights}) as folder:
        for name, reordering in ("phrase-table", False), ("reordering-table", True):
            write_text(folder / name, table_lines(loaded.table, loaded.settings.share, reordering))
        for number, reader in enumerate(loaded.readers, 1):
            write_text(folder / f"lm.{number}.arpa", arpa_lines(reader.model))
            if reader.cluster_of:
                rows = (f"{escaped(word)}\t{each}\n" for word, each in reader.cluster_of.items())
                write_text(folder / f"lm.{number}.classes", rows)
