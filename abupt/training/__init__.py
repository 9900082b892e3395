"""From a store to a run folder."""
