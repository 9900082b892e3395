"""Seeded 80/10/10 splits, in which a case stays where it was first put."""

import hashlib
from collections import Counter
from collections.abc import Iterable

SHARES = {"train": 0.8, "validation": 0.1, "test": 0.1}
Splits = dict[str, list[str]]  # the names of the cases in each split


def assign(names: Iterable[str], seed: int, earlier: dict[str, str]) -> dict[str, str]:
    """The split of every case: `earlier`, with each new name dealt to the split that is furthest below its share."""
    assigned = dict(earlier)
    counts = Counter(assigned.values())

    def place_in_queue(name: str) -> tuple[str, bytes]:  # family by family, so that each reaches every split
        return name.rpartition("/")[0], hashlib.sha256(f"{seed}/{name}".encode()).digest()

    for name in sorted(set(names) - set(assigned), key=place_in_queue):
        empty = [split for split in ("train", "test", "validation") if not counts[split]]
        assigned[name] = empty[0] if empty else min(SHARES, key=lambda split: (counts[split] + 0.5) / SHARES[split])
        counts[assigned[name]] += 1
    return assigned
