import numpy as np
import pytest

from data_pipelines import rays


@pytest.mark.parametrize("size", [0.01, 0.1, 1])
def test_crossings_are_those_found_by_trying_every_pair(size):
    rng = np.random.default_rng(0)
    corners = rng.random((200, 1, 3)) + size * rng.normal(size=(200, 3, 3))
    corners[::2, 2] = corners[::2, 1] + 0.01 * size * rng.normal(size=(100, 3))  # slivers
    origins = rng.uniform(0.1, 0.9, (2, 3000))
    crossings = rays.crossings(corners.reshape(-1, 3).T, np.arange(600).reshape(-1, 3), origins)
    found = {(ray, face): depth for ray, face, depth in zip(*crossings, strict=True)}

    flat = np.concatenate([corners[..., :2], np.ones((200, 3, 1))], axis=2).mT
    weights = np.linalg.inv(flat) @ np.vstack([origins, np.ones(3000)])
    inside = np.argwhere((weights > 0).all(axis=1))
    assert len(inside) > 10
    assert found == pytest.approx({(ray, face): weights[face, :, ray] @ corners[face, :, 2] for face, ray in inside})
