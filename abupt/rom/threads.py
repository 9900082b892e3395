"""Parallel work in threads of our own, because BLAS's threads spin: on a busy machine they made a fit far slower."""

import functools
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager

import scipy.linalg  # noqa: F401  # loads its own BLAS, which must be there to be found
from threadpoolctl import ThreadpoolController

from data_pipelines.progress import progress

_controller = functools.cache(ThreadpoolController)


def serial_blas() -> AbstractContextManager:
    return _controller().limit(limits=1, user_api="blas")


def in_threads[T, R](function: Callable[[T], R], items: Sequence[T], label: str, most: int = 256) -> Iterator[R]:
    """`map` on up to `most` cores, in order, working ahead by no more than a result for each."""
    if len(items) == 1:
        yield function(items[0])
        return
    workers = min(most, os.process_cpu_count() or 1)
    with serial_blas(), ThreadPoolExecutor(workers) as pool:
        yield from progress(pool.map(function, items, buffersize=workers + 1), label, total=len(items))
