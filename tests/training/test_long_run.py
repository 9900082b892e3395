"""What a process holds does not grow with the steps, or with the cases that it has read."""

import gc
import json
import re
import shutil
from pathlib import Path

import numpy as np
import psutil
import pytest

from abupt.training.module import Training
from tests.training import runs

CASES, STEPS = 2000, 1200


def report_holdings(patch):
    def report(module, _):
        if module.global_step % 100 == 99:
            gc.collect()
            process, maps = psutil.Process(), Path("/proc/self/maps").read_text().count(".arrow")
            print("holds", process.memory_info().rss, process.num_fds(), maps, flush=True)

    patch.setattr(Training, "on_before_backward", report)


@pytest.mark.slow
def test_memory_and_open_files_stay_flat_on_2000_cases(tiny, wings, tmp_path):
    small, store = Path(wings[-1].partition("=")[2]), tmp_path / "store"
    originals, names = sorted(small.glob("cases/*/sample_*")), [f"copies/sample_{number}" for number in range(CASES)]
    for number, name in enumerate(names):
        facts = shutil.copytree(originals[number % len(originals)], store / "cases" / name) / "case.json"
        facts.write_text(json.dumps(json.loads(facts.read_text()) | {"name": name}))
    shutil.copy(small / "store.json", store)
    splits = {name: (["train"] * 8 + ["validation", "test"])[number % 10] for number, name in enumerate(names)}
    (store / "splits.json").write_text(json.dumps(splits))

    settings = [f"trainer.max_steps={STEPS}", "trainer.batch_size=4", "trainer.validations=6"]
    settings += ["dataset.source=null", f"dataset.store={store}", "trainer.save_minutes=0.02"]
    codes, output = runs.launch(tmp_path / "run", [*tiny, *settings], report_holdings)
    assert codes == [0], output
    assert len(runs.checkpoint(tmp_path / "run")["setup"]["splits"]["train"]) == 1600
    memory, files, maps = np.array(re.findall(r"holds (\d+) (\d+) (\d+)", output), int).T
    print(f"MB: {(memory / 1e6).round(1)}, open files: {files}, mapped tables: {maps}")
    assert memory[-3:].min() - memory[2:5].max() < 5e6  # after the first validation and checkpoint
    assert set(files) == {files[0]}
    assert not maps.any()
