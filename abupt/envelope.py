"""What a model was trained on: its conditions, free stream and bodies."""

__lazy_modules__ = ["abupt.prediction.facets"]  # numba is slow to import, and a trained model has its envelope

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from abupt.prediction.facets import allowed_faceting
from data_pipelines.case import Facts, Freestream
from data_pipelines.records import look_up
from data_pipelines.spec import DatasetSpec
from data_pipelines.store import Store


@dataclass
class Envelope:
    conditions: dict[str, list[float]]  # the lowest and highest value of each
    freestream: dict[str, float | str]  # a value that all cases share, or the condition that gives it
    reference_area: float  # the median
    ground: float | None
    bodies: list[list[list[float]]]  # the least and the greatest of the bodies' lowest and highest corners
    faceting: float  # the most drag area, in m², that a geometry file's facets may put in doubt

    @classmethod
    def of(cls, cases: Sequence[Facts], spec: DatasetSpec, store: Store) -> Self:
        freestream: dict[str, float | str] = {}
        for key, source in vars(spec.freestream).items():
            values = [getattr(case.freestream, key) for case in cases]
            varies = key != "pressure" and not np.allclose(values, values[0], rtol=1e-3)  # the fields are gauge
            freestream[key] = source if varies or source in spec.conditions else float(np.median(values))
        conditions = {}
        for name in [*spec.conditions, *(value for value in freestream.values() if isinstance(value, str))]:
            values = [look_up(name, case.parameters, case.name) for case in cases]
            conditions[name] = [min(values), max(values)]
        boxes = np.array([case.body for case in cases])
        floors = [case.ground for case in cases if case.ground is not None]
        return cls(
            conditions,
            freestream,
            reference_area=float(np.median([case.reference_area for case in cases])),
            ground=float(np.median(floors)) if floors else None,
            bodies=[boxes.min(axis=0).tolist(), boxes.max(axis=0).tolist()],
            faceting=allowed_faceting(cases, store),
        )

    def conditions_of(self, case: Facts) -> dict[str, float]:
        return {name: look_up(name, case.parameters, case.name) for name in self.conditions}

    def freestream_at(self, conditions: Mapping[str, float]) -> Freestream:
        return Freestream(**{key: conditions[v] if isinstance(v, str) else v for key, v in self.freestream.items()})
