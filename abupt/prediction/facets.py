"""Whether a geometry's facets are too coarse to give the right drag."""

from collections.abc import Sequence

import numpy as np

from data_pipelines.case import Facts
from data_pipelines.compiling import compiled
from data_pipelines.passes import side_lengths, twins
from data_pipelines.store import Store
from data_pipelines.triangles import Triangles

CREASE = np.cos(np.radians(65))  # a sharper edge is taken to be part of the design
DRAG_SHARE = 0.007  # of the drag area, that facets may put in doubt
TRAINING_FACTOR = 2  # or this many times what the training files' own facets do
TRAINING_FILES = 8  # that are measured


def faceting(surface: Triangles) -> tuple[float, float]:
    """The drag area, in m², that flat facets put in doubt, and the width of the facets that matter.

    Over a rounded nose both the pressure and the normal vary within a facet, and a flat facet loses their product.
    This sums that loss, with the pressure of potential flow about a sphere, over the edges that face upstream.
    """
    sides = side_lengths(surface.vertices, surface.faces)
    loss, weighted = _loss(twins(surface.faces), sides.ravel(), surface.normals, surface.areas)
    return loss, weighted / (loss or 1)


@compiled
def _loss(twin: np.ndarray, lengths: np.ndarray, normals: np.ndarray, areas: np.ndarray) -> tuple[float, float]:
    total = weighted = 0.0
    for side in range(len(twin)):
        if twin[side] > side:
            one, other, area = normals[side // 3], normals[twin[side] // 3], areas[side // 3] + areas[twin[side] // 3]
            upstream = -(one[0] + other[0]) / 2
            if upstream > 0 and one[0] * other[0] + one[1] * other[1] + one[2] * other[2] > CREASE:
                loss = 4.5 / 24 * upstream * (one[0] - other[0]) ** 2 * area
                total, weighted = total + loss, weighted + loss * area / lengths[side]
    return total, weighted


def allowed_faceting(cases: Sequence[Facts], store: Store) -> float:
    drag_area = np.median([abs(case.forces["drag"]) / case.freestream.dynamic_pressure for case in cases])
    designs = (stored_surface(store, case.name, "design") for case in cases[:: -(-len(cases) // TRAINING_FILES)])
    return max(DRAG_SHARE * float(drag_area), TRAINING_FACTOR * max(faceting(design)[0] for design in designs))


def check_facets(surface: Triangles, allowed: float) -> str | None:
    """What is wrong and how to put it right, if anything."""
    loss, width = faceting(surface)
    if loss <= allowed:
        return None
    needed = width * np.sqrt(allowed / TRAINING_FACTOR / loss)  # the loss goes with the square of the width
    return (
        f"Its facets are too coarse to give the right drag: where it curves into the wind they are {width:.2g} m wide. "
        f"Export it with a facet size of at most {needed:.2g} m there"
    )


def stored_surface(store: Store, name: str, which: str) -> Triangles:
    """A case's `design` or CFD `wall`."""
    vertices, faces = store.tables(name, [f"{which}_vertices", f"{which}_faces"]).values()
    return Triangles(vertices["position"].astype(np.float64), faces["corners"].astype(np.int64))
