"""Transformer parts that run all branches as one batch. Tokens are (b g, n, dim), in float32."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from einops import rearrange
from torch import Tensor, nn


def angles(values: Tensor, count: int, lowest: float) -> Tensor:
    """`count` angles, shared out over the last axis, at frequencies from 1 down to `lowest`. Left-overs are dropped."""
    each = count // values.shape[-1]
    frequencies = lowest ** (torch.arange(each, device=values.device) / each)
    return (values[..., None] * frequencies).flatten(-2)


def sine_cosine(values: Tensor, dim: int, lowest: float) -> Tensor:
    phase = angles(values, dim // 2, lowest)
    return F.pad(torch.cat([phase.sin(), phase.cos()], -1), (0, dim - 2 * phase.shape[-1]))


def normalize(x: Tensor) -> Tensor:
    return F.layer_norm(x, x.shape[-1:], eps=1e-6)


class Rotation(NamedTuple):
    """The rotary encoding of some positions. Channel i of a head turns with channel i + d/2."""

    cos: Tensor  # (b g, n, 1, d)
    sin: Tensor

    @staticmethod
    def of(position: Tensor, head_dim: int, lowest: float) -> "Rotation":
        phase = angles(position, head_dim // 2, lowest)
        phase = F.pad(phase, (0, head_dim // 2 - phase.shape[-1]))[:, :, None]
        cos, sin = phase.cos(), phase.sin()
        return Rotation(torch.cat([cos, cos], -1), torch.cat([-sin, sin], -1))

    def heads(self, x: Tensor) -> Tensor:
        """Split (b g, n, dim) into turned heads, (b g, h, n, d). The turn itself is in float32."""
        x = x.unflatten(-1, (-1, self.cos.shape[-1]))
        turned = torch.addcmul(x * self.cos, x.roll(x.shape[-1] // 2, -1), self.sin)
        return turned.to(x.dtype).transpose(1, 2)


class Affine(NamedTuple):
    """A linear layer for each case and branch. It computes in the precision of its weights."""

    weight: Tensor  # (b g, inputs, outputs)
    bias: Tensor  # (b g, 1, outputs)

    def apply(self, x: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, x.to(self.weight.dtype), self.weight)

    def after(self, shift: Tensor, scale: Tensor) -> "Affine":
        """The same as applying this layer to x * (1 + scale) + shift."""
        return Affine(self.weight * (1 + scale.mT), self.apply(shift))

    def gated(self, gate: Tensor) -> "Affine":
        return Affine(self.weight * (1 + gate), self.bias * (1 + gate))

    def to(self, dtype: torch.dtype) -> "Affine":
        return Affine(self.weight.to(dtype), self.bias.to(dtype))


class Dense(nn.Module):
    """The weights of a linear layer for each branch."""

    def __init__(self, branches: int, inputs: int, outputs: int, std: float = 0.02) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(branches, inputs, outputs).fmod(2) * std)  # a truncated normal
        self.bias = nn.Parameter(torch.zeros(branches, 1, outputs))

    def forward(self, rows: int) -> Affine:
        """Repeated to fill the axis (b g), so that a single branch's weights can serve them all."""
        repeats = rows // len(self.weight)
        return Affine(*(part.expand(repeats, *part.shape).flatten(0, 1) for part in (self.weight, self.bias)))


class Memory(NamedTuple):
    keys: Tensor  # (b g, h, a, d)
    values: Tensor


class FoldedBlock(NamedTuple):
    """A block's weights for given cases. Points attend to a memory only, so no query depends on another."""

    query: Affine
    key_value: Affine
    out: Affine
    up: Affine
    down: Affine

    def memorize(self, x: Tensor, rotation: Rotation) -> Memory:
        keys, values = self.key_value.apply(normalize(x)).chunk(2, -1)
        return Memory(rotation.heads(keys), rearrange(values, "b a (h d) -> b h a d", d=rotation.cos.shape[-1]))

    def update(self, x: Tensor, rotation: Rotation, memory: Memory) -> Tensor:
        read = F.scaled_dot_product_attention(rotation.heads(self.query.apply(normalize(x))), *memory)
        x = x + self.out.apply(rearrange(read, "b h n d -> b n (h d)"))
        return x + self.down.apply(F.gelu(self.up.apply(normalize(x))))


class Block(nn.Module):
    """A pre-norm transformer block with DiT conditioning.

    A case's shifts, scales and gates are the same at all its points, so they are folded into the weights once, as is
    the cast to 16 bits. Without conditions they are constants, and serve as the norms' own weights.
    """

    def __init__(self, branches: int, dim: int, condition_dim: int, has_keys: bool = True) -> None:
        super().__init__()
        shapes = [(dim, dim), (dim, dim + has_keys * dim), (dim, dim), (dim, 4 * dim), (4 * dim, dim)]
        self.matrices = nn.ModuleList(Dense(branches, *shape) for shape in shapes)
        self.modulation = Dense(branches, condition_dim, 6 * dim, std=0)

    def forward(self, condition: Tensor, dtype: torch.dtype) -> FoldedBlock:
        query, key_value, out, up, down, modulation = (
            layer(len(condition)) for layer in [*self.matrices, self.modulation]
        )
        shift, scale, gate, mlp_shift, mlp_scale, mlp_gate = modulation.apply(condition).chunk(6, -1)
        attention = query.after(shift, scale), key_value.after(shift, scale), out.gated(gate)
        mlp = up.after(mlp_shift, mlp_scale), down.gated(mlp_gate)
        return FoldedBlock(*(part.to(dtype) for part in (*attention, *mlp)))
