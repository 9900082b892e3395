import pytest
import torch
from torch.utils._pytree import tree_map

from abupt.batch import Points
from abupt.models import attention
from abupt.models.layers import Rotation
from tests.random_inputs import random_inputs, random_model, random_points

assert_close = torch.testing.assert_close


MODELS = {
    "abupt": {"rotary_values": True},
    "report": {},
    "transformer": {"blocks": "aaa", "shared_weights": True},
    "transolver": {"blocks": "ttt", "shared_weights": True, "slices": 8},
}


@pytest.fixture(params=MODELS)
def model(request):
    return random_model(**MODELS[request.param]).requires_grad_(False)


def test_chunked_equals_whole(model):
    encoding, queries = model.encode(random_inputs()), random_points(50)
    chunks = [Points(*chunk) for chunk in zip(*(part.split(7, 2) for part in queries), strict=True)]
    assert_close(torch.cat([model.decode(encoding, chunk) for chunk in chunks], 2), model.decode(encoding, queries))


@pytest.mark.parametrize("branch", [0, 1])
def test_a_query_depends_on_no_other(model, branch):
    inputs, queries = random_inputs(), random_points(50)
    alone = Points(*(part[:, branch : branch + 1, 9:10] for part in queries))
    assert_close(
        model.decode(model.encode(inputs), alone, branch), model(inputs, queries)[:, branch : branch + 1, 9:10]
    )


def test_a_query_at_an_anchor_gives_the_anchors_output(model):
    inputs = random_inputs()
    assert_close(model(inputs, inputs.anchors), model(inputs))


def test_shuffling_anchors_and_supernodes_changes_nothing(model):
    inputs, queries = random_inputs(), random_points(50)
    order = torch.randperm(20)
    shuffled = inputs._replace(
        anchors=tree_map(lambda part: part[:, :, order], inputs.anchors),
        geometry=tree_map(lambda part: part[:, order], inputs.geometry),
    )
    assert_close(model(shuffled, queries), model(inputs, queries))


def test_a_batch_of_two_equals_two_of_one(model):
    batch = random_inputs(), random_points(50)
    apart = [model(*tree_map(lambda part, case=case: part[case : case + 1], batch)) for case in (0, 1)]
    assert_close(torch.cat(apart), model(*batch))


@pytest.mark.parametrize(("blocks", "crosses"), [("gcs", True), ("gss", False), ("aa", True), ("tt", True)])
def test_the_surface_sees_the_volume_through_cross_blocks_alone(blocks, crosses):
    model, inputs, queries = random_model(blocks=blocks), random_inputs(), random_points(5)
    before = model(inputs, queries)[:, 0]
    inputs.anchors.position[:, 1] += 3
    assert torch.allclose(model(inputs, queries)[:, 0], before, atol=1e-5) != crosses


@pytest.mark.parametrize("part", ["conditions", "geometry"])
def test_both_branches_depend_on(part):
    model, inputs = random_model(), random_inputs()
    changed = inputs._replace(**{part: tree_map(lambda tensor: tensor * 0.5, getattr(inputs, part))})
    assert ((model(changed) - model(inputs)).abs().amax(dim=(0, 2, 3)) > 1e-3).all()


def test_folded_weights_equal_dit_conditioning_written_out():
    weights, x, condition = random_model().blocks[0], torch.randn(2, 5, 48), torch.randn(2, 1, 8)
    folded = weights(condition, torch.float32)
    *_, shift, scale, gate = weights.modulation(2).apply(condition).chunk(6, -1)
    up, down = (matrix(2) for matrix in weights.matrices[3:])
    assert_close(folded.down.apply(folded.up.apply(x)), (1 + gate) * down.apply(up.apply(x * (1 + scale) + shift)))


def test_rotary_values_tell_where_an_anchor_lies_and_not_where_both_do():
    block, x = random_model().blocks[0](torch.randn(2, 1, 8), torch.float32), torch.randn(2, 1, 48)

    def read(point, anchor):
        at_point, at_anchor = (Rotation.of(torch.full((2, 1, 3), place), 24, 0.01) for place in (point, anchor))
        return block.update(x, at_point, block.memorize(x, at_anchor, True), True)

    assert_close(read(1.0, 3.0), read(41.0, 43.0), atol=1e-4, rtol=1e-4)
    assert not torch.allclose(read(1.0, 3.0), read(1.0, 4.0), atol=0.01)  # one anchor gets all the attention anyway


def test_shallow_queries_skip_the_first_blocks_but_anchors_do_not():
    model, inputs, queries = random_model(query_blocks=1), random_inputs(), random_points(5)
    assert len(model.encode(inputs).blocks) == 1
    model(inputs, queries).square().sum().backward()
    assert all(block.matrices[-1].weight.grad.any() for block in model.blocks)


@pytest.mark.parametrize(("queries", "keys"), [(300, 64), (16, 20)], ids=["tiles of rows", "tiles of heads"])
def test_tiled_attention_equals_fused(monkeypatch, queries, keys):
    monkeypatch.setattr(attention, "TILE", 1300)
    parts = [torch.randn(2, 3, count, 16, requires_grad=True) for count in (queries, keys, keys)]
    outputs = attention.attend(*(part.bfloat16() for part in parts)).float(), attention.attend(*parts)
    assert_close(*outputs, atol=0.05, rtol=0)
    assert_close(*(torch.autograd.grad(output.square().mean(), parts) for output in outputs), atol=3e-4, rtol=0.05)


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float16, 0.005), (torch.bfloat16, 0.04)])
def test_sixteen_bits_stay_close_and_answer_in_float32(dtype, tolerance):
    model, inputs = random_model(), random_inputs()
    output = random_model(dtype=dtype)(inputs)
    assert output.dtype == torch.float32
    assert 0 < (output - model(inputs)).norm() / output.norm() < tolerance


@pytest.mark.parametrize("backend", ["aot_eager", pytest.param("inductor", marks=pytest.mark.slow)])
def test_compiled_equals_eager_in_one_graph(backend):
    eager, compiled = (random_model(blocks="gc", rotary_values=True) for _ in range(2))
    compiled.compile(fullgraph=True, dynamic=False, backend=backend)
    batch = random_inputs(), random_points(10)
    outputs = [model(*batch) for model in (eager, compiled)]
    for output in outputs:
        output.square().mean().backward()
    assert_close(*outputs, atol=1e-4, rtol=1e-4)
    assert_close(*([p.grad for p in model.parameters()] for model in (eager, compiled)), atol=1e-4, rtol=1e-3)
    assert compiled.state_dict().keys() == eager.state_dict().keys()
    with torch.compiler.set_stance("fail_on_recompile"):
        compiled(random_inputs(seed=5), random_points(10))
