"""Programs that follow the docs of a release keep working. `examples/` has those examples.

Change an example only together with an upgrade step in CHANGELOG.md.
"""

from pathlib import Path

import numpy as np
import pytest

import nerclust
from tests.helpers import write, write_lines

EXAMPLES = Path(__file__).parent / "examples"


@pytest.mark.parametrize("name", ["commands.txt", "commands-0.3.txt"])
def test_the_commands_run(command, sample_here, name):
    words, random = sorted({*Path("text.de").read_text("utf-8").split()}), np.random.default_rng(0)
    write_lines("words.vec", (" ".join([word, *map(str, random.normal(size=4))]) for word in words))
    Path("inbox").mkdir()
    write("inbox/letter.txt", "Er wohnt in Hamburg .\n")
    write("parties.tsv", "Hamburg\tLOC\n")
    for line in (EXAMPLES / name).read_text().splitlines():
        outcome = command(*line.split())
        assert outcome.code == 0, f"{line}: {outcome.err}"


def test_the_python_runs(sample_here, capsys):
    nerclust.train_ner("train.conll", "run")
    names = {}
    exec((EXAMPLES / "python.txt").read_text("utf-8"), names)
    printed = capsys.readouterr().out
    assert "B-LOC" in printed
    assert printed.endswith("Hamburg,)\n")
    assert isinstance(names["entities"][0], nerclust.Span)
    assert names["search"].best_score_ > 0.4


def test_the_python_of_version_0_3_runs(sample_here):
    names = {}
    exec((EXAMPLES / "python-0.3.txt").read_text("utf-8"), names)
    assert [span.text for span in names["tagged"][-1].predicted] == ["Bonn"]
