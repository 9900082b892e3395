"""A model's sensitivities against its own finite differences, and against slopes fitted to the CFD.

    python -m tests.benchmarks.sensitivities wing RUN
    python -m tests.benchmarks.sensitivities suv RUN

Slopes are in newtons for one standard deviation of a design variable. Rows are printed where the CFD's slope is
over three standard errors.
"""

import json
import sys
import types
from dataclasses import astuple, fields

import numpy as np
import pyvista as pv

import abupt
from tests.synthetic import SHARED

FORCES = ["drag", "lift"]
STEP = 0.7  # standard deviations


def fit(variables, values):
    """The mean and the slope for each standardised variable, and their standard errors."""
    design = np.column_stack([np.ones(len(variables)), (variables - variables.mean(axis=0)) / variables.std(axis=0)])
    slopes, residuals = np.linalg.lstsq(design, values)[:2]
    variances = np.outer(np.diag(np.linalg.inv(design.T @ design)), residuals / (len(design) - design.shape[1]))
    return slopes, np.sqrt(variances)


def compare(surrogate, mean, motions, slopes, errors, **conditions):
    result = surrogate.predict(mean, **conditions)
    area = np.bincount(mean.regular_faces.ravel(), np.repeat(mean.compute_cell_sizes()["Area"], 3)) / 3
    normals = mean.compute_normals(auto_orient_normals=True).point_normals
    maps = {force: result.sensitivity(force) for force in FORCES}
    print("| variable | force | CFD | finite difference | gradient | its normal part |\n" + "|---" * 6 + "|")
    for (name, motion), fitted, error in zip(motions.items(), slopes[1:], errors[1:], strict=False):
        moved = [pv.PolyData(mean.points + step * motion, mean.faces) for step in (STEP, -STEP)]
        high, low = (vars(surrogate.predict(shape, **conditions).forces) for shape in moved)
        for force, slope, deviation in zip(FORCES, fitted, error, strict=True):
            if abs(slope) > 3 * deviation:
                difference = (high[force] - low[force]) / (2 * STEP)
                whole = area @ np.vecdot(maps[force].gradient, motion)
                normal = area @ (maps[force].normal * np.vecdot(normals, motion))
                figures = f"{slope:,.0f} ± {deviation:,.0f} | {difference:,.0f} | {whole:,.0f} | {normal:,.0f}"
                print(f"| {name} | {force} | {figures} |")
    return maps


def wing(surrogate):
    """mini-wing's surfaces are numbered alike, so a regression of their points gives each variable's deformation."""
    names = ["AR", "Lambda_c_4", "taper", "twist_r", "twist_t", "thickness", "alpha"]
    facts = {
        file.parent: json.loads(file.read_text()) | json.loads(file.with_name("forces.json").read_text())
        for file in sorted(SHARED.glob("mini-wing/*/*/params.json"))
    }
    cases = [case for case in facts if facts[case]["mach"] == 0.85]
    variables, forces = (np.array([[facts[case][key] for key in keys] for case in cases]) for keys in (names, FORCES))
    meshes = [pv.read(case / "merged_surfaces.vtp") for case in cases]
    points = np.array([mesh.points.ravel() for mesh in meshes], float)
    mean, *motions = fit(variables[:, :-1], points)[0].reshape(len(names), -1, 3)
    (slopes, errors), alpha = fit(variables, forces), variables[:, -1]
    motions = dict(zip(names, motions, strict=False))
    maps = compare(surrogate, pv.PolyData(mean, meshes[0].faces), motions, slopes, errors, alpha=alpha.mean())
    print(f"Lift slope: {maps['lift'].conditions['alpha']:,.0f} N a degree; CFD {slopes[-1, 1] / alpha.std():,.0f}")


def suv(surrogate):
    """mini-suv's own recipe gives each fastback's variables and deformations. The estates' forces are too noisy."""
    sys.path.append(str(SHARED / "recipes" / "mini-suv"))
    sys.modules["pyacvd"] = types.ModuleType("pyacvd")  # it serves a part of the recipe that is not used here
    import geometry

    cases = sorted(SHARED.glob("mini-suv/*fastback*/run_*"))
    variables = np.array([astuple(geometry.sample_shapes("fastback", int(case.name[4:]))[-1]) for case in cases])
    histories = [[np.loadtxt(case / f"{f.upper()}.csv", delimiter=",", skiprows=51) for f in FORCES] for case in cases]
    middle, deviations = variables.mean(axis=0), np.diag(variables.std(axis=0))
    blank = geometry.blank_surface(geometry.Shape(*middle))

    def points(values):
        shape = geometry.Shape(*values)
        cut = geometry._project(shape, blank.points) - geometry._project(geometry.Shape(*middle), blank.points)
        return geometry.morph(shape, blank.points + cut)

    changes = [(points(middle + STEP * step) - points(middle - STEP * step)) / (2 * STEP) for step in deviations]
    motions = {field.name: change for field, change in zip(fields(geometry.Shape), changes, strict=True)}
    forces = np.array(histories)[..., -1].mean(axis=2)
    compare(surrogate, pv.PolyData(points(middle), blank.faces), motions, *fit(variables, forces))


if __name__ == "__main__":
    {"wing": wing, "suv": suv}[sys.argv[1]](abupt.load(sys.argv[2]))
