"""The `serve` command: answer HTTP requests with a tagger, until a signal stops it."""

import gc
import ipaddress
import os
import socket
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from nerclust.documents.document import Document
from nerclust.errors import DataError, UsageError, import_extra, log
from nerclust.formats.options import Renaming
from nerclust.io.files import StrPath, StrPaths
from nerclust.io.folders import check_output_file
from nerclust.serving.journal import Journal
from nerclust.serving.retrainer import Retrainer
from nerclust.serving.served import ServedTagger
from nerclust.tagging.opening import AnyTagger, open_tagger
from nerclust.training.adaptation import adaptable

TOKEN = "NERCLUST_TOKEN"

_SHORTEST_TOKEN = 16
_TURN_SECONDS = 2e-4
_LAST_SECONDS = 10  # for the requests that are waiting when it is stopped


def serve(
    run: AnyTagger,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    rules: StrPaths = (),
    threshold: float | None = None,
    types: Collection[str] = (),
    rename: Renaming = (),
    learn: StrPath | None = None,
    allow_hosts: Sequence[str] = (),
    encoding: str = "utf-8",
    cache: StrPath | None = None,
) -> None:
    """Tag and redact over HTTP, and act as Label Studio's ML backend. It runs until it is stopped.

    If the environment has `NERCLUST_TOKEN`, requests must send that.

    Args:
        run: Any tagger, as for `open_tagger`.
        host: The address to listen on. Any but this machine's own needs a token.
        port: The port, or 0 for any free one.
        rules: Files of names and patterns that are always an entity, or never one.
        threshold: Mark every token whose chance of being in an entity is above this.
        types: Of the tagger's types, find only these.
        rename: As for `tag`.
        learn: A file in which to save Label Studio's annotations, and from which to learn.
        allow_hosts: Further names under which clients know this server, such as a proxy's.
        encoding: The encoding of the rules.
        cache: If the run has an encoder, a folder that keeps its states.

    >>> serve(run, port=8000)  # doctest: +SKIP
    """
    import_extra("fastapi", "serve", "`serve`")
    uvicorn = import_extra("uvicorn", "serve", "`serve`")
    from nerclust.serving.app import make_app
    from nerclust.serving.guard import Guard, name_and_port

    family, address = _resolved(host, port)
    is_local = ipaddress.ip_address(address[0]).is_loopback
    token = _token(host, is_local)
    opened = open_tagger(run, rules=rules, threshold=threshold, encoding=encoding, cache=cache)
    if learn is not None:
        check_output_file(learn, opened.source_files)
        adaptable(opened)
        if rename:
            raise UsageError(
                "--learn needs labels with the run's own types; leave out --rename, or let "
                "`distil --rename` make a run with the new names"
            )
    with _listening(family, address) as listener:
        base = ServedTagger(opened, opened.request_for(types, rename))
        base.redact([Document("The first text loads the kernels.")])
        retrainer = None if learn is None else Retrainer(base, Journal(learn))
        app = make_app(Path(opened.name).resolve().name, base, retrainer)
        given = [allow_hosts] if isinstance(allow_hosts, str) else allow_hosts
        aliases = {name_and_port(name)[0] or name.lower() for name in given}
        guard = Guard(app, {"localhost", host.lower()}, aliases, is_local, token)
        config = uvicorn.Config(
            guard,
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="error",
            access_log=False,
            timeout_graceful_shutdown=_LAST_SECONDS,
        )
        name = f"[{host}]" if ":" in host else host
        log.info(f"serving {opened.name} at http://{name}:{listener.getsockname()[1]}")
        with _quick_turns():
            uvicorn.Server(config).run([listener])


@contextmanager
def _quick_turns() -> Iterator[None]:
    """A small request takes Python's lock dozens of times, and must not wait long for it."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(_TURN_SECONDS)
    gc.freeze()  # A collection over all that is loaded would stop every request.
    try:
        yield
    finally:
        sys.setswitchinterval(usual)
        gc.unfreeze()


def _resolved(host: str, port: int) -> tuple[int, tuple[str, int]]:
    if not 0 <= port < 1 << 16:
        raise UsageError(f"--port must be from 0 to 65535, not {port}")
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
    except (OSError, UnicodeError):
        raise UsageError(f"--host {host!r} is no address of this machine") from None
    return family, (str(address[0]), port)


def _token(host: str, is_local: bool) -> str | None:
    token = os.environ.get(TOKEN, "").strip()
    if not is_local and len(token) < _SHORTEST_TOKEN:
        raise UsageError(
            f"other machines can reach --host {host}, so it needs a token; set {TOKEN} to a "
            f"secret of {_SHORTEST_TOKEN} characters or more"
        )
    return token or None


def _listening(family: int, address: tuple[str, int]) -> socket.socket:
    try:
        listener = socket.create_server(address, family=family)
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise DataError(
            f"cannot listen on port {address[1]} of {address[0]}: {reason}; "
            "choose another --port or --host"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms
    return listener
