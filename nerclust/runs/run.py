"""`Run`, a trained tagger with its scores."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nerclust.errors import UsageError, kind_of
from nerclust.evaluation.scores import Scores
from nerclust.formats.in_memory import checked_path
from nerclust.io.files import StrPath, StrPaths, is_path
from nerclust.io.stored import Files
from nerclust.runs.folder import RUNS, load_crf, read_scores
from nerclust.taggers.tagger import Tagger

if TYPE_CHECKING:
    from nerclust.taggers.crf import CrfStep


class Run(Tagger):
    """A trained tagger, from `train_ner` or `open_run`. It can stand wherever its path can.

    Threads may share it. Its pickle holds the whole tagger, and so tags on other machines too.

    Attributes:
        path: Its folder, or None while it is only in memory.
        meta: The content of its meta.json.
    """

    cache: StrPath | None = None  # for its encoder
    threads: int | None = None

    def __init__(self, path: Path | None, meta: dict[str, Any], files: Files) -> None:
        self.path, self.meta, self.files = path, meta, files
        self.name = str(path or "<run>")

    def __repr__(self) -> str:
        return f"Run(path={self.path!r})"

    def __fspath__(self) -> str:
        if self.path is None:
            raise UsageError("this run has no folder; use the one that `run.save(path)` returns")
        return str(self.path)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the files that tagging needs, and so no predictions. The copy has no folder."""
        files = {name: self.files[name] for name in RUNS.needed_files(self.meta)}
        return Run, (None, self.meta, files), {"later": self.later}

    @property
    def scores(self) -> dict[str, list[Scores]]:
        """For `dev` and `test`, if they were given, the scores of each seed."""
        return read_scores(self.files)

    def save(self, path: StrPath) -> "Run":
        """Write a run folder, and return the run that it holds. Rules are no part of that.

        Args:
            path: A new folder, or an earlier run's, which is replaced.

        >>> nerclust.train_ner("train.conll").save("saved").path.name
        'saved'
        """
        RUNS.save(path, self.meta, self.files.items())
        return Run(Path(path), RUNS.described(self.meta, self.files), self.files)

    @cached_property  # Two threads may both load it, which does no harm.
    def model(self) -> "CrfStep":  # type: ignore[override]
        """Not public: its first step, which is loaded when it is first needed."""
        from nerclust.features.states import transformers_in
        from nerclust.transformer.transformer import Resources

        crf = load_crf(self.files, self.meta)
        for transformer in transformers_in(crf.frontend.groups):
            transformer.use(Resources(self.cache, self.threads))
        return crf


def open_run(
    path: StrPath,
    *,
    rules: StrPaths = (),
    threshold: float | None = None,
    encoding: str = "utf-8",
    cache: StrPath | None = None,
    threads: int | None = None,
) -> Run:
    """Open a run folder, and check that its files are whole.

    Args:
        path: A folder that this release or an earlier one wrote.
        rules: Files of names and patterns that are always an entity, or never one.
        threshold: Mark every token whose chance of being in an entity is above this.
        encoding: The encoding of the rules.
        cache: If the run has an encoder, a folder that keeps its states for later commands.
        threads: How many cores that encoder uses; by default all.

    >>> open_run(run.path).meta["learner"]
    'adagrad'
    """
    if isinstance(path, Run):  # What it was opened with still holds.
        run = Run(path.path, path.meta, path.files)
        run.later, run.source_files = path.later, path.source_files
        cache, threads = cache or path.cache, threads or path.threads
    elif is_path(path):
        run = Run(Path(checked_path(path, "run")), *RUNS.read(path))
    else:
        raise UsageError(f"expected a run or the path of its folder, not {kind_of(path)}")
    run.cache, run.threads = cache, threads
    return run.add_steps(rules, threshold, encoding)
