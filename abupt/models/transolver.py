"""Transolver's physics attention (arXiv 2402.02366), as a memory.

A point's slice weights are a softmax of its query against learned slices, and it reads back the slices' tokens with
those same weights. That is attention, with the slices as keys and their tokens as values.
"""

import torch
import torch.nn.functional as F
from einops import rearrange, repeat
from torch import Tensor, nn

from abupt.models.layers import FoldedBlock, Memory, normalize


class Slices(nn.Module):
    def __init__(self, heads: int, head_dim: int, count: int) -> None:
        super().__init__()
        self.slices = nn.Parameter(nn.init.orthogonal_(torch.empty(count, head_dim)))
        self.temperature = nn.Parameter(torch.full((heads, 1, 1), 0.5))
        self.query_key_value = nn.Linear(head_dim, 3 * head_dim, bias=False)

    def forward(self, block: FoldedBlock, anchors: Tensor, branches: int) -> Memory:
        """Pool the anchors of all branches into a token for each slice, and let the tokens attend to each other."""
        keys = self.slices / self.temperature.clamp(0.5, 5)  # (h, slices, d)
        queries, values = (
            rearrange(layer.apply(normalize(anchors)).float(), "(b g) a (h d) -> b h (g a) d", g=branches, h=len(keys))
            for layer in (block.query, block.key_value)
        )
        weights = (queries @ keys.mT).softmax(-1)
        tokens = weights.mT @ values / (weights.sum(2)[..., None] + 0.01)
        tokens = F.scaled_dot_product_attention(*self.query_key_value(tokens).chunk(3, -1))
        memory = keys.expand_as(tokens) * keys.shape[-1] ** 0.5, tokens  # attention will divide by that root
        return Memory(*(repeat(part, "b ... -> (b g) ...", g=branches).to(block.query.weight.dtype) for part in memory))
