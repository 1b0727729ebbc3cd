"""Set Speed, and the step that matches a clip to its set."""

import json

import numpy as np
import pytest

from motion_style.core.clip import cycles
from motion_style.core.errors import UsageError
from motion_style.core.recipes import presets, runner
from motion_style.core.recipes.sets.running import SetOptions, run_set
from motion_style.core.recipes.step import Step

from support import acts, clips, geometry, move_set
from support.acts import after, walk
from support.covering import covers
from support.geometry import at


def ground_speeds(motion):
    """Under each toe of a walk in place, while that is at its lowest."""
    paths = [at(motion, f"Toe.{side}") for side in "LR"]
    down = [path[:, 2] < path[:, 2].min() + 0.004 for path in paths]
    return [
        np.median(geometry.norm(np.diff(a[:, :2], axis=0))[b[1:] & b[:-1]]) * motion.rate
        for a, b in zip(paths, down, strict=True)
    ]


@covers("set_speed", "speed")
@pytest.mark.parametrize("speed", [0.5, 1.0, 1.9])
def test_a_speed_is_met_over_the_ground_and_in_place(speed):
    travelling, on_the_spot = (after(own, f"set_speed speed={speed}") for own in (walk(), clips.in_place(walk())))
    assert geometry.travel(travelling) / travelling.duration == pytest.approx(speed, rel=0.02)
    assert geometry.slide(travelling) < 0.02
    assert ground_speeds(on_the_spot) == pytest.approx([speed, speed], rel=0.02)
    assert cycles.seam(travelling) == cycles.seam(on_the_spot) == "repeats"


@covers("set_speed", "by_stride")
def test_the_change_is_shared_between_stride_and_tempo():
    own = geometry.travel(walk()) / walk().duration
    results = [after(walk(), f"set_speed speed={0.64 * own} by_stride={share}") for share in (0, 0.5, 1)]
    assert [geometry.travel(result) / geometry.travel(walk()) for result in results] == pytest.approx(
        [1, 0.8, 0.64], abs=0.02
    )


@covers("set_speed", "cyclic=auto", "cyclic=yes", "cyclic=no")
def test_a_walk_that_surges_stays_closed_unless_it_is_called_a_one_off():
    surging = acts.moved(walk(), [0, -1, 0], 0.04 * acts.sine(walk(), acts.STRIDE_HZ))
    ends = [
        after(surging, f"set_speed speed=0.5 by_stride=1 cyclic={own}").rotations[[0, -1]]
        for own in ("auto", "yes", "no")
    ]
    gaps = [geometry.turn_between(*own).max() for own in ends]
    assert max(gaps[:2]) < 0.01 and gaps[2] > 0.1


def test_a_clip_that_stands_has_no_speed_and_an_absurd_one_is_refused():
    standing = acts.standing()
    assert geometry.distance(after(standing, "set_speed"), standing) < 1e-6
    with pytest.raises(UsageError, match="ten times"):
        after(walk(), "set_speed speed=90")


def test_a_limp_in_place_has_one_ground_speed_under_both_feet():
    left, right = ground_speeds(runner.run(presets.find("Limp").steps, clips.in_place(walk()), {}).motion)
    assert left == pytest.approx(right, rel=0.03)


@covers("match_set", "match")
def test_a_clip_takes_the_pose_that_its_set_shares():
    found = {name: move_set.motions()[name] for name in ("Idle", "Bow")}
    steps = [Step.parse("emphasize strength=2"), Step.parse("vary seed=3 amount=2")]
    gaps = []
    for options in (SetOptions(is_part=True), SetOptions()):
        edits, _ = run_set(found, steps, {}, None, options)
        gaps.append(geometry.distance(edits["Bow"].motion.take([-1]), edits["Idle"].motion.take([0])))
    assert gaps[1] < 1e-4 < 0.01 < gaps[0]


@pytest.mark.parametrize(("text", "message"), [("{", "damaged"), (json.dumps({"version": 99}), "newer")])
def test_a_match_that_cannot_be_read_says_so(text, message):
    with pytest.raises(UsageError, match=message):
        runner.run([Step.of("match_set", {"match": text})], walk(), {})


@covers("root_motion", "vertical")
def test_the_rise_of_a_climb_goes_to_the_root_and_that_of_a_jump_does_not():
    level = acts.one_off_walk()
    climb = acts.moved(level, [0, 0, 1], np.linspace(0, 0.8, len(level)))
    flat, risen = (clips.run(climb, f"root_motion add_root=true vertical={own}") for own in (False, True))
    assert np.ptp(at(flat, "root")[:, 2]) < 1e-6
    assert at(risen, "root")[-1, 2] == pytest.approx(0.8, abs=0.15)
    assert np.abs(at(risen, "Head") - at(climb, "Head")).max() < 1e-6
    jump = clips.run(acts.sample("jump"), "root_motion add_root=true vertical=true")
    assert np.ptp(at(jump, "root")[:, 2]) < 0.02
