"""Time the steps of `Surrogate.predict` and `Result.volume`, less the wrapping of a file's arrays for VTK."""

from pathlib import Path

import numpy as np
import pyvista_stl

from abupt.network import Network
from abupt.prediction.air import BLOCK
from abupt.prediction.ensemble import MeanFlow
from abupt.prediction.loads import Forces
from abupt.prediction.shape import Shape
from abupt.timing.cases import ellipsoid, points_about, stl_of
from abupt.timing.clock import median_seconds, now
from data_pipelines.frame import Frame
from data_pipelines.triangles import Triangles

CONDITIONS = {"alpha": 2.0}


def time_prediction(network: Network, file: Path, decoded: int) -> dict[str, float]:
    """`file` is where to write the body."""
    file.write_bytes(stl_of(ellipsoid()))
    device, points, shape = network.device, points_about(decoded), _read(network, file)
    encoding = median_seconds(lambda: _encode(network, shape), device)
    forces = median_seconds(lambda: _forces(network, _read(network, file)), device, 9 if device.type == "cuda" else 1)
    flow = _encode(network, shape)
    shape.air.fields(flow, points[: 2 * BLOCK])
    start = now(device)
    shape.air.fields(flow, points)
    return {"encode_ms": 1000 * encoding, "forces_ms": 1000 * forces, "points_per_s": decoded / (now(device) - start)}


def _read(network: Network, file: Path) -> Shape:
    vertices, faces = pyvista_stl.read(file)
    raw = Triangles(vertices.astype(np.float64), faces.astype(np.int64))
    return Shape(raw, Frame(), [network], allow_coarse=False)


def _encode(network: Network, shape: Shape) -> MeanFlow:
    return MeanFlow([network], shape.samples, CONDITIONS)


def _forces(network: Network, shape: Shape) -> Forces:
    flow = _encode(network, shape)
    surface = shape.quadrature | flow.fields("surface", shape.quadrature)
    return Forces.on(surface, flow.freestream, area=1.0, length=1.0, centre=np.zeros(3))
