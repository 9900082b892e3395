"""Our Transolver blocks against PhysicsNeMo's, from copied weights.

Run it from the project's folder, in an environment with nvidia-physicsnemo 2.3 (Python 3.14):

    python -m tests.benchmarks.transolver_physicsnemo
"""

import torch
from physicsnemo.models.transolver.transolver import TransolverBlock

from abupt.models.layers import Block, Rotation
from abupt.models.transolver import Slices

DIM, HEADS, SLICES, DEPTH, POINTS = 192, 3, 64, 12, 500


def their_copy(block, slices):
    theirs = TransolverBlock(HEADS, DIM, dropout=0, slice_num=SLICES, use_te=False)
    attention = theirs.Attn
    mlp = [layer for layer in theirs.ln_mlp1.modules() if isinstance(layer, torch.nn.Linear)]
    linears = [attention.in_project_x, attention.in_project_fx, attention.out_linear, *mlp]
    for linear, matrix in zip(linears, block.matrices, strict=True):
        linear.load_state_dict({"weight": matrix.weight[0].T, "bias": matrix.bias[0, 0]})
    attention.in_project_slice.load_state_dict({"weight": slices.slices, "bias": torch.zeros(SLICES)})
    attention.qkv_project.load_state_dict(slices.query_key_value.state_dict())
    attention.temperature.copy_(slices.temperature.view_as(attention.temperature))
    for norm in theirs.modules():
        if isinstance(norm, torch.nn.LayerNorm):
            norm.eps = 1e-6
    return theirs


@torch.no_grad()
def main():
    torch.manual_seed(0)
    ours = torch.randn(2, POINTS, DIM)  # a surface and a volume, which they take as one set of points
    theirs, unturned = ours.flatten(0, 1)[None], Rotation.of(torch.zeros(2, POINTS, 3), DIM // HEADS, 1)
    for _ in range(DEPTH):
        block, slices = Block(1, DIM, condition_dim=1, has_keys=False), Slices(HEADS, DIM // HEADS, SLICES)
        for parameter in block.matrices.parameters():
            parameter.normal_(std=0.1)
        slices.temperature.uniform_(0.3, 2)
        folded = block(torch.zeros(2, 1, 1), torch.float32)
        ours = folded.update(ours, unturned, slices(folded, ours, branches=2))
        theirs = their_copy(block, slices)(theirs)
    difference = (ours.flatten() - theirs.flatten()).norm() / theirs.norm()
    print(f"Relative difference after {DEPTH} blocks: {difference:.1e}")
    assert difference < 1e-4


if __name__ == "__main__":
    main()
