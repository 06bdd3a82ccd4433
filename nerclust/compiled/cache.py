"""Keep compiled kernels on disk. A cache that is stale, damaged or unwritable costs only a compile.

numba's own cache looks at a kernel's file alone, and so misses an upgrade that changes a helper or
a constant in another. Its classes are private, so tests/compiled/test_internals.py guards them.
"""

import hashlib
import pickle
import re
import secrets
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

from nerclust.errors import log

_IMPORT = re.compile(rb"^from ([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)
_CHECKSUM_BYTES = 32


class KernelCache(FunctionCache):
    """A file for each signature. Its checksum also covers all that the kernel was compiled from."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)  # type: ignore[no-untyped-call]
        self._module = function.__module__

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if (loaded := self._load(sig, target_context)) is None:
            _say_compiling()
        return loaded

    def _load(self, sig: Any, target_context: Any) -> Any:
        """Unlike numba's, this does not import the whole compiler, which takes half a second."""
        try:
            stored = self._path(sig, target_context.codegen()).read_bytes()
            checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
            if checksum != self._checksum(content):
                return None
            signature, reduced = pickle.loads(content)
            return self._impl.rebuild(target_context, reduced) if signature == sig else None
        except (OSError, ImportError, AttributeError):  # A caller's class may have moved.
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        if not self._impl.check_cachable(data):
            return
        content, path = dumps((sig, self._impl.reduce(data))), self._path(sig, data.codegen)  # type: ignore[no-untyped-call]
        temporary = path.with_suffix(f".{secrets.token_hex(4)}")
        with suppress(OSError):
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                temporary.write_bytes(self._checksum(content) + content)
                temporary.replace(path)
            finally:
                temporary.unlink(missing_ok=True)

    def _path(self, sig: Any, codegen: Any) -> Path:
        variant = repr((sig, codegen.magic_tuple(), numba.config.BOUNDSCHECK, numba.config.OPT))  # type: ignore[attr-defined]
        name = f"{self._impl.filename_base}.{hashlib.sha256(variant.encode()).hexdigest()[:16]}.nbc"
        return Path(self.cache_path, name)

    def _checksum(self, content: bytes) -> bytes:
        return hashlib.sha256(_stamp(self._module) + content).digest()


@cache
def _say_compiling() -> None:
    log.info("compiling for this machine, which takes some seconds and is needed only once")


@cache
def _stamp(module: str) -> bytes:
    """A hash of the compiler's version, the module, and those of its package that it imports."""
    packages, sources, waiting = ("nerclust", module.partition(".")[0]), {}, [module]
    while waiting:
        name = waiting.pop()
        if name not in sources and name.partition(".")[0] in packages and name in sys.modules:
            sources[name], imported = _source(name)
            waiting += imported
    versions = f"{numba.__version__} {llvmlite.__version__}".encode()
    return hashlib.sha256(
        b"\0".join([versions, *(sources[name] for name in sorted(sources))])
    ).digest()


@cache
def _source(module: str) -> tuple[bytes, list[str]]:
    """A module's code, and whatever it imports that may be a module."""
    code = Path(str(sys.modules[module].__file__)).read_bytes()
    imported = []
    for parent, names in _IMPORT.findall(code):
        imported += [parent, *(b"%s.%s" % (parent, name) for name in re.findall(rb"\w+", names))]
    return code, list(map(bytes.decode, imported))
