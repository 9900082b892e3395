import pytest
import torch
from lightning.pytorch import Callback

from abupt.cli import configure
from abupt.config import TrainConfig
from abupt.hardware import choose_compile
from abupt.timing.cases import NAME, stand_in_store
from abupt.timing.measure import stand_in_setup
from abupt.training import trainer
from abupt.training.data import Batches, Resumed, loader
from abupt.training.module import Training

pytestmark = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")]
CUDA = torch.device("cuda")


class Figures(Callback):
    def __init__(self):
        self.rows = []

    def on_train_batch_end(self, trainer, module, outputs, *_):
        self.rows.append(torch.stack([outputs["loss"], trainer.optimizers[0].gradient_norm.cuda()]))


def losses_and_norms(store, *settings):
    config = configure("train", TrainConfig, ["experiment=cpu", "size.depth=1", "trainer.max_steps=8", *settings])
    setup, figures = stand_in_setup(config, store), Figures()
    torch.manual_seed(0)
    module = Training(setup, config.optimizer, 8, torch.float32, choose_compile(config.trainer, CUDA))
    batches = loader(Batches(store, [NAME], setup, 1, seed=0), Resumed(range(16)), 0, CUDA)
    trainer.make_trainer(config.trainer, CUDA, torch.float32, [figures]).fit(module, batches)
    return torch.stack(figures.rows)


@pytest.mark.parametrize("accumulate", [1, 2])
def test_the_compiled_default_trains_as_the_plain_path_does(tmp_path, accumulate):
    store, setting = stand_in_store(tmp_path, 2000, 2000), f"trainer.accumulate={accumulate}"
    expected = losses_and_norms(store, setting, "trainer.compile=false")
    torch.testing.assert_close(losses_and_norms(store, setting), expected, rtol=0.03, atol=0)
