import pytest
import torch

from abupt.hardware import choose_dtype


@pytest.mark.parametrize(
    ("precision", "device", "dim", "has_bf16", "expected"),
    [
        ("auto", "cuda", 64, False, torch.float16),
        ("auto", "cpu", 192, True, torch.bfloat16),
        ("auto", "cpu", 192, False, torch.float32),
        ("auto", "cpu", 64, True, torch.float32),
        ("fp32", "cpu", 192, True, torch.float32),
    ],
)
def test_sixteen_bits_are_chosen_only_where_they_are_faster(monkeypatch, precision, device, dim, has_bf16, expected):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: has_bf16)
    assert choose_dtype(precision, torch.device(device), dim) == expected
