"""Progress of long work: a bar on a terminal, occasional plain lines in a log."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


class _Lines(tqdm):
    def display(self, msg: str | None = None, pos: int | None = None) -> bool:
        if msg is None:
            print(self, file=sys.stderr, flush=True)
        return False  # nothing is left on the line to erase


def progress(items: Iterable | None, label: str, **options: Any) -> tqdm:
    """A tqdm that stays silent for work that ends at once."""
    if sys.stderr.isatty():
        return tqdm(items, label, leave=False, delay=1, **options)
    layout = "{desc}: {n_fmt}/{total_fmt}, {elapsed} so far, {remaining} left{postfix}"
    return _Lines(items, label, leave=False, delay=5, mininterval=20, maxinterval=60, bar_format=layout, **options)
