"""A reduced-order model of one field on one mesh: POD modes, and a regressor from conditions to their coefficients.

rom = abupt.rom.load("rom")  # or abupt.rom.build(fields, {"angle": angles})
rom.predict(angle=57.0)
"""

lazy from abupt.rom.building import build
lazy from abupt.rom.model import Rom
lazy from abupt.rom.storage import load, save

__all__ = ["Rom", "build", "load", "save"]
