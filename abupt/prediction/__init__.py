"""From a geometry file to fields and forces."""
