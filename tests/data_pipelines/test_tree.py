import igl
import numpy as np
import pytest
import pyvista as pv

from data_pipelines.meshes import triangles_of
from data_pipelines.tree import Tree
from data_pipelines.triangles import Triangles, length

SHAPES = {
    "one face": pv.Triangle(),
    "box": pv.Box(),
    "slivers": pv.Cylinder(direction=(1, 2, 3), radius=0.05, height=3, resolution=200),
    "torus": pv.ParametricTorus(u_res=40, v_res=30),
    "open": pv.Sphere().clip("y"),
    "overlapping": pv.Icosphere(1) + pv.Icosphere(1, center=(1, 0.01, 0)),
}


@pytest.fixture(params=SHAPES)
def surface(request):
    surface = triangles_of(SHAPES[request.param])
    return Triangles(surface.vertices + np.array([1000.0, 0, 0]), surface.faces)


def points_about(surface, nearest):
    rng = np.random.default_rng(0)
    return rng.choice(surface.centres, 3000) + rng.normal(size=(3000, 3)) * 10 ** rng.uniform(nearest, 2, (3000, 1))


def test_the_nearest_spot_is_libigls(surface):
    points = np.vstack([points_about(surface, -7), surface.vertices])
    face, offset = Tree(surface).nearest(points)
    assert length(offset) == pytest.approx(
        np.sqrt(igl.point_mesh_squared_distance(points, surface.vertices, surface.faces)[0]), rel=1e-6, abs=1e-10
    )
    in_plane = np.vecdot(points + offset - surface.centres[face], surface.normals[face])
    assert in_plane == pytest.approx(0, abs=1e-9)


def test_the_winding_number_is_near_the_exact_one(surface):
    points = points_about(surface, -5)
    exact = igl.winding_number(surface.vertices, surface.faces, points)
    assert Tree(surface).winding_number(points) == pytest.approx(exact, abs=0.1)


def test_no_points_get_no_answers():
    tree = Tree(triangles_of(pv.Box()))
    assert tree.nearest(np.zeros((0, 3)))[1].shape == (0, 3)
    assert tree.winding_number(np.zeros((0, 3))).shape == (0,)
