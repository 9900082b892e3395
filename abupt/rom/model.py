"""A fitted reduced-order model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from abupt.rom import uncertainty
from abupt.rom.mesh import Mesh, probe
from abupt.rom.pod import Pod, by_component
from abupt.rom.regressor import Regressor
from abupt.rom.snapshots import Field
from abupt.rom.space import Space
from abupt.rom.validation import Validation
from data_pipelines.errors import InputError, require

type Conditions = Mapping[str, Any] | None


@dataclass(frozen=True, repr=False, eq=False)
class Rom:
    """Conditions are keywords, or one mapping; each is a number or, for many predictions at once, a list."""

    field: Field
    pod: Pod
    counts: np.ndarray  # modes kept of each component
    modes: np.ndarray  # (counts.sum(), points)
    regressor: Regressor
    validation: Validation | None
    mesh: Callable[[], Mesh] | None  # read only when needed

    @property
    def space(self) -> Space:
        return self.regressor.space

    def predict(
        self, conditions: Conditions = None, /, *, component: int | None = None, extrapolate: bool = False, **named: Any
    ) -> np.ndarray:
        """The field, shaped like a snapshot, or one `component` of it. Lists add a first axis.

        rom.predict(angle=57.0)
        rom.predict(angle=[10, 20, 30], component=0)
        """
        queries, batch = self._queries(conditions, named, extrapolate)
        coefficients, shape = self.regressor(queries), self.field.shape
        if component is None:
            return self.reconstruct(coefficients).reshape(batch + shape)
        components = range(self.field.components)
        require(component in components, f"component is {component}. Choose from {list(components)}.")
        return self._component(coefficients, component).reshape(batch + (shape[:-1] if len(components) > 1 else shape))

    def reconstruct(self, coefficients: np.ndarray) -> np.ndarray:
        """Fields (queries, points, components) from coefficients (queries, c, m)."""
        parts = [self._component(coefficients, i) for i in range(len(self.counts))]
        return np.stack(parts, -1) if len(parts) > 1 else parts[0][..., None]

    def error(self, conditions: Conditions = None, /, *, extrapolate: bool = False, **named: Any) -> np.ndarray:
        """The estimated RMS error of a prediction over the whole field, in the field's units."""
        queries, batch = self._queries(conditions, named, extrapolate)
        dropped = np.arange(self.pod.singular_values.shape[1]) >= self.counts[:, None]
        truncation = np.linalg.norm(self.pod.singular_values[dropped]) / np.sqrt(len(self.pod.coefficients))
        return np.maximum(self._expected_errors(queries), truncation / np.sqrt(self.field.size)).reshape(batch)[()]

    def suggest(self) -> dict[str, float]:
        """The conditions most worth simulating next: those with the largest estimated error."""
        candidates = uncertainty.candidates(self.space, self.regressor.x)
        worst = self.space.physical(candidates)[self._expected_errors(candidates).argmax()]
        return dict(zip(self.space.names, worst.tolist(), strict=True))

    def at(self, points: ArrayLike) -> Probes:
        """Predict at a few (n, 3) points of the mesh, without building the field."""
        if self.mesh is None or self.field.location is None:
            raise InputError("The model has no mesh to find probes in. Fit it with mesh=..., or use at_indices.")
        points = np.array(points, float, ndmin=2)
        require(points.shape[1:] == (3,) and points.size, f"Probes must be rows of x, y, z, not {points.shape}.")
        require(np.isfinite(points).all(), "A probe's coordinates are not finite. Correct them.")
        return self._narrowed(probe(self.mesh(), self.field.location, self.modes, points))

    def at_indices(self, indices: ArrayLike) -> Probes:
        """Predict at a few of a snapshot's points or cells, by their numbers."""
        return self._narrowed(self.modes[:, np.atleast_1d(indices)])

    def _component(self, coefficients: np.ndarray, component: int) -> np.ndarray:
        modes = self._modes_by_component[component]
        return coefficients[:, component, : len(modes)].astype(np.float32) @ modes

    @cached_property
    def _modes_by_component(self) -> list[np.ndarray]:
        return by_component(self.modes, self.counts)

    def _narrowed(self, modes: np.ndarray) -> Probes:
        shape = (modes.shape[1], self.field.components) if self.field.components > 1 else (modes.shape[1],)
        return Probes(replace(self, field=Field(self.field.name, shape), modes=np.ascontiguousarray(modes)).predict)

    def _queries(self, conditions: Conditions, named: dict, extrapolate: bool) -> tuple[np.ndarray, tuple[int, ...]]:
        values = self.space.values({**(conditions or {}), **named}, extrapolate)
        return self.space.unit(values.reshape(-1, values.shape[-1])), values.shape[:-1]

    def _expected_errors(self, queries: np.ndarray) -> np.ndarray:
        held = self.validation
        if held is None:
            raise InputError("This model was not cross-validated, so it has no error estimate. Fit it with folds=10.")
        known = self.space, self.regressor.x, held.cases, held.gaps, held.errors[self.regressor.name]
        batches = np.array_split(queries, len(queries) // 4096 + 1)  # each makes a matrix of queries by snapshots
        return np.concat([uncertainty.expected_errors(*known, batch) for batch in batches])


@dataclass(frozen=True)
class Probes:
    predict: Callable[..., np.ndarray]  # as Rom.predict, with a row for each probe
