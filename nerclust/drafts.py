"""Output is made under a hidden name, and then put in place in one step."""

import ctypes
import glob
import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX = ".nerclust-draft-"
_HERE, _EXCHANGE = -100, 2  # AT_FDCWD and RENAME_EXCHANGE of Linux


@contextmanager
def draft_for(target: Path, folder: bool = False) -> Iterator[Path]:
    """Yield an empty file or folder beside `target`, and remove what has its name afterwards.

    A draft is locked while its command lives, so those of killed commands can be cleared away.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    name = target.name[-50:]  # The suffix chooses the compression.
    draft = target.with_name(f"{_PREFIX}{secrets.token_hex(4)}.{name}")
    for other in target.parent.glob(f"{_PREFIX}????????.{glob.escape(name)}"):
        with suppress(OSError), locked(other, wait=False) as abandoned:
            if abandoned:
                _remove(other)
    try:
        draft.mkdir() if folder else draft.touch()
        with locked(draft):
            yield draft
    finally:
        _remove(draft)


@contextmanager
def locked(path: Path, wait: bool = True) -> Iterator[bool]:
    """Lock a file or folder against other commands. Yields False where there are no locks.

    Without `wait`, raises BlockingIOError if another has the lock.
    """
    if sys.platform == "win32":
        yield False
        return
    import fcntl

    descriptor = os.open(path, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            held = True
        except BlockingIOError:
            raise
        except OSError:  # as on NFS
            held = False
        yield held
    finally:
        os.close(descriptor)


def take_place(draft: Path, target: Path) -> None:
    """Keeps the permissions of what was there. An earlier folder ends up under the draft's name."""
    if target.exists():
        shutil.copymode(target, draft)
    if not target.is_dir():
        draft.replace(target)
    elif not _exchange(draft, target):
        aside = target.rename(target.with_name(f"{target.name}.{secrets.token_hex(4)}.old"))
        try:
            draft.rename(target)
        finally:
            aside.rename(draft if target.exists() else target)


def _exchange(first: Path, second: Path) -> bool:
    """Swap two names at once, if the system can."""
    rename = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    return rename is not None and not rename(_HERE, bytes(first), _HERE, bytes(second), _EXCHANGE)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
