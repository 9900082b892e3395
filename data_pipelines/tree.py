"""A tree of a surface's faces, which finds the nearest one and the winding number."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

from data_pipelines import walks
from data_pipelines.compiling import THREADS, in_threads
from data_pipelines.triangles import Triangles
from data_pipelines.walks import FACE, HIGH, LOW, NODE, cross, dot, minus, times, vector

LEAF = 6  # faces, at most
CELLS = 40  # along each side of the grid that points are sorted by: its cube fits 16 bits, which sort fastest
BATCH = 2048  # points for a thread at a time
OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": True}
compiled = numba.njit(cache=True, nogil=True, **OPTIONS)
for function in walks.FUNCTIONS:
    register_jitable(forceinline=True, **OPTIONS)(function)


class Tree:
    def __init__(self, surface: Triangles) -> None:
        count = len(surface.faces)
        self.leaves = 2 ** ((count - 1) // LEAF).bit_length()
        self.size = -(-count // self.leaves)
        spread = np.arange(self.leaves * self.size) * count // (self.leaves * self.size)  # repeats fill the leaves
        order = _halving_order(surface.vertices.astype(np.float32)[surface.faces[:, 0]][spread].T, self.leaves)
        self.numbers = spread[order]  # of the faces, in the surface
        self.faces = np.empty((len(order), FACE))
        for corner, vertices in enumerate(surface.faces.T):
            self.faces[:, 3 * corner : 3 * corner + 3] = surface.vertices.take(vertices[self.numbers], axis=0)
        self.faces[:, 9] = np.diff(spread, prepend=-1)[order]
        self.nodes = np.zeros((2 * self.leaves, NODE))
        depths = range(self.leaves.bit_length())
        in_threads(lambda depth: _bound(self.nodes[2**depth : 2 << depth], self.faces.ravel()), depths)

    def nearest(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The face nearest to each point, and the offset to the nearest spot on it."""
        found = self._walk_in_order(walks.nearest, points, width=4)
        return self.numbers[found[:, 3].astype(np.int64)], found[:, :3]

    def winding_number(self, points: np.ndarray) -> np.ndarray:
        """Within a few hundredths."""
        return self._walk_in_order(walks.solid_angle, points, width=1)[:, 0] / (4 * math.pi)

    def _walk_in_order(self, walk: Callable, points: np.ndarray, width: int) -> np.ndarray:
        """Neighbours in turn, since they visit the same nodes. In no order, a large tree takes twice as long."""
        low, high = self.nodes[1, LOW : LOW + 3], self.nodes[1, HIGH : HIGH + 3]
        cell = ((points - low) * (CELLS / (high - low + 1e-30))).clip(0, CELLS - 1).astype(np.uint16)
        order = np.argsort((cell[:, 0] * CELLS + cell[:, 1]) * CELLS + cell[:, 2], kind="stable")
        place = np.empty_like(order)
        place[order] = np.arange(len(order))
        return self.walk(walk, points.take(order, axis=0).astype(np.float64, copy=False), width).take(place, axis=0)

    def walk(self, walk: Callable, points: np.ndarray, width: int) -> np.ndarray:
        kernel, found = _nearest if walk is walks.nearest else _solid_angle, np.empty((len(points), width))
        tree = self.nodes.ravel(), self.faces.ravel(), self.leaves, self.size
        starts = range(0, len(points), BATCH)
        in_threads(lambda start: kernel(points[start : start + BATCH], found[start:], tree), starts)
        return found


def _halving_order(positions: np.ndarray, leaves: int, threads: int = THREADS) -> np.ndarray:
    """An order of `positions`, (3, n), in which every node's are halved across their longest side."""
    order = np.arange(positions.shape[1])
    for depth in range(leaves.bit_length() - 1):
        if depth and threads > 1 and len(order) > 8 * BATCH:  # the two halves go on in a thread each
            halve = partial(_halving_order, leaves=leaves // 2, threads=threads // 2)
            left, right = in_threads(halve, [half.copy() for half in np.hsplit(positions, 2)])
            return order.take(np.concatenate([left, right + len(left)]))
        members = positions.reshape(3, 2**depth, -1)
        starts = np.arange(0, len(order), members.shape[2])
        sides = np.maximum.reduceat(positions, starts, axis=1) - np.minimum.reduceat(positions, starts, axis=1)
        halves = members[sides.argmax(axis=0), np.arange(len(starts))].argpartition(members.shape[2] // 2)
        halves = (halves + starts[:, None]).ravel()
        order, positions = order.take(halves), positions.take(halves, axis=1)
    return order


@compiled
def _bound(nodes: np.ndarray, faces: np.ndarray) -> None:
    """Fill in the nodes of one level, among which the faces are shared out in order."""
    size = len(faces) // FACE // len(nodes)
    for node in range(len(nodes)):
        own = range(node * size, (node + 1) * size)
        weight, centre, normal = 0.0, (0.0, 0.0, 0.0), (0.0, 0.0, 0.0)
        for face in own:
            a, b, c = walks.corners_from((0.0, 0.0, 0.0), faces, face)
            inward = times(cross(minus(c, a), minus(b, a)), faces[FACE * face + 9] / 2)
            area = math.sqrt(dot(inward, inward)) + 1e-100
            weight, normal = weight + area, minus(normal, inward)
            centre = minus(centre, times(minus(minus(times(a, -1.0), b), c), area / 3))
        area = math.sqrt(dot(normal, normal))
        centre, normal = times(centre, 1 / weight), times(normal, 1 / max(area, 1e-100))
        low, high, radius, thickness, reach = centre, centre, 0.0, 0.0, 0.0
        for face in own:
            for column in range(0, 9, 3):
                corner = vector(faces, FACE * face + column)
                low = min(low[0], corner[0]), min(low[1], corner[1]), min(low[2], corner[2])
                high = max(high[0], corner[0]), max(high[1], corner[1]), max(high[2], corner[2])
                offset = minus(corner, centre)
                square, height = dot(offset, offset), abs(dot(offset, normal))
                radius, thickness, reach = max(radius, square - height**2), max(thickness, height), max(reach, square)
        row = (*low, *high, *centre, *normal, math.sqrt(radius), thickness, area, math.sqrt(reach))
        for column in range(NODE):
            nodes[node, column] = row[column]


@compiled
def _nearest(points: np.ndarray, found: np.ndarray, tree: tuple) -> None:
    for row in range(len(points)):
        point = points[row, 0], points[row, 1], points[row, 2]
        found[row, 0], found[row, 1], found[row, 2], found[row, 3] = walks.nearest(point, 1, 0.0, *tree)


@compiled
def _solid_angle(points: np.ndarray, found: np.ndarray, tree: tuple) -> None:
    for row in range(len(points)):
        found[row, 0] = walks.solid_angle((points[row, 0], points[row, 1], points[row, 2]), 1, 0.0, *tree)
