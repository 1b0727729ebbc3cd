"""Emphasize, Expressivity and Clone Expressivity."""

from functools import cache

import numpy as np
import pytest
from scipy.signal import find_peaks

from motion_style.core.recipes import learning

from support import acts, clips, geometry
from support.acts import after, beckoning, reaching, sample, standing
from support.covering import covers
from support.geometry import LEFT, UP


def emphasized_swing(settings, seconds=0.4):
    return geometry.arm_swing(after(reaching(seconds), f"emphasize {settings}"))


def wind_up(settings):
    """Degrees by which the arm draws back before it reaches."""
    swing = emphasized_swing(settings)
    return swing[0] - swing.min()


def overshoot(settings):
    swing = emphasized_swing(settings)
    return swing.max() - swing[-1]


def wind_up_seconds(settings, seconds=0.4):
    """How long before the move the arm starts to draw back."""
    swing = emphasized_swing(settings, seconds)
    drawn_back = swing[0] - swing
    return 1.5 - np.argmax(drawn_back > 0.1 * drawn_back.max()) / acts.RATE


@covers("emphasize", "strength")
def test_strength_scales_wind_up_and_overshoot():
    for measure in (wind_up, overshoot):
        assert measure("strength=1") > 3
        assert measure("strength=2") > 1.8 * measure("strength=1")


@covers("emphasize", "duration")
@pytest.mark.parametrize("duration", [0.08, 0.3])
def test_duration_is_how_long_the_wind_up_lasts(duration):
    assert wind_up_seconds(f"duration={duration}") == pytest.approx(duration, rel=0.5)


@covers("emphasize", "wind_up")
def test_wind_up_changes_only_what_comes_before_a_move():
    assert wind_up("wind_up=0") < 0.2 * wind_up("")
    assert wind_up("wind_up=2") > 1.5 * wind_up("")
    assert overshoot("wind_up=0") == pytest.approx(overshoot(""), rel=0.15)


@covers("emphasize", "overshoot")
def test_overshoot_changes_only_what_comes_after_a_move():
    assert overshoot("overshoot=0") < 0.2 * overshoot("")
    assert overshoot("overshoot=2") > 1.5 * overshoot("")
    assert wind_up("overshoot=0") == pytest.approx(wind_up(""), rel=0.15)


@covers("emphasize", "adapt")
def test_adapting_gives_a_long_move_a_long_wind_up():
    assert wind_up_seconds("adapt=1", seconds=1) > wind_up_seconds("adapt=0", seconds=1) + 0.15


@covers("emphasize", "legs")
def test_legs_is_the_share_by_which_the_legs_turn():
    def added_turn(share, bone):
        kick = sample("kick")
        result = after(kick, f"emphasize method=acceleration legs={share} keep_feet=false limits=none")
        return geometry.pose_change(kick, result)[:, kick.skeleton.index(bone)].max()

    assert added_turn(0, "Thigh.R") < 1e-6
    assert added_turn(1, "Thigh.R") == pytest.approx(2 * added_turn(0.5, "Thigh.R"), rel=0.01)
    assert added_turn(1, "Thigh.R") > 5
    assert added_turn(1, "UpperArm.L") == pytest.approx(added_turn(0, "UpperArm.L"))


@covers("emphasize", "overlap")
def test_overlap_lets_the_forearm_trail_behind():
    def trailing(overlap):
        bend = geometry.elbow_bend(after(reaching(), f"emphasize overlap={overlap}"))
        return bend[0] - bend.min()

    assert trailing(0) < 1e-6
    assert trailing(1) > 1.5 * trailing(0.5) > 3


@covers("emphasize", "squash")
def test_squash_shortens_and_widens_the_trunk_on_impact_and_stretches_it_at_speed():
    jump = sample("jump")
    plain, squashed = (after(jump, f"emphasize squash={squash}") for squash in (0, 1))

    def growth(start, end):
        return geometry.norm(geometry.line(squashed, start, end)) / geometry.norm(geometry.line(plain, start, end))

    length, scales = growth("Spine", "Chest"), squashed.scales[:, jump.skeleton.index("Spine")]
    assert length[geometry.between(jump, 1.55, 1.75)].min() < 0.95
    assert length[geometry.between(jump, 0.95, 1.15)].max() > 1.05
    assert scales[length.argmin(), :2].min() > 1.01 and scales.prod(axis=1) == pytest.approx(1)


@cache
def straightening():
    """The left knee and elbow snap from bent to nearly straight, so that an overshoot would go through."""
    still = standing()
    bent = 70 * (1 - acts.ramp(still, 1, 1.3))
    return acts.turned(acts.turned(still, "Shin.L", LEFT, bent), "Forearm.L", -UP, bent)


@covers("emphasize", "limits=none", "limits=knees", "limits=all")
@pytest.mark.parametrize(
    ("limits", "knee_may", "elbow_may"), [("none", True, True), ("knees", False, True), ("all", False, False)]
)
def test_limits_say_which_joints_may_bend_backwards(limits, knee_may, elbow_may):
    result = after(straightening(), f"emphasize strength=3 legs=1 keep_feet=false limits={limits}")
    assert (geometry.knee_bend(result).min() < -0.5) == knee_may
    assert (geometry.elbow_bend(result).min() < -0.5) == elbow_may


@covers("emphasize", "method=acceleration", "method=velocity")
def test_only_the_acceleration_method_overshoots():
    assert wind_up("method=acceleration") > 3
    assert wind_up("method=velocity") > 3
    assert overshoot("method=acceleration") > 3
    assert overshoot("method=velocity") < 0.1


def wrist(motion):
    return geometry.line(motion, "Hips", "Hand.R")


def reach(motion):
    return geometry.norm(wrist(motion)).mean()


def wrist_speed(motion):
    return geometry.speed(motion, wrist(motion))


def top_speed(motion):
    return np.percentile(wrist_speed(motion), 95)


def less_and_more(motion, setting):
    return (after(motion, f"expressivity {setting}={value}") for value in (-1, 1))


@covers("expressivity", "spatial")
def test_spatial_changes_the_room_that_the_hands_take():
    wave = sample("wave")
    narrow, wide = less_and_more(wave, "spatial")
    assert reach(narrow) < 0.95 * reach(wave)
    assert reach(wide) > 1.05 * reach(wave)


@covers("expressivity", "temporal")
def test_temporal_changes_the_speed_of_the_strokes_by_a_fifth():
    slow, fast = less_and_more(beckoning(), "temporal")
    assert top_speed(slow) / top_speed(beckoning()) == pytest.approx(0.8, abs=0.07)
    assert top_speed(fast) / top_speed(beckoning()) == pytest.approx(1.2, abs=0.07)


@covers("expressivity", "fluidity")
def test_fluidity_evens_out_the_speed():
    def evenness(motion):
        return wrist_speed(motion).mean() / top_speed(motion)

    wave = sample("wave")
    in_bursts, flowing = less_and_more(wave, "fluidity")
    assert evenness(in_bursts) < 0.95 * evenness(wave)
    assert evenness(flowing) > 1.05 * evenness(wave)


@covers("expressivity", "power")
def test_power_hardens_starts_and_stops():
    def hardness(motion):
        acceleration = geometry.norm(np.diff(wrist(motion), 2, axis=0)) * motion.rate**2
        return np.percentile(acceleration, 95) / top_speed(motion)

    soft, hard = less_and_more(beckoning(), "power")
    assert hardness(soft) < 0.95 * hardness(beckoning())
    assert hardness(hard) > 1.05 * hardness(beckoning())


@covers("expressivity", "keep_length")
def test_keep_length_quickens_the_strokes_and_ends_them_on_time():
    def end_of_last_stroke(motion):
        return motion.times[np.flatnonzero(wrist_speed(motion) > 0.2)[-1]]

    free, kept = (after(beckoning(), f"expressivity temporal=2 keep_length={keep}") for keep in ("false", "true"))
    assert free.duration < beckoning().duration - 0.2
    assert kept.duration == pytest.approx(beckoning().duration)
    assert end_of_last_stroke(kept) == pytest.approx(end_of_last_stroke(beckoning()), abs=0.07)
    assert top_speed(kept) > 1.2 * top_speed(beckoning())


@cache
def model():
    """Someone who beckons lower and more slowly."""
    still = standing(4)
    first = acts.ramp(still, 0.3, 1) - acts.ramp(still, 1.2, 1.9)
    second = acts.ramp(still, 2.1, 2.8) - acts.ramp(still, 3, 3.7)
    return acts.with_arms_forward(still, 35 * (first + second))


def cloned(settings=""):
    return after(beckoning(), f"clone_expressivity source=model {settings}", model=model())


@covers("clone_expressivity", "source")
@pytest.mark.parametrize("measure", [reach, top_speed])
def test_a_clone_takes_the_reach_and_speed_of_its_source(measure):
    assert measure(model()) < 0.85 * measure(beckoning())
    assert measure(cloned()) == pytest.approx(measure(model()), rel=0.1)


@covers("clone_expressivity", "amount")
@pytest.mark.parametrize("measure", [reach, top_speed])
def test_half_a_clone_goes_half_of_the_way(measure):
    share = (measure(cloned("amount=0.5")) - measure(beckoning())) / (measure(model()) - measure(beckoning()))
    assert share == pytest.approx(0.5, abs=0.2)


@covers("clone_expressivity", "keep_length")
def test_a_clone_keeps_its_length_only_when_asked():
    assert cloned().duration > beckoning().duration + 0.2
    assert cloned("keep_length=true").duration == pytest.approx(beckoning().duration)


@covers("clone_expressivity", "profile")
def test_a_saved_profile_stands_in_for_its_clip():
    (step,) = learning.profile_steps(model())
    profile = ",".join(map(str, step.values()["profile"]))
    result = after(beckoning(), f"clone_expressivity profile={profile}")
    assert reach(result) == pytest.approx(reach(model()), rel=0.1)
    assert geometry.distance(result, cloned()) < 0.005


def sweeps(motion, hand):
    """How often the hand turns round, seen from the front."""
    across = geometry.line(motion, "Hips", hand)[:, 0]
    return len(find_peaks(across, prominence=0.05)[0])


@covers("expressivity", "repetition")
def test_repetition_adds_and_takes_out_whole_waves():
    wave = acts.sample("wave")
    counts = [sweeps(after(wave, f"expressivity repetition={value}"), "Hand.R") for value in (-1, -0.5, 0, 0.35, 1)]
    assert np.subtract(counts, counts[2]).tolist() == [-2, -1, 0, 1, 3]


def test_a_single_stroke_is_repeated_and_the_repeats_come_out_again():
    thrice = after(acts.reaching(), "expressivity repetition=1")
    once = after(thrice, "expressivity repetition=-1")
    falls = [len(find_peaks(-geometry.arm_swing(motion), prominence=15)[0]) for motion in (thrice, once)]
    assert falls == [2, 0]
    assert geometry.arm_swing(thrice)[-1] == pytest.approx(geometry.arm_swing(acts.reaching())[-1], abs=0.1)


@pytest.mark.parametrize("repetition", [-1, 0.35])
def test_a_walker_repeats_with_the_arms_alone(repetition):
    waving = after(acts.sample("walk"), "overlay source=wave", wave=acts.sample("wave"))
    result = after(waving, f"expressivity repetition={repetition}")
    assert np.sign(sweeps(result, "Hand.R") - sweeps(waving, "Hand.R")) == np.sign(repetition)
    assert geometry.at(result, "Foot.L") == pytest.approx(geometry.at(waving, "Foot.L"), abs=1e-6)


@covers("expressivity", "activation")
def test_activation_brings_in_the_idle_arm_the_head_and_the_trunk():
    wave = acts.sample("wave")
    result = after(wave, "expressivity activation=1")
    for bone, degrees in (("UpperArm.L", 5), ("Head", 2), ("Spine", 1)):
        assert geometry.pose_change(wave, result)[:, wave.skeleton.index(bone)].max() > degrees
    assert geometry.pose_change(wave, result)[[0, -1]].max() < 1


def test_the_lesser_gesture_gives_way_to_rest():
    still = acts.standing(6)
    small, large = (acts.ramp(still, at, at + 0.5) - acts.ramp(still, at + 1, at + 1.5) for at in (0.5, 3.5))
    swing = geometry.arm_swing(
        after(acts.with_arms_forward(still, 40 * small + 90 * large), "expressivity activation=-1.3")
    )
    assert np.ptp(swing[:80]) < 10
    assert np.ptp(swing[80:]) > 85


@covers("clone_expressivity", "habits")
def test_a_clone_repeats_as_its_model_does_unless_told_not_to():
    wave = acts.sample("wave")
    insistent = after(wave, "expressivity repetition=1")
    counts = [
        sweeps(after(wave, f"clone_expressivity source=model habits={on}", model=insistent), "Hand.R")
        for on in ("true", "false")
    ]
    assert counts == [sweeps(insistent, "Hand.R"), sweeps(wave, "Hand.R")]


def test_repeats_that_have_no_room_are_left_out_and_the_idle_arm_stays():
    wave = acts.sample("wave")
    edit = clips.edit(wave, "expressivity repetition=4 keep_length=true")
    assert any("room for" in note.text for note in edit.notes)
    speeds = [geometry.speed(motion, geometry.at(motion, "Hand.R")).max() for motion in (wave, edit.motion)]
    assert speeds[1] < 2 * speeds[0]
    assert geometry.at(edit.motion, "Hand.L") == pytest.approx(geometry.at(wave, "Hand.L"), abs=1e-4)


def test_a_range_in_the_middle_of_a_wave_has_strokes_to_repeat():
    wave = acts.sample("wave")
    assert sweeps(after(wave, "expressivity repetition=1 start=1.1 end=2.3"), "Hand.R") > sweeps(wave, "Hand.R")
