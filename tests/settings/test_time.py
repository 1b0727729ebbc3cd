"""Retime and Trim."""

import pytest

from support import geometry
from support.acts import after, sample
from support.covering import covers


def moment_of_highest_point(motion):
    return motion.times[geometry.at(motion, "Hips")[:, 2].argmax()]


@covers("retime", "speed")
@pytest.mark.parametrize("speed", [0.5, 2])
def test_speed_divides_every_time(speed):
    jump = sample("jump")
    result = after(jump, f"retime speed={speed}")
    assert result.duration == pytest.approx(jump.duration / speed, abs=0.04)
    assert moment_of_highest_point(result) == pytest.approx(moment_of_highest_point(jump) / speed, abs=0.07)


@covers("retime", "duration")
def test_duration_sets_the_length_and_wins_over_the_speed():
    jump = sample("jump")
    result = after(jump, "retime duration=4 speed=2")
    assert result.duration == pytest.approx(4)
    assert geometry.travel(result) == pytest.approx(geometry.travel(jump))


@covers("trim", "start")
def test_trim_drops_what_comes_before_the_start():
    jump = sample("jump")
    assert geometry.distance(after(jump, "trim start=1"), jump.take(slice(30, None))) < 1e-9


@covers("trim", "end")
def test_trim_drops_what_comes_after_the_end():
    jump = sample("jump")
    assert geometry.distance(after(jump, "trim end=1"), jump.take(slice(0, 31))) < 1e-9
