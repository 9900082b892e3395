from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from data_pipelines.splits import assign, interleave

NAMES = [f"{family}/run_{number}" for family in ("estate", "fastback") for number in range(50)]


def test_each_family_is_split_80_10_10():
    assigned = assign(NAMES, 0, {})
    assert Counter(assigned.values()) == {"train": 80, "validation": 10, "test": 10}
    assert sum(split == "test" for name, split in assigned.items() if name.startswith("estate")) == 5


def test_the_seed_decides_and_the_order_does_not():
    assert assign(NAMES, 0, {}) == assign(NAMES[::-1], 0, {}) != assign(NAMES, 1, {})


@settings(derandomize=True, database=None, max_examples=25)
@given(st.sets(st.sampled_from(NAMES), min_size=3))
def test_added_cases_move_no_other(first):
    earlier = assign(first, 0, {})
    assert len(set(earlier.values())) == 3
    assert assign(NAMES, 0, earlier).items() >= earlier.items()


def test_cases_of_one_shape_share_a_split_unless_shapes_are_few():
    shapes = {name: name.partition("/")[2] for name in NAMES}
    earlier = assign(NAMES[:50], 0, {}, shapes)
    assigned = assign(NAMES, 0, earlier, shapes)
    assert all(assigned[name] == earlier[f"estate/{shapes[name]}"] for name in NAMES)
    assert assign(NAMES, 0, {}, dict.fromkeys(NAMES, "one wing")) == assign(NAMES, 0, {})


def test_a_quick_start_takes_from_every_family_in_turn():
    assert interleave(NAMES[::-1], {})[:3] == ["estate/run_0", "fastback/run_0", "estate/run_1"]
