"""From a case's tables to a model's inputs and targets, for one case: the axis b is 1."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from scipy.spatial import KDTree

from abupt.batch import Batch, Geometry, Inputs, Points
from abupt.scaling import Scaling
from abupt.setup import Setup
from data_pipelines.case import Case, Table
from data_pipelines.forces import wind_axes
from data_pipelines.triangles import length, unit

HEIGHTS = (1e-3, 0.3)  # of the volume anchors above the wall, as shares of the longest body


def rows(table: Table, start: int, count: int) -> Table:
    """A run of rows. It wraps round, so that every row is as likely as any other to be in a random run."""
    total = len(table["position"])
    if start % total + count <= total:
        return {name: column[start % total :][:count] for name, column in table.items()}
    index = np.arange(start, start + count) % total
    return {name: column.take(index, axis=0) for name, column in table.items()}


def draw_batch(setup: Setup, case: Case, rng: np.random.Generator) -> Batch:
    start, tables, conditions = int(rng.integers(2**40)), case.tables, setup.envelope.conditions_of(case.facts)
    alpha = setup.envelope.freestream["alpha"]
    if setup.points.pitch and isinstance(alpha, str) and case.facts.ground is None:
        # In free air, turning the body and the stream together gives the same flow at another alpha.
        turn = rng.uniform(-1, 1) * setup.points.pitch
        needed = max(2 * setup.points.anchors + setup.points.geometry, setup.points.queries)
        tables = {name: _pitched(rows(table, start, needed), turn, case.facts.body) for name, table in tables.items()}
        start, conditions[alpha] = 0, conditions[alpha] + turn
    inputs = draw_inputs(setup, tables, conditions, start)
    on_anchors = setup.anchors == "mesh"
    count = setup.points.anchors if on_anchors else setup.points.queries
    scored = {branch: rows(tables[branch], start, count) for branch in setup.branches}
    targets = [setup.scaling.standardize(branch, table, case.facts.freestream) for branch, table in scored.items()]
    queries = None if on_anchors else to_points(setup.scaling, list(scored.values()))
    return Batch(inputs, queries, _tensor(targets))


def draw_inputs(setup: Setup, tables: Mapping[str, Table], conditions: Mapping[str, float], start: int = 0) -> Inputs:
    """With `cad` anchors this reads the table `geometry` alone, so it knows nothing of the CFD mesh."""
    count = setup.points.anchors
    shape = tables["geometry" if setup.anchors == "cad" else "surface"]
    cloud = rows(shape, start + 2 * count, setup.points.geometry)["position"]
    tree = KDTree(cloud, balanced_tree=False, compact_nodes=False)
    anchors = [rows(shape, start, count)]
    if "volume" in setup.branches:
        if setup.anchors == "mesh":
            anchors.append(rows(tables["volume"], start, count))
        elif setup.points.volume_anchors == "grid":
            anchors.append(_grid(np.array(setup.scaling.box), count, tree))
        else:
            anchors.append(_off_the_wall(rows(shape, start + count, count), setup.scaling.body_length))
    scaled = setup.scaling.condition_values(conditions)
    return Inputs(to_points(setup.scaling, anchors), _neighbourhoods(setup, tree), _tensor(scaled))


def to_points(scaling: Scaling, tables: Sequence[Table]) -> Points:
    """A table for each branch, all of one length."""
    return Points(
        _tensor([scaling.position(table["position"]) for table in tables]),
        _tensor([table["direction" if "direction" in table else "normal"] for table in tables]),
        _tensor([table.get("distance", np.zeros(len(table["position"])))[:, None] for table in tables])
        * scaling.per_metre,
    )


def _pitched(table: Table, degrees: float, box: list[list[float]]) -> Table:
    """Turned about the middle of `box`, in the sense that raises the stream's angle."""
    rotation, middle = wind_axes(degrees), np.mean(box, axis=0)
    turned = {name: column @ rotation if column.shape[1:] == (3,) else column for name, column in table.items()}
    return turned | {"position": (table["position"] - middle) @ rotation + middle}


def _off_the_wall(wall: Table, body_length: float) -> Table:
    """Points pushed along the normal by log-uniform distances, so as to meet boundary layer and wake alike."""
    low, high = np.multiply(HEIGHTS, body_length)
    height = low * (high / low) ** wall["phase"]
    position = wall["position"] + height[:, None] * wall["normal"]
    return {"position": position, "direction": wall["normal"], "distance": height}


def _grid(box: np.ndarray, count: int, tree: KDTree) -> Table:
    side = int(np.ceil(count ** (1 / 3)))
    cells = np.unravel_index(np.arange(count) * side**3 // count, (side,) * 3)
    position = box[0] + (np.stack(cells, axis=1) + 0.5) / side * (box[1] - box[0])
    offset = position - tree.data[tree.query(position, eps=0.1)[1]]
    return {"position": position, "direction": unit(offset), "distance": length(offset)}


def _neighbourhoods(setup: Setup, tree: KDTree) -> Geometry:
    points, scaling = setup.points, setup.scaling
    supernodes = tree.data[: points.supernodes]
    radius = points.radius / scaling.per_metre
    threads = 1 + min(torch.get_num_threads() - 1, len(supernodes) // 2048)  # a loader's worker has one
    index = tree.query(supernodes, points.neighbours, distance_upper_bound=radius, workers=threads)[1]
    index = index.reshape(len(supernodes), -1)
    within = (index < tree.n)[..., None]  # a supernode always finds itself
    offsets = (tree.data.take(index, axis=0, mode="clip") - supernodes[:, None]) * (within * scaling.per_metre)
    weights = within / within.sum(axis=1, keepdims=True)
    return Geometry(_tensor(scaling.position(supernodes)), _tensor(offsets), _tensor(weights))


def _tensor(values: np.ndarray | Sequence) -> torch.Tensor:
    return torch.from_numpy(np.array(values, np.float32)[None])
