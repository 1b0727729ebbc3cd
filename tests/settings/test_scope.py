"""The shared settings, on every effect that takes them."""

from functools import cache

import numpy as np
import pytest

from motion_style.core.effects.catalogue import EFFECTS
from motion_style.core.errors import MotionError

from support import acts, geometry, stages
from support.acts import STRIDE_HZ, after, one_off_walk, walk
from support.covering import covers
from support.geometry import BACK, LEFT, UP

# A step for each effect that changes the whole of the clips below, and keeps their length where it can.
EXAMPLES = {
    "lock_feet": "",
    "set_speed": "speed=0.4 by_stride=1",
    "look_at": "target=30,-30,1",
    "hold_hands": "partner={partner}",
    "denoise": "cutoff=1.5",
    "emphasize": "legs=1",
    "cartoon_timing": "holds=2 keep_length=true",
    "expressivity": "temporal=2 keep_length=true",
    "clone_expressivity": "source=other keep_length=true",
    "overlay": "source=other keep_idle=false",
    "fix_physics": "force=1.2",
    "simulate": "stiffness=0.1 load=10 load_on=both_hands",
    "posture": "lean=10 slouch=10 head_pitch=20 arm_swing=2 knee_bend=30 stance_width=0.1 stride=0.8 bounce=2",
    "apply_style": "style={style} keep_timing=true",
    "elder": "age=90 keep_timing=true",
    "limp": "keep_timing=true",
    "vary": "seed=1 amount=2 keep_timing=true",
    "align_time": "to=other",
    "blend": "clips=other keep_timing=true",
    "transfer_style": "styled=other amount=0.7 keep_timing=true",
    "synthesize": "clips=other keep_timing=true",
    "scale_bands": "",
    "swap_bands": "source=other high=2",
    "swap_joints": "source=other amount=0.7 keep_timing=true",
    "swap_channels": "source=other channels=xyz amount=0.7",
    "swap_components": "source=other amounts=1,1,1",
}


def limb(side, *bones):
    return {f"{bone}.{side}" for bone in bones}


SMALLEST_PARTS = {
    "hips": {"Hips"},
    "spine": {"Spine", "Chest"},
    "head": {"Neck", "Head"},
    "left_arm": limb("L", "Shoulder", "UpperArm", "Forearm", "Hand"),
    "right_arm": limb("R", "Shoulder", "UpperArm", "Forearm", "Hand"),
    "left_leg": limb("L", "Thigh", "Shin", "Foot", "Toe"),
    "right_leg": limb("R", "Thigh", "Shin", "Foot", "Toe"),
}
PARTS = {name: {name} for name in SMALLEST_PARTS} | {
    "all": set(SMALLEST_PARTS),
    "upper_body": {"spine", "head", "left_arm", "right_arm"},
    "lower_body": {"hips", "left_leg", "right_leg"},
    "arms": {"left_arm", "right_arm"},
    "legs": {"left_leg", "right_leg"},
}


def on_every_effect(setting, choices=()):
    """Run a test on each effect that takes a shared setting, and count it as covered there."""
    effects = [name for name, effect in EFFECTS.items() if effect.scope and setting in effect.shared]
    effects = [name for name in effects if name not in ("hands", "follow_through")]  # no fingers or hair here
    effects = [name for name in effects if (name, setting) != ("set_speed", "cyclic")]  # which no even walk shows
    names = [f"{setting}={choice}" for choice in choices] or [setting]

    def decorate(test):
        for effect in effects:
            covers(effect, *names)(test)
        return pytest.mark.parametrize("effect", effects)(test)

    return decorate


def lively(motion):
    """With the feet skating and every part in motion, so that each effect has something to do everywhere."""
    motion = acts.with_travel(motion, 1.05)
    motion = acts.moved(motion, UP, 0.015 * (acts.sine(motion, 2 * STRIDE_HZ) - 1))
    for bone in ("Spine", "Head"):
        motion = acts.turned(motion, bone, LEFT, 6 * acts.sine(motion, STRIDE_HZ))
    return motion


@cache
def clip():
    return lively(one_off_walk())


@cache
def other():
    """A walk that differs in every part, in rhythm and in pace."""
    motion = walk()
    for bone in ("Hips", "Chest", "Neck", "UpperArm.L", "UpperArm.R", "Thigh.L", "Thigh.R"):
        motion = acts.turned(motion, bone, LEFT + 0.3 * BACK, 3 + 4 * acts.sine(motion, STRIDE_HZ))
    motion = acts.turned(motion, "UpperArm.L", -BACK, 25)
    frames = np.arange(len(motion))
    return acts.slowed(acts.resampled(motion, frames + 2 * acts.sine(motion, STRIDE_HZ)), 1.2)


@cache
def style():
    return acts.saved_style(walk(), other())


@cache
def partner():
    return stages.bvh_file(acts.moved(clip(), LEFT, 0.7))


def scoped(effect, settings="", motion=None):
    """The effect's example, on the whole body unless the settings say otherwise."""
    whole_body = "part=all" if "part" in EFFECTS[effect].scope else ""
    example = EXAMPLES[effect].format(style=style(), partner=partner())
    return after(motion or clip(), f"{effect} {example} {whole_body} {settings}".strip(), other=other())


def change_in_the_first(seconds, result):
    """The most that a bone is turned, in degrees."""
    frames = slice(0, round(seconds * acts.RATE))
    return geometry.pose_change(clip(), result)[frames].max()


def change_in_the_last(seconds, result):
    """Counted back from the end, because a range may have changed the clip's length."""
    frames = slice(-round(seconds * acts.RATE), None)
    return geometry.pose_change(clip().take(frames), result.take(frames)).max()


@on_every_effect("start")
def test_nothing_changes_before_the_start(effect):
    result = scoped(effect, "start=1.2")
    assert change_in_the_first(1, scoped(effect)) > 1
    assert change_in_the_first(1, result) < 0.01
    assert geometry.pose_change(clip(), result).max() > 1


@on_every_effect("end")
def test_nothing_changes_after_the_end(effect):
    result = scoped(effect, "end=1.5")
    assert change_in_the_last(1, scoped(effect)) > 0.5
    assert change_in_the_last(1, result) < 0.01
    assert geometry.pose_change(clip(), result).max() > 1


@on_every_effect("fade")
def test_a_long_fade_brings_the_change_in_gently(effect):
    # Feet are planted in full wherever the legs change at all, which would hide the fade.
    loose_feet = "keep_feet=false" if "keep_feet" in EFFECTS[effect].scope else ""
    sudden, gentle = (scoped(effect, f"start=1.2 fade={fade} {loose_feet}") for fade in (0.2, 1.2))
    assert change_in_the_first(1.5, gentle) < 0.5 * change_in_the_first(1.5, sudden)


@on_every_effect("influence")
def test_a_keyed_influence_brings_the_change_in_and_zero_leaves_the_clip(effect):
    result = scoped(effect, "influence=0:0,1.2:0,1.6:1")
    assert change_in_the_first(1, result) < 0.01
    assert change_in_the_last(0.5, result) > 0.5
    assert geometry.distance(clip(), scoped(effect, "influence=0")) == 0


def changed_bones(motion, result):
    most = geometry.pose_change(motion, result).max(axis=0)
    return {bone for bone, degrees in zip(motion.skeleton.names, most, strict=True) if degrees > 0.01}


@cache
def short_clip():
    return clip().take(slice(0, 25))


def parts_to_change(effect, part):
    if effect == "overlay":  # the hips carry the other clip's part, and so stay this clip's
        return PARTS[part] - {"hips"}
    return PARTS[part] - ({"hips"} if effect == "cartoon_timing" else set())  # a walk's keep their pace


@on_every_effect("part", PARTS)
@pytest.mark.parametrize("part", PARTS)
def test_only_the_chosen_part_changes(effect, part):
    settings, wanted = f"part={part} keep_feet=false", parts_to_change(effect, part)
    if effect == "cartoon_timing":  # which needs whole steps
        changed = changed_bones(clip(), scoped(effect, f"part={part}"))
        assert {name for name, bones in SMALLEST_PARTS.items() if bones & changed} == wanted
        return
    if not wanted:
        with pytest.raises(MotionError, match="another body part"):
            scoped(effect, settings, short_clip())
        return
    result = scoped(effect, settings, short_clip())
    changed = changed_bones(short_clip(), result)
    if effect == "simulate" and not np.allclose(geometry.at(result, "Hips"), geometry.at(short_clip(), "Hips")):
        changed.add("Hips")  # it moves them, and never turns them
    assert {name for name, bones in SMALLEST_PARTS.items() if bones & changed} == wanted


@on_every_effect("bones")
def test_only_the_named_bones_change_whatever_the_part(effect):
    result = scoped(effect, "bones=UpperArm.L,UpperArm.R part=legs", short_clip())
    assert changed_bones(short_clip(), result) == {"UpperArm.L", "UpperArm.R"}


@on_every_effect("keep_feet")
def test_changed_legs_keep_their_feet_planted_unless_told_not_to(effect):
    kept, loose = (scoped(effect, f"part=legs keep_feet={keep}", short_clip()) for keep in ("true", "false"))
    assert geometry.slide(kept) < 0.5 * geometry.slide(loose)


@on_every_effect("clearance")
def test_clearance_takes_the_hands_away_from_the_hips(effect):
    close, clear = (scoped(effect, f"clearance={metres}", short_clip()) for metres in (0, 0.2))
    gaps = [geometry.norm(geometry.line(result, "Thigh.R", "Hand.R")).min() for result in (close, clear)]
    assert gaps[1] > gaps[0] + 0.03


@on_every_effect("keep_body")
def test_the_arms_are_kept_off_the_body_unless_told_not_to(effect):
    kept, loose = (scoped(effect, f"keep_body={keep} clearance=0.2", short_clip()) for keep in ("true", "false"))
    gaps = [geometry.norm(geometry.line(result, "Thigh.R", "Hand.R")).min() for result in (kept, loose)]
    assert gaps[0] > gaps[1] + 0.03


@cache
def loop():
    return lively(walk(1))


@cache
def rough_loop():
    """A hand ends turned away from where it began, so the clip is not taken for a loop. Every joint ends in place."""
    return acts.turned(loop(), "Hand.L", LEFT, np.linspace(0, 40, len(loop())))


def gap_at_the_seam(effect, cyclic, motion):
    """The furthest that a joint ends from where it began, apart from the travel."""
    # These warp time between fixed ends, so only planting the feet can open their loop.
    part = "part=legs" if effect in ("expressivity", "clone_expressivity", "align_time") else ""
    result = scoped(effect, f"cyclic={cyclic} {part}", motion)
    first, last = result.take(slice(0, 1)), result.take(slice(-1, None))
    return geometry.distance(first, acts.moved(last, BACK, geometry.travel(result)))


@on_every_effect("cyclic", ["auto", "no"])
def test_a_loop_stays_closed_unless_it_is_called_a_one_off(effect):
    assert gap_at_the_seam(effect, "auto", loop()) < 0.0005
    if effect == "cartoon_timing":  # which leaves a one-off its ends, and so the step that they cut through
        assert geometry.distance(*(scoped(effect, f"cyclic={own}", loop()) for own in ("auto", "no"))) > 0.02
    else:
        assert gap_at_the_seam(effect, "no", loop()) > 0.002


@on_every_effect(
    "cyclic",
    ["auto", "yes"],
)
def test_a_rough_loop_stays_closed_if_it_is_called_a_loop(effect):
    if effect == "cartoon_timing":
        assert geometry.distance(*(scoped(effect, f"cyclic={own}", rough_loop()) for own in ("yes", "auto"))) > 0.02
        assert gap_at_the_seam(effect, "yes", rough_loop()) < 0.001
        return
    # The joints keep the angles by which they missed, which in another pose make a slightly other distance.
    assert gap_at_the_seam(effect, "yes", rough_loop()) < 0.3 * gap_at_the_seam(effect, "auto", rough_loop())
