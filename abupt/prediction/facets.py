"""Whether a geometry's facets are too coarse to give the right drag."""

from collections.abc import Sequence

import numpy as np

from data_pipelines.case import Facts
from data_pipelines.store import Store
from data_pipelines.triangles import Triangles, length, shared_edges

CREASE = np.cos(np.radians(65))  # a sharper edge is taken to be part of the design
DRAG_SHARE = 0.007  # of the drag area, that facets may put in doubt
TRAINING_FACTOR = 2  # or this many times what the training files' own facets do
TRAINING_FILES = 8  # that are measured


def faceting(surface: Triangles) -> tuple[float, float]:
    """The drag area, in m², that flat facets put in doubt, and the width of the facets that matter.

    Over a rounded nose both the pressure and the normal vary within a facet, and a flat facet loses their product.
    This sums that loss, with the pressure of potential flow about a sphere, over the edges that face upstream.
    """
    side, twin = shared_edges(surface.faces)
    upwind = surface.normals[side // 3, 0] + surface.normals[twin // 3, 0] < 0
    side, twin = side[upwind], twin[upwind]
    one, other = surface.normals.take(side // 3, axis=0), surface.normals.take(twin // 3, axis=0)
    area = surface.areas[side // 3] + surface.areas[twin // 3]
    upstream = -(one[:, 0] + other[:, 0]) / 2
    loss = 4.5 / 24 * upstream * (one[:, 0] - other[:, 0]) ** 2 * area * (np.vecdot(one, other) > CREASE)
    ends = surface.vertices.take(surface.faces[side // 3, [side % 3, (side + 1) % 3]], axis=0)
    return float(loss.sum()), float(loss @ (area / length(ends[0] - ends[1])) / (loss.sum() or 1))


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
