"""Each public set's YAML, on made-up files in its published layout, units and signs."""

from functools import partial

import numpy as np
import pytest
import pyvista as pv

from data_pipelines.errors import InputError
from data_pipelines.files import read_json
from tests import hub_mock
from tests.solver_output import flow, recast, save, write_manifest
from tests.synthetic import DENSITY, SPEED, write_suv

SPLITS = {"train": [3, 4], "val": [1], "test": [2]}
Y_UP = partial(pv.DataSet.rotate_x, angle=-90, transform_all_input_vectors=True)


def splits_of(store):
    return read_json(store.path / "splits.json")


def write_drivaerml(folder, number):
    body, volume, force = flow(number, 38.889)
    body.save(folder / f"drivaer_{number}.stl")
    wall = recast(body, pMeanTrim=body["p"] / DENSITY, wallShearStressMeanTrim=-body["shear"] / DENSITY)
    wall.flip_faces().save(folder / f"boundary_{number}.vtp")
    whole = folder / f"volume_{number}.vtu"
    recast(volume, pMeanTrim=volume["p"] / DENSITY, UMeanTrim=volume["U"]).point_data_to_cell_data().save(whole)
    for index, part in enumerate(np.array_split(np.fromfile(whole, np.uint8), 3)):
        part.tofile(f"{whole}.{index:02d}.part")
    whole.unlink()
    cd, _, cl = force / (DENSITY * 38.889**2 / 2 * 2.17)
    (folder / f"force_mom_constref_{number}.csv").write_text(f"Cd,Cl,Clf,Clr,Cs\n{cd},{cl},0,0,0\n")
    (folder / f"force_mom_{number}.csv").write_text("Cd,Cl,Clf,Clr,Cs\n9,9,0,0,0\n")
    return force / DENSITY


def write_coefficients(folder, number, force, speed):
    cd, _, cl = force / (DENSITY * speed**2 / 2 * 0.112)
    (folder / f"force_mom_{number}.csv").write_text(f"cd, cl\n {cd}, {cl}\n")
    (folder / f"force_mom_varref_{number}.csv").write_text("cd, cl\n9, 9\n")


def write_ahmedml(folder, number):
    body, volume, force = flow(number, 1)
    body.save(folder / f"ahmed_{number}.stl")
    wall = recast(body, pMean=body["p"] / DENSITY, wallShearStressMean=-body["shear"] / DENSITY)
    wall.save(folder / f"boundary_{number}.vtp")
    recast(volume, pMean=volume["p"] / DENSITY, UMean=volume["U"]).save(folder / f"volume_{number}.vtu")
    write_coefficients(folder, number, force, 1)
    return force / DENSITY


def write_windsorml(folder, number):
    body, _, force = flow(number)
    pressure = DENSITY * SPEED**2 / 2
    cp, body = body["p"] / pressure, Y_UP(body)
    friction = {f"cf{letter}avg": body["shear"][:, axis] / pressure for axis, letter in enumerate("xyz")}
    body.save(folder / f"windsor_{number}.stl")
    recast(body, cpavg=cp, **friction).cast_to_unstructured_grid().save(folder / f"boundary_{number}.vtu")
    write_coefficients(folder, number, force, SPEED)
    return force


@pytest.mark.parametrize(
    ("dataset", "write", "manifest"),
    [
        ("drivaerml", write_drivaerml, "splits"),
        ("ahmedml", write_ahmedml, "splits"),
        ("windsorml", write_windsorml, "splits/v2"),
    ],
)
def test_the_sets_on_the_hub_keep_their_published_split(tmp_path, convert, dataset, write, manifest):
    forces = {}
    for number in range(1, 6):  # the fifth is in no split
        (folder := tmp_path / "upstream" / f"run_{number}").mkdir(parents=True)
        forces[folder.name] = write(folder, number)
    write_manifest(tmp_path / "upstream" / manifest / "manifest.json", **SPLITS)
    with hub_mock.serve(tmp_path / "home") as hub:
        hub.publish(f"neashton/{dataset}", tmp_path / "upstream")
        store, names = convert(f"dataset.source=neashton/{dataset}", "dataset.max_cases=3", dataset=dataset)
    assert splits_of(store) == {"run_1": "validation", "run_2": "test", "run_3": "train"}
    for name in names:
        facts = store.facts(name)
        assert list(facts.forces.values()) == pytest.approx(forces[name][::2], rel=1e-4)
        assert facts.solver_forces == pytest.approx(facts.forces, rel=1e-4)


def test_drivaernet_joins_its_three_files_by_position(tmp_path, convert):
    root, forces = tmp_path / "source", {}
    (root / "train_val_test_splits").mkdir(parents=True)
    for number, split in enumerate(["train", "val", "test"], 1):
        body, volume, forces[split] = flow(number)
        name, order = f"F_D_WM_WW_{number:04d}", np.random.default_rng(0).permutation(body.n_cells)
        shear = body["shear"] * (1 + body.cell_centers().points[:, [1]] / 9)
        shuffled = pv.PolyData.from_regular_faces(body.points, body.regular_faces[order])
        save(recast(body, p=body["p"] / 1.184), root / "PressureVTK" / "F_D" / f"{name}.vtk")
        shuffled["wallShearStress"] = -shear[order] / 1.184
        save(shuffled, root / "WallShearStressVTK_Updated" / "F_D" / f"{name}.vtk")
        save(volume, root / "CFD" / f"F_D_part{number % 2 + 1}" / f"{name}.vtk")
        (root / "train_val_test_splits" / f"{split}_design_ids.txt").write_text(f"{name}\r\n")
    store, names = convert(dataset="drivaernet")
    assert [splits_of(store)[name] for name in names] == ["train", "validation", "test"]
    assert [store.facts(name).forces["drag"] for name in names] == pytest.approx([f[0] for f in forces.values()], 1e-3)
    surface = store.tables(names[0], ["surface"])["surface"]
    assert surface["wall_shear"][:, 0] == pytest.approx(body["shear"][0, 0] * (1 + surface["position"][:, 1] / 9))


def test_shapenet_car_is_turned_and_tested_on_its_first_fold(tmp_path, convert):
    def along_z(mesh):
        return Y_UP(mesh).rotate_y(-90, transform_all_input_vectors=True).cast_to_unstructured_grid()

    for number, fold in enumerate([0, 1, 1], 1):
        body, volume, force = flow(number, 20)
        folder = tmp_path / "source" / f"param{fold}" / f"id{number}"
        save(along_z(recast(body, point_scalars=body["p"])), folder / "quadpress_smpl.vtk")
        save(along_z(recast(volume, point_vectors=volume["U"])), folder / "hexvelo_smpl.vtk")
    store, names = convert(dataset="shapenet_car")
    assert [name for name, split in splits_of(store).items() if split == "test"] == ["param0/id1"]
    assert len(set(splits_of(store).values())) == 3
    assert store.facts(names[-1]).forces["lift"] == pytest.approx(force[2], rel=1e-4)
    assert store.facts(names[-1]).moments["volume"]["velocity"][0][0] == pytest.approx(20)


@pytest.mark.parametrize("family", ["", "_estate"])
def test_the_quarter_scale_cars_have_their_own_folders_and_speed(tmp_path, convert, family):
    folder = write_suv(tmp_path / "source", 1).parent
    folder.rename(folder.with_name(folder.name.replace("full", "qrtr")))
    write_suv(tmp_path / "source", 2)
    store, [name] = convert(dataset=f"shift_suv_quarter{family}")
    assert (name, store.facts(name).freestream.speed) == ("AeroSUV_qrtr_scale_estate_transient/run_00001", 50)


def test_a_copy_without_the_published_split_says_so(tmp_path, convert):
    (tmp_path / "source" / "run_1").mkdir(parents=True)
    with pytest.raises(InputError, match=r"no splits/manifest\.json.*dataset\.split=null"):
        convert(dataset="ahmedml")
