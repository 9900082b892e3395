import numpy as np
import pytest
import pyvista as pv

from data_pipelines.forces import drag_and_lift
from data_pipelines.triangles import Triangles, fan, polygon_cells


def cells_of(mesh):
    faces, polygon = fan(mesh.face_offsets, mesh.face_connectivity)
    return polygon_cells(Triangles(np.array(mesh.points, float), faces), polygon, mesh.n_cells)


def test_uniform_pressure_on_a_closed_body_gives_no_force():
    body = pv.Box(level=4)
    body.points += np.random.default_rng(0).normal(0, 0.05, body.points.shape)  # warps every quadrilateral
    cells = cells_of(body)
    forces = drag_and_lift(cells | {"surface_pressure": np.full(body.n_cells, 101325.0)}, alpha=3)
    assert forces == pytest.approx({"drag": 0, "lift": 0}, abs=1e-6)


@pytest.mark.parametrize("alpha", [0, 25])
def test_stokes_flow_about_a_sphere_gives_stokes_drag(alpha):
    radius, viscosity, speed = 0.5, 2.0, 3.0
    cells = cells_of(pv.Icosphere(radius, nsub=5))
    stream = np.array([np.cos(np.radians(alpha)), 0, np.sin(np.radians(alpha))])
    along = cells["normal"] @ stream
    stress = 1.5 * viscosity * speed / radius
    fields = {"surface_pressure": -stress * along, "wall_shear": stress * (stream - along[:, None] * cells["normal"])}
    drag = 6 * np.pi * viscosity * radius * speed
    assert drag_and_lift(cells | fields, alpha) == pytest.approx({"drag": drag, "lift": 0}, abs=1e-3 * drag)


def test_lift_is_upwards_and_square_to_the_stream():
    underside = {"area": np.array([2.0]), "normal": np.array([[0, 0, -1.0]]), "surface_pressure": np.array([5.0])}
    assert drag_and_lift(underside, 30) == pytest.approx({"drag": 5, "lift": 10 * 3**0.5 / 2})


def test_a_concave_polygon_has_its_true_area_and_centre():
    corners = [[2, 1, 0], [1, 1, 0], [1, 2, 0], [0, 2, 0], [0, 0, 0], [2, 0, 0]]
    cells = cells_of(pv.PolyData(np.array(corners, float), [6, 0, 1, 2, 3, 4, 5]))
    assert cells["area"] == pytest.approx([3])
    assert cells["position"][0] == pytest.approx([5 / 6, 5 / 6, 0])
