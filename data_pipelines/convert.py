"""Solver output to a `Case`: the one place where a data set's facts are applied."""

import hashlib
import zlib
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from data_pipelines.body import Body, Wall
from data_pipelines.case import Case, Facts, Freestream, Table
from data_pipelines.checks import check_forces, check_overlap, check_surface, check_volume
from data_pipelines.errors import require
from data_pipelines.fields import Convention, shuffled
from data_pipelines.forces import drag_and_lift, wind_axes
from data_pipelines.meshes import Block, read_blocks, read_mesh, triangles_of
from data_pipelines.records import look_up, read_force
from data_pipelines.spec import DatasetSpec, listed
from data_pipelines.surface import Read, read_surface
from data_pipelines.symmetry import is_half, mirror_surface, mirror_table
from data_pipelines.triangles import Triangles, bounding_box, merge
from data_pipelines.volume import read_volume

GEOMETRY_POINTS = (32_768, 131_072)  # as many as faces, from a full-size step's anchors to more than all it draws


def convert(name: str, files: Mapping[str, Path], parameters: dict[str, float], spec: DatasetSpec) -> Case:
    """`files` holds the file that each of the data set's patterns stands for in this case."""
    stream = Freestream(**{key: look_up(value, parameters, name) for key, value in vars(spec.freestream).items()})
    area = look_up(spec.reference_area, parameters, name)
    require(min(stream.speed, stream.density, area) > 0, "The speed, density and reference area must be above zero.")
    convention, rng = Convention(spec.frame, stream), np.random.default_rng(zlib.crc32(name.encode()))
    read, path = _reader(files, spec), files[listed(spec.surface.file)[0]]
    halves = 2 if spec.half_model else 1

    surface, wall, cell = read_surface(files, read, spec, convention, rng)
    forces = drag_and_lift(surface, stream.alpha)
    reported = _solver_forces(files, spec, stream, area) if "wall_shear" in surface else {}  # they include friction
    solver_forces = {key: halves * force for key, force in reported.items()}
    check_forces(path, forces, solver_forces, spec.force_tolerance)
    check_surface(path, surface, stream)
    tables = {
        "surface": surface,
        "wall_vertices": {"position": wall.vertices},
        "wall_faces": {"corners": wall.faces, "cell": cell},
    }
    wall = replace(wall)  # without its cached normals and centres, so that the volume has their memory

    fields, domain = {"surface": spec.surface.fields}, None
    if spec.volume:
        path, fields["volume"] = files[spec.volume.file], spec.volume.fields
        volume, domain = read_volume(path, read(path), spec.volume, convention, rng)
        if spec.half_model:
            domain = bounding_box(mirror_table({"corners": domain})["corners"])
        check_volume(path, volume, domain, bounding_box(wall.vertices), stream)
        volume |= Wall(replace(wall)).locate(volume["position"])  # before the shuffle, while neighbours are in a row
        volume = mirror_table(volume) if spec.half_model else volume
        volume = tables["volume"] = shuffled(volume, rng.permutation(len(volume["position"])))

    ground = float(wall.vertices[:, 2].min()) if spec.ground else None
    body = Body(_read_design(files, spec, convention, wall), ground)
    box = body.box
    tables |= {
        "geometry": body.sample(int(np.clip(len(body.surface.faces), *GEOMETRY_POINTS))),
        "design_vertices": {"position": body.surface.vertices},
        "design_faces": {"corners": body.surface.faces},
    }

    columns = {branch: {key: tables[branch][key] for key in keys} for branch, keys in fields.items()}
    facts = Facts(
        name,
        parameters,
        stream,
        halves * area,
        ground,
        box.tolist(),
        (box if domain is None else domain).tolist(),
        {branch: _moments(table) for branch, table in columns.items()},
        forces,
        solver_forces,
        shape=hashlib.sha256(body.surface.vertices.astype(np.float32)).hexdigest()[:16],
        ranges={key: [float(c.min()), float(c.max())] for table in columns.values() for key, c in table.items()},
    )
    return Case(facts, tables)


def _reader(files: Mapping[str, Path], spec: DatasetSpec) -> Read:
    """Reads each file once, as one may hold both surface and volume, and of it only the arrays that are named."""
    fields = [*spec.surface.fields.values(), *(spec.volume.fields.values() if spec.volume else ())]
    on_surface = {files[pattern] for pattern in listed(spec.surface.file)} | {files[f.file] for f in fields if f.file}
    in_volume = {files[spec.volume.file]} if spec.volume else set()

    def read(path: Path) -> list[Block]:
        wanted = [
            *(spec.surface.fields.values() if path in on_surface else ()),
            *(spec.volume.fields.values() if spec.volume and path in in_volume else ()),
        ]
        arrays = {name for field in wanted for name in listed(field.array)}
        return read_blocks(path, arrays, spec.time, cells=path in on_surface)

    return cache(read) if on_surface & in_volume else read


def _read_design(files: Mapping[str, Path], spec: DatasetSpec, convention: Convention, wall: Triangles) -> Triangles:
    paths = [files[pattern] for pattern in listed(spec.geometry)]
    if not paths:
        return wall
    raw = merge([triangles_of(read_mesh(path, ())) for path in paths])
    design = Triangles(convention.points(raw.vertices), raw.faces)
    if spec.half_model and is_half(design.vertices):
        design = mirror_surface(design)[0]
    check_overlap(paths[0], bounding_box(design.vertices), bounding_box(wall.vertices))
    return design


def _solver_forces(files: Mapping[str, Path], spec: DatasetSpec, stream: Freestream, area: float) -> dict[str, float]:
    forces = {
        key: read_force(files[where.file], where) * (stream.dynamic_pressure * area if where.coefficient else 1)
        for key, where in (spec.forces or {}).items()
    }
    if "x" not in forces:
        return forces
    drag, _, lift = wind_axes(stream.alpha) @ spec.frame.vectors_in(np.array([forces[axis] for axis in "xyz"]))
    return {"drag": float(drag), "lift": float(lift)}


def _moments(table: Table) -> dict[str, list[list[float]]]:
    rows = {name: np.ascontiguousarray(np.atleast_2d(column.T), np.float64) for name, column in table.items()}
    return {name: [[float(row.mean()), float(row.var())] for row in components] for name, components in rows.items()}
