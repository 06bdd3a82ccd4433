"""Save each finished step of a long job, so that a later run can skip it."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from nerclust.errors import DataError, UsageError, log
from nerclust.io.atomic import locked
from nerclust.io.files import StrPath, check_writable
from nerclust.io.npz import Arrays, load_arrays, save_arrays
from nerclust.version import VERSION

reuse_log = log.getChild("checkpoints")


class Checkpoints:
    """The saved steps of a job. Without a folder, nothing is saved."""

    def __init__(self, folder: Path | None) -> None:
        self._folder, self._reused = folder, set[str]()

    def get(self, name: str, inputs: object, compute: Callable[[], Arrays]) -> Arrays:
        """The result of `compute`, which must depend only on `inputs`, a JSON value."""
        if (path := self._path(name, inputs)) and path.exists():
            if arrays := load_arrays(path):
                if name not in self._reused:
                    reuse_log.info(f"reusing {name} from {self._folder}")
                self._reused.add(name)
                return arrays
            log.warning(f"{path} is damaged, and is made again")
        return self.put(name, inputs, compute())

    def has(self, name: str, inputs: object) -> bool:
        path = self._path(name, inputs)
        return path is not None and path.exists()

    def put(self, name: str, inputs: object, arrays: Arrays) -> Arrays:
        """Save a result that was computed elsewhere, and return it."""
        if path := self._path(name, inputs):
            save_arrays(path, arrays)
        return arrays

    def _path(self, name: str, inputs: object) -> Path | None:
        if self._folder is None:
            return None
        key = hashlib.sha256(json.dumps([VERSION, inputs]).encode()).hexdigest()
        return self._folder / f"{name}.{key[:20]}.npz"


@contextmanager
def open_checkpoints(cache: StrPath | None, output: StrPath | None) -> Iterator[Checkpoints]:
    """Without a `cache`, checkpoints lie beside the output, and stay only if the job is cut off."""
    if cache is not None:
        check_writable(Path(cache) / "checkpoint")
        yield Checkpoints(Path(cache))
        return
    if output is None:
        yield Checkpoints(None)
        return
    target = Path(output).resolve()
    folder = target.with_name(f".{target.name}.checkpoints")
    resuming = folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder, wait=False) as free:
        if free is False:
            raise DataError(f"{output}: another command is making it; wait, or choose another")
        try:
            yield Checkpoints(folder)
        except (DataError, UsageError):  # A lost scheduler or worker only cuts the job off.
            if not resuming:
                shutil.rmtree(folder, ignore_errors=True)
            raise
        shutil.rmtree(folder, ignore_errors=True)


def check_cache(cache: StrPath | None, output: StrPath | None) -> None:
    if cache and output and Path(cache).resolve().is_relative_to(Path(output).resolve()):
        raise UsageError(f"--cache {cache} must lie outside the output, which is replaced whole")
