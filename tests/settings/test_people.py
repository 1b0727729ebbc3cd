"""Limp and Vary."""

from itertools import combinations

import numpy as np
import pytest

from support import acts, geometry
from support.acts import after, sample, walk
from support.covering import covers


def seconds_on(motion, side):
    """For how long this foot bears the body alone, while the other one swings."""
    other = geometry.speed(motion, geometry.at(motion, "Toe.R" if side == "L" else "Toe.L"))
    return np.count_nonzero(other > 0.2) / motion.rate


@covers("limp", "side=left", "side=right")
@pytest.mark.parametrize(("side", "sore", "good", "towards"), [("left", "L", "R", 1), ("right", "R", "L", -1)])
def test_a_limp_hurries_off_the_sore_leg_and_lurches_over_it(side, sore, good, towards):
    result = after(walk(), f"limp side={side}")
    assert seconds_on(result, sore) < 0.8 * seconds_on(result, good)
    assert (towards * geometry.tilt(result)).max() > 8 > 3 * (-towards * geometry.tilt(result)).max()
    assert geometry.slide(result) < 0.01


@covers("limp", "amount")
def test_a_sorer_leg_is_stood_on_less():
    slight, bad = (after(walk(), f"limp amount={amount}") for amount in (0.4, 1.4))
    shares = [seconds_on(result, "L") / result.duration for result in (walk(), slight, bad)]
    assert shares[0] > shares[1] + 0.01 > shares[2] + 0.05


def test_a_sore_leg_is_rested_while_standing_and_the_gesture_goes_on():
    wave = sample("wave")
    result = after(wave, "limp")
    assert result.duration == wave.duration
    assert (geometry.at(result, "Hips") - geometry.at(wave, "Hips"))[:, 0].mean() < -0.01
    assert np.mean(geometry.knee_bend(result) - geometry.knee_bend(wave)) > 5
    assert (
        np.abs(geometry.line(result, "UpperArm.R", "Hand.R") - geometry.line(wave, "UpperArm.R", "Hand.R")).max() < 0.05
    )


@covers("limp", "keep_timing")
@covers("vary", "keep_timing")
@pytest.mark.parametrize("step", ["limp", "vary seed=2 amount=2"])
def test_keep_timing_leaves_pace_and_path(step):
    free, kept = (after(walk(), f"{step} keep_timing={keep}") for keep in ("false", "true"))
    assert free.duration != pytest.approx(walk().duration, rel=0.02)
    assert kept.duration == pytest.approx(walk().duration)
    assert geometry.travel(kept) == pytest.approx(geometry.travel(walk()), rel=0.002)
    assert geometry.distance(kept, walk()) > 0.03


@covers("vary", "seed")
@pytest.mark.parametrize("clip", ["walk", "wave"])
def test_each_seed_is_another_person_doing_the_same(clip):
    source = sample(clip)
    people = [after(source, f"vary seed={seed} keep_timing=true") for seed in range(4)]
    assert geometry.distance(people[1], acts.clips.run(source, "vary seed=1 keep_timing=true")) == 0
    for first, second in combinations(people, 2):
        assert 0.04 < geometry.distance(first, second) < 0.4
    for person in people:
        hands = [geometry.line(motion, "UpperArm.R", "Hand.R") for motion in (source, person)]
        assert np.corrcoef(*((hand - hand.mean(axis=0)).ravel() for hand in hands))[0, 1] > 0.9
        assert geometry.slide(person) < 0.01


@covers("vary", "amount")
def test_the_amount_is_how_far_a_person_differs():
    little, much = (after(walk(), f"vary amount={amount} keep_timing=true") for amount in (0.5, 2))
    assert geometry.distance(much, walk()) > 3 * geometry.distance(little, walk()) > 0
