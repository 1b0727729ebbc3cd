"""A style that was learnt from one action, put on others."""

from functools import cache

import numpy as np
import pytest

from motion_style import cli
from motion_style.core.errors import UsageError
from motion_style.core.formats import files
from motion_style.core.recipes import learning, presets

from support import acts, clips, geometry, styles
from support.acts import after, sample, turned, walk
from support.geometry import BACK, LEFT


@cache
def sad_walk():
    """Slower, shorter, stooped and with half the swing. It starts on the other foot."""
    step = "posture lean=10 slouch=10 head_pitch=25 arm_swing=0.5 stride=0.7 tempo=0.8"
    return after(walk(4), step).take(slice(20, 150))


def saddened(motion, settings=""):
    return after(motion, f"transfer_style neutral=plain styled=sad {settings}", plain=walk(3), sad=sad_walk())


def gained(measure, result, source):
    return measure(result).mean() - measure(source).mean()


@pytest.mark.parametrize("name", ["wave", "kick"])
def test_a_walks_carriage_and_pace_arrive_and_the_feet_stay_where_they_were(name):
    source = sample(name)
    result = saddened(source)
    for measure in (geometry.lean, geometry.head_pitch):
        assert 0.7 < gained(measure, result, source) / gained(measure, sad_walk(), walk()) < 1.1
    assert result.duration == pytest.approx(source.duration / 0.8, rel=0.04)
    kept = saddened(source, "keep_timing=true")
    assert geometry.norm(geometry.at(kept, "Hips") - geometry.at(source, "Hips")).max() < 0.05
    for toe in ("Toe.L", "Toe.R"):
        assert geometry.norm(geometry.at(kept, toe) - geometry.at(source, toe)).max() < 0.04
    assert geometry.knee_bend(kept).min() > -1


def test_the_waving_arm_goes_on_waving():
    source = sample("wave")
    before, now = (geometry.line(m, "UpperArm.R", "Hand.R") for m in (source, saddened(source, "keep_timing=true")))
    assert np.ptp(now, axis=0) == pytest.approx(np.ptp(before, axis=0), rel=0.2, abs=0.08)
    assert now[:, 2].max() > 0.85 * before[:, 2].max()


def test_a_take_that_walks_stops_and_waves_is_styled_stretch_by_stretch():
    take = after(walk(3), "transition to=wave", wave=sample("wave"))
    walking = geometry.between(take, 0.3, 2)
    result = saddened(take)
    result = acts.resampled(result, np.linspace(0, len(result) - 1, len(take)))
    assert geometry.arm_swing(result)[walking].std() == pytest.approx(
        0.5 * geometry.arm_swing(take)[walking].std(), rel=0.25
    )
    assert geometry.travel(result) == pytest.approx(0.7 * geometry.travel(take), rel=0.1)
    standing = slice(-45, None)
    assert np.ptp(geometry.at(result, "Toe.L")[standing], axis=0).max() < 0.003
    assert geometry.at(result, "Hand.R")[:, 2].max() > geometry.at(take, "Hand.R")[:, 2].max() - 0.15


def test_a_saved_style_does_what_the_transfer_does():
    source = sample("wave")
    saved = after(source, f"apply_style style={acts.saved_style(walk(3), sad_walk())}")
    assert geometry.distance(saved, saddened(source)) < 0.001


def test_a_style_within_a_range_changes_the_pace_there_alone():
    source = acts.one_off_walk()
    result = saddened(source, "start=1.2 fade=0")
    assert result.duration == pytest.approx(1.2 + (source.duration - 1.2) / 0.8, abs=0.06)
    assert geometry.distance(result.take(slice(0, 25)), source.take(slice(0, 25))) < 1e-6


def test_a_reduced_swing_is_never_reversed():
    stiff = after(walk(), "posture arm_swing=0.2")
    swings = [geometry.arm_swing(motion) for motion in (stiff, saddened(stiff, "keep_timing=true"))]
    assert np.corrcoef(*swings)[0, 1] > 0.8


def reach(side, out=0):
    """One arm is raised forward and lowered. While it is up, it may be held further out."""
    still = acts.standing(3)
    raised = acts.ramp(still, 0.4, 1) - acts.ramp(still, 2, 2.6)
    motion = acts.with_arms_forward(still, 95 * raised, sides=side)
    return turned(motion, f"UpperArm.{side}", geometry.UP * (1 if side == "L" else -1), out * raised)


@pytest.mark.parametrize(("side", "outwards"), [("L", 1), ("R", -1)])
def test_what_belongs_to_a_gesture_goes_to_that_gesture_in_either_hand_and_to_no_other(side, outwards):
    def furthest(motion):
        step = "transfer_style neutral=plain styled=wide keep_timing=true"
        result = after(motion, step, plain=reach("L"), wide=reach("L", out=20))
        return (outwards * (geometry.at(result, f"Hand.{side}") - geometry.at(motion, f"Hand.{side}"))[:, 0]).max()

    assert furthest(acts.slowed(reach(side), 1.3).take(slice(3, None))) == pytest.approx(
        0.55 * np.sin(np.radians(20)), rel=0.3
    )
    assert furthest(walk()) < 0.03


@pytest.mark.parametrize("neutral", ["", "neutral=wave"])
def test_of_two_different_actions_only_the_carriage_is_taken(neutral):
    wave = sample("wave")
    made = clips.edit(wave, f"transfer_style styled=sad {neutral}", sad=sad_walk(), wave=wave)
    assert "only the carriage" in made.notes[0].text
    assert gained(geometry.head_pitch, made.motion, wave) > 15
    assert made.motion.duration == wave.duration
    assert geometry.norm(geometry.at(made.motion, "Toe.L") - geometry.at(wave, "Toe.L")).max() < 0.01


def test_save_style_says_so_too():
    learning.save_style("Odd", "wave", "sad", {"wave": sample("wave"), "sad": sad_walk()}.get, replace=False)
    assert "only the carriage" in presets.find("Odd").description


def test_a_style_of_the_first_release_turns_each_bone_as_its_table_says():
    table = np.zeros((7, 64))
    table[0, 3 * 2] = np.radians(12)  # the chest bows
    table[1, 3 * 4 + 1] = np.radians(8)  # the head tilts to the left as the left heel strikes
    result = after(walk(), f"apply_style keep_timing=true style=1,0.8,0.9,{','.join(map(str, table.ravel()))}")
    by_hand = turned(walk(), "Chest", LEFT, 12)
    by_hand = turned(by_hand, "Head", BACK, 8 * np.cos(2 * np.pi * acts.STRIDE_HZ * walk().times))
    upper_body = [walk().skeleton.index(bone) for bone in ("Spine", "Chest", "Neck", "Head", "UpperArm.L", "Forearm.R")]
    assert geometry.pose_change(by_hand, result)[:, upper_body].max() < 2
    assert geometry.travel(result) == pytest.approx(0.9 * geometry.travel(walk()), rel=0.01)


@pytest.mark.parametrize(("numbers", "words"), [("4,1,1", "newer"), ("2,1,1", "no learnt style"), ("1,1", "no learnt")])
def test_a_broken_or_newer_style_is_refused(numbers, words):
    with pytest.raises(UsageError, match=words):
        after(walk(), f"apply_style style={numbers}")


def test_variations_are_numbered_and_each_has_the_next_seed(tmp_path):
    source = str(clips.bvh(tmp_path / "walk.bvh", walk()))
    vary = "vary keep_timing=true seed="  # which adds no phase or height
    assert cli.main(["apply", source, "-o", str(tmp_path / "crowd.bvh"), f"--step={vary}7", "--variations=2"]) == 0
    assert cli.main(["apply", source, "-o", str(tmp_path / "one.bvh"), f"--step={vary}8"]) == 0
    assert (tmp_path / "crowd_2.bvh").read_text() == (tmp_path / "one.bvh").read_text()
    assert (tmp_path / "crowd_1.bvh").read_text() != (tmp_path / "one.bvh").read_text()


def test_variations_add_the_step_to_a_recipe_without_it(tmp_path):
    source = str(clips.bvh(tmp_path / "walk.bvh", walk()))
    assert cli.main(["apply", source, "-o", str(tmp_path / "out"), "--preset", "Sad", "--variations", "2"]) == 0
    first, second = (files.read(tmp_path / "out" / f"walk_{number}.bvh").motion for number in (1, 2))
    assert styles.posture_distance(first, second) > 0.01
    assert min(styles.lean(first), styles.lean(second)) > styles.lean(walk()) + 8


@pytest.mark.parametrize(("count", "name"), [("0", "a.bvh"), ("1001", "a.bvh"), ("2", "walk.bvh")])
def test_variations_past_the_limit_or_over_the_input_are_refused(tmp_path, count, name):
    source = clips.bvh(tmp_path / "walk_2.bvh", walk())
    assert cli.main(["apply", str(source), "-o", str(tmp_path / name), "--variations", count]) == 2
    assert list(tmp_path.glob("*.bvh")) == [source]


def shuffled(motion, settings=""):
    shuffle = after(walk(4), "posture stride=0.3 tempo=1.4")
    return after(motion, f"transfer_style neutral=plain styled=old {settings}".strip(), plain=walk(3), old=shuffle)


def test_a_shuffles_quick_steps_do_not_hurry_a_gesture():
    assert shuffled(walk()).duration == pytest.approx(walk().duration / 1.4, rel=0.03)
    assert shuffled(sample("wave")).duration > sample("wave").duration


def test_the_opposite_of_a_shuffle_is_a_stride_that_legs_can_take():
    assert 1.2 < geometry.travel(shuffled(walk(), "amount=-1")) / geometry.travel(walk()) < 1.5


def test_a_loop_whose_fingers_alone_do_not_close_stays_closed():
    loop = clips.with_finger(walk(1))
    loop = turned(loop, "Finger", LEFT, np.linspace(0, 25, len(loop)))
    result = after(loop, "child")
    assert geometry.pose_change(result.take(slice(0, 1)), result.take(slice(-1, None)))[0, :-1].max() < 0.1


def test_a_backward_walk_limps_too():
    backward = walk(3).take(slice(None, None, -1))
    result = after(backward, "limp")
    assert geometry.travel(result) / geometry.travel(backward) == pytest.approx(0.72, abs=0.03)
    assert np.ptp(geometry.tilt(result)) > np.ptp(geometry.tilt(backward)) + 5


@pytest.mark.parametrize(("hz", "seconds", "pace"), [(1, 6, 1), (1.3, 6, 1.3), (0.75, 4, 0.75)])
def test_a_gestures_pace_is_how_quick_it_is_and_not_how_often_it_is_repeated(hz, seconds, pace):
    def flapping(hz, seconds):
        still = acts.standing(seconds)
        return acts.with_arms_forward(still, 90 + 25 * acts.sine(still, hz))

    wave = sample("wave")
    result = after(wave, "transfer_style neutral=a styled=b", a=flapping(1, 3), b=flapping(hz, seconds))
    assert wave.duration / result.duration == pytest.approx(pace, rel=0.08)


def test_a_standing_bodys_hips_go_back_as_a_style_bows_it():
    still = acts.standing()
    bowed = acts.turned(acts.walk(), "Spine", geometry.LEFT, 30)
    result = acts.after(still, "transfer_style neutral=plain styled=bowed", plain=acts.walk(), bowed=bowed)
    hips, head = ((geometry.at(result, bone) - geometry.at(still, bone)) @ geometry.BACK for bone in ("Hips", "Head"))
    assert hips.mean() > 0.02 and head.mean() < -0.1
