"""Transformer parts that run all branches as one batch. Tokens are (b g, n, dim), in float32."""

import math
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from abupt.models.attention import attend

GRADIENT_PARTS = 16
INITIAL_STD = 0.02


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
    def of(position: Tensor, head_dim: int, lowest: float, dtype: torch.dtype = torch.float32) -> "Rotation":
        """The angles are in float32, whatever `dtype`: 16 bits could not tell neighbours apart."""
        phase = angles(position, head_dim // 2, lowest)
        phase = F.pad(phase, (0, head_dim // 2 - phase.shape[-1]))[:, :, None]
        cos, sin = phase.cos().to(dtype), phase.sin().to(dtype)
        return Rotation(torch.cat([cos, cos], -1), torch.cat([-sin, sin], -1))

    def heads(self, x: Tensor, turn: bool = True) -> Tensor:
        """Split (b g, n, dim) into heads, (b g, h, n, d)."""
        x = x.unflatten(-1, (-1, self.cos.shape[-1]))
        return (self._turned(x, 1) if turn else x).transpose(1, 2)

    def joined(self, heads: Tensor, turn: bool) -> Tensor:
        """The inverse of `heads`."""
        x = heads.transpose(1, 2)
        return (self._turned(x, -1) if turn else x).flatten(2)

    def _turned(self, x: Tensor, sense: int) -> Tensor:
        return torch.addcmul(x * self.cos, x.roll(x.shape[-1] // 2, -1), self.sin, value=sense)


class Affine(NamedTuple):
    """A linear layer for each case and branch. It computes in the precision of its weights."""

    weight: Tensor  # (b g, inputs, outputs)
    bias: Tensor  # (b g, 1, outputs)

    def apply(self, x: Tensor) -> Tensor:
        x = x.to(self.weight.dtype)
        if x.is_cuda and self.weight.requires_grad:
            # The weights' gradient is a small matrix, summed over all points. Only in parts does it fill a GPU.
            parts = math.gcd(x.shape[1], GRADIENT_PARTS)
            return (x.unflatten(1, (parts, -1)) @ self.weight[:, None]).flatten(1, 2) + self.bias
        if len(x) == 1:  # only a single product adds its bias on the way
            return torch.addmm(self.bias.flatten(), x.squeeze(0), self.weight.squeeze(0))[None]
        return torch.baddbmm(self.bias, x, self.weight)

    def after(self, shift: Tensor, scale: Tensor) -> "Affine":
        """The same as applying this layer to x * (1 + scale) + shift."""
        return Affine(self.weight.addcmul(self.weight, scale.mT), self.apply(shift))

    def gated(self, gate: Tensor) -> "Affine":
        return Affine(*(part.addcmul(part, gate) for part in self))

    def to(self, dtype: torch.dtype) -> "Affine":
        return Affine(self.weight.to(dtype), self.bias.to(dtype))


class Dense(nn.Module):
    """The weights of a linear layer for each branch."""

    def __init__(self, branches: int, inputs: int, outputs: int, std: float = INITIAL_STD) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(branches, inputs, outputs).fmod(2) * std)  # a truncated normal
        self.bias = nn.Parameter(torch.zeros(branches, 1, outputs))

    def forward(self, rows: int) -> Affine:
        """Repeated to fill the axis (b g), so that a single branch's weights can serve them all."""
        repeats = rows // len(self.weight)
        if repeats == 1:  # the gradient of even this repetition would be a pass over the weights
            return Affine(self.weight, self.bias)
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

    def memorize(self, x: Tensor, rotation: Rotation, rotary_values: bool = False) -> Memory:
        keys, values = self.key_value.apply(normalize(x)).chunk(2, -1)
        return Memory(rotation.heads(keys), rotation.heads(values, rotary_values))

    def update(self, x: Tensor, rotation: Rotation, memory: Memory, rotary_values: bool = False) -> Tensor:
        """Values that are turned by an anchor's position, and back by a point's, tell it where the anchor lies."""
        read = attend(rotation.heads(self.query.apply(normalize(x))), *memory)
        x = x + self.out.apply(rotation.joined(read, rotary_values))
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
        query, key_value, out, up, down = (layer(len(condition)).to(dtype) for layer in self.matrices)
        modulation = self.modulation(len(condition)).apply(condition).to(dtype)
        shift, scale, gate, mlp_shift, mlp_scale, mlp_gate = modulation.chunk(6, -1)
        attention = query.after(shift, scale), key_value.after(shift, scale), out.gated(gate)
        return FoldedBlock(*attention, up.after(mlp_shift, mlp_scale), down.gated(mlp_gate))
