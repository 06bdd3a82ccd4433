"""Keep the states of sentences, in memory or in a folder."""

import sqlite3
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from nerclust.errors import DataError
from nerclust.io.files import StrPath

_SECONDS = 600  # to wait for another command that writes


class StateCache:
    """What `put` was given outlasts a kill. Commands may share a folder, but threads take turns."""

    def __init__(self, folder: StrPath | None) -> None:
        self._path = Path(folder, "states.sqlite") if folder else ":memory:"
        if isinstance(self._path, Path):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.touch(mode=0o600)  # States give their words away.
        with self._explained():
            self._database = sqlite3.connect(self._path, _SECONDS, check_same_thread=False)
            weakref.finalize(self, self._database.close)
            self._database.execute("create table if not exists states (key primary key, value)")

    def get(self, key: bytes) -> bytes | None:
        with self._explained():
            rows = self._database.execute("select value from states where key = ?", [key])
            return next((value for (value,) in rows.fetchall()), None)

    def put(self, rows: Iterable[tuple[bytes, bytes]]) -> None:
        with self._explained(), self._database:
            self._database.executemany("insert or replace into states values (?, ?)", rows)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise DataError(f"{self._path}: {error}; delete it, or give another --cache") from None
