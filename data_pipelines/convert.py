"""A folder of solver output to a `Case`: the one place where a data set's facts are applied."""

import zlib
from pathlib import Path

import numpy as np
import pyvista as pv

from data_pipelines.body import Body, Wall
from data_pipelines.case import Case, Facts, Freestream, Table
from data_pipelines.errors import require
from data_pipelines.forces import drag_and_lift
from data_pipelines.meshes import read_mesh, triangles_of
from data_pipelines.records import look_up, read_force, read_parameters
from data_pipelines.spec import DatasetSpec, FieldSpec, SurfaceSpec, VolumeSpec
from data_pipelines.triangles import Triangles, bounding_box, fan, polygon_cells

GEOMETRY_POINTS = 131_072  # twice what a full-size training step draws
COMPONENTS = {"surface_pressure": 1, "wall_shear": 3, "volume_pressure": 1, "velocity": 3}


def convert(folder: Path, name: str, spec: DatasetSpec) -> Case:
    parameters = read_parameters(folder, spec)
    origin = folder / (spec.parameters or "")
    freestream = Freestream(**{key: look_up(value, parameters, origin) for key, value in vars(spec.freestream).items()})
    require(min(freestream.speed, freestream.density) > 0, f"{origin}: the speed and density must be above zero.")
    rng = np.random.default_rng(zlib.crc32(name.encode()))

    surface, wall, cell = _read_surface(folder, spec.surface, freestream, rng)
    forces = drag_and_lift(surface, freestream.alpha)
    solver_forces = {key: read_force(folder, source) for key, source in (spec.forces or {}).items()}
    _check_forces(folder, forces, solver_forces, spec.force_tolerance)

    ground = float(wall.vertices[:, 2].min()) if spec.ground else None
    body = Body(triangles_of(read_mesh(folder / spec.geometry)) if spec.geometry else wall, ground)
    box = bounding_box(body.surface.vertices)
    _check_overlap(folder / (spec.geometry or ""), box, bounding_box(wall.vertices))
    tables = {
        "surface": surface,
        "geometry": body.sample(GEOMETRY_POINTS),
        "design_vertices": {"position": body.surface.vertices},
        "design_faces": {"corners": body.surface.faces},
        "wall_vertices": {"position": wall.vertices},
        "wall_faces": {"corners": wall.faces, "cell": cell},
    }
    moments, domain = {"surface": _moments(surface, spec.surface.fields)}, box
    if spec.volume:
        tables["volume"], domain = _read_volume(folder, spec.volume, freestream, Wall(wall), rng)
        moments["volume"] = _moments(tables["volume"], spec.volume.fields)
    area = look_up(spec.reference_area, parameters, origin)
    facts = Facts(
        name, parameters, freestream, area, ground, box.tolist(), domain.tolist(), moments, forces, solver_forces
    )
    return Case(facts, tables)


def _read_surface(
    folder: Path, spec: SurfaceSpec, freestream: Freestream, rng: np.random.Generator
) -> tuple[Table, Triangles, np.ndarray]:
    """The cells, shuffled; the surface as triangles; and the cell of each triangle."""
    path = folder / spec.file
    mesh = read_mesh(path, [field.array for field in spec.fields.values()])
    require(
        isinstance(mesh, pv.PolyData) and 0 < mesh.n_faces == mesh.n_cells,
        f"{path} is not a surface of polygons. Point dataset.surface.file at the body's surface.",
    )
    offsets, corners = mesh.face_offsets, mesh.face_connectivity
    faces, polygon = fan(offsets, corners)
    wall = Triangles(np.array(mesh.points, np.float64), faces)
    if np.vecdot(wall.centres - wall.vertices.mean(axis=0), wall.area_vectors).sum() < 0:
        wall = Triangles(wall.vertices, faces[:, ::-1].copy())  # a negative volume: the solver winds into the body

    cells = polygon_cells(wall, polygon, mesh.n_cells)
    for name, field in spec.fields.items():
        at_cells = field.array in mesh.cell_data
        values = _standard((mesh.cell_data if at_cells else mesh.point_data)[field.array], name, field, freestream, path)
        cells[name] = values if at_cells else (np.add.reduceat(values[corners], offsets[:-1]).T / np.diff(offsets)).T

    order = rng.permutation(np.flatnonzero(cells["area"] > 0))
    row = np.full(mesh.n_cells, -1)
    row[order] = np.arange(len(order))
    kept = row[polygon] >= 0
    shuffled = {name: column.take(order, axis=0) for name, column in cells.items()}
    return shuffled, Triangles(wall.vertices, wall.faces[kept]), row[polygon[kept]]


def _read_volume(
    folder: Path, spec: VolumeSpec, freestream: Freestream, wall: Wall, rng: np.random.Generator
) -> tuple[Table, np.ndarray]:
    """A random share of the points, and the bounding box of all."""
    path = folder / spec.file
    mesh = read_mesh(path, [field.array for field in spec.fields.values()])
    if any(field.array not in mesh.point_data for field in spec.fields.values()):
        mesh = mesh.cell_centers(vertex=False)
    count = min(mesh.n_points, max(spec.min_points, round(spec.fraction * mesh.n_points), 1))
    kept = rng.choice(mesh.n_points, count, replace=False)
    fields = {
        name: _standard(mesh.point_data[field.array], name, field, freestream, path, kept)
        for name, field in spec.fields.items()
    }
    points = np.asarray(mesh.points)
    return wall.locate(points.take(kept, axis=0)) | fields, bounding_box(points)


def _standard(
    array: np.ndarray, name: str, field: FieldSpec, freestream: Freestream, path: Path, rows: np.ndarray | None = None
) -> np.ndarray:
    """An array of a file, or some of its rows, in the convention of a `Case`."""
    values = np.asarray(array)
    bad = values.size - np.count_nonzero(np.isfinite(values))
    require(not bad, f"{path} has {bad} values of '{field.array}' that are not finite. Rerun the case, or remove it.")
    width = values[0].size
    require(
        width == COMPONENTS.get(name, width),
        f"'{field.array}' in {path} has {width} components, but {name} has {COMPONENTS.get(name)}. Name another array.",
    )
    values = (values if rows is None else values.take(rows, axis=0)).astype(np.float64)
    return values - freestream.pressure if field.absolute else values


def _moments(table: Table, fields: dict[str, FieldSpec]) -> dict[str, list[list[float]]]:
    components = {name: np.atleast_2d(table[name].T) for name in fields}
    return {name: [[float(row.mean()), float(row.var())] for row in rows] for name, rows in components.items()}


def _check_forces(folder: Path, ours: dict[str, float], solver: dict[str, float], tolerance: float) -> None:
    for name, reported in solver.items():
        scale = max(abs(reported), abs(solver.get("drag", 0)))  # a lift near zero is judged against the drag
        require(
            abs(ours[name] - reported) <= tolerance * scale,
            f"{folder}: the surface fields give a {name} of {ours[name]:.5g} N, but the solver reports "
            f"{reported:.5g} N. Check the arrays, their units and signs, and dataset.freestream.",
        )


def _check_overlap(path: Path, design: np.ndarray, wall: np.ndarray) -> None:
    require(
        np.abs(design - wall).max() < 0.1 * np.ptp(wall, axis=0).max(),
        f"{path} spans {design.round(3).tolist()}, but the CFD surface spans {wall.round(3).tolist()}. "
        "Export both in the same frame and units, or set dataset.geometry=null.",
    )
