"""Attention, by the quickest route on each device."""

import torch
import torch.nn.functional as F
from torch import Tensor

TILE = 2**20  # scores at a time, which then stay in the processor's cache
MOST_KEPT = 2**27  # scores that one block may keep for the backward pass


def attend(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """All are (b, h, n, d). On a CPU in bfloat16, plain products are over twice as fast as torch's fused kernel."""
    scores = queries.shape[:-1].numel() * keys.shape[-2]
    if queries.is_cuda or queries.dtype != torch.bfloat16 or (queries.requires_grad and scores > MOST_KEPT):
        return F.scaled_dot_product_attention(queries, keys, values)
    rows = max(256, TILE // keys.shape[-2])
    heads = max(1, TILE // keys.shape[-2] // queries.shape[-2])
    parts = (part.flatten(0, 1).contiguous().split(heads) for part in (queries, keys * keys.shape[-1] ** -0.5, values))
    tiles = [
        ((tile @ key.mT).softmax(-1) @ value).flatten(0, 1)
        for query, key, value in zip(*parts, strict=True)
        for tile in query.split(rows, 1)
    ]
    return torch.cat(tiles).view(queries.shape)
