"""The Python interface to a trained model."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from abupt.model_file import NAME
from abupt.network import Network
from abupt.prediction.conditions import check_conditions, combinations
from abupt.prediction.design import Design
from abupt.prediction.ensemble import MeanFlow
from abupt.prediction.geometry import Geometry, read_geometry
from abupt.prediction.loads import Forces
from abupt.prediction.result import Result
from abupt.trust.intervals import FEWEST_CASES, Intervals
from data_pipelines.errors import InputError, require
from data_pipelines.frame import Frame
lazy from data_pipelines.hub import fetch_model_file

DESIGN_OPTIONS = ("units", "flow", "up", "offset", "allow_coarse")
UNCALIBRATED = f"no intervals, as fewer than {FEWEST_CASES} validation cases calibrate this model"
type Checkpoint = str | os.PathLike


def load(checkpoint: Checkpoint | Sequence[Checkpoint], device: str = "auto", precision: str = "auto") -> Surrogate:
    """Open a run folder, a model.safetensors, a .ckpt, or a model repository on the Hub. Several form an ensemble.

    surrogate = abupt.load("runs/wing")
    surrogate.predict("wing.stl", alpha=2.0).forces.drag
    """
    checkpoints = [checkpoint] if isinstance(checkpoint, str | os.PathLike) else checkpoint
    return Surrogate([Network.load(_locate(each), device, precision) for each in checkpoints])


class Surrogate:
    def __init__(self, networks: Sequence[Network]) -> None:
        setups = [network.setup for network in networks]
        require(setups, "No model was given. Name a run folder.")
        require(
            all(setup.anchors == "cad" for setup in setups),
            "This model was trained with anchors=mesh, so it reads the CFD mesh's density and cannot predict from "
            "a geometry alone. Train with anchors=cad, or score it on CFD cases with abupt evaluate.",
        )
        kinds = [
            (s.scaling.widths, s.envelope.conditions.keys(), s.envelope.freestream, s.dataset["frame"]) for s in setups
        ]
        require(
            all(kind == kinds[0] for kind in kinds),
            "These models differ in their fields, conditions, free stream or frame. Join models of one data set.",
        )
        self.networks, self.setup = networks, setups[0]
        self.intervals = Intervals.of([setup.calibration for setup in setups])

    @property
    def conditions(self) -> dict[str, list[float]]:
        """The conditions that `predict` needs, each with the range that it was trained on."""
        return self.setup.envelope.conditions

    def design(self, geometry: Geometry, allow_coarse: bool = False, **frame: Any) -> Design:
        """Prepare a geometry once, to predict it in many conditions.

        `units`, `flow`, `up` and `offset` describe its frame. They default to those of the training files.
        `allow_coarse` takes coarse facets for the true shape, with a warning, where they would be refused.
        """
        given = {key: value for key, value in frame.items() if value is not None}
        placement = Frame(**self.setup.dataset["frame"] | given)
        with _naming(geometry):
            return Design(read_geometry(geometry), placement, self.networks, allow_coarse)

    def predict(
        self,
        geometry: Geometry | Design,
        /,
        *,
        reference_area: float | None = None,
        reference_length: float | None = None,
        moment_centre: Sequence[float] = (0, 0, 0),
        **settings: Any,
    ) -> Result:
        """Forces and fields for a file, a pyvista mesh, or a list of those that form one body.

        `settings` are the conditions, such as `alpha=2.0`, and any options of `design`.
        Coefficients refer to the training cases' area and the body's length, in metres, unless others are given.
        """
        options = {} if isinstance(geometry, Design) else _take(settings, DESIGN_OPTIONS)
        conditions, warnings = check_conditions(settings, self.conditions)
        design = geometry if isinstance(geometry, Design) else self.design(geometry, **options)
        area = self.setup.envelope.reference_area if reference_area is None else reference_area
        length = float(np.ptp(design.body.surface.vertices[:, 0])) if reference_length is None else reference_length
        require(area > 0 and length > 0, "reference_area and reference_length must be above zero.")
        require(len(moment_centre) == 3, "moment_centre needs three coordinates. Write it like [12,0,0].")

        flow = MeanFlow(self.networks, design.samples, conditions)
        fields = flow.fields("surface", design.quadrature)
        centre = design.frame.points_in(np.array(moment_centre, float))
        forces = Forces.on(design.quadrature | fields, flow.freestream, area, length, centre)
        if self.intervals:
            bounds = self.intervals.around(forces.drag, forces.lift, flow.freestream.dynamic_pressure)
            forces = replace(forces, **bounds)
        else:
            warnings.append(UNCALIBRATED)
        return Result(design, conditions, forces, design.warnings + warnings, flow, fields)

    def polar(self, geometry: Geometry, /, **settings: Any) -> list[Result]:
        """As `predict`, for every combination of the conditions that are lists: `polar(wing, alpha=[0, 2, 4])`."""
        design = self.design(geometry, **_take(settings, DESIGN_OPTIONS))
        lists = _take(settings, self.conditions)
        return [self.predict(design, **conditions, **settings) for conditions in combinations(lists)]


def _take(settings: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: settings.pop(name) for name in names if name in settings}


def _locate(checkpoint: Checkpoint) -> Path:
    """A name is looked for on the Hub only if it cannot be a mistyped local path."""
    path, text = Path(checkpoint), os.fspath(checkpoint)
    bare = isinstance(checkpoint, str) and re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", text) and not path.parent.exists()
    if text.startswith("hf://") or (bare and path.parts[0] != "runs" and path.suffix not in (".safetensors", ".ckpt")):
        return fetch_model_file(text.removeprefix("hf://"), NAME)
    return path


@contextmanager
def _naming(geometry: object) -> Iterator[None]:
    """Put the file's name before an error that lacks it."""
    try:
        yield
    except InputError as error:
        parts = geometry if isinstance(geometry, list | tuple) else [geometry]
        paths = [os.fspath(part) for part in parts if isinstance(part, str | os.PathLike)]
        if any(path in str(error) for path in paths):
            raise
        raise InputError(f"{' + '.join(paths) or 'The geometry'}: {error}") from None
