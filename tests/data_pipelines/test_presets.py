import numpy as np
import pytest

from data_pipelines.inspection.presets import find_fields

GAUGE, ABSOLUTE, VECTOR = np.array([-1.0, 1]), np.array([1e5, 1e5]), np.ones((2, 3))
FOAM_SHEAR = {"array": "wallShearStress", "on_fluid": True}


@pytest.mark.parametrize(
    ("arrays", "pressure", "shear"),
    [
        (
            {"p": GAUGE, "pMean": GAUGE, "wallShearStress": VECTOR},
            {"array": "pMean", "kinematic": True},
            FOAM_SHEAR | {"kinematic": True},
        ),
        (
            {"p": ABSOLUTE, "rho": ABSOLUTE, "wallShearStress": VECTOR},
            {"array": "p", "kinematic": False, "absolute": True},
            FOAM_SHEAR | {"kinematic": False},
        ),
        ({"p": GAUGE}, {"array": "p", "kinematic": "???"}, None),
        (
            {"Pressure": GAUGE, "WallShearStress_Magnitude": GAUGE} | {f"WallShearStress[{c}]": GAUGE for c in "kji"},
            {"array": "Pressure"},
            {"array": ["WallShearStress[i]", "WallShearStress[j]", "WallShearStress[k]"]},
        ),
        ({"pressure": GAUGE, "wall_shear": GAUGE}, {"array": "pressure"}, None),
    ],
    ids=["a mean", "compressible", "an unknown solver", "components", "a magnitude"],
)
def test_arrays_are_known_by_their_names_and_values(arrays, pressure, shear):
    fields = find_fields({name: [values] for name, values in arrays.items()}, "surface")
    assert (fields["surface_pressure"], fields.get("wall_shear")) == (pressure, shear)
