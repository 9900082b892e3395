"""Snapshots in, model out."""

import functools
import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from abupt.rom.model import Rom
from abupt.rom.pod import decompose, inner_products, mode_blocks
from abupt.rom.regressor import Regressor
from abupt.rom.settings import Fit, Method
from abupt.rom.snapshots import UNNAMED, Field, Snapshots, require_size
from abupt.rom.space import Space
from abupt.rom.threads import serial_blas
from abupt.rom.validation import chosen_counts, cross_validate, fixed_counts
from data_pipelines.errors import InputError, require
lazy from abupt.cli import configure

log = logging.getLogger(__name__)

type Gather = Callable[[Iterator[np.ndarray], tuple[int, int]], np.ndarray]


def build(fields: Sequence[np.ndarray] | np.ndarray, conditions: Mapping[str, ArrayLike], **settings: Any) -> Rom:
    """Fit a model to snapshots in memory. `settings` are those of `abupt rom.fit`.

    rom = build(velocities, {"angle": angles}, regressors=["rbf_cubic"], modes=20)
    """
    arrays = [np.asarray(field) for field in fields]
    columns = [np.asarray(column, float) for column in conditions.values()]
    require_size(len(arrays), len(columns))
    require(len({array.shape for array in arrays}) == 1, "The fields must have one shape. Resample onto one mesh.")
    for name, column in zip(conditions, columns, strict=True):
        require(column.shape == (len(arrays),) and np.isfinite(column).all(), f"Give {name} one number for each field.")
    names = [f"field {i}" for i in range(len(arrays))]
    snapshots = Snapshots(Field(UNNAMED, arrays[0].shape), names, [*arrays], list(conditions), np.transpose(columns))
    with serial_blas():
        return fit(snapshots, replace(_defaults(), **settings), lambda blocks, _: np.hstack(list(blocks)))


def fit(snapshots: Snapshots, method: Method, gather: Gather) -> Rom:
    """Two passes over the snapshots, with every choice made between them. `gather` stores the blocks of modes."""
    space = Space.around(snapshots.parameters, snapshots.values, method.periods)
    snapshots = distinct(snapshots, space)
    x, gram = space.unit(snapshots.values), inner_products(snapshots)
    pod = decompose(gram)
    name, counts, validation = method.regressors[0], fixed_counts(pod, method), None
    if method.folds:
        validation, best_counts = cross_validate(gram, snapshots.field.points, space, x, method)
        name = validation.winner
        counts = chosen_counts(pod, method, best_counts[name], validation.overall(name) ** 2 * snapshots.field.size)
    try:
        regressor = Regressor.fit(name, space, x, pod.coefficients, counts, method.network)
    except ValueError as error:
        raise InputError(f"{name} cannot be fitted to these cases: {error}") from None
    modes = gather(mode_blocks(snapshots, pod, counts), (int(counts.sum()), snapshots.field.points))
    mesh = snapshots.mesh
    return Rom(snapshots.field, pod, counts, modes, regressor, validation, None if mesh is None else lambda: mesh)


def distinct(snapshots: Snapshots, space: Space) -> Snapshots:
    """Refuse two snapshots of one condition, but let a sweep end where it began, as at 0 and 360 degrees."""
    seen: dict[tuple, int] = {}
    places = np.round(space.embed(space.unit(snapshots.values)), 6).tolist()
    for case, place in enumerate(places):
        first = seen.setdefault(tuple(place), case)
        if first != case:
            one, other = snapshots.names[first], snapshots.names[case]
            require(
                (abs(snapshots.values[case] - snapshots.values[first]) > space.periods / 2)[space.periods > 0].any(),
                f"{one} and {other} have the same conditions. Remove one, or add the parameter that tells them apart.",
            )
            log.info(f"{other} is a full turn from {one}, and is left out.")
    require(len(seen) >= 3, f"A model needs snapshots at 3 or more conditions, not {len(seen)}. Simulate more.")
    return snapshots.take(list(seen.values()))


@functools.cache
def _defaults() -> Method:
    return configure("rom.fit", Fit, ["cases=unused"])
