from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from data_pipelines.splits import assign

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
