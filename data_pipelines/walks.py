"""Walks of a `Tree`, written once for two compilers: numba runs them on a point, and Triton on a point in each lane.

So they never branch on a point, but choose by `where`, and loop while `some` lane has work. Vectors are tuples.
The tree is complete and binary: node n has the children 2n and 2n + 1, and a walk needs no stack. Node 0 ends it.
Triton reads annotations as its own, so there are none here.
"""

from math import sqrt
from types import FunctionType

from numpy import uint64

# A node's columns. Its faces lie in a box and in a disc: from afar, only a disc fits a slanting patch closely.
LOW, HIGH, CENTRE, NORMAL, RADIUS, THICKNESS, AREA, REACH, NODE = 0, 3, 6, 9, 12, 13, 14, 15, 16
FACE = 10  # columns: three corners, and 0 for a repeat or else 1


def where(condition, one, other):
    return one if condition else other


def some(condition):
    return condition


def load(table, index):
    return table[uint64(index)]  # unsigned, so that numba does not count from the end


def nearest(point, node, zero, nodes, faces, leaves, size):
    """The offset to the nearest spot on the faces, and its face. `size` faces form a leaf."""
    best, found, x, y, z = zero + 1e30, 0 * node, zero, zero, zero
    owed = 0 * node  # a bit for each level above, set where the sibling has yet to be seen
    while some(node > 0):
        while some((node > 0) & (node < leaves)):
            inner = where(node < leaves, node, 0)
            left, right = to_node(point, nodes, 2 * inner), to_node(point, nodes, 2 * inner + 1)
            down = min(left, right) < best
            following, still_owed = back_up(node, owed)
            node = where(inner > 0, where(down, 2 * node + where(right < left, 1, 0), following), node)
            owed = where(inner > 0, where(down, 2 * owed + where(max(left, right) < best, 1, 0), still_owed), owed)
        if some((node > 0) & (to_node(point, nodes, node) < best)):
            for place in range(size):
                face = max(node - leaves, 0) * size + place
                a, b, c = corners_from(point, faces, face)
                offset = to_triangle(a, b, c)
                closer = (node > 0) & (dot(offset, offset) < best)
                best, found = where(closer, dot(offset, offset), best), where(closer, face, found)
                x, y, z = choose(closer, offset, (x, y, z))
        node, owed = back_up(node, owed)
    return x, y, z, found


def solid_angle(point, node, zero, nodes, faces, leaves, size):
    """Of all faces. A node beyond twice its reach counts as a dipole (Barill and others, 2018)."""
    total = zero
    while some(node > 0):
        offset, reach = minus(vector(nodes, NODE * node + CENTRE), point), load(nodes, NODE * node + REACH)
        square = dot(offset, offset)
        is_far = square > 4 * reach * reach
        flux = dot(offset, vector(nodes, NODE * node + NORMAL)) * load(nodes, NODE * node + AREA)
        total += where(is_far, flux / (square * sqrt(square)), zero)
        is_near_leaf = (node >= leaves) & (square <= 4 * reach * reach)
        if some(is_near_leaf):
            for place in range(size):
                face = max(node - leaves, 0) * size + place
                a, b, c = corners_from(point, faces, face)
                total += where(is_near_leaf, subtended(a, b, c) * load(faces, FACE * face + 9), zero)
        following = (node + 1) // ((node + 1) & -(node + 1))  # the next sibling of the node or of an ancestor
        node = where(is_far | is_near_leaf, where(following > 1, following, 0), 2 * node)
    return total


def back_up(node, owed):
    up = max(owed & -owed, 1)
    return where(owed > 0, (node // up) ^ 1, 0), (owed // up) & -2


def to_node(point, nodes, node):
    """The square of a distance that none of the node's faces is nearer than."""
    row = NODE * node
    below, above = minus(vector(nodes, row + LOW), point), minus(point, vector(nodes, row + HIGH))
    gap = max(max(below[0], above[0]), 0), max(max(below[1], above[1]), 0), max(max(below[2], above[2]), 0)
    offset, normal = minus(point, vector(nodes, row + CENTRE)), vector(nodes, row + NORMAL)
    sideways = minus(offset, times(normal, dot(offset, normal)))
    across = max(sqrt(dot(sideways, sideways)) - load(nodes, row + RADIUS), 0)
    along = max(abs(dot(offset, normal)) - load(nodes, row + THICKNESS), 0)
    return max(dot(gap, gap), across * across + along * along)


def to_triangle(a, b, c):
    """The spot that is nearest to the origin."""
    normal = cross(minus(b, a), minus(c, a))
    within = (dot(cross(a, b), normal) > 0) & (dot(cross(b, c), normal) > 0) & (dot(cross(c, a), normal) > 0)
    on_rim = shorter(to_segment(a, b), shorter(to_segment(b, c), to_segment(c, a)))
    return choose(within, times(normal, dot(a, normal) / dot(normal, normal)), on_rim)


def to_segment(a, b):
    back = minus(a, b)
    return minus(a, times(back, min(max(dot(a, back) / (dot(back, back) + 1e-30), 0), 1)))


def subtended(a, b, c):
    """A triangle's solid angle at the origin (Van Oosterom and Strackee, 1983), with an arc tangent good to 0.002."""
    la, lb, lc = sqrt(dot(a, a)), sqrt(dot(b, b)), sqrt(dot(c, c))
    y, x = dot(a, cross(b, c)), la * lb * lc + la * dot(b, c) + lb * dot(c, a) + lc * dot(a, b)
    ratio = min(abs(x), abs(y)) / max(abs(x), abs(y))
    angle = ratio * (0.7853982 + (1 - ratio) * (0.2447 + 0.0663 * ratio))
    angle = where(abs(y) > abs(x), 1.5707963 - angle, angle)
    return where(y == 0, y, where(x < 0, 3.1415927 - angle, angle) * where(y < 0, -2, 2))


def corners_from(point, faces, face):
    a, b, c = vector(faces, FACE * face), vector(faces, FACE * face + 3), vector(faces, FACE * face + 6)
    return minus(a, point), minus(b, point), minus(c, point)


def vector(table, index):
    return load(table, index), load(table, index + 1), load(table, index + 2)


def minus(a, b):
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def times(a, factor):
    return a[0] * factor, a[1] * factor, a[2] * factor


def dot(a, b):
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a, b):
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def choose(condition, a, b):
    return where(condition, a[0], b[0]), where(condition, a[1], b[1]), where(condition, a[2], b[2])


def shorter(a, b):
    return choose(dot(a, a) <= dot(b, b), a, b)


FUNCTIONS = [value for value in list(globals().values()) if isinstance(value, FunctionType)]
