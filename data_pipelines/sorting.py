"""Sorting by counting, for a mesh's small whole numbers. It is several times faster than comparing them."""

import numpy as np

from data_pipelines.compiling import compiled, in_threads


def unique_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`np.unique(rows, axis=0, return_inverse=True)`. Whole numbers must be as `sort_order` needs them."""
    columns = in_threads(_ranks, rows.T) if rows.dtype.kind == "f" else rows.T
    first, inverse = number_rows(np.ascontiguousarray(columns, np.int32))
    return rows.take(first, axis=0), inverse


def _ranks(values: np.ndarray) -> np.ndarray:
    return np.unique_inverse(values).inverse_indices


@compiled
def number_rows(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each kind, in sorted order, and the kind of each row."""
    order = sort_order(columns)
    is_new = np.zeros(len(order), np.bool_)
    is_new[:1] = True
    for keys in columns:
        for place in range(1, len(order)):
            is_new[place] |= keys[order[place]] != keys[order[place - 1]]
    first, kinds, count = np.empty_like(order), np.empty(len(order), np.int64), 0
    for place, row in enumerate(order):
        if is_new[place]:
            first[count], count = row, count + 1
        kinds[row] = count - 1
    return first[:count], kinds


@compiled
def sort_order(columns: np.ndarray) -> np.ndarray:
    """Of rows, by the first of their `columns`, then by the second, and so on. Equal ones keep their order.

    No value may be negative, and each number up to the greatest takes four bytes.
    """
    order = np.arange(columns.shape[1], dtype=np.int32)
    spare = np.empty_like(order)
    for column in range(len(columns) - 1, -1, -1):
        keys = columns[column]
        place = count_below(keys, keys.max() if len(keys) else 0)
        for row in order:
            spare[place[keys[row]]] = row
            place[keys[row]] += 1
        order, spare = spare, order
    return order


@compiled
def count_below(keys: np.ndarray, greatest: int) -> np.ndarray:
    """How many of `keys` are below each number from 0 to `greatest` + 1."""
    counts = np.zeros(greatest + 2, np.int32)
    for key in keys:
        counts[key + 1] += 1
    for key in range(greatest + 1):
        counts[key + 1] += counts[key]
    return counts
