"""Forces, moments and their coefficients."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from data_pipelines.case import Freestream, Table
from data_pipelines.forces import cell_forces, wind_axes


@dataclass(frozen=True)
class Forces:
    """Newtons along the wind's axes, and newton metres about the body's: x downstream, z up, right-handed."""

    drag: float
    lift: float
    side_force: float
    cd: float
    cl: float
    cs: float
    roll_moment: float
    pitch_moment: float  # positive nose up
    yaw_moment: float
    c_roll: float
    c_pitch: float
    c_yaw: float
    drag_pressure: float
    drag_friction: float
    lift_pressure: float
    lift_friction: float
    side_force_pressure: float
    side_force_friction: float
    roll_moment_pressure: float
    roll_moment_friction: float
    pitch_moment_pressure: float
    pitch_moment_friction: float
    yaw_moment_pressure: float
    yaw_moment_friction: float
    reference_area: float
    reference_length: float
    drag_low: float | None = None  # 90 % intervals, if the model is calibrated
    drag_high: float | None = None
    lift_low: float | None = None
    lift_high: float | None = None

    @classmethod
    def on(cls, surface: Table, freestream: Freestream, area: float, length: float, centre: np.ndarray) -> Self:
        names = ["drag", "side_force", "lift", "roll_moment", "pitch_moment", "yaw_moment"]
        coefficients = ["cd", "cs", "cl", "c_roll", "c_pitch", "c_yaw"]
        values, total = {"reference_area": area, "reference_length": length}, np.zeros(6)
        for part, forces in cell_forces(surface).items():
            moment = np.cross(surface["position"] - centre, forces).sum(axis=0)
            loads = np.concatenate([wind_axes(freestream.alpha) @ forces.sum(axis=0), moment])
            values |= {f"{name}_{part}": load for name, load in zip(names, loads.tolist(), strict=True)}
            total += loads
        scale = freestream.dynamic_pressure * area * np.repeat([1, length], 3)
        return cls(
            **values, **dict(zip(names + coefficients, [*total.tolist(), *(total / scale).tolist()], strict=True))
        )
