import numpy as np
import pytest
import pyvista as pv

from data_pipelines.body import Body
from data_pipelines.errors import InputError
from data_pipelines.meshes import triangles_of
from data_pipelines.triangles import Triangles, length, unit


def scrambled(surface, seed=0):
    """The same shape as a careless file holds it: unwelded, in any order and winding, with repeats and slivers."""
    rng = np.random.default_rng(seed)
    faces = np.vstack([surface.faces, surface.faces[:20], surface.faces[:20, [0, 1, 1]]])
    corners = surface.vertices[rng.permuted(rng.permutation(faces), axis=1)].reshape(-1, 3)
    return Triangles(corners, np.arange(len(corners)).reshape(-1, 3))


@pytest.mark.parametrize("mesh", [pv.Sphere(), pv.Sphere().clip("y")], ids=["closed", "open"])
def test_a_careless_file_gives_the_same_outward_surface(mesh):
    clean, careless = Body(triangles_of(mesh)).surface, Body(scrambled(triangles_of(mesh))).surface
    assert np.array_equal(clean.vertices[clean.faces], careless.vertices[careless.faces])
    assert (np.vecdot(clean.normals, clean.centres) > 0).all()


def test_loose_panels_face_outwards():
    panels = triangles_of(pv.Box(level=1).shrink(0.999))
    surface = Body(scrambled(panels)).surface
    assert (np.vecdot(surface.normals, surface.centres) > 0).all()


def test_any_run_of_samples_is_even_by_area():
    heights = Body(triangles_of(pv.Sphere(radius=1))).sample(8000)["position"][:, 2].reshape(-1, 200)
    counts = np.array([np.histogram(run, 4, (-1, 1))[0] for run in heights])
    # Slices of a sphere have equal areas, though its faces crowd at the poles. Chance alone would scatter these by 6.
    assert counts.mean(axis=0) == pytest.approx([50] * 4, abs=0.5)
    assert counts.std() < 4


def test_samples_depend_on_the_shape_alone():
    sphere = pv.Sphere()
    few, many = Body(triangles_of(sphere)).sample(300), Body(triangles_of(sphere.subdivide(2))).sample(900)
    assert few["position"] == pytest.approx(many["position"][:300], abs=1e-5)


def test_buried_faces_and_those_below_the_ground_are_not_sampled():
    parts = pv.Icosphere(1) + pv.Icosphere(1, center=(1, 0.01, 0))
    points = Body(triangles_of(parts), ground=-0.5).sample(2000)["position"]
    assert points[:, 2].min() > -0.501
    assert min(length(points).min(), length(points - [1, 0.01, 0]).min()) > 0.99


def test_distance_and_direction_to_a_sphere():
    body = Body(triangles_of(pv.Icosphere(1, nsub=4)))
    directions = unit(np.random.default_rng(0).normal(size=(100, 3)))
    located = body.locate(np.vstack([3 * directions, body.surface.vertices[:100]]))
    assert located["distance"] == pytest.approx([2] * 100 + [0] * 100, abs=2e-3)
    assert np.vecdot(located["direction"], unit(located["position"])) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("corner", [-1, 3])
def test_a_corner_that_does_not_exist_is_refused(corner):
    with pytest.raises(InputError, match="corners"):
        Triangles(np.eye(3), np.array([[0, 1, corner]]))


def test_scattered_specks_are_refused():
    with pytest.raises(InputError, match="mostly empty space"):
        Body(triangles_of(pv.Sphere().shrink(1e-3)))
