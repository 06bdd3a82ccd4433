"""Set up the process for a command, and run it."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Unused, and its idle threads spin.
    gc.set_threshold(100_000, 100, 100)  # Readers make many objects and no garbage.
    sys.setswitchinterval(0.001)  # A thread that comes from a kernel has little to do in Python.
    received: list[int] = []

    def stop(number: int, _: object) -> None:
        """Exit in order, so that temporary files are removed."""
        received.append(number)
        sys.exit(128 + number)

    def stop_again(error: "sys.UnraisableHookArgs") -> None:
        """An exit that starts inside a finaliser gets no further."""
        if received:
            threading.Timer(0.01, signal.raise_signal, received[:1]).start()
        else:
            sys.__unraisablehook__(error)

    sys.unraisablehook = stop_again
    _handle_signals(stop)
    try:
        from nerclust.cli import run

        run()
    finally:
        _handle_signals(signal.SIG_IGN)
        gc.freeze()  # spares a last collection over all that numba has loaded
        if received:  # Compiled code may have turned the exit into another error.
            sys.exit(128 + received[0])


def _handle_signals(handler: Callable[[int, object], None] | signal.Handlers) -> None:
    for name in {"SIGINT", "SIGTERM", "SIGHUP"} & set(dir(signal)):
        if signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:  # as under nohup
            signal.signal(getattr(signal, name), handler)


if __name__ == "__main__":
    main()
