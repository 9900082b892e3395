import pytest
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from abupt.cli import configure
from abupt.config import TrainConfig
from abupt.setup import Setup
from abupt.timing.cases import NAME, stand_in_store
from abupt.training.cost import query_flops, step_flops
from abupt.training.data import Batches


def settings(*overrides):
    return configure("train", TrainConfig, overrides)


@pytest.mark.parametrize("anchors", ["cad", "mesh"])
def test_the_count_agrees_with_torchs(tmp_path, anchors):
    config = settings(
        "dataset=shift_suv", "model.blocks=gsc", "points.anchors=256", "points.queries=128", f"anchors={anchors}"
    )
    store = stand_in_store(tmp_path, 300, 300)
    setup = Setup.of(config, store, {"train": [NAME]})
    batch = Batches(store, [NAME], setup, batch_size=1, seed=0)[0]
    with sdpa_kernel(SDPBackend.MATH), FlopCounterMode(display=False) as counter:
        setup.build()(batch.inputs, batch.queries).sum().backward()
    assert step_flops(config.model, config.points, anchors) == pytest.approx(counter.get_total_flops(), rel=0.05)


def test_the_reports_sizes_cost_what_their_shapes_say():
    suv = settings("experiment=report_suv")
    assert step_flops(suv.model, suv.points, suv.anchors) == pytest.approx(16.6e12, rel=0.01)
    assert query_flops(suv.model, suv.points) == pytest.approx(160e6, rel=0.01)


@pytest.mark.parametrize(
    ("model", "millions"), [("abupt", 11.9), ("abupt_large", 46.5), ("transformer", 5.7), ("transolver", 5.5)]
)
def test_parameter_counts(tmp_path, model, millions):
    config = settings("dataset=shift_suv", "dataset.conditions=[alpha]", f"model={model}")
    setup = Setup.of(config, stand_in_store(tmp_path, 10, 10), {"train": [NAME]})
    with torch.device("meta"):
        assert sum(parameter.numel() for parameter in setup.build().parameters()) / 1e6 == pytest.approx(
            millions, abs=0.1
        )
