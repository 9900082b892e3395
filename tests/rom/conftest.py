import numpy as np
import pytest
import pyvista as pv

from abupt.rom import fit
from data_pipelines.tables import write_table


class Wind:
    """A small flow that is known at any point and angle."""

    mesh = pv.ImageData(dimensions=(5, 4, 3)).cast_to_unstructured_grid()

    def at(self, angle, points=None):
        x, y, z = np.transpose(self.mesh.points if points is None else points)
        turn = np.radians(angle)
        return np.stack([np.cos(turn) * (1 + x), np.sin(turn) * (2 + y), np.sin(2 * turn) * z + x], -1)

    def write(self, folder, angles, suffix=".npy"):
        folder.mkdir(parents=True, exist_ok=True)
        self.mesh.save(folder / "mesh.vtu")
        for angle in angles:
            if suffix == ".npy":
                np.save(folder / f"{angle}.npy", self.at(angle))
            else:
                snapshot = self.mesh.copy()
                snapshot["U"], snapshot["p"] = self.at(angle), np.full(snapshot.n_cells, angle**2)
                snapshot.save(folder / f"{angle}{suffix}")
        write_table(folder / "cases.csv", [{"file": f"{angle}{suffix}", "angle": angle} for angle in angles])
        return folder / "cases.csv"


@pytest.fixture(scope="session")
def wind():
    return Wind()


@pytest.fixture(scope="session")
def model(wind, tmp_path_factory):
    """The folder of a model fitted with the defaults."""
    folder = tmp_path_factory.mktemp("wind")
    cases = wind.write(folder, range(0, 181, 10))
    fit.main([f"cases={cases}", f"mesh={folder}/mesh.vtu", "field=velocity", f"output={folder}/rom"])
    return folder / "rom"
