"""Several ranks compute what one would."""

import csv
import json
import math
import re
import signal
from functools import partial

import pytest
import torch

from abupt import evaluate, ranks
from abupt.evaluation import run as evaluation
from abupt.training import saving
from abupt.training.module import Training
from data_pipelines.errors import InputError
from tests import processes
from tests.training import runs


@pytest.mark.parametrize(("count", "accumulate"), [(2, 1), pytest.param(3, 2, marks=pytest.mark.slow)])
def test_ranks_equal_one_that_accumulates(tiny, tmp_path, count, accumulate):
    """Three ranks do not divide the validation samples, and the local copy has to serve them all."""
    settings = [*tiny, f"trainer.accumulate={accumulate}", "trainer.copy_store=true"]
    codes, output = runs.launch(tmp_path / "many", settings, ranks=count)
    assert codes == [0] * count, output
    runs.train([*tiny, f"run_dir={tmp_path / 'one'}", f"trainer.accumulate={count * accumulate}"])
    runs.assert_equal_to_rounding(tmp_path / "many", tmp_path / "one")


def test_a_signal_to_one_rank_stops_both_and_they_resume_exactly(tiny, tmp_path):
    broken, unbroken = tmp_path / "broken", tmp_path / "unbroken"
    codes, output = runs.launch(broken, tiny, runs.signal_at(4, signal.SIGTERM, rank=1), ranks=2)
    assert codes == [128 + signal.SIGTERM] * 2, output
    assert runs.checkpoint(broken)["global_step"] == 4
    with pytest.raises(InputError, match="ranks was 2, is now 1"):
        runs.train([*tiny, f"run_dir={broken}"])
    for folder in (broken, unbroken):
        assert runs.launch(folder, tiny, ranks=2)[0] == [0, 0]
    runs.assert_identical(broken, unbroken)


def test_a_bad_case_on_either_rank_skips_the_step_on_both(tiny, splits, tmp_path, caplog):
    fault = partial(runs.spoil, splits["train"][:1])
    codes, output = runs.launch(tmp_path / "two", tiny, fault, ranks=2)
    assert codes == [0, 0], output
    runs.train([*tiny, f"run_dir={tmp_path / 'one'}", "trainer.accumulate=2"], fault)
    runs.assert_equal_to_rounding(tmp_path / "two", tmp_path / "one")
    assert re.findall("Skipped.*", output) == re.findall("Skipped.*", caplog.text) != []


def report_fetches(patch):
    item = torch.Tensor.item
    patch.setattr(saving, "FLUSH_SECONDS", math.inf)  # on a slow machine, the history would be written in between
    if ranks.index() == 0:
        patch.setattr(torch.Tensor, "item", lambda tensor: print("fetch", flush=True) or item(tensor))
        patch.setattr(Training, "on_before_backward", lambda *_: print("step", flush=True))


def test_no_value_is_fetched_from_the_device_from_one_step_to_the_next(tiny, tmp_path):
    _, output = runs.launch(tmp_path / "run", [*tiny, "trainer.validations=1"], report_fetches, ranks=2)
    assert "step " * 6 + "fetch" in " ".join(re.findall("^(fetch|step)", output, re.MULTILINE))  # to validate


def evaluate_aloud(overrides):
    score = evaluation.score_case
    evaluation.score_case = lambda *arguments: print("scoring", arguments[2], flush=True) or score(*arguments)
    evaluate.main(overrides)


def test_evaluation_scores_each_case_once(run, tmp_path):
    overrides, log = [f"checkpoint={run}", "split=all", "device=cpu"], tmp_path / "log"
    assert processes.launch(partial(evaluate_aloud, [*overrides, f"output={tmp_path / 'two'}"]), log, 2) == [0, 0]
    evaluate.main([*overrides, f"output={tmp_path / 'one'}"])
    one, two = (json.loads((tmp_path / name / "metrics.json").read_text()) for name in ("one", "two"))
    assert two["cases"] == 5
    torch.testing.assert_close(two["fields"], one["fields"], rtol=1e-4, atol=0)
    with (tmp_path / "two" / "cases.csv").open() as file:
        assert [row["case"] for row in csv.DictReader(file)] == sorted(re.findall("scoring (.*)", log.read_text()))
    assert log.read_text().count("Written to") == 1
