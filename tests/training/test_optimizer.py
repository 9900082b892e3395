import copy

import pytest
import torch
from pytorch_optimizer import Lion

from abupt.config import OptimizerConfig
from abupt.training.optimizer import LionMuon, matrix_sign, schedule
from tests.random_inputs import random_inputs, random_model


def config(**changes):
    settings = {"lr": 1e-3, "muon_lr": None, "final_lr_ratio": 0.02, "warmup": 0.05, "weight_decay": 0.05}
    return OptimizerConfig(**settings | {"clip": 0.25, "ema_rate": 1e-4} | changes)


def backward(model, seed=0, scale=1.0):
    model.zero_grad()
    (model(random_inputs(seed=seed)).square().mean() * scale).backward()


def test_without_muon_it_is_lion_after_clipping():
    ours, theirs = torch.nn.Linear(8, 8), torch.nn.Linear(8, 8)
    theirs.load_state_dict(ours.state_dict())
    groups = [{"params": [theirs.weight], "weight_decay": 0.05}, {"params": [theirs.bias]}]
    optimizers = LionMuon(ours, config()), Lion(groups, lr=1e-3, betas=(0.9, 0.99))
    torch.manual_seed(0)
    for step in range(20):
        for mine, other in zip(ours.parameters(), theirs.parameters(), strict=True):
            mine.grad = torch.randn_like(mine) * 10.0 ** (step % 4 - 2)
            other.grad = mine.grad.clone()
        torch.nn.utils.clip_grad_norm_(theirs.parameters(), 0.25)
        for optimizer in optimizers:
            optimizer.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


@pytest.mark.parametrize("shape", [(2, 16, 48), (2, 48, 16)])
def test_the_matrix_sign_keeps_directions_and_levels_their_sizes(shape):
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(shape), full_matrices=False)
    sizes = left.mT @ matrix_sign(left * torch.logspace(0, -2, 16) @ right) @ right.mT / 48**0.5
    assert (sizes - torch.eye(16)).abs().max() < 0.35


def test_a_step_with_a_nan_changes_nothing():
    model = random_model()
    optimizer = LionMuon(model, config(muon_lr=1e-3))
    backward(model)
    optimizer.step()
    before = copy.deepcopy([model.state_dict(), optimizer.state_dict()["state"]])
    model.head.bias.grad[0, 0, 0] = torch.nan
    optimizer.step()
    torch.testing.assert_close([model.state_dict(), optimizer.state_dict()["state"]], before, rtol=0, atol=0)


def test_a_loss_scale_is_taken_out_again():
    plain, scaled = random_model(), random_model()
    scaler = torch.amp.GradScaler("cpu", init_scale=1024)
    optimizers = [LionMuon(model, config(muon_lr=1e-3, clip=1e3)) for model in (plain, scaled)]
    backward(plain)
    optimizers[0].step()
    backward(scaled, scale=scaler.scale(torch.ones(())))
    scaler.step(optimizers[1])
    torch.testing.assert_close(*(optimizer.state_dict()["state"] for optimizer in optimizers))


def test_a_step_never_waits_for_the_device():
    """Tensors on the meta device have no values, so anything that asks for one fails."""
    model = random_model(dtype=torch.float16).to("meta")
    optimizer = LionMuon(model, config(muon_lr=1e-3))
    model(torch.utils._pytree.tree_map(lambda tensor: tensor.to("meta"), random_inputs())).sum().backward()
    optimizer.step()
    assert optimizer.gradient_norm.is_meta


def test_the_reports_schedule():
    rates = [5e-5 * schedule(step, 400_000, config()) for step in (0, 9_999, 20_000, 210_000, 399_999)]
    assert rates == pytest.approx([2.5e-9, 2.5e-5, 5e-5, 2.55e-5, 1e-6])
