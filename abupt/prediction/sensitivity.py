"""How drag, lift or their ratio changes with the shape and with the conditions."""

from collections.abc import Mapping
from dataclasses import dataclass

import igl
import numpy as np
from scipy.sparse import diags_array
from scipy.sparse.linalg import splu

from abupt.prediction.design import Design
from abupt.prediction.ensemble import MeanFlow
from abupt.prediction.gradient import force_gradient
from abupt.prediction.loads import Forces
from data_pipelines.case import Table
from data_pipelines.errors import require
from data_pipelines.forces import drag_and_lift
from data_pipelines.triangles import Triangles, sum_by, unit

SMOOTHING = 0.002  # of the body's diagonal
STEP = 0.02  # of a condition's training range, for its central difference
MAX_FACES = 2_000_000  # smoothing factorises a matrix of that size


@dataclass
class Sensitivity:
    """Derivatives at the given mesh's points, for each metre that a square metre of the surface moves."""

    gradient: np.ndarray  # (points, 3): for moving in any direction, along the geometry file's axes
    normal: np.ndarray  # (points,): its part along the outward normal
    smoothing: float  # metres
    conditions: dict[str, float]  # for each unit of a condition


def sensitivity(
    quantity: str,
    design: Design,
    flow: MeanFlow,
    conditions: Mapping[str, float],
    forces: Forces,
    smoothing: float | None,
) -> Sensitivity:
    mixes = {"drag": [1, 0, 0], "lift": [0, 0, 1], "lift_to_drag": [-forces.lift / forces.drag**2, 0, 1 / forces.drag]}
    require(quantity in mixes, f"There is no sensitivity of '{quantity}'. Choose from: {', '.join(mixes)}.")
    body, mix = design.body, np.array(mixes[quantity], float)
    require(len(body.surface.faces) <= MAX_FACES, f"Sensitivities take up to {MAX_FACES:,} faces. Export fewer.")
    smoothing = SMOOTHING * body.size if smoothing is None else smoothing
    require(smoothing >= 0, f"smoothing={smoothing} is not a length. Give one in metres.")

    at_vertices = np.mean([force_gradient(network, design, conditions, mix) for network in flow.networks], axis=0)
    fields = _smoothed(body.surface, at_vertices, smoothing)
    corners, weights = body.corners_about(design.frame.points_in(np.asarray(design.mesh.points)))
    gradient, normal = np.vecmat(weights, fields["gradient"][corners]), np.vecdot(weights, fields["normal"][corners])

    def value(changed: Mapping[str, float]) -> float:
        other = MeanFlow(flow.networks, design.samples, {**conditions, **changed})
        found = drag_and_lift(design.quadrature | other.fields("surface", design.quadrature), other.freestream.alpha)
        return mix @ [found["drag"], 0, found["lift"]]

    steps = {name: STEP * (high - low or 1) for name, (low, high) in flow.networks[0].setup.envelope.conditions.items()}
    slopes = {
        name: float(value({name: conditions[name] + step}) - value({name: conditions[name] - step})) / (2 * step)
        for name, step in steps.items()
    }
    return Sensitivity(design.frame.vectors_out(gradient), normal, smoothing, slopes)


def _smoothed(surface: Triangles, at_vertices: np.ndarray, length: float) -> Table:
    """As a density, diffused along the surface, so that the two sides of a thin wing stay apart. Its sum is kept."""
    corners, count = surface.faces.ravel(), len(surface.vertices)
    area = np.bincount(corners, np.repeat(surface.areas, 3), count) / 3
    diffusion = diags_array(area) - length**2 * igl.cotmatrix(surface.vertices, surface.faces)
    gradient = splu(diffusion.tocsc()).solve(at_vertices)
    normals = unit(sum_by(corners, np.repeat(surface.area_vectors, 3, axis=0), count))
    return {"gradient": gradient, "normal": np.vecdot(gradient, normals)}
