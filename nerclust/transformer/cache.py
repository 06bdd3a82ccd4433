"""Keep the states of sentences, in memory or in a folder."""

import sqlite3
import weakref
import zlib
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

from nerclust.errors import DataError, log
from nerclust.io.files import StrPath

_SECONDS = 600  # to wait for another command that writes
_DAMAGED = sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB
_CHECK = 4  # bytes before each value


class StateCache:
    """Bytes under keys. They outlast a kill, and whatever is damaged counts as absent.

    Commands may share a folder, but threads take turns.
    """

    def __init__(self, folder: StrPath | None) -> None:
        self._path = Path(folder, "states.sqlite") if folder else None
        if self._path:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.touch(mode=0o600)  # States give their words away.
        self._connect()
        self.put({})  # A cache that cannot be used fails now.

    def get(self, keys: Collection[bytes]) -> dict[bytes, bytes]:
        """The values of those keys that have a whole one."""
        query = "select cast(value as blob) from states where key = ? and value is not null"
        rows = self._attempt(
            lambda: [(key, row) for key in keys for (row,) in self._database.execute(query, [key])]
        )
        values = ((key, row[:_CHECK], row[_CHECK:]) for key, row in rows)
        return {key: value for key, check, value in values if check == _check(key, value)}

    def put(self, values: Mapping[bytes, bytes]) -> None:
        query = "insert or replace into states values (?, ?)"
        rows = [(key, _check(key, value) + value) for key, value in values.items()]
        self._attempt(lambda: self._database.executemany(query, rows))

    def _connect(self) -> None:
        try:
            self._database = sqlite3.connect(
                self._path or ":memory:", _SECONDS, check_same_thread=False
            )
        except sqlite3.Error as error:
            raise DataError(f"{self._path}: {error}; give another --cache") from None
        weakref.finalize(self, self._database.close)

    def _attempt(self, work: Callable[[], Any], may_empty: bool = True) -> Any:
        """Do the work in one transaction. A damaged file is emptied first."""
        try:
            with self._database:
                self._database.execute("create table if not exists states (key primary key, value)")
                return work()
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if not (may_empty and self._path and code in _DAMAGED):
                raise DataError(
                    f"{self._path}: {error}; delete it, or give another --cache"
                ) from None
        log.info(f"{self._path}: is damaged, so its states are computed again")
        self._database.close()
        self._path.write_bytes(b"")
        self._connect()
        return self._attempt(work, may_empty=False)


def _check(key: bytes, value: bytes) -> bytes:
    """It covers the key too, so that no sentence gets the states of another."""
    return zlib.crc32(value, zlib.crc32(key)).to_bytes(_CHECK)
