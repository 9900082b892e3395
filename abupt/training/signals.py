"""Requests to stop: SIGUSR1 ahead of a time limit, SIGTERM on pre-emption, and Ctrl-C."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

STOPS = (signal.SIGUSR1, signal.SIGTERM, signal.SIGINT)


@contextmanager
def on_stop(react: Callable[[int], object]) -> Iterator[None]:
    """Call `react` with the number of each such signal. A second Ctrl-C interrupts as usual."""

    def handle(number: int, _: object) -> None:
        if number == signal.SIGINT:
            signal.signal(number, signal.default_int_handler)
        react(number)

    earlier = {number: signal.signal(number, handle) for number in STOPS}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def leave(number: int) -> NoReturn:
    """Exit with the status of a process that the signal has killed. The job scripts requeue on it."""
    sys.exit(128 + number)


def obey_parent_only(_worker: int) -> None:
    """SLURM sends SIGTERM to loader workers too, and a dead worker would end the run before it has saved."""

    def wait() -> None:
        while signal.sigwaitinfo([signal.SIGTERM]).si_pid != os.getppid():
            pass
        os._exit(0)

    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    threading.Thread(target=wait, daemon=True).start()
