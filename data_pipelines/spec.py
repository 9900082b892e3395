"""The facts that describe a data set. One YAML file in conf/dataset/ fills a `DatasetSpec`."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from data_pipelines.errors import require

Value = int | float | str  # a number, or the name of one in each case's parameters


@dataclass
class FieldSpec:
    array: str
    absolute: bool = False  # a pressure that still includes the free stream's


@dataclass
class SurfaceSpec:
    file: str
    fields: dict[str, FieldSpec]


@dataclass
class VolumeSpec:
    file: str
    fields: dict[str, FieldSpec]
    fraction: float = 0.1  # of the points, kept at random
    min_points: int = 100_000  # so that a small mesh keeps enough to train on

    def __post_init__(self) -> None:
        require(0 < self.fraction <= 1, f"dataset.volume.fraction is {self.fraction}. Set it above 0 and up to 1.")


@dataclass
class FreestreamSpec:
    speed: Value
    density: Value
    pressure: Value = 0.0
    alpha: Value = 0.0  # degrees by which the stream is tilted upwards


@dataclass
class ForceSpec:
    """Where the solver reports a force, in newtons: a key of a JSON file, or the last column of a CSV history."""

    file: str
    key: str | None = None
    window: float = 1.0  # the closing share of a history that the fields were averaged over


@dataclass
class DatasetSpec:
    name: str
    source: str | None  # None uses the store as it stands
    cases: list[str]  # patterns of case folders below the source
    surface: SurfaceSpec
    freestream: FreestreamSpec
    reference_area: Value
    store: Path | None = None
    volume: VolumeSpec | None = None
    geometry: str | None = None  # the design before meshing; without one the CFD surface stands in
    parameters: str | None = None  # a JSON file in each case
    only: dict[str, float] = field(default_factory=dict)  # keep the cases whose parameters have these values
    conditions: list[str] = field(default_factory=list)  # the parameters that the model is told
    ground: bool = False  # the body stands on a floor, which lies at the lowest point of the CFD surface
    forces: dict[str, ForceSpec] | None = None  # `drag` and `lift`, to check the conversion against
    force_tolerance: float = 0.05
    split_seed: int = 0

    def recipe(self) -> dict[str, Any]:
        """The facts that decide what a converted case holds, as opposed to which cases are used and how."""
        selection = {"name", "source", "store", "cases", "only", "conditions", "force_tolerance"}
        return {key: value for key, value in asdict(self).items() if key not in selection}
