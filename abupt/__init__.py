"""Neural surrogates for external aerodynamics.

surrogate = abupt.load("runs/wing")
result = surrogate.predict("wing.stl", alpha=2.0)
result.forces.drag, result.surface, result.volume(points)
"""

import importlib
from typing import TYPE_CHECKING, Any

from data_pipelines.errors import InputError

if TYPE_CHECKING:
    from abupt import rom
    from abupt.surrogate import Surrogate, load

__all__ = ["InputError", "Surrogate", "load", "rom"]


def __getattr__(name: str) -> Any:
    """Import on first use, so that `--help` waits for no torch."""
    if name == "rom":
        return importlib.import_module("abupt.rom")
    if name in __all__:
        return getattr(importlib.import_module("abupt.surrogate"), name)
    raise AttributeError(f"module 'abupt' has no attribute '{name}'")
