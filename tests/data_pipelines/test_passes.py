from collections import defaultdict

import numpy as np
import pytest

from data_pipelines.passes import twins
from data_pipelines.sorting import unique_rows


@pytest.mark.parametrize("count", [0, 1, 500])
@pytest.mark.parametrize("values", [[0, 1, 7, 300], [-1e300, -0.0, 0.0, 1.0, 1 + 2e-16]], ids=["whole", "real"])
def test_unique_rows_are_numpys(values, count):
    rows = np.random.default_rng(0).choice(values, (count, 3))
    for found, expected in zip(unique_rows(rows), np.unique(rows, axis=0, return_inverse=True), strict=True):
        assert np.array_equal(found, expected)


def test_sides_are_twins_only_where_exactly_two_meet():
    faces = np.random.default_rng(0).random((60, 14)).argsort()[:, :3].copy()
    edges = defaultdict(list)
    for side, ends in enumerate(zip(faces.ravel(), np.roll(faces, -1, axis=1).ravel(), strict=True)):
        edges[frozenset(ends)].append(side)
    assert {len(sides) for sides in edges.values()} >= {1, 2, 3, 4}
    pairs = [sides for sides in edges.values() if len(sides) == 2]
    expected = dict(pairs) | {other: one for one, other in pairs}
    assert {side: twin for side, twin in enumerate(twins(faces)) if twin >= 0} == expected
