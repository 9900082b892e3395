"""A run is a function of its config."""

import math
import sys
import tempfile
from functools import partial

import pytest
import torch

from abupt import train as command
from abupt.training import staging
from abupt.training.data import Batches
from data_pipelines.errors import InputError
from tests.training import runs


def test_a_finished_run_is_reported_and_left_alone(tiny, tmp_path, caplog, capsys):
    command.main([*tiny, f"run_dir={tmp_path}"])
    files = [tmp_path / name for name in ("config.yaml", "metrics.csv", "checkpoints/last.ckpt", "model.safetensors")]
    written = [file.stat().st_mtime_ns for file in files]
    command.main([*tiny, f"run_dir={tmp_path}", "trainer.save_minutes=1"])
    assert "has finished its 6 steps" in caplog.text
    assert "Test errors" in capsys.readouterr().out
    assert [file.stat().st_mtime_ns for file in files] == written


@pytest.mark.parametrize("options", [[], ["--check"]])
def test_other_settings_in_a_used_folder_are_refused(tiny, run, options):
    with pytest.raises(SystemExit, match=r"other settings: .*seed was 0, is now 1\. Choose another run_dir"):
        command.main([*tiny, "trainer.max_steps=120", f"run_dir={run}", "seed=1", *options])


def test_accumulating_equals_a_larger_batch(tiny, tmp_path):
    runs.train([*tiny, f"run_dir={tmp_path / 'batch'}", "trainer.batch_size=2"])
    runs.train([*tiny, f"run_dir={tmp_path / 'accumulated'}", "trainer.accumulate=2"])
    runs.assert_equal_to_rounding(tmp_path / "batch", tmp_path / "accumulated")


@pytest.mark.parametrize("anchors", ["cad", "mesh"])
def test_all_precisions_give_nearly_the_same_losses(tiny, tmp_path, anchors):
    losses, tiny = {}, [*tiny, "points.anchors=64"]  # a mean over fewer overflows fp16's first loss scale
    for precision in ("fp32", "bf16", "fp16"):
        folder = tmp_path / precision
        runs.train([*tiny, f"run_dir={folder}", f"anchors={anchors}", f"trainer.precision={precision}"])
        losses[precision] = [row["loss"] for row in runs.history(folder)]
        assert math.isfinite(runs.history(folder)[-1]["gradient_norm"])
    for precision in ("bf16", "fp16"):
        assert losses[precision] == pytest.approx(losses["fp32"], rel=0.1)
        assert losses[precision] != losses["fp32"]


def test_the_average_of_a_short_run_has_learned(run):
    rows = runs.history(run)
    assert rows[-1]["validation_loss"] < 0.75 * rows[0]["loss"]


@pytest.mark.skipif(torch.cuda.is_available(), reason="it would train")
def test_a_full_size_run_without_a_gpu_is_refused_with_its_duration(wings, tmp_path):
    with pytest.raises(SystemExit, match=r"at least [\d,.]+ days. Add experiment=cpu"):
        command.main([*wings, f"run_dir={tmp_path / 'run'}"])
    assert not (tmp_path / "run").exists()


def test_training_from_a_store_imports_no_vtk(tiny, tmp_path):
    assert runs.launch(tmp_path / "run", tiny, forbid_vtk, evaluate=True)[0] == [0]


def forbid_vtk(patch):
    for package in ("vtkmodules", "pyvista"):
        assert package not in sys.modules
        patch.setitem(sys.modules, package, None)


def test_a_foreign_checkpoint_in_the_working_folder_is_not_resumed_under_slurm(tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SLURM_NTASKS", "4")
    (tmp_path / "hpc_ckpt_1.ckpt").write_text("another project's")
    runs.train([*tiny, "run_dir=run"])
    assert runs.steps(tmp_path / "run") == [1, 2, 3, 4, 5, 6]


def test_a_local_copy_is_read_instead_of_the_store_and_then_removed(tiny, tmp_path, monkeypatch):
    (disk := tmp_path / "disk").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(disk))
    runs.train([*tiny, f"run_dir={tmp_path / 'direct'}"])
    read, sample = set(), Batches._sample
    monkeypatch.setattr(Batches, "_sample", lambda self, number: read.add(self.store.path) or sample(self, number))
    runs.train([*tiny, f"run_dir={tmp_path / 'copied'}", "trainer.copy_store=true"])
    assert [path.parent for path in read] == [disk]
    assert not list(disk.glob("abupt-*"))
    runs.assert_identical(tmp_path / "direct", tmp_path / "copied")


def test_a_local_disk_that_is_too_small_is_named(tiny, tmp_path, monkeypatch):
    usage = staging.shutil.disk_usage(tmp_path)
    monkeypatch.setattr(staging.shutil, "disk_usage", lambda _: usage._replace(free=1000))
    with pytest.raises(InputError, match=r"needs .* GB\. Point TMPDIR at a larger local disk"):
        runs.train([*tiny, f"run_dir={tmp_path}", "trainer.copy_store=true"])


def test_a_second_process_in_one_folder_is_refused(tiny, tmp_path):
    outcomes = []
    intrude = partial(runs.during, 2, lambda: outcomes.append(runs.launch(tmp_path / "run", tiny, evaluate=True)))
    runs.train([*tiny, f"run_dir={tmp_path / 'run'}"], intrude)
    ((codes, output),) = outcomes
    assert codes == [1]
    assert output.startswith(f"error: Another process is running in {tmp_path / 'run'}.")
    assert runs.steps(tmp_path / "run") == [1, 2, 3, 4, 5, 6]
