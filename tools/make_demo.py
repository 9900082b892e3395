"""Cut the bundled demo from the mini-wing data set: python tools/make_demo.py MINI_WING"""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pyvista as pv

DEMO = Path(__file__).parents[1] / "abupt" / "demo"
DESIGN = "merged_surfaces_onshape_200k.stl"
PARAMETERS = ["mach", "alpha", "air_density", "stream_velocity", "pressure", "S_ref"]
VOLUME_POINTS = 5000


def rounded(values: np.ndarray) -> np.ndarray:
    """To 12 significant bits, which compress well and err by at most 0.013 %."""
    fraction, exponent = np.frexp(values)
    return np.ldexp(np.round(fraction * 4096) / 4096, exponent).astype(np.float32)


def cut(case: Path, parameters: dict[str, float], target: Path) -> None:
    target.mkdir(parents=True)
    (target / "params.json").write_text(json.dumps({key: parameters[key] for key in PARAMETERS}) + "\n")
    shutil.copyfile(case / "forces.json", target / "forces.json")
    pv.read(case / DESIGN).save(target / "design.vtp", compression="lzma")

    source = pv.read(case / "merged_surfaces.vtp")
    surface = pv.PolyData(source.points, source.faces)
    surface.point_data["pressure"] = rounded(source.point_data["Pressure (Pa)"] - parameters["pressure"])
    surface.point_data["shear"] = rounded(source.point_data["Wall Shear Stress (N/m²)"])
    surface.save(target / "surface.vtp", compression="lzma")

    source = pv.read(case / "merged_volumes.vtu")
    kept = np.sort(np.random.default_rng(0).choice(source.n_points, VOLUME_POINTS, replace=False))
    volume = pv.UnstructuredGrid()
    volume.points = source.points[kept]
    volume.point_data["pressure"] = rounded(source["Pressure (Pa)"][kept] - parameters["pressure"])
    volume.point_data["velocity"] = rounded(source["Velocity (m/s)"][kept])
    volume.save(target / "volume.vtu", compression="lzma")


def main(source: Path) -> None:
    cases = {file.parent: json.loads(file.read_text()) for file in sorted(source.glob("*/*/params.json"))}
    unseen, *others = (case for case, parameters in cases.items() if parameters["mach"] == 0.85)
    shutil.rmtree(DEMO / "cases", ignore_errors=True)
    for case in others:
        cut(case, cases[case], DEMO / "cases" / case.name)
    shutil.copyfile(unseen / DESIGN, DEMO / "new_wing.stl")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
