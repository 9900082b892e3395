"""These run on Python 3.12 and torch 2.11 too, and need neither VTK nor Hydra."""

import pytest
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils._pytree import tree_map

from abupt.config import OptimizerConfig
from abupt.training.optimizer import LionMuon
from tests.random_inputs import random_inputs, random_model, random_points

pytestmark = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")]
FUSED = [SDPBackend.FLASH_ATTENTION, SDPBackend.CUDNN_ATTENTION]


@pytest.fixture
def batch():
    return tree_map(lambda tensor: tensor.cuda(), (random_inputs(256), random_points(300)))


def on_gpu(dtype):
    return random_model(dim=64, heads=1, blocks="gcs", dtype=dtype).cuda()


def output_and_gradient(model, batch):
    output = model(*batch)
    output.square().sum().backward()
    return output.detach(), torch.cat([parameter.grad.flatten() for parameter in model.parameters()])


def assert_near(found, expected, tolerance):
    for one, other in zip(found, expected, strict=True):
        assert (one - other).norm() / other.norm() < tolerance


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float16, 0.01), (torch.bfloat16, 0.06)])
def test_sixteen_bits_use_fused_attention_and_agree_with_float32(batch, dtype, tolerance):
    expected = output_and_gradient(on_gpu(torch.float32), batch)
    with sdpa_kernel(FUSED):
        assert_near(output_and_gradient(on_gpu(dtype), batch), expected, tolerance)


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-3), (torch.float16, 0.01)])
def test_compiled_equals_eager(batch, dtype, tolerance):
    compiled = on_gpu(dtype)
    compiled.compile(fullgraph=True, dynamic=False)
    assert_near(output_and_gradient(compiled, batch), output_and_gradient(on_gpu(dtype), batch), tolerance)


def test_a_scaled_step_never_waits_for_the_gpu(batch):
    model, scaler = on_gpu(torch.float16), torch.amp.GradScaler(init_scale=256)
    optimizer = LionMuon(model, OptimizerConfig(1e-3, 1e-3, 0.02, 0.05, 0.05, 0.25, 1e-4))
    before = model.head.weight.detach().clone()
    try:
        for mode in ("default", "error"):  # the first step sets things up
            torch.cuda.set_sync_debug_mode(mode)
            scaler.scale(model(*batch).abs().mean()).backward()
            scaler.step(optimizer)
            scaler.update()
            optimizer.zero_grad()
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert not torch.equal(model.head.weight, before)
