"""Loops that numba compiles, and threads to run them in.

Numba renews a function's cache only when its own file changes: touch that after changing what the function calls.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

import numba

THREADS: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
compiled = numba.njit(cache=True, nogil=True, error_model="numpy")


def in_threads[Share, Result](work: Callable[[Share], Result], shares: Iterable[Share]) -> list[Result]:
    """Not numba's own threads, which do not survive the fork of a loader's workers."""
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(work, shares))
