import numpy as np
import pytest
import pyvista as pv

from data_pipelines.errors import InputError
from data_pipelines.meshes import polygons_of, read_blocks
from data_pipelines.volume import _choose


@pytest.fixture
def grid():
    grid = pv.ImageData(dimensions=(20, 20, 20)).cast_to_unstructured_grid()
    grid.point_data["u"], grid.cell_data["p"] = 2 * grid.points, np.arange(grid.n_cells, dtype=float)
    return grid


def save_appended(mesh, path, compressor=0):
    writer = pv.XMLUnstructuredGridWriter(path, mesh).writer
    writer.SetDataModeToAppended()
    writer.SetEncodeAppendedData(False)
    writer.SetCompressorType(compressor)
    writer.Write()
    return path


@pytest.mark.parametrize("compressor", [0, 1])
def test_cells_are_skipped_unless_an_array_lies_on_them(tmp_path, grid, compressor):
    file = save_appended(grid, tmp_path / "grid.vtu", compressor)
    before = file.read_bytes()
    [(_, bare)], [(_, whole)] = (read_blocks(file, [name], cells=False) for name in "up")
    assert (bare.n_cells, whole.n_cells) == (0, grid.n_cells)
    assert np.array_equal(bare["u"], 2 * bare.points)
    assert np.array_equal(bare.points, grid.points)
    assert file.read_bytes() == before


@pytest.mark.parametrize("kept", [0, 0.001, 0.05, 0.3])
def test_skipping_the_cells_hides_no_truncation(tmp_path, grid, kept):
    file = save_appended(grid, tmp_path / "grid.vtu")
    file.write_bytes(file.read_bytes()[: int(kept * file.stat().st_size)])
    with pytest.raises(InputError, match="cut short"):
        read_blocks(file, ["u"], cells=False)


def test_a_face_with_a_missing_corner_is_refused(tmp_path):
    (tmp_path / "body.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 4\n")
    with pytest.raises(InputError, match=r"body\.obj has faces whose corners"):
        read_blocks(tmp_path / "body.obj")


def test_ghost_cells_are_not_counted_twice():
    surface = pv.Cube()
    surface.cell_data["vtkGhostType"] = np.array([0, 0, 0, 0, 1, 1], np.uint8)
    assert polygons_of(surface).n_cells == 4


@pytest.mark.parametrize("count", [1, 3, 7, 10])
def test_every_volume_point_is_as_likely_to_be_kept(count):
    rng = np.random.default_rng(0)
    draws = np.array([_choose(10, count, rng) for _ in range(2000)])
    assert (np.diff(draws) > 0).all()
    assert np.bincount(draws.ravel()) / len(draws) == pytest.approx(count / 10, abs=0.04)
