"""A `Tree`'s walks on a GPU, where the host's cores would take longer over them than the network does."""

from collections.abc import Callable
from types import FunctionType

import numpy as np
import torch
import triton
import triton.language as tl

from data_pipelines import walks
from data_pipelines.tree import Tree

LANES = 32


class GpuTree(Tree):
    def __init__(self, tree: Tree, device: torch.device) -> None:
        vars(self).update(vars(tree))
        self.tables = [torch.from_numpy(table).to(device) for table in (tree.nodes, tree.faces)]

    def walk(self, walk: Callable, points: np.ndarray, width: int) -> np.ndarray:
        at = torch.from_numpy(points).to(self.tables[0].device)
        found, programs = at.new_empty(len(at), width), (triton.cdiv(len(at), LANES),)
        kernel = _nearest if walk is walks.nearest else _solid_angle
        kernel[programs](at, found, len(at), *self.tables, self.leaves, self.size, LANES, num_warps=1)
        return found.cpu().numpy()


@triton.jit
def _some(condition):
    return tl.max(condition.to(tl.int32)) > 0


@triton.jit
def _load(table, index):
    return tl.load(table + index)


# The walks again, with Triton's meaning for each name that they use.
_names = {name: tl.constexpr(value) for name, value in vars(walks).items() if isinstance(value, int)}
_names |= {"__name__": walks.__name__, "tl": tl}
_names |= {each.__name__: triton.jit(FunctionType(each.__code__, _names)) for each in walks.FUNCTIONS}
_names |= {"where": tl.where, "some": _some, "load": _load, "sqrt": tl.sqrt}
_names |= {"min": tl.minimum, "max": tl.maximum, "abs": tl.abs}
nearest, solid_angle, vector = (_names[name] for name in ("nearest", "solid_angle", "vector"))


@triton.jit
def _start(points, count, LANES: tl.constexpr):
    row = tl.program_id(0) * LANES + tl.arange(0, LANES)
    point = vector(points, 3 * tl.minimum(row, count - 1))
    return row, point, tl.full([LANES], 1, tl.int32), tl.zeros([LANES], tl.float64)


@triton.jit(do_not_specialize=["count", "leaves", "size"])
def _nearest(points, found, count, nodes, faces, leaves, size, LANES: tl.constexpr):
    row, point, root, zero = _start(points, count, LANES)
    answer = nearest(point, root, zero, nodes, faces, leaves, size)
    for column in tl.static_range(4):
        tl.store(found + 4 * row + column, answer[column], row < count)


@triton.jit(do_not_specialize=["count", "leaves", "size"])
def _solid_angle(points, found, count, nodes, faces, leaves, size, LANES: tl.constexpr):
    row, point, root, zero = _start(points, count, LANES)
    tl.store(found + row, solid_angle(point, root, zero, nodes, faces, leaves, size), row < count)
