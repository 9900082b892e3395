"""The types of the settings. Their defaults and meanings are in conf/rom/."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from data_pipelines.errors import require

REGRESSORS = (
    "linear",
    "spline",
    "limited_spline",
    "rbf_linear",
    "rbf_thin_plate_spline",
    "rbf_cubic",
    "rbf_quintic",
    "gp_matern",
    "gp_gaussian",
    "network",
)
FORMULATIONS = ("per_mode", "all_modes", "retained_modes")
ENERGY_POWERS = {"singular_values": 1, "squares": 2}


def require_choice(setting: str, value: str, choices: tuple[str, ...] | dict[str, int]) -> None:
    require(value in choices, f"{setting} cannot be '{value}'. Choose from: {', '.join(choices)}.")


def require_range(setting: str, value: float | None, low: float, high: float) -> None:
    require(value is None or low <= value <= high, f"{setting} is {value}. Set it between {low:g} and {high:g}.")


@dataclass
class Network:
    formulation: str
    depth: int
    width: int
    slope: float
    epochs: int
    batch_size: int
    learning_rate: float
    seed: int

    def __post_init__(self) -> None:
        require_choice("network.formulation", self.formulation, FORMULATIONS)
        limits = {
            "depth": (1, 64),
            "width": (1, 1024),
            "slope": (0, 1),
            "epochs": (1, 100_000),
            "batch_size": (1, 2048),
            "learning_rate": (1e-8, 1),
            "seed": (0, 2**32),
        }
        for name, (low, high) in limits.items():
            require_range(f"network.{name}", getattr(self, name), low, high)


@dataclass
class Source:
    """Where the snapshots are, and how to read them."""

    cases: Path
    mesh: Path | None
    field: str | None
    parameters: list[str] | None


@dataclass
class Method:
    regressors: list[str]
    folds: int
    modes: int | None
    energy: float | None
    energy_of: str
    periods: dict[str, float]
    network: Network

    def __post_init__(self) -> None:
        require(self.regressors, f"regressors is empty. Choose from: {', '.join(REGRESSORS)}.")
        for name in self.regressors:
            require_choice("regressors", name, REGRESSORS)
        require_choice("energy_of", self.energy_of, ENERGY_POWERS)
        require_range("energy", self.energy, 0.01, 1)
        require_range("modes", self.modes, 1, 100_000)
        require(self.modes is None or self.energy is None, "Both modes and energy are set. Set one of them to null.")
        require(self.folds >= 2 or self.folds == 0, f"folds is {self.folds}. Set it to 2 or more, or 0 for none.")
        require(
            self.folds or len(self.regressors) == 1,
            "folds=0 leaves no way to choose a regressor. Name one, as in regressors=[linear], or set folds=10.",
        )


@dataclass
class Fit(Method, Source):
    output: Path


@dataclass
class Evaluate:
    model: Path
    cases: Path
    output: Path | None
    field: str | None
    training: Path | None
    free_stream: float | None
    error_fields: str
    extrapolate: bool

    def __post_init__(self) -> None:
        require_choice("error_fields", self.error_fields, ("worst", "all", "none"))
        require_range("free_stream", self.free_stream, 1e-12, 1e12)


@dataclass
class Predict:
    model: Path
    conditions: dict[str, Any]
    table: Path | None
    probes: Path | None
    output: Path
    extrapolate: bool

    def __post_init__(self) -> None:
        if self.probes:
            require_choice("With probes, the suffix of output", self.output.suffix, (".csv",))
        else:
            require_choice("Without probes, the suffix of output", self.output.suffix, (".npy", ".vtu", ".vtk"))
        inputs = [path.resolve() for path in (self.table, self.probes) if path]
        require(self.output.resolve() not in inputs, f"{self.output} is an input. Set output to another file.")


@dataclass
class Study(Source):
    study: str
    hold_out: dict[str, float]
    output: Path
    free_stream: float | None
    components: list[int] | None
    energies: list[float]
    energy_of: str
    modes_from: str
    formulations: list[str]
    depths: list[int]
    widths: list[int]
    pictures: int
    network: Network

    def __post_init__(self) -> None:
        require_choice("study", self.study, ("energy", "depth", "width", "modes"))
        require_choice("energy_of", self.energy_of, ENERGY_POWERS)
        require_choice("modes_from", self.modes_from, ("training", "all"))
        require_range("free_stream", self.free_stream, 1e-12, 1e12)
        require_range("pictures", self.pictures, 1, 30)
        require(self.energies, "energies is empty. List fractions, as in energies=[0.8,0.9].")
        for energy in self.energies:
            require_range("One of energies", energy, 0.01, 1)
        require(self.study == "modes" or self.hold_out, "Name the case to test on, as in hold_out.angle=56.")
        require(self.study == "modes" or self.networks, f"The list that study={self.study} varies is empty. Fill it.")

    @property
    def networks(self) -> dict[str, Network]:
        """The networks that this study compares, by label."""
        if self.study == "depth":
            return {f"{depth} layers": replace(self.network, depth=depth) for depth in self.depths}
        if self.study == "width":
            return {f"{width} neurons": replace(self.network, width=width) for width in self.widths}
        return {name: replace(self.network, formulation=name) for name in self.formulations}
