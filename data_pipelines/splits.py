"""Seeded 80/10/10 splits, in which a case stays where it was first put."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

SHARES = {"train": 0.8, "validation": 0.1, "test": 0.1}
Splits = dict[str, list[str]]  # the names of the cases in each split
FEWEST_SHAPES = 10  # to split by shape; with fewer, the set is a study of conditions


def assign(
    names: Iterable[str],
    seed: int,
    earlier: dict[str, str],
    shapes: Mapping[str, str] | None = None,
    among: Sequence[str] = tuple(SHARES),
) -> dict[str, str]:
    """The split of every case: `earlier`, with each new name dealt to the split that is furthest below its share.

    A case follows an earlier one of the same shape, so that no test geometry is trained on at other conditions.
    """
    assigned = dict(earlier)
    counts = Counter(assigned.values())
    shapes = shapes if shapes and len(set(shapes.values())) >= FEWEST_SHAPES else {}
    homes = {shapes.get(name) or name: split for name, split in assigned.items() if split in among}

    def place_in_queue(name: str) -> tuple[str, bytes]:  # family by family, so that each reaches every split
        return family(name), hashlib.sha256(f"{seed}/{name}".encode()).digest()

    for name in sorted(set(names) - set(assigned), key=place_in_queue):
        empty = [split for split in ("train", "test", "validation") if split in among and not counts[split]]
        neediest = empty[0] if empty else min(among, key=lambda split: (counts[split] + 0.5) / SHARES[split])
        assigned[name] = homes.setdefault(shapes.get(name) or name, neediest)
        counts[assigned[name]] += 1
    return assigned


def interleave(names: Iterable[str], splits: Mapping[str, str]) -> list[str]:
    """An order whose every start holds each family, and each of the given splits, in proportion."""
    groups = defaultdict(list)
    for name in sorted(names, key=natural):
        groups[family(name), splits.get(name)].append(name)
    place = {name: rank / len(group) for group in groups.values() for rank, name in enumerate(group)}
    return sorted(place, key=place.__getitem__)


def family(name: str) -> str:
    return name.rpartition("/")[0]


def natural(name: str) -> tuple[Any, ...]:
    """Text and numbers in turn, which sort run_2 before run_10."""
    return tuple(float(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+(?:\.\d+)?)", name)))
