"""AB-UPT (arXiv 2502.09692), with separate weights for each branch as in the report (arXiv 2510.15808)."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from einops import rearrange, repeat
from torch import Tensor, nn
from torch.utils._pytree import tree_map

from abupt.batch import Geometry, Inputs, Points
from abupt.models.layers import INITIAL_STD, Affine, Block, Dense, FoldedBlock, Memory, Rotation, normalize, sine_cosine
from abupt.models.transolver import Slices

CONDITION_CHANNELS = 8  # for each condition
WALL_CHANNELS = 3 + 1 + 12 + 12
SMALLEST_DISTANCE = 1e-5  # in scaled units: below the first cell of a resolved boundary layer


class Encoding(NamedTuple):
    """All that decoding needs of some cases. Every tensor starts with the axis (b g)."""

    embedding: tuple[Affine, Affine]
    blocks: list[tuple[FoldedBlock, Memory]]
    head: Affine


class GeometryBranch(nn.Module):
    """Supernode pooling, then one block."""

    def __init__(self, dim: int, lowest_frequency: float, rotary_values: bool) -> None:
        super().__init__()
        self.dim, self.lowest_frequency, self.rotary_values = dim, lowest_frequency, rotary_values
        self.message = nn.ModuleList([Dense(1, dim, dim), Dense(1, dim, dim)])
        self.join = Dense(1, 2 * dim, dim)
        self.block = Block(1, dim, condition_dim=1)

    def forward(self, geometry: Geometry, rotation: Rotation, dtype: torch.dtype) -> Tensor:
        cases, _, neighbours, _ = geometry.offsets.shape
        first, second = (layer(cases) for layer in self.message)
        offsets = rearrange(geometry.offsets, "b s k xyz -> b (s k) xyz")
        offsets = torch.cat([offsets, offsets.norm(dim=-1, keepdim=True)], -1)
        hidden = F.gelu(first.to(dtype).apply(sine_cosine(offsets, self.dim, self.lowest_frequency)))
        # The second layer is linear, so it can follow the mean and run once for a supernode.
        pooled = second.apply((hidden.unflatten(1, (-1, neighbours)) * geometry.weights).sum(2))
        position = sine_cosine(geometry.supernodes, self.dim, self.lowest_frequency)
        x = self.join(cases).apply(torch.cat([pooled, position], -1))
        block = self.block(x.new_zeros(cases, 1, 1), dtype)
        return block.update(x, rotation, block.memorize(x, rotation, self.rotary_values), self.rotary_values)


class ABUPT(nn.Module):
    """`blocks` has a letter for each block, saying what it attends to: g the geometry, s its own branch's anchors,
    c the other branch's. The baselines differ only in that and in `shared_weights`: the Transformer attends to
    a, all anchors, and Transolver to t, its slices' tokens.

    `dtype` is that of the blocks' matrix products and attention. All else is float32.
    """

    def __init__(
        self,
        *,
        branches: int,
        components: int,
        conditions: int,
        dim: int,
        heads: int,
        blocks: str,
        condition_dim: int,
        lowest_frequency: float,
        wall_inputs: bool,
        shared_weights: bool = False,
        slices: int = 64,
        rotary_values: bool = False,
        fan_in: bool = False,
        query_blocks: int | None = None,
        dtype: torch.dtype = torch.float32,
    ) -> None:
        super().__init__()
        self.branches, self.kinds, self.dim, self.head_dim = branches, blocks, dim, dim // heads
        self.lowest_frequency, self.wall_inputs, self.dtype = lowest_frequency, wall_inputs, dtype
        self.rotary_values, self.query_blocks = rotary_values, query_blocks or len(blocks)
        self.geometry = GeometryBranch(dim, lowest_frequency, rotary_values) if "g" in blocks else None
        self.condition = _condition_mlp(conditions, condition_dim) if conditions else None
        inputs = dim + wall_inputs * WALL_CHANNELS
        self.embedding = nn.ModuleList([Dense(branches, inputs, dim), Dense(branches, dim, dim)])
        copies, width = 1 if shared_weights else branches, condition_dim if conditions else 1
        self.blocks = nn.ModuleList(Block(copies, dim, width, has_keys=kind != "t") for kind in blocks)
        self.slices = nn.ModuleList(Slices(heads, self.head_dim, slices) for kind in blocks if kind == "t")
        self.head = Dense(branches, dim, components)
        for layer in self.modules():
            if fan_in and isinstance(layer, Dense) and layer is not self.head:
                layer.weight.data /= INITIAL_STD * layer.weight.shape[1] ** 0.5

    def forward(self, inputs: Inputs, queries: Points | None = None) -> Tensor:
        """The outputs at `queries`, or else at the anchors: (b, g, n, components)."""
        encoding, x, rotation = self._encode(inputs)
        if queries is not None:
            return self.decode(encoding, queries)
        return self._finish(encoding, encoding.blocks[-1:], x, rotation).unflatten(0, (-1, self.branches))

    def encode(self, inputs: Inputs) -> Encoding:
        return self._encode(inputs)[0]

    def decode(self, encoding: Encoding, queries: Points, branch: int | None = None) -> Tensor:
        """The outputs at `queries`, which lie in every branch or in just one."""
        if branch is not None:
            encoding = tree_map(lambda tensor: tensor[branch :: self.branches], encoding)
        outputs = self._finish(encoding, encoding.blocks, *self._embed(encoding.embedding, queries))
        return outputs.unflatten(0, queries.position.shape[:2])

    def _encode(self, inputs: Inputs) -> tuple[Encoding, Tensor, Rotation]:
        """Also return the anchors as they enter the last block. No query reads what comes out of it."""
        condition = self._embed_conditions(inputs.conditions)
        first, second, head = (layer(len(condition)) for layer in [*self.embedding, self.head])
        x, rotation = self._embed((first, second), inputs.anchors)
        if self.geometry is not None:
            turn = self._rotation(inputs.geometry.supernodes)
            shape = tree_map(self._for_each_branch, (self.geometry(inputs.geometry, turn, self.dtype), turn))
        blocks = []
        for depth, (kind, weights) in enumerate(zip(self.kinds, self.blocks, strict=True)):
            block = weights(condition, self.dtype)
            if kind == "t":
                memory = self.slices[depth](block, x, self.branches)
            else:
                memory = block.memorize(*(shape if kind == "g" else (x, rotation)), self.rotary_values)
            if kind in "ca":
                memory = tree_map(self._swap_branches if kind == "c" else self._join_branches, memory)
            blocks.append((block, memory))
            if len(blocks) < len(self.blocks):
                x = block.update(x, rotation, memory, self.rotary_values)
        return Encoding((first, second), blocks[-self.query_blocks :], head), x, rotation

    def _embed(self, mlp: tuple[Affine, Affine], points: Points) -> tuple[Tensor, Rotation]:
        position, direction, distance = (part.flatten(0, 1) for part in points)
        features = [sine_cosine(position, self.dim, self.lowest_frequency)]
        if self.wall_inputs:
            height = (distance + SMALLEST_DISTANCE).log()
            waves = sine_cosine(6 * direction, 12, 1 / 9), sine_cosine(2 * height, 12, 0.05)
            features += [direction, height / 4, *waves]
        return mlp[1].apply(F.gelu(mlp[0].apply(torch.cat(features, -1)))), self._rotation(position)

    def _finish(
        self, encoding: Encoding, blocks: list[tuple[FoldedBlock, Memory]], x: Tensor, rotation: Rotation
    ) -> Tensor:
        for block, memory in blocks:
            x = block.update(x, rotation, memory, self.rotary_values)
        return encoding.head.apply(normalize(x))

    def _embed_conditions(self, values: Tensor) -> Tensor:
        if self.condition is None:
            return values.new_zeros(len(values) * self.branches, 1, 1)
        embedded = self.condition(sine_cosine(values, CONDITION_CHANNELS * values.shape[-1], 0.1))
        return self._for_each_branch(embedded[:, None])

    def _rotation(self, position: Tensor) -> Rotation:
        position = torch.zeros_like(position) if self.slices else position  # Transolver has no rotary encoding
        return Rotation.of(position, self.head_dim, self.lowest_frequency, self.dtype)

    def _for_each_branch(self, x: Tensor) -> Tensor:
        return repeat(x, "b ... -> (b g) ...", g=self.branches)

    def _swap_branches(self, x: Tensor) -> Tensor:
        return x.unflatten(0, (-1, self.branches)).flip(1).flatten(0, 1)

    def _join_branches(self, x: Tensor) -> Tensor:
        return self._for_each_branch(rearrange(x, "(b g) h a d -> b h (g a) d", g=self.branches))


def _condition_mlp(conditions: int, dim: int) -> nn.Module:
    return nn.Sequential(nn.Linear(CONDITION_CHANNELS * conditions, dim), nn.SiLU(), nn.Linear(dim, dim), nn.SiLU())
