import os
import subprocess
import sys

import numpy as np
import pytest
import torch

from abupt.timing.cases import ellipsoid, points_about
from data_pipelines.tree import Tree
from data_pipelines.triangles import Triangles

triton = pytest.importorskip("triton")


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("faces", [1, 7, 3000])
def test_a_gpu_finds_what_the_host_does(faces):
    from abupt.prediction.gpu_tree import GpuTree

    whole = ellipsoid(40)
    tree = Tree(Triangles(whole.vertices, whole.faces[whole.areas > 0][:faces]))
    on_gpu, points = GpuTree(tree, torch.device("cuda")), 0.9 * points_about(1001)
    assert on_gpu.nearest(points)[1] == pytest.approx(tree.nearest(points)[1], abs=1e-7)
    assert on_gpu.winding_number(points) == pytest.approx(tree.winding_number(points), abs=1e-5)
    assert on_gpu.winding_number(np.zeros((0, 3))).shape == (0,)


@pytest.mark.filterwarnings("ignore:TRITON_DEFAULT_FP_FUSION")
@pytest.mark.parametrize("name", ["_nearest", "_solid_angle"])
def test_the_walks_compile_for_an_h100_without_one(name):
    from triton.backends.compiler import GPUTarget

    from abupt.prediction import gpu_tree

    kernel, types = getattr(gpu_tree, name), ["*fp64", "*fp64", "i32", "*fp64", "*fp64", "i32", "i32", "constexpr"]
    source = triton.compiler.ASTSource(kernel, dict(zip(kernel.arg_names, types, strict=True)), {"LANES": 32})
    assert "sqrt" in triton.compile(source, GPUTarget("cuda", 90, 32), {"num_warps": 1}).asm["ptx"]


@pytest.mark.slow
def test_in_tritons_interpreter_they_find_what_the_host_does():
    command = [sys.executable, "-m", "tests.gpu.interpreted"]
    subprocess.run(command, env=os.environ | {"TRITON_INTERPRET": "1"}, check=True)
