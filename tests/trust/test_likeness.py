import numpy as np
import pytest

from abupt.trust.likeness import Likeness


def family(count, seed):
    """Descriptions that vary in three directions of twenty."""
    return np.random.default_rng(seed).normal(size=(count, 3)) @ np.random.default_rng(0).normal(size=(3, 20))


def test_new_members_of_a_family_pass_and_a_small_step_out_of_it_does_not():
    likeness, new = Likeness.of(family(100, 1)), family(200, 2)
    assert np.mean([likeness.novelty(each) <= 1 for each in new]) > 0.95
    assert min(likeness.novelty(each + 0.2) for each in new) > 1


def test_repeats_of_a_body_count_once():
    assert Likeness.of(np.repeat(family(10, 1), 5, axis=0)).usual == pytest.approx(Likeness.of(family(10, 1)).usual)


def test_a_single_body_is_like_itself_alone():
    [body] = family(1, 1)
    assert Likeness.of([body, body]).novelty(body) <= 1 < Likeness.of([body, body]).novelty(body + 0.01)


def test_the_twin_of_a_chosen_design_can_wait():
    known, (one, other) = family(30, 1), np.eye(20)[:2]
    assert Likeness.of(known).worth_simulating([known[0], 2 * one, 2.1 * one, other]) == [4, 3, 1, 2]
