"""The settings that a case's meshes decide: files, patches, fields, axes and symmetry."""

import re
from typing import Any

import numpy as np
import pyvista as pv

from data_pipelines.errors import require
from data_pipelines.frame import Frame
from data_pipelines.inspection.contents import Contents, arrays_of, box_of
from data_pipelines.inspection.draft import Draft
from data_pipelines.inspection.layout import GEOMETRY, Layout
from data_pipelines.inspection.presets import UNKNOWN, find_fields
from data_pipelines.meshes import Block, polygons_of
from data_pipelines.spec import listed
from data_pipelines.surface import NEVER_BODY, array_on, matches, patch_names, require_three_dimensions
from data_pipelines.symmetry import is_half, on_plane

LONGEST = 300  # a body of more units than this is hardly in metres
IS_HALF = "Is this one half of a body, cut at its plane of symmetry? true or false"
ON_FLOOR = "whether the body stands on a floor"
MEANINGS = {
    "kinematic": "Is it divided by the density, as incompressible OpenFOAM writes it? true or false",
    "coefficient": "Is it divided by the dynamic pressure? true or false",
}


def draft_meshes(draft: Draft, layout: Layout, files: list[Contents]) -> None:
    require(not all(file.fault for file in files), files[0].fault if files else f"{layout.first} holds no results.")
    designs = [file for file in files if file.path.suffix.lower() in GEOMETRY and file.blocks]
    results = [file for file in files if arrays_of(file.blocks) and file not in designs]
    for file in results:
        if len(results) == 1 or file.of_dimension(1):
            require_three_dimensions(file.path, file.blocks)
    walls = _surface_files(draft, layout, files, results, designs)
    patches = [block for file in walls for block in file.of_dimension(2)]
    body = _body(draft, patches) if len(walls) == 1 or draft.settings["surface"]["file"] != UNKNOWN else []
    _surface_fields(draft, layout, body or patches, files)
    volume = _volume(draft, layout, results)

    used = [*walls, *([volume] if volume else [])]
    if any(len(file.times) > 1 or len(layout.matches(layout.pattern(file.path))) > 1 for file in used):
        draft.ask("time", "The results hold several time steps. Which one? last, or its number")
    designs = [file for file in designs if file not in walls]
    names = ", ".join(file.path.name for file in designs)
    if len(designs) == 1:
        draft.set("geometry", layout.pattern(designs[0].path), "the design before meshing; null takes the CFD surface")
    elif designs:
        draft.set("geometry", None, f"the CFD surface stands in, unless you list the design's files: {names}")
    frame = _frame(draft, body, patches, volume)
    if frame:
        _boundaries(draft, frame, body, patches, designs[0].blocks if len(designs) == 1 else [])
    else:
        draft.ask("half_model", IS_HALF)
        draft.set("ground", False, ON_FLOOR)


def _surface_files(
    draft: Draft, layout: Layout, files: list[Contents], results: list[Contents], designs: list[Contents]
) -> list[Contents]:
    walls = [file for file in results if file.of_dimension(2)]
    if not walls and any(file.path.suffix == ".npy" for file in files):
        walls = designs
    faults = " ".join(file.fault for file in files if file.fault)
    lack = "no surface, only a volume" if results else "no arrays of results"
    require(walls, faults or f"{layout.first} holds {lack}. Export the body's wall as well, with the pressure on it.")
    walls = [file for file in walls if "surface_pressure" in find_fields(arrays_of(file.blocks), "surface")] or walls
    patterns = [layout.pattern(file.path) for file in walls]
    if len(walls) == 1:
        given = draft.set("surface.file", patterns[0])
    else:
        given = draft.ask("surface.file", f"Which files hold the body? A list out of: {', '.join(patterns)}")
    named = {path for pattern in listed(given) if given != UNKNOWN for path in layout.matches(pattern)}
    return [file for file in walls if file.path in named] or walls


def _body(draft: Draft, patches: list[Block]) -> list[Block]:
    """The patches of the body, if they are known."""
    names = patch_names(patches)
    if len(names) == 1 or len(listed(draft.settings["surface"]["file"])) > 1:
        return patches
    possible = [name for name in names if not NEVER_BODY.search(name)]
    if len(possible) == 1:
        chosen = draft.set("surface.patches", possible, f"left out: {', '.join(n for n in names if n not in possible)}")
    else:
        chosen = draft.ask("surface.patches", f"Which patches are the body? A list out of: {', '.join(possible)}")
    return [block for block in patches if chosen != UNKNOWN and any(matches(block, name) for name in listed(chosen))]


def _surface_fields(draft: Draft, layout: Layout, patches: list[Block], files: list[Contents]) -> None:
    arrays = arrays_of(patches)
    fields = find_fields(arrays, "surface")
    saved = [file.path for file in files if file.path.suffix == ".npy"]
    if saved and not any(arrays_of(file.blocks) for file in files if file.path.suffix.lower() not in GEOMETRY):
        array_on(saved[0], polygons_of(patches[0].mesh))  # refuses one that does not fit
        fields["surface_pressure"] = {"array": saved[0].stem, "file": layout.pattern(saved[0]), "kinematic": UNKNOWN}
    if "surface_pressure" not in fields:
        draft.ask("surface.fields.surface_pressure.array", f"Which array is the pressure? One of: {', '.join(arrays)}")
    _set_fields(draft, "surface", fields, list(arrays))


def _volume(draft: Draft, layout: Layout, results: list[Contents]) -> Contents | None:
    found = [(file, find_fields(arrays_of(file.of_dimension(3)), "volume")) for file in results]
    file, fields = max(found, key=lambda option: len(option[1]), default=(None, {}))
    if not file or not fields or draft.answers.get("volume", True) is None:
        return None
    draft.set("volume.file", layout.pattern(file.path))
    _set_fields(draft, "volume", fields, list(arrays_of(file.of_dimension(3))))
    return file


def _set_fields(draft: Draft, branch: str, fields: dict[str, dict[str, Any]], arrays: list[str]) -> None:
    for name, field in fields.items():
        if "array" not in ((draft.answers.get(branch) or {}).get("fields") or {}).get(name, {}):  # or it is theirs
            for key, value in field.items():
                draft.set(f"{branch}.fields.{name}.{key}", value, MEANINGS[key] if value == UNKNOWN else "")
    unused = [name for name in arrays if not any(name in listed(field["array"]) for field in fields.values())]
    if unused:
        draft.notes[f"{branch}.fields"] = f"to predict more, add NAME: {{array: ...}} with one of: {', '.join(unused)}"


def _frame(draft: Draft, body: list[Block], patches: list[Block], volume: Contents | None) -> Frame | None:
    size = " x ".join(f"{side:.4g}" for side in np.ptp(box_of(body or patches), axis=0))
    what = f"{'the body' if body else 'the domain'} measures {size}"
    if np.ptp(box_of(body or patches), axis=0).max() > LONGEST * (1 if body else 10):
        units = draft.ask("frame.units", f"In which unit are the lengths, as {what}? m, cm, mm, in or ft")
    else:
        units = draft.set("frame.units", "m", f"confirm: {what}")
    is_along_x = _runs_along_x(body or patches, volume.of_dimension(3) if volume else [])
    flow = draft.set("frame.flow", "+x" if is_along_x else UNKNOWN, _axis_note("downstream", is_along_x))
    planes = [box_of([block]) for block in patches if re.search("symmetry", block.name, re.IGNORECASE)]
    is_upright = is_along_x and not (planes and all(np.ptp(box[:, 2]) < 1e-6 * np.ptp(box) for box in planes))
    up = draft.set("frame.up", "+z" if is_upright else UNKNOWN, _axis_note("up", is_upright))
    return None if UNKNOWN in (flow, up) else Frame("m" if units == UNKNOWN else units, flow, up)


def _axis_note(direction: str, is_likely: bool) -> str:
    return f"confirm: the axis that points {direction}" if is_likely else f"Which axis points {direction}? Such as -y"


def _runs_along_x(body: list[Block], volume: list[Block]) -> bool:
    """Whether the fields agree with a stream along +x: the velocity, or the shear, or where the pressure peaks."""
    vectors = (volume, "volume", "velocity"), (body, "surface", "wall_shear"), (body, "volume", "velocity")
    for blocks, branch, name in vectors:
        arrays = arrays_of(blocks)
        if field := find_fields(arrays, branch).get(name):
            mean = np.hstack([np.concatenate(arrays[array]).mean(axis=0) for array in listed(field["array"])])
            if mean.any():
                return bool(mean[0] * (-1 if field.get("on_fluid") else 1) >= np.abs(mean[1:]).max())
    field = find_fields(arrays_of(body), "surface").get("surface_pressure")
    if not field:
        return False
    pressure = np.concatenate(arrays_of(body)[field["array"]])
    holders = [mesh for _, mesh in body if field["array"] in mesh.array_names]
    x = np.concatenate([(m.cell_centers() if field["array"] in m.cell_data else m).points[:, 0] for m in holders])
    return bool(x[pressure >= np.quantile(pressure, 0.98)].mean() < x.min() + 0.45 * np.ptp(x))


def _boundaries(draft: Draft, frame: Frame, body: list[Block], patches: list[Block], design: list[Block]) -> None:
    """A body that is cut by a symmetry plane, or by the floor, is open there."""
    domain = frame.points_in(box_of(patches))
    if not body:
        if is_half(domain):
            draft.ask("half_model", IS_HALF)
        sunk = design and frame.points_in(box_of(design))[:, 2].min() < domain[:, 2].min()
        draft.set("ground", bool(sunk), ON_FLOOR)
        return
    surface = pv.merge([polygons_of(block.mesh) for block in body]).extract_surface(algorithm="dataset_surface")
    edges = surface.clean().extract_feature_edges(feature_edges=False, manifold_edges=False, non_manifold_edges=False)
    box = frame.points_in(box_of(body))
    rim = frame.points_in(np.asarray(edges.points))
    if is_half(box) and np.count_nonzero(on_plane(np.vstack([box, rim]))[2:]) > 2:
        draft.set("half_model", True, "the body is open along y = 0, and will be mirrored there")
    on_floor = np.abs(rim[:, 2] - box[:, 2].min()) < 1e-5 * np.ptp(box, axis=0).max()
    draft.set("ground", bool(np.count_nonzero(on_floor) > 2), ON_FLOOR)
