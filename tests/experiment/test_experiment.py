import csv
import shutil
from pathlib import Path
from statistics import fmean

import pytest

import nerclust
from nerclust.experiment import steps
from nerclust.experiment.plan import _File
from nerclust.io.toml import read_toml
from tests.helpers import contents, write

PLAN = """
[ner]
train = "train.conll"
dev = "dev.conll"
test = "test.conll"

[grid]
recipe = "paper"
k = 8
beta = 0.1
min_association = [0.1, 0.6]

[baselines]
"=<b>_&" = "table.tsv"

[[rows]]
name = "En-De"
files = ["parallel.de", "parallel.en"]
"""


@pytest.fixture(scope="module")
def data(sample, tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    for name in "parallel.de", "parallel.en":
        shutil.copy(sample / name, folder)
    sentences = (sample / "train.conll").read_text("utf-8").split("\n\n")
    for number, split in enumerate(["train", "dev", "test"]):
        write(folder / f"{split}.conll", "\n\n".join(sentences[number::3]))
    write(folder / "table.tsv", "in\t1\nder\t2\n")
    write(folder / "plan.toml", PLAN)
    return folder


@pytest.fixture(scope="module")
def finished(data):
    return nerclust.run_experiment(data / "plan.toml", data / "out", threads=1)


def outputs(folder):
    return contents(folder, "*.*")


def stamps(folder):
    return {path.name: path.stat().st_mtime_ns for path in Path(folder).glob("steps/*-*")}


def test_cells_are_what_the_separate_commands_give(data, finished):
    (row,) = finished.rows
    refined = [trial for trial in row.trials if trial.column == "refined"]
    assert [trial.setting.min_association for trial in refined] == [0.1, 0.6]
    best = max(refined, key=lambda trial: trial.f1).setting
    assert row.chosen["refined"] == best
    files = [data / "parallel.de", data / "parallel.en"]
    clusters = nerclust.cluster(
        files, "c", recipe="paper", k=8, beta=0.1, min_association=best.min_association
    )
    run = nerclust.train_ner(
        data / "train.conll",
        "r",
        dev=data / "dev.conll",
        test=data / "test.conll",
        clusters=clusters,
        seeds=1,
    )
    for split, (scores,) in run.scores.items():
        assert row.cells[split]["refined"].f1 == pytest.approx(scores.f1)


def test_a_cell_is_repeated_over_k_and_samples_of_the_text_and_drawn_against_labels(data):
    for side in "de", "en":
        lines = (data / f"parallel.{side}").read_text("utf-8").splitlines(keepends=True)
        write(f"half.{side}", "".join(lines[::2]))
    texts = (
        [data / "parallel.de", data / "parallel.en"],
        [Path(f"half.{s}").resolve() for s in ("de", "en")],
    )
    plan = PLAN.replace("k = 8", "k = [6, 8]\nrepeat_k = true").replace("[0.1, 0.6]", "0.1")
    plan = plan.replace("beta = 0.1", "")  # Both ways then take the recipe's.
    plan += f"samples = [{list(map(str, texts[1]))}]\n"
    plan += plan[plan.index("[[rows]]") :].replace("En-De", "Again")
    plan += '[curve]\nsentences = [20, 74]\nrows = "En-De"'
    results = nerclust.run_experiment(write("plan.toml", plan), "out", data=data, threads=1)

    def mean_f1(**options):
        repeats = enumerate((files, k) for files in texts for k in (6, 8))
        return fmean(
            nerclust.train_ner(
                data / "train.conll",
                "run",
                dev=data / "dev.conll",
                clusters=nerclust.cluster(files, "clusters", recipe="paper", k=k, **options),
                seed=seed,
            )
            .scores["dev"][0]
            .f1
            for seed, (files, k) in repeats
        )

    cell, bilingual = results.rows[0].cells["dev"]["refined"], mean_f1()
    assert (cell.f1, cell.gain) == pytest.approx((bilingual, bilingual - mean_f1(beta=0)))
    assert cell.low < cell.gain < cell.high
    average = results.average["dev"]["refined"]  # A second row with the same runs proves no more.
    assert (average.gain, average.low) == pytest.approx((cell.gain, cell.low), abs=0.3)
    few, whole = (point.cells["dev"]["refined"] for point in results.curve)
    assert few.f1 < whole.f1 == pytest.approx(cell.f1)
    assert f"{cell.low:+.2f} to {cell.high:+.2f}" in Path("out/table.md").read_text("utf-8")
    assert Path("out/gain-against-labels.png").exists()


def test_only_chosen_settings_are_scored_on_test(data, finished):
    runs, tests = (list((data / "out/steps").glob(f"{kind}-*")) for kind in ("run", "test"))
    assert (len(runs), len(tests)) == (2 + 5, 2 + 4)
    assert all(nerclust.open_run(run).meta["splits"] == ["dev"] for run in runs)


def test_every_format_has_the_figures_and_keeps_names_as_text(data, finished):
    files = {
        name: content.decode(errors="replace") for name, content in outputs(data / "out").items()
    }
    figure = f"{finished.rows[0].cells['test']['refined'].f1:.2f}"
    names = {
        "md": r"=\<b\>\_\&",
        "tex": r"=\textless{}b\textgreater{}\_\&",
        "html": "=&lt;b&gt;_&amp;",
    }
    for suffix, name in names.items():
        assert name in files[f"table.{suffix}"]
        assert figure in files[f"table.{suffix}"]
    rows = list(csv.DictReader(files["table.csv"].splitlines()))
    assert (rows[2]["row"], rows[-1]["f1"]) == ("'=<b>_&", figure)
    assert "PNG" in files["f1-against-beta.png"][:4]
    assert "PNG" in files["f1-against-e.png"][:4]


def test_an_interrupted_experiment_resumes_and_gives_the_same_table(data, finished, monkeypatch):
    train_ner = steps.train_ner

    def train_three(**options):
        if len(list(Path().glob("out/steps/run-*"))) == 3:
            raise KeyboardInterrupt
        train_ner(**options)

    with monkeypatch.context() as patch:
        patch.setattr(steps, "train_ner", train_three)
        with pytest.raises(KeyboardInterrupt):
            nerclust.run_experiment(data / "plan.toml", "out", threads=1)
    before = stamps("out")
    nerclust.run_experiment(data / "plan.toml", "out", threads=2)
    assert before.items() < stamps("out").items()
    assert outputs("out") == outputs(data / "out")


def test_dask_gives_the_same_table(data, finished, client):
    nerclust.run_experiment(data / "plan.toml", "out", scheduler=client.scheduler.address)
    assert outputs("out") == outputs(data / "out")


def test_a_dry_run_lists_only_what_a_changed_plan_adds(command, data, finished):
    arguments = "experiment", "plan.toml", "--data", data, "--dry-run", "-o"
    write("plan.toml", PLAN)
    assert command(*arguments, data / "out").out == "Nothing is left.\n"
    assert command(*arguments, "new").out.count("cluster  ") == 5
    assert not Path("new").exists()
    write("plan.toml", PLAN.replace("0.6", "0.3"))
    cluster, train, _ = command(*arguments, data / "out").out.splitlines()
    assert cluster == "cluster  En-De: paper, K 8, beta 0.1, e 0.3"
    assert train.endswith("e 0.3, each seed")


def test_the_terminal_shows_the_table(command, data, finished):
    lines = command("experiment", data / "plan.toml", "-o", data / "out").out.splitlines()
    assert lines[2].startswith("No clusters")
    assert f"{finished.rows[0].cells['dev']['beta 0'].f1:.2f}" in lines[4]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("k = 8", "k = ", "line 9"),
        ("k = 8", "kk = 8", "grid.kk: unknown key"),
        ("k = 8", 'k = "8"', "grid.k[1]: Input should be a valid integer"),
        ("k = 8", "k = 1", "-k must be from 2"),
        ("beta = 0.1", "beta = 0", "need a value above 0"),
        ("k = 8", "k = [8, 8]\nrepeat_k = true", "several values of k"),
        ("[baselines]", '[curve]\nsentences = 999\nrows = "En-De"\n[baselines]', "has only"),
        ("[baselines]", '[curve]\nsentences = 9\nrows = "De"\n[baselines]', "choose from En-De"),
        ('"paper"', '"papre"', "choose from ner"),
        ('dev = "dev.conll"', "", "ner.dev: Field required"),
        ("test.conll", "tset.conll", "tset.conll does not exist"),
        ("test.conll", "parallel.de", "parallel.de:"),
        ('"parallel.en"', '"en=table.tsv"', "has 360 lines and"),
        (', "parallel.en"', "", "row En-De: it has no bitext"),
        ('"parallel.en"', '"ted1999:de-en.en"', "neither a file nor one of the corpora"),
        ('"En-De"', '"No clusters"', "two rows are called"),
    ],
)
def test_a_mistake_is_reported_before_anything_runs(command, data, old, new, message):
    plan = write("plan.toml", PLAN.replace(old, new))
    outcome = command("experiment", plan, "--data", data, "-o", "out")
    assert (outcome.code, Path("out").exists()) == (1, False)
    assert message in outcome.err


def test_another_folder_is_not_written_to(command, data):
    write("table.md", "mine")
    assert "not an experiment's folder" in command("experiment", data / "plan.toml", "-o", ".").err


@pytest.mark.parametrize("name", ["paper", "germeval"])
def test_the_shipped_plans_have_the_papers_five_pairs(name):
    plan = read_toml(Path(__file__).parents[2] / f"eval/plans/{name}.toml", _File)
    assert [row.name[:2] for row in plan.rows if row.average] == ["En", "Fr", "Ar", "Tr", "Ko"]
