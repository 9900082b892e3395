"""Neural surrogates for external aerodynamics."""
