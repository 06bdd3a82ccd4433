"""Atomic writes: output is made under a hidden name, and then put in place in one step."""

import ctypes
import glob
import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_PREFIX = ".nerclust-tmp-"
_HERE, _EXCHANGE = -100, 2  # AT_FDCWD and RENAME_EXCHANGE of Linux


@contextmanager
def temporary_beside(target: Path, folder: bool = False) -> Iterator[Path]:
    """Yield an empty file or folder near `target`, and remove whatever has its name afterwards.

    It lies in a hidden folder that is locked while its command lives, so those that killed commands
    left can be removed. It is not locked itself, as Windows renames nothing that is open.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    name = target.name[-50:]  # The suffix chooses the compression.
    hidden = target.with_name(f"{_PREFIX}{secrets.token_hex(4)}.{name}")
    for other in target.parent.glob(f"{_PREFIX}????????.{glob.escape(name)}"):
        with locked(other, wait=False) as abandoned:
            if abandoned and any(other.glob("*")):  # An empty one may be about to be locked.
                _remove(other)
    try:
        hidden.mkdir()
        with locked(hidden):
            temporary = hidden / f"new.{name}"
            temporary.mkdir() if folder else temporary.touch()
            yield temporary
    except OSError as error:
        # A full disk names no file, or a hidden one that the user never asked for.
        if error.filename is None or _PREFIX in str(error.filename):
            raise OSError(error.errno, error.strerror or str(error), str(target)) from None
        raise
    finally:
        _remove(hidden)


@contextmanager
def locked(path: Path, wait: bool = True) -> Iterator[bool | None]:
    """Lock a file or folder itself, so that no lock file is left among the user's.

    Yields whether the lock was free, or None where the path cannot be locked, as on NFS.
    """
    from filelock import lock_descriptor

    with ExitStack() as stack:
        held = None
        with suppress(OSError):
            descriptor = os.open(path, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            held = lock_descriptor(descriptor, blocking=wait)
        yield held


def replace_atomically(temporary: Path, target: Path, keep_mode: bool = True) -> None:
    """`keep_mode` keeps the target's permissions. An earlier folder gets the temporary name."""
    if keep_mode and target.exists():
        shutil.copymode(target, temporary)
    if not target.is_dir():
        temporary.replace(target)
    elif not _exchange(temporary, target):
        aside = target.rename(target.with_name(f"{target.name}.{secrets.token_hex(4)}.old"))
        try:
            temporary.rename(target)
        finally:
            aside.rename(temporary if target.exists() else target)


def _exchange(first: Path, second: Path) -> bool:
    """Swap two names at once, if the system can. Python has no call that replaces a full folder."""
    rename = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    return rename is not None and not rename(_HERE, bytes(first), _HERE, bytes(second), _EXCHANGE)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
