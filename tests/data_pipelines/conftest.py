import pytest


@pytest.fixture(autouse=True)
def few_geometry_points(monkeypatch):
    """The full count is most of what converting a tiny case costs."""
    monkeypatch.setattr("data_pipelines.convert.GEOMETRY_POINTS", (2000, 2000))


@pytest.fixture
def convert(tmp_path):
    """Fill tmp_path/store from tmp_path/source, and return the store and the names of the cases in use."""
    from abupt.cli import configure
    from abupt.prepare import PrepareConfig
    from data_pipelines.prepare import prepare

    def run(*overrides, dataset="shift_wing_m085"):
        paths = [f"dataset.source={tmp_path / 'source'}", f"dataset.store={tmp_path / 'store'}"]
        store, splits = prepare(configure("prepare", PrepareConfig, [f"dataset={dataset}", *paths, *overrides]).dataset)
        return store, sorted(name for names in splits.values() for name in names)

    return run
