"""What solvers call their fields, and what they mean by them. Names are compared by their letters and digits."""

import re
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

Arrays = Mapping[str, list[np.ndarray]]
Presets = Mapping[str, Mapping[str, Any]]  # from names to the settings of a field
UNKNOWN = "???"  # as OmegaConf writes it

# In order of preference: a time average comes before a snapshot. {} stands for a component's letter, or for nothing.
PRESSURE: Presets = {
    "pmeantrim pmean": {"kinematic": True},  # OpenFOAM
    "pressureaverage pressureaveragepa meanstaticpressure meanofpressure pressureavg": {},
    "cpavg pressurecoefficient coefpressure": {"coefficient": True},  # SU2's is right however the run is scaled
    "pressurepa pressure staticpressure absolutepressure": {},
    "cp cpinc": {"coefficient": True},
    "p": {"kinematic": True},
}
SHEAR: Presets = {
    "wallshearstressaverage{} wallshearstressaveragenm{} mean{}wallshear": {},
    "wallshearstressmeantrim{} wallshearstressmean{}": {"kinematic": True, "on_fluid": True},  # OpenFOAM
    "wallshearstress{} wallshearstressnm{} {}wallshear wallshear{}": {},
    "skinfrictioncoefficient{} cf{}avg cf{}": {"coefficient": True},
    "skinfriction{}": {"coefficient": UNKNOWN},  # CGNS means a stress by it, but some solvers write the coefficient
}
VELOCITY: Presets = {
    "umeantrim{} umean{} velocityaverage{} velocityaveragems{} velocity{}avg mean{}velocity": {},
    "velocity{} velocityms{} {}velocity u{}": {},
}
PARAMETERS = {
    "speed": "speed streamvelocity freestreamvelocity inletvelocity velocity uinf vinf",
    "density": "density airdensity rho rhoinf",
    "pressure": "pressure freestreampressure pinf",
    "alpha": "alpha aoa angleofattack",
    "reference_area": "referencearea refarea sref aref",
}
UNITS = {"speed": "ms mps", "density": "kgm kgm3", "pressure": "pa", "alpha": "deg degrees", "reference_area": "m m2"}
CONDITIONS = "mach machnumber beta yaw yawangle sideslip"


def find_fields(arrays: Arrays, branch: str) -> dict[str, dict[str, Any]]:
    """The settings of the fields that `arrays` are known to hold."""
    tables = {"surface_pressure": PRESSURE, "wall_shear": SHEAR}
    if branch == "volume":
        tables = {"volume_pressure": PRESSURE, "velocity": VELOCITY}
    fields = {name: field for name, table in tables.items() if (field := _find(arrays, table))}
    pressure, shear = fields.get(f"{branch}_pressure", {}), fields.get("wall_shear", {})
    is_foam = any(re.fullmatch(r"(U|wallShearStress)(Mean(Trim)?)?|pMean(Trim)?", name) for name in arrays)
    if pressure and not pressure.get("coefficient"):
        if min(part.min() for part in arrays[pressure["array"]]) > 0:  # a gauge pressure is negative somewhere
            pressure["absolute"] = True
        if pressure.get("kinematic"):
            if {"rho", "T"} & set(arrays) and pressure.get("absolute"):  # a compressible solver, which writes pascals
                pressure["kinematic"] = False
            elif pressure.get("absolute") or not is_foam:
                pressure["kinematic"] = UNKNOWN
    if str(shear.get("array")).startswith("wallShearStress"):  # OpenFOAM's spelling, and its pressure's units
        shear |= {"kinematic": pressure.get("kinematic", UNKNOWN), "on_fluid": True}
    return fields


def find_parameter(names: Collection[str], meaning: str) -> str | None:
    spellings = [known + unit for known in PARAMETERS[meaning].split() for unit in ("", *UNITS[meaning].split())]
    return next((name for spelling in spellings for name in names if _plain(name) == spelling), None)


def is_condition(name: str) -> bool:
    return _plain(name).removesuffix("deg") in CONDITIONS.split()


def _find(arrays: Arrays, table: Presets) -> dict[str, Any] | None:
    by_width = {
        width: {_plain(name): name for name, parts in arrays.items() if parts[0][0].size == width} for width in (1, 3)
    }
    for templates, meaning in table.items():
        for template in templates.split():
            if whole := by_width[3 if "{}" in template else 1].get(template.format("")):
                return {"array": whole, **meaning}
            for letters in ("xyz", "012", "ijk") if "{}" in template else ():
                components = [by_width[1].get(template.format(letter)) for letter in letters]
                if all(components):
                    return {"array": components, **meaning}
    return None


def _plain(name: str) -> str:
    return re.sub("[^a-z0-9]", "", name.lower())
