"""Fine-tuning by a low-rank change to the blocks' matrices."""

import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize


class LowRank(nn.Module):
    def __init__(self, weight: Tensor, rank: int) -> None:
        super().__init__()
        branches, inputs, outputs = weight.shape
        self.down = nn.Parameter(torch.randn(branches, inputs, rank) / rank**0.5)
        self.up = nn.Parameter(torch.zeros(branches, rank, outputs))

    def forward(self, weight: Tensor) -> Tensor:
        return weight.baddbmm(self.down, self.up)


def adapt_in_low_rank(model: nn.Module, rank: int) -> None:
    """Freeze the blocks' matrices and add a trainable change to each. Their `weight` then reads as the sum."""
    for name, layer in list(model.named_modules()):
        if name.rpartition(".")[0].endswith("matrices"):
            weight = layer.get_parameter("weight").requires_grad_(False)
            parametrize.register_parametrization(layer, "weight", LowRank(weight, rank))
