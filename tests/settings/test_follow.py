"""Follow: along a curve, to a mark, beside another character, and on time."""

import json
import re
from functools import cache

import numpy as np
import pytest

from motion_style.core.errors import MotionError

from support import acts, clips, geometry, runs, sets, stages
from support.covering import covers
from support.geometry import AHEAD, LEFT, at, norm
from support.stages import bvh_file, curve_file, staged, warnings

CURVE = stages.s_curve()


def along(points=CURVE):
    return f"follow path={curve_file(points)}"


def heading(motion):
    """Degrees to the left from facing -Y."""
    return np.degrees(np.unwrap(np.radians(geometry.angle(geometry.pointing(motion, "Hips", AHEAD), AHEAD, LEFT))))


TAKES = {
    "a take": sets.open_floor,
    "a cycle": lambda: acts.walk(1),
    "a cycle in place": lambda: clips.in_place(acts.walk(1)),
    "a take in place": lambda: clips.in_place(clips.clip().take(slice(0, 115))),
    "behind a T-pose": lambda: runs.behind_t_pose(sets.open_floor()),
}


@covers("follow", "path")
@pytest.mark.parametrize("later", ["", "preset name=Old", "child age=6", "emphasize", "mirror", "scale height=1"])
@pytest.mark.parametrize("take", TAKES)
def test_it_keeps_to_the_curve_in_its_own_steps_whatever_comes_later(take, later):
    result = staged(TAKES[take](), along(), later).motion
    off, from_the_end = stages.off_the_curve(result, CURVE)
    assert off < 0.1 and from_the_end < 0.03 and stages.skate(result) < 0.025
    travelling = TAKES[take]() if "in place" not in take else acts.walk(4)
    own = staged(acts.walk(4) if take == "a cycle" else travelling, later).motion
    assert np.median(stages.step_lengths(result)) == pytest.approx(np.median(stages.step_lengths(own)), rel=0.1)
    assert geometry.speed(result.performance(), at(result.performance(), "Hand.L")).max() < 4.5


def test_a_later_mood_gives_what_an_earlier_one_does():
    early, late = (
        staged(sets.open_floor(), *steps).motion
        for steps in (("preset name=Old", along()), (along(), "preset name=Old"))
    )
    assert geometry.distance(early, late) < 1e-6


def test_a_mood_that_sets_in_half_way_leaves_the_first_steps_of_a_repeated_cycle_as_they_were():
    plain, result = (
        staged(acts.walk(1), along(), later).motion for later in ("", "posture lean=20 stride=0.6 start=4")
    )
    lean = np.degrees(np.arccos(geometry.pointing(result, "Chest", geometry.UP)[:, 2]))
    assert lean[: 3 * 30].max() < 10 and lean[6 * 30 :].min() > 15 and result.duration > 1.2 * plain.duration
    assert max(stages.off_the_curve(result, CURVE)) < 0.1


def test_a_trim_is_not_walked_to_the_end_again():
    whole, cut = (staged(sets.open_floor(), along(), *later).motion for later in ([], ["trim end=4", "posture lean=5"]))
    assert cut.duration == pytest.approx(4, abs=0.1) and norm(stages.hips(cut)[-1] - stages.hips(whole)[120]) < 0.1


def test_the_takes_own_turn_is_taken_out():
    walk = sets.open_floor(14)
    turning = clips.facing(walk, np.radians(80) * acts.ramp(walk, 3, 6))
    line = np.array([(0, 0, 0), (0, -9, 0)])
    result = staged(turning, along(line)).motion
    assert max(stages.off_the_curve(result, np.linspace(*line, 50))) < 0.08 and np.abs(heading(result)).max() < 12


def test_the_body_leans_into_a_turn_as_far_as_its_speed_needs():
    result = staged(acts.walk(1), along(stages.arc(1.0, 330))).motion
    middle = slice(45, -45)
    hips, feet = (own[middle] for own in (stages.hips(result), stages.feet(result)[:, :, 0].mean(axis=1)))
    outward = (norm(feet[:, :2] - [1, 0]) - norm(hips[:, :2] - [1, 0])).mean()
    needed = geometry.speed(result, hips[:, :2]).mean() ** 2 / geometry.GRAVITY
    assert outward / (hips - feet)[:, 2].mean() == pytest.approx(needed, rel=0.45)
    toes = (at(result, "Toe.L") - at(result, "Foot.L"))[middle, :2]
    inward = (toes * ([1, 0] - at(result, "Foot.L")[middle, :2])).sum(axis=1) / norm(toes)
    assert 0 < np.median(inward) < 0.5  # along the circle, and a little into it


@covers("follow", "reverse")
def test_the_curve_can_be_walked_from_its_end():
    hips = stages.hips(staged(sets.open_floor(), f"{along()} reverse=true").motion)
    assert norm(hips[[0, -1], :2] - CURVE[[-1, 0], :2]).max() < 0.03


@covers("follow", "to")
@pytest.mark.parametrize("mark", [(3, -5), (0.5, 4), (0, -1.5), (-20, 0)])
def test_it_starts_where_it_stands_and_stops_on_a_mark(mark):
    result = staged(sets.open_floor(), "follow to={},{},0".format(*mark)).motion
    assert norm(stages.hips(result)[[0, -1], :2] - [stages.hips(sets.open_floor())[0, :2], mark]).max() < 0.05
    assert abs(heading(result)[0]) < 3 and stages.skate(result) < 0.02


@covers("follow", "facing")
def test_it_takes_the_marks_facing_if_asked(tmp_path):
    node = {"translation": [3, 0, 5], "rotation": [0, -(0.5**0.5), 0, 0.5**0.5]}
    (mark := tmp_path / "mark.gltf").write_text(json.dumps({"asset": {"version": "2.0"}, "nodes": [node]}))
    marks = "3,-5,0", mark, f"{mark} facing=true", "3,-5,0,-90"
    ends = [heading(staged(sets.open_floor(), f"follow to={own}").motion)[-1] for own in marks]
    assert 20 < min(ends[:2]) <= max(ends[:2]) < 45 and ends[2:] == pytest.approx([-90, -90], abs=4)


@pytest.mark.parametrize("way", ["", "path"])
def test_what_follows_the_walking_arrives_at_the_mark(way):
    result = staged(clips.clip("sit"), f"{along() if way else 'follow'} to=5,-8,0,200").motion
    assert norm(stages.hips(result)[-1, :2] - [5, -8]) < 0.04 and heading(result)[-1] % 360 == pytest.approx(200, abs=4)
    assert stages.hips(result)[-1, 2] == pytest.approx(stages.hips(clips.clip("sit"))[-1, 2], abs=0.005)
    if way:
        assert stages.off_the_curve(result.take(slice(0, 150)), CURVE)[0] < 0.08


@covers("follow", "arrive")
@pytest.mark.parametrize("later", ["", "posture tempo=0.9 stride=0.9"])
@pytest.mark.parametrize("seconds", [6.5, 12])
def test_it_arrives_on_time_by_stride_and_tempo_together(seconds, later):
    plain, result = (staged(acts.walk(1), along() + own, later) for own in ("", f" arrive={seconds}"))
    assert result.motion.duration == pytest.approx(seconds, abs=0.04) and not warnings(result)
    stride = np.median(stages.step_lengths(result.motion)) / np.median(stages.step_lengths(plain.motion))
    assert np.log(stride) / np.log(plain.motion.duration / seconds) == pytest.approx(0.5, abs=0.15)


def test_an_arrival_that_needs_a_run_is_as_early_as_a_walk_can_be():
    result = staged(acts.walk(1), f"{along()} arrive=2")
    assert 4.5 < result.motion.duration < 6 and max(stages.off_the_curve(result.motion, CURVE)) < 0.1
    assert "needs a run" in warnings(result) and f"{len(result.motion) - 1} frames in" in warnings(result)


@pytest.mark.parametrize("end", [(4, -4), (1.5, -0.5), (0, 0), (0, -2)])
def test_a_corner_or_a_hairpin_is_walked_round_and_named(end):
    result = staged(acts.walk(1), along(np.array([(0, 0, 0), (0, -4, 0), (*end, 0)])))
    hips = stages.hips(result.motion)[:, :2]
    assert "too tight" in warnings(result) and re.search(r"at x 0(\.\d)? m, y -(4|3\.[4-9]) m", warnings(result))
    assert norm(hips - [0, -4]).min() < 0.3 and norm(hips[-1] - end) < 0.05
    assert np.abs(np.diff(heading(result.motion))).max() < 10


def test_of_a_take_that_goes_to_and_fro_one_straight_walk_is_used():
    zigzag = np.array([(0, 0, 0), (0, -3, 0), (1, 0, 0), (2, -6, 0), (3, -2, 0), (4, -5, 0)])
    result = staged(staged(acts.walk(1), along(zigzag)).motion, along(), "preset name=Sad")
    assert max(stages.off_the_curve(result.motion, CURVE)) < 0.1 and "to and fro" in warnings(result)
    assert np.ptp(stages.step_lengths(result.motion)) < 0.15


def test_a_sit_without_a_walk_is_put_on_the_mark():
    sitting = clips.clip("sit").take(slice(215, None))
    result = staged(sitting, "follow to=5,-8,0,90").motion
    assert norm(stages.hips(result)[-1, :2] - [5, -8]) < 0.03 and heading(result)[-1] % 360 == pytest.approx(90, abs=3)


def test_a_calibration_pose_goes_to_where_the_walk_starts():
    result = staged(TAKES["behind a T-pose"](), along(CURVE + 3 * LEFT)).motion
    assert norm(np.diff(at(result, "Hips")[:2], axis=0)) < 0.3


def test_a_curve_that_is_too_short_is_entered_from_further_back():
    result = staged(clips.clip("sit"), along(np.array([(0, 0, 0), (0, -0.4, 0)])))
    assert "too short" in warnings(result) and norm(stages.hips(result.motion)[-1, :2] - [0, -0.4]) < 0.1


@cache
def leader():
    return staged(sets.open_floor(), along()).motion


def from_the_leader(result):
    """Ahead of it and to its left, (frames, 2)."""
    count = min(len(result), len(leader()))
    way, turn = (stages.hips(result)[:count] - stages.hips(leader())[:count]), np.radians(heading(leader())[:count])
    return np.column_stack(
        [way[:, 0] * np.sin(turn) - way[:, 1] * np.cos(turn), way[:, 0] * np.cos(turn) + way[:, 1] * np.sin(turn)]
    )


@covers("follow", "beside", "distance", "side=left", "side=right", "side=auto")
@pytest.mark.parametrize(
    ("side", "start", "sign"), [("left", -1, 1), ("right", 1, -1), ("auto", -1, -1), ("auto", 1, 1)]
)
@pytest.mark.parametrize("later", ["", "child age=6"])
def test_it_keeps_beside_another_in_its_own_steps(side, start, sign, later):
    own = acts.moved(sets.open_floor(), LEFT, start)
    result = staged(own, f"follow beside={bvh_file(leader())} distance=0.9 side={side}", later).motion
    assert np.abs(from_the_leader(result) - [0, 0.9 * sign]).max() < 0.25 and stages.skate(result) < 0.02
    assert np.median(stages.step_lengths(result)) < (0.56 if later else 0.68)


@pytest.mark.parametrize("ground", [stages.terrain(), stages.stairs()], ids=["hills", "stairs"])
def test_it_keeps_beside_one_that_is_on_a_set_already(ground):
    other = staged(clips.clip("sit"), along(), f"adapt to={stages.set_file(*ground)}").motion
    result = staged(acts.moved(clips.clip("sit"), LEFT, 1), "child age=6", f"follow beside={bvh_file(other)}").motion
    count = min(len(result), len(other))
    assert norm((stages.hips(result)[:count] - stages.hips(other)[:count])[:, :2]).max() < 1.1
    assert norm((stages.hips(result)[-1] - stages.hips(other)[-1])[:2]) < 0.9


def test_a_cycle_sets_out_from_further_back_to_meet_one_that_waits():
    result = staged(clips.in_place(acts.walk(1)), f"follow beside={bvh_file(leader())}").motion
    ahead = from_the_leader(result)[:, 0]
    assert ahead[0] < -0.5 and np.abs(ahead[60:-30]).max() < 0.25


@pytest.mark.parametrize(
    ("take", "step", "words"),
    [
        ("wave", "follow to=1,2,0", "no walk or run"),
        ("walk", "follow", "needs a curve"),
        ("walk", "follow to=1,2", "as x,y,z"),
        ("walk", "follow to=1,nan,0", "as x,y,z"),
        ("walk", "follow beside={wave}", "walks nowhere"),
        ("walk", "follow beside={wave} to=1,2,0", "sets the way"),
        ("walk", "follow path={point}", "no line to walk along"),
        ("walk", "follow path=missing.obj", "no such file"),
        ("walk", "follow path=Curve", "no path that can be read"),
    ],
)
def test_what_cannot_be_followed_is_refused(take, step, words):
    with pytest.raises(MotionError, match=words):
        staged(clips.clip(take), step.format(wave=bvh_file(clips.clip("wave")), point=curve_file(np.zeros((2, 3)))))
