import numpy as np
import pytest
import torch

from abupt.cli import configure
from abupt.config import TrainConfig
from abupt.sampling import draw_batch, rows
from abupt.scaling import CONDITION_RANGE
from abupt.setup import Setup
from data_pipelines.case import Case
from data_pipelines.prepare import prepare
from tests.synthetic import TINY


@pytest.fixture
def open_case(wings):
    def run(*overrides):
        config = configure("train", TrainConfig, [*wings, *TINY, *overrides])
        store, splits = prepare(config.dataset)
        name = splits["train"][0]
        case = Case(store.facts(name), store.tables(name, ["geometry", "surface", "volume"]))
        return Setup.of(config, store, splits), case, store

    return run


def test_every_row_is_in_as_many_runs_as_any_other():
    drawn = [rows({"position": np.arange(10)}, start, 4)["position"] for start in range(10)]
    assert np.bincount(np.concatenate(drawn)).tolist() == [4] * 10


@pytest.mark.parametrize("volume_anchors", ["near_wall", "grid"])
def test_cad_inputs_know_nothing_of_the_cfd_meshes(open_case, volume_anchors):
    setup, case, _ = open_case(f"points.volume_anchors={volume_anchors}")
    before = draw_batch(setup, case, np.random.default_rng(0))
    case.tables |= {branch: rows(case.tables[branch], 5, 99) for branch in setup.branches}
    after = draw_batch(setup, case, np.random.default_rng(0))
    torch.testing.assert_close(after.inputs, before.inputs, rtol=0, atol=0)
    assert not torch.equal(after.queries.position, before.queries.position)


@pytest.mark.parametrize("anchors", ["cad", "mesh"])
def test_targets_are_the_fields_at_the_scored_points(open_case, anchors):
    setup, case, _ = open_case(f"anchors={anchors}", "points.pitch=0")
    batch = draw_batch(setup, case, np.random.default_rng(0))
    scored, volume = batch.queries or batch.inputs.anchors, case.tables["volume"]
    row = torch.cdist(scored.position[0, 1].double(), torch.tensor(setup.scaling.position(volume["position"]))).argmin(
        1
    )
    restored = setup.scaling.restore("volume", batch.targets[0, 1].numpy(), case.facts.freestream)
    assert restored["velocity"] == pytest.approx(volume["velocity"][row], abs=1e-4)


def test_a_pitched_case_keeps_its_flow_relative_to_its_stream(open_case):
    setup, case, _ = open_case("points.pitch=20")
    batch = draw_batch(setup, case, np.random.default_rng(0))
    low, high = setup.scaling.conditions["alpha"]
    alpha = low + batch.inputs.conditions.item() / CONDITION_RANGE * (high - low)
    along, _, up = setup.scaling.restore("volume", batch.targets[0, 1].numpy(), case.facts.freestream)["velocity"].T
    assert abs(alpha - case.facts.freestream.alpha) > 1
    assert np.degrees(np.arctan2(up, along)) == pytest.approx(alpha, abs=0.02)  # the made-up flow follows the stream


def test_a_supernode_pools_only_within_its_radius(open_case):
    setup, case, _ = open_case("points.radius=12")
    geometry = draw_batch(setup, case, np.random.default_rng(0)).inputs.geometry
    assert 10 < geometry.offsets.norm(dim=-1).max() <= 12
    assert geometry.weights.sum(2).numpy() == pytest.approx(1)


def test_statistics_come_from_the_training_split_alone(open_case):
    setup, case, store = open_case()
    pressure = np.concatenate(
        [store.tables(n, ["surface"])["surface"]["surface_pressure"] for n in setup.splits["train"]]
    )
    cp = pressure.astype(float) / case.facts.freestream.dynamic_pressure
    assert setup.scaling.fields["surface"]["surface_pressure"][0] == pytest.approx([cp.mean(), cp.std()], abs=1e-6)
