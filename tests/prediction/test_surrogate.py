import gzip
import subprocess
import sys
import tracemalloc
from dataclasses import asdict, replace

import numpy as np
import pytest
import pyvista as pv

import abupt
from abupt.network import Flow
from abupt.prediction import air, quadrature
from tests.synthetic import GRADIENT, SHEAR, Q, ellipsoid


@pytest.fixture(scope="module")
def surrogate(run):
    return abupt.load(run)


@pytest.fixture
def body(surrogate):
    return ellipsoid(int(surrogate.setup.splits["train"][0][-6:]))


@pytest.fixture
def exact_fields(monkeypatch):
    """In place of the network, the fields that the made-up cases were written with."""

    def fields(self, branch, points):
        position = points["position"]
        return {"surface_pressure": position @ GRADIENT, "wall_shear": np.tile(SHEAR, (len(position), 1))}

    monkeypatch.setattr(Flow, "fields", fields)


def forces(surrogate, geometry, **settings):
    found = surrogate.predict(geometry, alpha=2.0, **settings).forces
    return np.array([found.drag, found.lift])


def test_exact_fields_give_the_exact_loads(surrogate, body, exact_fields):
    found = surrogate.predict(body, alpha=0, moment_centre=(1, 0, 0), reference_area=5, reference_length=2).forces
    x, _, z = -GRADIENT * body.volume
    expected = {"drag_pressure": x, "drag_friction": SHEAR[0] * body.area, "lift": z, "cl": z / Q / 5, "side_force": 0}
    expected |= {"pitch_moment": z, "c_pitch": z / Q / 10}  # lift ahead of the centre raises the nose
    assert {name: asdict(found)[name] for name in expected} == pytest.approx(expected, rel=2e-3, abs=1e-2)


def test_the_same_call_gives_the_same_numbers(surrogate, body):
    assert surrogate.predict(body, alpha=2).forces == surrogate.predict(body, alpha=2).forces


def test_face_order_winding_repeats_slivers_and_stray_points_change_nothing(surrogate, body):
    rng, faces = np.random.default_rng(0), body.regular_faces
    faces = rng.permuted(rng.permutation(np.vstack([faces, faces[:50], faces[:50, [0, 1, 1]]])), axis=1)
    careless = surrogate.predict(pv.PolyData.from_regular_faces(np.vstack([body.points, [[50, 0, 0]]]), faces), alpha=2)
    assert careless.forces == surrogate.predict(body, alpha=2).forces
    assert np.isfinite(careless.surface["surface_pressure"]).all()


def test_six_large_quadrilaterals_agree_with_the_same_box_finely_divided(surrogate, body):
    coarse, fine = pv.Box(body.bounds), pv.Box(body.bounds, level=40, quads=False)
    assert forces(surrogate, coarse) == pytest.approx(forces(surrogate, fine), rel=0.005)


def test_merging_fine_faces_keeps_the_forces(surrogate, body, monkeypatch):
    fine = body.subdivide(4)
    merged = surrogate.design(fine)
    assert len(merged.quadrature["area"]) < fine.n_cells / 4
    monkeypatch.setattr(quadrature, "MERGE_ABOVE", np.inf)
    assert forces(surrogate, merged) == pytest.approx(forces(surrogate, fine), rel=0.002)


@pytest.mark.parametrize("name", ["a.stl", "a.STL.gz", "a.obj", "a.obj.gz", "a.ply", "a.vtp", "a.vtk"])
def test_every_format_gives_the_same_forces(surrogate, body, tmp_path, name):
    plain = tmp_path / name.lower().removesuffix(".gz")
    body.save(plain)
    if name.endswith(".gz"):
        (tmp_path / name).write_bytes(gzip.compress(plain.read_bytes()))
    assert forces(surrogate, tmp_path / name) == pytest.approx(forces(surrogate, body), rel=1e-3)


def test_a_facet_that_has_collapsed_far_away_changes_nothing(surrogate, body, tmp_path):
    points, faces = np.vstack([body.points, [50, 0, 0]]), np.vstack([body.regular_faces, [body.n_points] * 3])
    pv.PolyData.from_regular_faces(points, faces).save(tmp_path / "a.stl")
    assert forces(surrogate, tmp_path / "a.stl") == pytest.approx(forces(surrogate, body), rel=1e-3)


def test_parts_form_one_body(surrogate, body):
    parts = [body.extract_cells(cells) for cells in np.array_split(np.arange(body.n_cells), 3)]
    assert forces(surrogate, parts) == pytest.approx(forces(surrogate, body))


def test_a_buried_part_carries_no_force(surrogate, body, exact_fields):
    found = surrogate.predict([body, pv.Cube(x_length=0.5, y_length=0.5, z_length=0.5)], alpha=2)
    assert [found.forces.drag, found.forces.lift] == pytest.approx(forces(surrogate, body))
    assert found.surface["wetted"] == pytest.approx([1] * body.n_cells + [0] * 6)


def test_faces_below_the_ground_carry_no_force(run, body, exact_fields):
    surrogate = abupt.load(run)
    surrogate.setup.envelope.ground = -0.3
    friction = surrogate.predict(body, alpha=0).forces.drag_friction
    assert friction == pytest.approx(SHEAR[0] * body.clip("-z", origin=(0, 0, -0.3)).area, rel=0.005)


def test_half_a_body_is_mirrored_for_a_model_of_half_cases(run, body):
    surrogate = abupt.load(run)
    surrogate.setup.dataset["half_model"] = True
    half = body.clip_closed_surface("y", origin=(0, 0, 0))
    assert forces(surrogate, half) == pytest.approx(forces(surrogate, body), rel=0.01)
    surface = surrogate.predict(half, alpha=2).surface
    assert surface["wetted"] == pytest.approx(1.0 * (surface.cell_centers().points[:, 1] > 1e-6))  # the lid is dry


def test_the_surface_holds_the_fields_on_the_given_cells(surrogate, body, exact_fields):
    box = pv.Box(body.bounds, level=2)
    surface = surrogate.predict(box, alpha=2).surface
    assert np.array_equal(surface.faces, box.faces)
    assert surface.cell_data["cp"] == pytest.approx(box.cell_centers().points @ GRADIENT / Q, abs=1e-5)
    assert "cp" not in box.array_names


def test_repeated_and_empty_cells_get_the_fields_where_they_lie(surrogate, body, exact_fields):
    faces = body.regular_faces
    careless = pv.PolyData.from_regular_faces(body.points, np.vstack([faces[::9, [0, 1, 1]], faces[::-1], faces[:9]]))
    careless.lines = [2, 0, 1]  # VTK numbers lines before faces
    surface = surrogate.predict(careless, alpha=2).surface
    expected = (careless.cell_centers().points @ GRADIENT)[1:]
    assert surface["surface_pressure"][1:] == pytest.approx(expected, abs=0.1 * np.ptp(expected))
    assert surface["wetted"] == pytest.approx([0] + [1] * len(expected))


def test_another_frame_is_refused_with_the_options_that_fix_it(surrogate, body):
    foreign = body.translate((9, 0, 0)).scale(1000).rotate_z(90)
    with pytest.raises(abupt.InputError, match=r"It spans x .* span about x .* units=mm flow=\+y offset=\[-[89]\."):
        surrogate.predict(foreign, alpha=2)
    turned = surrogate.predict(foreign, alpha=2, units="mm", flow="+y", offset=(-9, 0, 0))
    plain = surrogate.predict(body, alpha=2)
    assert turned.forces.drag == pytest.approx(plain.forces.drag, rel=1e-3)
    x, y, z = plain.volume([[3, 1, 0.5]])["velocity"][0]
    assert turned.volume([[-1000, 12000, 500]])["velocity"][0] == pytest.approx([-y, x, z], abs=0.02)


def test_coarse_facets_are_refused_with_the_size_that_is_needed(surrogate):
    coarse = ellipsoid(1, resolution=9)
    with pytest.raises(abupt.InputError, match=r"too coarse.*facet size of at most 0\.\d+ m"):
        surrogate.predict(coarse, alpha=2)
    assert "its facets are coarse" in surrogate.predict(coarse, alpha=2, allow_coarse=True).warnings


def test_a_hole_is_flagged(surrogate, body):
    holed = body.extract_cells(np.flatnonzero(body.cell_centers().points[:, 2] < 0.95 * body.bounds.z_max))
    assert "hole" in str(surrogate.predict(holed, alpha=2).warnings)


@pytest.mark.parametrize(
    ("conditions", "message"),
    [
        ({}, "needs a value for alpha"),
        ({"alpha": 2, "mach": 0.5}, "not trained on.*mach"),
        ({"alpha": np.nan}, "finite"),
    ],
)
def test_wrong_conditions_are_refused(surrogate, body, conditions, message):
    with pytest.raises(abupt.InputError, match=message):
        surrogate.predict(body, **conditions)


def test_a_polar_flags_conditions_out_of_range(surrogate, body):
    inside, outside = surrogate.polar(body, alpha=[np.mean(surrogate.conditions["alpha"]), 9])
    assert "outside" not in str(inside.warnings)
    assert "alpha=9 is outside" in outside.warnings[0]


def test_a_model_with_mesh_anchors_refuses_a_bare_geometry(surrogate):
    network = replace(surrogate.networks[0], setup=replace(surrogate.setup, anchors="mesh"))
    with pytest.raises(abupt.InputError, match="anchors=mesh"):
        abupt.Surrogate([network])


def test_the_air_is_still_inside_the_body(surrogate, body):
    volume = surrogate.predict(body, alpha=2).volume([[0, 0, 0.1], [0, 0, 3]])
    assert volume["in_air"].tolist() == [False, True]
    assert volume["velocity"].any(axis=1).tolist() == [False, True]


def test_the_volume_is_the_same_in_blocks_and_needs_no_memory_beyond_its_answer(surrogate, body, monkeypatch):
    found, points = surrogate.predict(body, alpha=2), np.random.default_rng(0).uniform(-3, 3, (40_000, 3))
    whole = found.volume(points)
    monkeypatch.setattr(air, "BLOCK", 1000)
    tracemalloc.start()
    blocks = found.volume(points)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert blocks["velocity"] == pytest.approx(whole["velocity"], abs=1e-4)
    assert peak < 2 * sum(values.nbytes for values in blocks.values())


def test_a_checkpoint_predicts_too_and_neither_imports_lightning(run, body, tmp_path):
    body.save(tmp_path / "body.stl")
    script = """
import sys, abupt
print(abupt.load(sys.argv[1]).predict(sys.argv[2], alpha=2).forces.drag)
assert not {"lightning", "wandb", "huggingface_hub", "torch._dynamo"} & sys.modules.keys()
"""
    command = [sys.executable, "-c", script, run / "checkpoints" / "last.ckpt", tmp_path / "body.stl"]
    assert float(subprocess.check_output(command)) == pytest.approx(forces(abupt.load(run), body)[0], rel=1e-3)
