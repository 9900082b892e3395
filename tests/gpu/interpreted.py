"""Run the GPU's walks in Triton's interpreter, which has to be chosen before Triton is imported."""

import numpy as np
import torch
import triton.language as tl

from abupt.prediction import gpu_tree
from abupt.timing.cases import ellipsoid
from data_pipelines.body import Body

# The interpreter replaces these while a kernel runs, so they must be looked up then.
for ours, theirs in {"where": "where", "sqrt": "sqrt", "min": "minimum", "max": "maximum", "abs": "abs"}.items():
    gpu_tree._names[ours] = lambda *values, name=theirs: getattr(tl, name)(*values)

tree, points = Body(ellipsoid(5)).tree, np.random.default_rng(0).uniform(-1, 1, (30, 3))
interpreted = gpu_tree.GpuTree(tree, torch.device("cpu"))
np.testing.assert_allclose(interpreted.nearest(points)[1], tree.nearest(points)[1], atol=1e-9)
np.testing.assert_allclose(interpreted.winding_number(points), tree.winding_number(points), atol=1e-5)
