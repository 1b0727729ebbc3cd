"""Posture, and the effects that take a style from other clips."""

from functools import cache

import numpy as np
import pytest

from motion_style.core.errors import MotionError

from support import acts, geometry
from support.acts import after, beckoning, sine, standing, turned, walk
from support.covering import covers
from support.geometry import BACK, LEFT, UP

BOW, SLOWER, FURTHER = 20, 1.5, 1.1


def posture_change(setting, measure):
    return np.mean(measure(after(standing(1), f"posture {setting}")) - measure(standing(1)))


@covers("posture", "lean", "head_pitch", "arm_spread", "elbow_bend")
@pytest.mark.parametrize("setting", ["lean", "head_pitch", "arm_spread", "elbow_bend"])
@pytest.mark.parametrize("degrees", [-5, 20])
def test_an_angle_of_posture_turns_its_part_by_as_much(setting, degrees):
    change = posture_change(f"{setting}={degrees}", getattr(geometry, setting))
    assert change == pytest.approx(degrees, rel=0.12)


@covers("posture", "slouch")
@pytest.mark.parametrize("degrees", [-20, 20])
def test_slouch_rounds_the_upper_back_and_the_shoulders(degrees):
    def shoulder_ahead(motion):
        return (geometry.line(motion, "Chest", "UpperArm.L") * geometry.pointing(motion, "Chest", -BACK)).sum(axis=1)

    assert posture_change(f"slouch={degrees}", geometry.slouch) == pytest.approx(degrees, rel=0.1)
    assert np.sign(degrees) * posture_change(f"slouch={degrees}", shoulder_ahead) > 0.02


@covers("posture", "shoulder_height")
@pytest.mark.parametrize("degrees", [-15, 15])
def test_shoulder_height_raises_or_drops_the_shoulders(degrees):
    assert np.sign(degrees) * posture_change(f"shoulder_height={degrees}", geometry.shoulder_height) > 0.03


@covers("posture", "stance_width")
def test_stance_width_sets_the_feet_apart():
    assert posture_change("stance_width=0.2", geometry.stance_width) == pytest.approx(0.2, abs=0.01)


@covers("posture", "knee_bend")
def test_knee_bend_lowers_the_hips_until_the_knees_bend_so_far():
    result = after(standing(1), "posture knee_bend=60")
    assert geometry.knee_bend(result) == pytest.approx(60, abs=5)
    assert geometry.at(result, "Foot.L") == pytest.approx(geometry.at(standing(1), "Foot.L"), abs=0.002)


def swing_of_the_arm(motion):
    return geometry.arm_swing(motion).std()


def pace(motion):
    return 1 / motion.duration


@covers("posture", "arm_swing", "stride", "bounce", "tempo")
@pytest.mark.parametrize(
    ("setting", "measure", "factor"),
    [
        ("arm_swing", swing_of_the_arm, 0.5),
        ("arm_swing", swing_of_the_arm, 2),
        ("stride", geometry.travel, 0.7),
        ("stride", geometry.travel, 1.2),
        ("bounce", geometry.bounce, 0.5),
        ("bounce", geometry.bounce, 2),
        ("tempo", pace, 0.5),
        ("tempo", pace, 2),
    ],
)
def test_a_factor_of_posture_multiplies_its_measure(setting, measure, factor):
    assert measure(after(walk(), f"posture {setting}={factor}")) / measure(walk()) == pytest.approx(
        factor, abs=0.1 * max(factor, 1)
    )


@cache
def bowed():
    return turned(walk(), "Head", LEFT, BOW)


@cache
def weary():
    """Bowed and slower, on a longer path."""
    return acts.slowed(acts.with_travel(bowed(), FURTHER), SLOWER)


@cache
def spread():
    return turned(walk(), "UpperArm.L", -BACK, 30)


def bow(motion):
    """Degrees by which the head is lower than in the plain walk."""
    return geometry.head_pitch(motion).mean() - geometry.head_pitch(walk()).mean()


def spreading(motion):
    return geometry.arm_spread(motion).mean() - geometry.arm_spread(walk()).mean()


def styled_walk(step):
    return after(walk(), step, plain=walk(), bowed=bowed(), weary=weary(), spread=spread())


@cache
def weariness():
    return acts.saved_style(walk(), weary())


@covers("apply_style", "style", "amount")
@pytest.mark.parametrize("amount", [-1, 0.5, 1])
def test_a_saved_style_is_added_by_its_amount(amount):
    result = styled_walk(f"apply_style style={weariness()} amount={amount}")
    assert bow(result) == pytest.approx(amount * BOW, abs=1.5)
    assert result.duration == pytest.approx(SLOWER**amount * walk().duration, rel=0.05)


@covers("apply_style", "keep_timing")
def test_a_saved_style_can_leave_the_pace():
    result = styled_walk(f"apply_style style={weariness()} keep_timing=true")
    assert bow(result) == pytest.approx(BOW, abs=1.5)
    assert result.duration == pytest.approx(walk().duration)


def dawdling(motion):
    """As long as the clip, but late by up to 0.3 s in the middle."""
    frames = np.arange(len(motion))
    return acts.resampled(motion, frames - 9 * np.sin(np.pi * frames / frames[-1]) ** 2)


def arm_mismatch(first, second):
    return np.abs(geometry.arm_swing(first) - geometry.arm_swing(second)).mean()


@covers("align_time", "to", "method=constant")
def test_constant_alignment_takes_the_length_and_not_the_rhythm():
    other = acts.slowed(dawdling(beckoning()), 1.5)
    result = after(beckoning(), "align_time to=other method=constant", other=other)
    evenly_slower = np.interp(result.times, 1.5 * beckoning().times, geometry.arm_swing(beckoning()))
    assert result.duration == pytest.approx(other.duration)
    assert geometry.arm_swing(result) == pytest.approx(evenly_slower, abs=1)


@covers("align_time", "method=dtw", "method=auto")
@pytest.mark.parametrize("method", ["dtw", "auto"])
def test_a_gesture_is_aligned_by_its_poses(method):
    other = dawdling(beckoning())
    result = after(beckoning(), f"align_time to=other method={method}", other=other)
    assert arm_mismatch(result, other) < 0.25 * arm_mismatch(beckoning(), other)


@covers("align_time", "method=steps", "method=auto", "method=dtw")
@pytest.mark.parametrize(("method", "strides"), [("steps", 3), ("auto", 3), ("dtw", 2)])
def test_aligning_by_steps_takes_as_many_steps_as_the_other_clip(method, strides):
    result = after(walk(2), f"align_time to=other method={method}", other=walk(3))
    assert result.duration == pytest.approx(walk(3).duration)
    assert geometry.travel(result) == pytest.approx(geometry.travel(walk(strides)), rel=0.05)


@covers("align_time", "method=steps")
def test_aligning_by_steps_refuses_a_clip_without_any():
    with pytest.raises(MotionError, match="stride"):
        after(beckoning(), "align_time to=other method=steps", other=dawdling(beckoning()))


@covers("blend", "clips")
def test_clips_share_a_blend_equally():
    result = styled_walk("blend clips=bowed,spread")
    assert bow(result) == pytest.approx(BOW / 3, abs=0.5)
    assert spreading(result) == pytest.approx(spreading(spread()) / 3, abs=0.5)


@covers("blend", "weights")
@pytest.mark.parametrize("weight", [-0.5, 0.25, 1.5])
def test_a_weight_is_a_share_of_pose_and_timing(weight):
    result = styled_walk(f"blend clips=weary weights={weight}")
    assert bow(result) == pytest.approx(weight * BOW, abs=0.5)
    assert result.duration == pytest.approx((1 + weight * (SLOWER - 1)) * walk().duration, rel=0.03)


@covers("blend", "keep_timing")
@covers("transfer_style", "keep_timing")
@covers("synthesize", "keep_timing")
@covers("swap_joints", "keep_timing")
@pytest.mark.parametrize(
    "step",
    ["blend clips=weary", "transfer_style styled=weary", "synthesize clips=weary", "swap_joints source=weary part=all"],
)
def test_keep_timing_takes_the_poses_and_leaves_pace_and_path(step):
    free, kept = (styled_walk(f"{step} keep_timing={keep}") for keep in ("false", "true"))
    assert free.duration > 1.2 * walk().duration
    assert geometry.travel(free) > 1.04 * geometry.travel(walk())
    assert kept.duration == pytest.approx(walk().duration)
    assert geometry.travel(kept) == pytest.approx(geometry.travel(walk()), rel=0.005)
    assert bow(kept) == pytest.approx(bow(free), abs=0.5)


@covers("transfer_style", "styled", "amount")
@pytest.mark.parametrize("amount", [-1, 0.5, 1])
def test_a_style_is_transferred_by_its_amount(amount):
    assert bow(styled_walk(f"transfer_style styled=bowed amount={amount}")) == pytest.approx(amount * BOW, abs=0.5)


@covers("transfer_style", "neutral")
def test_with_a_neutral_clip_only_the_difference_is_added():
    own_style_replaced = after(spread(), "transfer_style styled=bowed", bowed=bowed())
    own_style_kept = after(spread(), "transfer_style styled=bowed neutral=plain", bowed=bowed(), plain=walk())
    assert spreading(own_style_replaced) == pytest.approx(0, abs=0.5)
    assert spreading(own_style_kept) == pytest.approx(spreading(spread()), abs=0.5)
    assert bow(own_style_kept) == pytest.approx(BOW, abs=0.5)


@covers("synthesize", "clips", "amounts")
@pytest.mark.parametrize("amount", [-1, 1, 2])
def test_an_amount_moves_by_standard_deviations_towards_the_other_clip(amount):
    deviation = np.std([0, BOW], ddof=1)
    assert bow(styled_walk(f"synthesize clips=bowed amounts={amount}")) == pytest.approx(amount * deviation, rel=0.05)


@covers("synthesize", "method=pca", "method=ica")
def test_a_principal_style_mixes_body_parts_and_an_independent_one_does_not():
    def lesser_share(method):
        result = styled_walk(f"synthesize clips=bowed,spread method={method}")
        lesser, greater = sorted([abs(bow(result)), abs(spreading(result))])
        return lesser / greater

    assert lesser_share("pca") > 0.3
    assert lesser_share("ica") < 0.1


def jittery(seed):
    """Every bone of the upper body shakes at random. Such noise has no one best split into independent parts."""
    random, motion = np.random.default_rng(seed), standing(1)
    for bone in ("Spine", "Chest", "Neck", "Head", "UpperArm.L", "UpperArm.R", "Forearm.L", "Forearm.R"):
        for axis in (LEFT, BACK, UP):
            motion = turned(motion, bone, axis, random.normal(0, 3, len(motion)))
    return motion


@covers("synthesize", "seed")
@covers("swap_components", "seed")
@pytest.mark.parametrize("step", ["synthesize clips=a,b,c,d,e keep_timing=true", "swap_components source=a"])
def test_the_seed_matters_to_ica_alone(step):
    clip, others = jittery(0), {name: jittery(seed) for seed, name in enumerate("abcde", 1)}

    def difference_between_seeds(method):
        first, *rest = (after(clip, f"{step} method={method} seed={seed}", **others) for seed in range(1, 5))
        return max(geometry.distance(first, other) for other in rest)

    assert difference_between_seeds("ica") > 0.005
    assert difference_between_seeds("pca") < 1e-9


BAND_MIDDLES = (1 / 3, 2 / 3, 4 / 3, 8 / 3, 17 / 3, 12)  # Hz, each with whole cycles in the standing clip


@cache
def nodding_in_every_band():
    return turned(standing(), "Head", LEFT, 10 + sum(2 * sine(standing(), hz) for hz in BAND_MIDDLES))


def nods(motion):
    """The head's amplitude in each band, as a share of that in the nodding clip."""
    spectrum = np.abs(np.fft.rfft(geometry.head_pitch(motion)[:-1])) / (len(motion) - 1)
    return np.array([spectrum[round(hz * motion.duration)] for hz in BAND_MIDDLES])


@covers("scale_bands", "gains")
@pytest.mark.parametrize("band", range(6))
def test_a_gain_scales_its_own_band_and_leaves_the_posture(band):
    gains = [2 if other == band else 1 for other in range(6)]
    result = after(nodding_in_every_band(), f"scale_bands gains={','.join(map(str, gains))}")
    assert nods(result) == pytest.approx(gains, abs=0.15)
    assert geometry.head_pitch(result).mean() == pytest.approx(10, abs=0.2)


def sideways_sway(motion):
    return geometry.amplitude(motion, geometry.at(motion, "Hips") @ LEFT, acts.STRIDE_HZ)


@covers("scale_bands", "travel")
@pytest.mark.parametrize(("travel", "factor"), [("false", 1), ("true", 2)])
def test_bands_scale_the_sway_of_the_path_only_with_travel(travel, factor):
    result = styled_walk(f"scale_bands gains=2,2,2,2,2,2 travel={travel}")
    assert sideways_sway(result) / sideways_sway(walk()) == pytest.approx(factor, abs=0.1)


def with_bands_of_nodding(settings):
    # The arms are the same in both clips, and keep them in step.
    arms = 60 * sine(standing(), 1 / 3)
    clip, other = (acts.with_arms_forward(motion, arms) for motion in (standing(), nodding_in_every_band()))
    return after(clip, f"swap_bands source=other {settings}", other=other)


@covers("swap_bands", "source", "amount")
@pytest.mark.parametrize("amount", [0.5, 1])
def test_the_slowest_band_is_the_other_clips_posture(amount):
    result = with_bands_of_nodding(f"amount={amount}")
    assert geometry.head_pitch(result).mean() == pytest.approx(amount * 10, abs=0.3)
    assert nods(result) == pytest.approx(0, abs=0.15)


@covers("swap_bands", "low", "high")
def test_only_what_lies_between_low_and_high_is_taken():
    result = with_bands_of_nodding("low=1 high=4")
    assert nods(result) == pytest.approx([0, 0, 1, 1, 0, 0], abs=0.15)
    assert geometry.head_pitch(result).mean() == pytest.approx(0, abs=0.3)


@covers("swap_bands", "travel")
@pytest.mark.parametrize(("travel", "factor"), [("false", 1), ("true", FURTHER)])
def test_swapped_bands_bring_the_speed_only_with_travel(travel, factor):
    result = styled_walk(f"swap_bands source=weary travel={travel}")
    assert geometry.travel(result) / geometry.travel(walk()) == pytest.approx(factor, abs=0.02)


@covers("swap_joints", "source", "amount")
@pytest.mark.parametrize("amount", [0.5, 1])
def test_joints_are_replaced_by_the_amount(amount):
    assert bow(styled_walk(f"swap_joints source=bowed amount={amount}")) == pytest.approx(amount * BOW, abs=0.5)


def head_angles_from_channels(settings):
    """How far the head bends forward, tilts and turns, after a swap with a clip in which it does each by 10°."""
    other = turned(standing(1), "Head", LEFT + BACK + UP, 10)
    result = after(standing(1), f"swap_channels source=other {settings}", other=other)
    crown, nose = (geometry.pointing(result, "Head", direction)[0] for direction in (UP, -BACK))
    return [geometry.angle(crown, UP, -BACK), geometry.angle(crown, UP, LEFT), geometry.angle(nose, -BACK, LEFT)]


@covers("swap_channels", "source", "channels")
@pytest.mark.parametrize(
    ("channels", "angles"), [("x", [10, 0, 0]), ("y", [0, 10, 0]), ("z", [0, 0, 10]), ("wxyz", [10, 10, 10])]
)
def test_x_bends_forward_y_tilts_and_z_turns(channels, angles):
    assert head_angles_from_channels(f"channels={channels}") == pytest.approx(angles, abs=1.5)


@covers("swap_channels", "amount")
def test_channels_are_replaced_by_the_amount():
    assert head_angles_from_channels("amount=0.5") == pytest.approx([5, 0, 0], abs=0.5)


def swinging_and_nodding(arm_gain, nod_gain):
    """Two patterns: a large swing of the left arm, and a smaller nod."""
    swing, nod = sine(standing(), 1), sine(standing(), 7 / 3)
    motion = acts.with_arms_forward(standing(), 20 * arm_gain * swing, sides="L")
    return turned(motion, "Head", LEFT, 7 * nod_gain * nod)


def gains_after_swapping(settings):
    """How many times as large the swing and the nod are, after a swap with a clip that has both twice as large."""
    clip, other = swinging_and_nodding(1, 1), swinging_and_nodding(2, 2)
    result = after(clip, f"swap_components source=other {settings}", other=other)
    return [measure(result).std() / measure(clip).std() for measure in (geometry.arm_swing, geometry.head_pitch)]


@covers("swap_components", "source", "amounts", "method=pca")
@pytest.mark.parametrize(("amounts", "gains"), [("1,0", [2, 1]), ("0,1", [1, 2]), ("0.5,0.5", [1.5, 1.5])])
def test_amounts_replace_the_components_in_order_of_size(amounts, gains):
    assert gains_after_swapping(f"amounts={amounts} method=pca") == pytest.approx(gains, abs=0.1)


@covers("swap_components", "count")
def test_components_beyond_the_count_are_not_found():
    assert gains_after_swapping("amounts=1,1 count=1") == pytest.approx([2, 1], abs=0.1)
    assert gains_after_swapping("amounts=1,1 count=2") == pytest.approx([2, 2], abs=0.1)


@covers("swap_components", "method=pca", "method=ica")
def test_independent_components_take_one_rhythm_and_principal_ones_mix_two():
    def two_rhythms(gain):
        slow, quick = gain * np.tanh(3 * sine(standing(), 1)), gain * np.tanh(3 * sine(standing(), 7 / 3))
        motion = turned(standing(), "Head", LEFT, 8 * slow + 8 * quick)
        return acts.with_arms_forward(motion, 10 * slow, sides="L")

    def lesser_share(method):
        clip = two_rhythms(1)
        result = after(clip, f"swap_components source=other amounts=1 count=2 method={method}", other=two_rhythms(2))
        added = geometry.head_pitch(result) - geometry.head_pitch(clip)
        lesser, greater = sorted(geometry.amplitude(clip, added, hz) for hz in (1, 7 / 3))
        return lesser / greater

    assert lesser_share("pca") > 0.25
    assert lesser_share("ica") < 0.1
