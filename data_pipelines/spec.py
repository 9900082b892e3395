"""The facts that describe a data set. One YAML file fills a `DatasetSpec`; docs/data.md explains each setting."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from data_pipelines.errors import require
from data_pipelines.frame import Frame
from data_pipelines.splits import SHARES

Value = int | float | str  # a number, or the name of one in each case's parameters
Names = Any  # one name or a list of them, a union that OmegaConf cannot declare


def listed(names: Names) -> list[str]:
    return [] if names is None else [str(name) for name in (names if isinstance(names, list) else [names])]


@dataclass
class FieldSpec:
    array: Names  # a list names a vector's components
    absolute: bool = False  # a pressure that still includes the free stream's
    kinematic: bool = False  # divided by the density
    coefficient: bool = False  # divided by the dynamic pressure; a velocity, by the speed
    on_fluid: bool = False  # a shear that acts on the fluid, not on the body
    file: str | None = None  # a surface field that is kept in a file of its own

    def __post_init__(self) -> None:
        require(listed(self.array), "A field of the data set names no array. Give it one, or remove the field.")
        require(
            not (self.coefficient and (self.kinematic or self.absolute)),
            f"'{self.array}' is set to be a coefficient, which is neither kinematic nor absolute. Keep one of them.",
        )


@dataclass
class SurfaceSpec:
    file: Names
    fields: dict[str, FieldSpec]
    patches: Names = None  # those that make up the body, where a file holds several

    def __post_init__(self) -> None:
        require(listed(self.file), "dataset.surface.file is empty. Name the file that holds the body's surface.")
        require("surface_pressure" in self.fields, "dataset.surface.fields has no surface_pressure. Name its array.")


@dataclass
class VolumeSpec:
    file: str
    fields: dict[str, FieldSpec]
    fraction: float = 0.1  # of the points, kept at random
    min_points: int = 100_000  # so that a small mesh keeps enough to train on

    def __post_init__(self) -> None:
        require(0 < self.fraction <= 1, f"dataset.volume.fraction is {self.fraction}. Set it above 0 and up to 1.")
        require(self.fields, "dataset.volume has no fields. Name one, or set dataset.volume=null.")
        require(
            not any(field.file for field in self.fields.values()),
            "A volume field cannot have a file of its own. Export all of them into dataset.volume.file.",
        )


@dataclass
class FreestreamSpec:
    speed: Value
    density: Value
    pressure: Value = 0.0
    alpha: Value = 0.0  # degrees by which the stream is tilted upwards


@dataclass
class ForceSpec:
    """Where the solver reports a force: a key of a JSON file, or a column of a history, by default the last."""

    file: str
    key: str | None = None
    window: float = 1.0  # the closing share of a history that the fields were averaged over; 0 is the last row
    coefficient: bool = False  # on the reference area, and not in newtons

    def __post_init__(self) -> None:
        require(0 <= self.window <= 1, f"The window of {self.file} is {self.window}. Set it from 0 to 1.")


@dataclass
class SplitSpec:
    """The cases of a published split: the lines of a text file, a list in a JSON file, or a pattern of names."""

    file: str | None = None
    key: str | None = None
    cases: str | None = None


@dataclass
class DatasetSpec:
    name: str
    source: str | None  # a folder or a Hub repository. None uses the store as it stands
    cases: list[str]  # patterns below the source, which match a folder or a file for each case
    surface: SurfaceSpec
    freestream: FreestreamSpec
    reference_area: Value
    store: Path | None = None
    volume: VolumeSpec | None = None
    geometry: Names = None  # the design before meshing; without one the CFD surface stands in
    frame: Frame = field(default_factory=Frame)
    half_model: bool = False  # mirrored about y = 0. Its reference area and forces are those of the half
    ground: bool = False  # the body stands on a floor, which lies at the lowest point of the CFD surface
    time: Value | None = None  # where results hold several: a time, or "last"
    parameters: str | None = None  # in each case: a JSON file, or SU2's .cfg
    table: str | None = None  # below the source: a CSV file of parameters, with a row for each case
    table_key: str = "case"  # its column that names the case
    only: dict[str, float] = field(default_factory=dict)  # keep the cases whose parameters have these values
    conditions: list[str] = field(default_factory=list)  # the parameters that the model is told
    forces: dict[str, ForceSpec] | None = None  # to check the conversion: drag and lift, or x, y and z in the file
    force_tolerance: float = 0.05
    split: dict[str, SplitSpec] | None = None
    split_seed: int = 0
    max_cases: int | None = None
    max_set_aside: float = 0.1  # more bad cases than this share point to wrong settings, not to bad luck
    revision: str | None = None  # of a Hub repository. None stays with the one that the store first saw
    workers: int | None = None  # None: as many as the cores and the memory allow

    def __post_init__(self) -> None:
        forces = set(self.forces or ())
        require(
            forces <= {"drag", "lift"} or forces == {"x", "y", "z"},
            f"dataset.forces names {', '.join(sorted(forces))}. Name drag and lift, or all of x, y and z.",
        )
        require(set(self.split or ()) <= set(SHARES), f"dataset.split can name only {', '.join(SHARES)}. Correct it.")
        require(not isinstance(self.time, str) or self.time == "last", "dataset.time must be a number or last.")
        for name in ("max_cases", "workers"):
            count = getattr(self, name)
            require(count is None or count > 0, f"dataset.{name} is {count}. Set it above zero, or to null.")

    def recipe(self) -> dict[str, Any]:
        """The facts that decide what a converted case holds, as opposed to which cases are used and how."""
        return {key: value for key, value in asdict(self).items() if key not in _NOT_RECIPE}

    def files(self) -> list[str]:
        """The patterns of the files that converting a case reads, apart from its parameters."""
        return [
            *listed(self.surface.file),
            *(field.file for field in self.surface.fields.values() if field.file),
            *listed(self.volume and self.volume.file),
            *listed(self.geometry),
            *(force.file for force in (self.forces or {}).values()),
        ]


HANDLING = {"store", "workers", "max_set_aside"}  # settings that change no result
_NOT_RECIPE = HANDLING | {"name", "source", "revision", "cases", "only", "max_cases", "split"}
_NOT_RECIPE |= {"conditions", "force_tolerance", "table", "table_key"}  # each case's fingerprint holds its row
