"""Passes over all the faces of a surface. Side 3f + i runs from corner i of face f."""

import numpy as np

from data_pipelines.compiling import compiled
from data_pipelines.sorting import sort_order


@compiled
def area_vectors(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    vectors = np.empty(faces.shape)
    for face in range(len(faces)):
        a, b, c = vertices[faces[face, 0]], vertices[faces[face, 1]], vertices[faces[face, 2]]
        for x, y, z in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
            vectors[face, x] = ((b[y] - a[y]) * (c[z] - a[z]) - (b[z] - a[z]) * (c[y] - a[y])) / 2
    return vectors


@compiled
def centres(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    found = np.empty(faces.shape)
    for face in range(len(faces)):
        a, b, c = vertices[faces[face, 0]], vertices[faces[face, 1]], vertices[faces[face, 2]]
        for axis in range(3):
            found[face, axis] = (a[axis] + b[axis] + c[axis]) / 3
    return found


@compiled
def side_lengths(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    lengths = np.empty(faces.shape)
    for face in range(len(faces)):
        for side in range(3):
            a, b = vertices[faces[face, side]], vertices[faces[face, (side + 1) % 3]]
            lengths[face, side] = np.sqrt((b[0] - a[0]) ** 2 + (b[1] - a[1]) ** 2 + (b[2] - a[2]) ** 2)
    return lengths


@compiled
def twins(faces: np.ndarray) -> np.ndarray:
    """For each side, the other one at its edge, or less than 0 unless exactly two meet there."""
    low, high = np.empty(faces.size, np.int32), np.empty(faces.size, np.int32)
    for face in range(len(faces)):
        for side in range(3):
            start, end = faces[face, side], faces[face, (side + 1) % 3]
            low[3 * face + side], high[3 * face + side] = min(start, end), max(start, end)
    twin = np.full(faces.size, -1, np.int32)
    latest = np.full(faces.size and high.max() + 1, -1, np.int32)  # the last side seen to end at each vertex
    for side in sort_order(low.reshape(1, -1)):
        before, latest[high[side]] = latest[high[side]], side
        if before >= 0 and low[before] == low[side]:
            if twin[before] == -1:
                twin[before], twin[side] = side, before
            else:  # a third or later one
                if twin[before] >= 0:
                    twin[twin[before]] = -2
                twin[before] = twin[side] = -2
    return twin


@compiled
def sum_by(groups: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    sums = np.zeros((count, values.shape[1]))
    for row in range(len(groups)):
        for column in range(values.shape[1]):
            sums[groups[row], column] += values[row, column]
    return sums
