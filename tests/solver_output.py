"""Made-up cases as solvers leave them. All hold one flow round an ellipsoid, so that its force is known."""

import json

import numpy as np
import pyvista as pv

from tests.synthetic import DENSITY, GRADIENT, SHEAR, SPEED, ellipsoid

STREAM = [f"dataset.freestream.speed={SPEED}", f"dataset.freestream.density={DENSITY}"]


def flow(number, speed=SPEED):
    """The body with `p` and `shear` on its cells, a volume with `p` and `U` on its points, and the force; all SI."""
    body, scale = ellipsoid(number), (speed / SPEED) ** 2
    body.clear_data()
    body.cell_data["p"] = scale * body.cell_centers().points @ GRADIENT
    body.cell_data["shear"] = scale * np.tile(SHEAR, (body.n_cells, 1))
    volume = pv.ImageData(dimensions=(7, 5, 5), spacing=(3, 3, 3), origin=(-9, -6, -6)).cast_to_unstructured_grid()
    volume.point_data["p"] = scale * volume.points @ GRADIENT / 10
    volume.point_data["U"] = speed * (np.array([1, 0, 0]) + volume.points / 100)
    return body, volume, scale * (SHEAR * body.area - GRADIENT * body.volume)


def recast(mesh, **arrays):
    """`mesh` with other arrays, each on its cells or its points as its length says."""
    mesh = mesh.copy()
    mesh.clear_data()
    for name, values in arrays.items():
        mesh[name] = np.asarray(values)
    return mesh


def save(mesh, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    mesh.save(path)


def write_plain(folder, number, speed=SPEED):
    """surface.vtp and volume.vtu, in pascals."""
    body, volume, force = flow(number, speed)
    save(recast(body, Pressure=body["p"], WallShearStress=body["shear"], Heat=body["p"] ** 2), folder / "surface.vtp")
    save(recast(volume, Pressure=volume["p"], Velocity=volume["U"]), folder / "volume.vtu")
    return force


def write_foam_export(folder, number, step=200):
    """As foamToVTK: kinematic, with the shear on the fluid and the faces wound into the body."""
    body, volume, force = flow(number)
    wall = recast(body, p=body["p"] / DENSITY, wallShearStress=-body["shear"] / DENSITY).flip_faces()
    inlet = pv.Plane(center=(-9, 0, 0), direction=(1, 0, 0), i_size=12, j_size=12, i_resolution=2, j_resolution=2)
    inlet = recast(inlet, p=np.ones(4), wallShearStress=np.zeros((4, 3)))
    export = folder / "VTK" / f"{folder.name}_{step}"
    save(pv.MultiBlock({"inlet": inlet, "car": wall}), export / "boundary.vtm")
    save(recast(volume, p=volume["p"] / DENSITY, U=volume["U"]).point_data_to_cell_data(), export / "internal.vtu")
    history = folder / "postProcessing" / "forces" / "0" / "force.dat"
    history.parent.mkdir(parents=True, exist_ok=True)
    history.write_text(f"# Force\n# Time\ttotal_x total_y total_z\n1 9e9 0 0\n{step} {' '.join(map(str, force))}\n")
    return force


def write_ensight(folder, number, times=(1.0,)):
    """EnSight Gold with Fluent's names: a volume and a wall in one file, with vectors as separate scalars.

    The fields grow with the time.
    """
    body, volume, force = flow(number)
    volume = volume.triangulate().point_data_to_cell_data()
    parts = [("fluid", volume, "tetra4", volume.cell_connectivity), ("wall", body, "tria3", body.regular_faces)]
    folder.mkdir(parents=True)
    lines = ["made up", "for a test", "node id off", "element id off"]
    for index, (name, mesh, kind, corners) in enumerate(parts, 1):
        lines += ["part", index, name, "coordinates", mesh.n_points, *(f"{x:12.5e}" for x in mesh.points.T.ravel())]
        rows = corners.reshape(mesh.n_cells, -1) + 1
        lines += [kind, mesh.n_cells, *("".join(f"{corner:10d}" for corner in row) for row in rows)]
    (folder / "flow.geo").write_text("\n".join(map(str, lines)) + "\n")
    variables = {"pressure": (volume["p"], body["p"])}
    for axis, letter in enumerate("xyz"):
        variables[f"{letter}_velocity"] = volume["U"][:, axis], np.zeros(body.n_cells)
        variables[f"{letter}_wall_shear"] = np.zeros(volume.n_cells), body["shear"][:, axis]
    case = ["FORMAT", "type: ensight gold", "GEOMETRY", "model: flow.geo", "VARIABLE"]
    for name, values in variables.items():
        case.append(f"scalar per element: 1 {name} flow*.{name}")
        for step, time in enumerate(times):
            lines = [name]
            for index, (part, own) in enumerate(zip(parts, values, strict=True), 1):
                lines += ["part", str(index), part[2], *(f"{time * x:12.5e}" for x in own)]
            (folder / f"flow{step}.{name}").write_text("\n".join(lines) + "\n")
    case += ["TIME", "time set: 1", f"number of steps: {len(times)}", "filename start number: 0"]
    case += ["filename increment: 1", f"time values: {' '.join(map(str, times))}"]
    (folder / "flow.encas").write_text("\n".join(case) + "\n")
    return force


def write_foam_case(folder, times=(100,), results="."):
    """An OpenFOAM case of 26 cubes round a cube, whose kinematic pressure is -x times the time.

    With `results="processor0"` it is left decomposed, on one processor.
    """
    corners = np.array(list(np.ndindex(4, 4, 4)))
    cells = {cell: index for index, cell in enumerate(c for c in np.ndindex(3, 3, 3) if c != (1, 1, 1))}
    faces = {"inside": [], "cube": [], "tunnel": []}
    for cell, owner in cells.items():
        for axis, side in np.ndindex(3, 2):
            along, one, other = np.roll(np.eye(3, dtype=int), -axis, axis=0)
            ring = (cell + side * along + [0 * one, one, one + other, other])[:: 2 * side - 1] @ [16, 4, 1]
            beyond = tuple(cell + (2 * side - 1) * along)
            kind = "inside" if beyond in cells else "cube" if beyond == (1, 1, 1) else "tunnel"
            if kind != "inside" or side:
                faces[kind].append((f"4({' '.join(map(str, ring))})", owner, cells.get(beyond)))
    ordered = [face for group in faces.values() for face in group]

    def write(path, kind, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"FoamFile {{ version 2.0; format ascii; class {kind}; object {path.name}; }}\n{text}\n")

    def listing(items):
        return f"{len(items)}\n({' '.join(map(str, items))})"

    inside = len(faces["inside"])
    patches = [f"cube {{ type wall; nFaces 6; startFace {inside}; }}"]
    patches.append(f"tunnel {{ type patch; nFaces 54; startFace {inside + 6}; }}")
    write(folder / "system" / "controlDict", "dictionary", "deltaT 1; writeControl timeStep; writeInterval 100;")
    for mesh in {folder / root / "constant" / "polyMesh" for root in (".", results)}:
        write(mesh / "points", "vectorField", listing([f"({x} {y} {z})" for x, y, z in corners - 1.5]))
        write(mesh / "faces", "faceList", listing([face[0] for face in ordered]))
        write(mesh / "owner", "labelList", listing([face[1] for face in ordered]))
        write(mesh / "neighbour", "labelList", listing([face[2] for face in faces["inside"]]))
        write(mesh / "boundary", "polyBoundaryMesh", listing(patches))
    boundary = "boundaryField { cube { type zeroGradient; } tunnel { type zeroGradient; } }"
    for time in (0, *times):
        p = listing([(1 - cell[0]) * time for cell in cells])
        step = folder / (results if time else ".") / str(time)
        write(step / "p", "volScalarField", f"internalField nonuniform List<scalar> {p}; {boundary}")
        write(step / "U", "volVectorField", f"internalField uniform ({SPEED} 0 0); {boundary}")


def write_manifest(path, **splits):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({f"full_{split}": [f"run_{n}" for n in numbers] for split, numbers in splits.items()}))
