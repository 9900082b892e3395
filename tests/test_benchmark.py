import json

import pytest

from abupt import benchmark


@pytest.mark.slow
def test_the_benchmark_times_both_paths(tmp_path):
    small = ["anchors=[32]", 'recipe=["size.depth=2"]', "cpu.steps=2", "cpu.plain_steps=2", "cpu.decoded=100"]
    benchmark.main([*small, "device=cpu", f"output={tmp_path / 'figures.json'}"])
    figures = json.loads((tmp_path / "figures.json").read_text())
    for path in ("default", "plain"):
        row = figures[f"32 anchors, {path}"]
        assert row.keys() == benchmark.COLUMNS.keys()
        assert min(row.values()) > 0
        assert row["data_wait_share"] < 1
