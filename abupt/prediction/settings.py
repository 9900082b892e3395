"""The types and limits of the prediction settings. Their defaults and meanings are in conf/predict.yaml."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from abupt.config import check_choice, check_hardware, check_positive
from data_pipelines.errors import require

MAX_POINTS = 2_000_000_000


@dataclass
class VolumeConfig:
    grid: list[int] | None
    slices: dict[str, Any]
    resolution: int
    box: list[float] | None
    points: Path | None

    def __post_init__(self) -> None:
        check_positive("volume.", self, "resolution")
        require(
            self.grid is None or (len(self.grid) == 3 and min(self.grid) > 1),
            "volume.grid needs two or more points along each of x, y and z. Write it like [200,100,80].",
        )
        require(
            max(math.prod(self.grid or []), self.resolution**2) <= MAX_POINTS,
            f"volume.grid or volume.resolution asks for over {MAX_POINTS:,} points. Lower it.",
        )
        require(
            self.box is None or (len(self.box) == 6 and all(self.box[i] < self.box[i + 1] for i in (0, 2, 4))),
            "volume.box needs [xmin,xmax,ymin,ymax,zmin,zmax], each low end below its high end.",
        )
        self.slices = {axis: places if isinstance(places, list) else [places] for axis, places in self.slices.items()}
        require(
            all(
                axis in ("x", "y", "z") and type(at) in (int, float) for axis in self.slices for at in self.slices[axis]
            ),
            "volume.slices needs an axis and coordinates. Write it like volume.slices.y=[0,5].",
        )

    @property
    def wanted(self) -> bool:
        return bool(self.grid or self.slices or self.points)


@dataclass
class PredictConfig:
    checkpoint: Any
    geometry: Any
    assemble: bool
    designs: Path | None
    conditions: dict[str, Any]
    output: Path
    surface: bool
    sensitivity: str | None
    smoothing: float | None
    volume: VolumeConfig
    units: str | None
    flow: str | None
    up: str | None
    offset: list[float] | None
    allow_coarse: bool
    reference_area: float | None
    reference_length: float | None
    moment_centre: list[float]
    device: str
    precision: str

    def __post_init__(self) -> None:
        check_hardware("", self)
        if self.sensitivity:
            check_choice("sensitivity", self.sensitivity, ("drag", "lift", "lift_to_drag"))
        require(self.sensitivity or self.smoothing is None, "smoothing is for sensitivities. Add sensitivity=drag.")
        require(bool(self.geometry) != bool(self.designs), "Give either geometry=FILE or designs=TABLE.csv.")
        require(not (self.assemble and self.designs), "assemble=true joins the files of geometry=. Remove it.")
        self.checkpoint, self.geometry = _paths(self.checkpoint), _paths(self.geometry)


def _paths(value: Any) -> list[str]:
    return [str(path) for path in (value if isinstance(value, list) else [value]) if path]
