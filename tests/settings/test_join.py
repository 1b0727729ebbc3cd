"""Transition, Overlay and Loop."""

from functools import cache

import numpy as np
import pytest

from motion_style.core.clip import timeline
from motion_style.core.recipes import runner
from motion_style.core.recipes.step import Step

from support import acts, clips, geometry
from support.acts import STRIDE_FRAMES, after, one_off_walk, sample, standing, walk
from support.covering import covers
from support.geometry import LEFT

STRIDE_SECONDS = STRIDE_FRAMES / acts.RATE


@cache
def bowed_walk():
    """The head is down by 30°, which shows where this clip takes over from another."""
    return acts.turned(one_off_walk(), "Head", LEFT, 30)


def joined(settings):
    return after(one_off_walk(), f"transition to=bowed {settings}", bowed=bowed_walk())


def share_of_next_clip(motion):
    return (geometry.head_pitch(motion) - geometry.head_pitch(walk()).mean()) / 30


def middle_of_blend(motion):
    return motion.times[np.argmax(share_of_next_clip(motion) > 0.5)]


@covers("transition", "to")
def test_the_clip_goes_on_into_each_of_the_others_in_turn():
    looking_up = acts.turned(one_off_walk(), "Head", LEFT, -30)
    result = after(one_off_walk(), "transition to=down,up candidates=1", down=bowed_walk(), up=looking_up)
    pitch = geometry.head_pitch(result)
    assert [pitch[0], pitch.max(), pitch[-1]] == pytest.approx([0, 30, -30], abs=4)


@covers("transition", "length")
@pytest.mark.parametrize("length", [0.2, 1.2])
def test_length_is_how_long_the_blend_lasts(length):
    share = share_of_next_clip(joined(f"length={length} centre=1.2 entry=1.2"))
    seconds = np.count_nonzero((share > 0.05) & (share < 0.95)) / acts.RATE
    assert 0.5 * length < seconds <= length


@covers("transition", "centre")
@pytest.mark.parametrize("centre", [0.8, 1.9])
def test_centre_is_the_middle_of_the_blend(centre):
    assert middle_of_blend(joined(f"centre={centre} candidates=1")) == pytest.approx(centre, abs=0.07)


@covers("transition", "entry")
@pytest.mark.parametrize("entry", [0.6, 1.7])
def test_entry_is_where_the_next_clip_is_taken_up(entry):
    result = joined(f"entry={entry} candidates=1")
    assert result.duration - middle_of_blend(result) == pytest.approx(bowed_walk().duration - entry, abs=0.07)


def into_a_jump(settings=""):
    return clips.edit(one_off_walk(), f"transition to=jump {settings}", jump=sample("jump"))


def jolt(edit):
    """The greatest acceleration of a foot in the blend."""
    blend = geometry.between(edit.motion, edit.joins[0].at - 0.25, edit.joins[0].at + 0.25)
    paths = np.array([geometry.at(edit.motion, foot)[blend] for foot in ("Foot.L", "Foot.R")])
    return geometry.norm(np.diff(paths, 2, axis=1)).max() * acts.RATE**2


@covers("transition", "choice")
def test_a_later_choice_is_another_and_rougher_join():
    assert jolt(into_a_jump("choice=5")) > 1.1 * jolt(into_a_jump())


@covers("transition", "candidates")
def test_more_candidates_find_a_smoother_join():
    assert jolt(into_a_jump("candidates=1")) > 1.1 * jolt(into_a_jump())


def overlaid(settings="", source=None):
    return after(one_off_walk(), f"overlay source=other {settings}", other=source or acts.beckoning())


@covers("overlay", "source", "mode=replace")
def test_replaced_arms_move_as_in_the_other_clip():
    arm = walk().skeleton.index("UpperArm.L")
    assert geometry.pose_change(overlaid("mode=replace"), acts.beckoning())[:, arm].max() < 0.01


@covers("overlay", "source")
def test_the_other_clip_begins_at_the_start_of_the_range():
    def moment_of_raising(motion):
        return motion.times[np.argmax(geometry.arm_swing(motion) > 40)]

    assert moment_of_raising(overlaid("start=1")) - moment_of_raising(overlaid()) == pytest.approx(1, abs=0.07)


@covers("overlay", "mode=add")
def test_added_arms_keep_their_swing_under_the_other_clips_change():
    added = geometry.arm_swing(overlaid("mode=add")) - geometry.arm_swing(one_off_walk())
    assert added == pytest.approx(geometry.arm_swing(acts.beckoning())[: len(added)], abs=3)


@covers("overlay", "amount")
def test_half_an_overlay_is_half_way_between_the_clips():
    middle = (geometry.arm_swing(one_off_walk()) + geometry.arm_swing(overlaid())) / 2
    assert geometry.arm_swing(overlaid("amount=0.5")) == pytest.approx(middle, abs=2)


@covers("overlay", "keep_idle")
def test_an_idle_arm_keeps_its_swing_unless_told_not_to():
    kept, replaced = (overlaid(f"keep_idle={keep}", sample("wave")) for keep in ("true", "false"))
    assert geometry.arm_swing(kept) == pytest.approx(geometry.arm_swing(one_off_walk()))
    assert geometry.arm_swing(replaced).std() < 0.3 * geometry.arm_swing(kept).std()


@covers("loop", "in_place")
def test_in_place_takes_the_travel_out():
    assert geometry.travel(after(one_off_walk(), "loop in_place=false")) > 1
    assert geometry.travel(after(one_off_walk(), "loop in_place=true")) == pytest.approx(0, abs=1e-6)


@covers("loop", "repeats")
def test_repeats_is_how_often_the_cycle_is_played():
    once, thrice = (after(one_off_walk(), f"loop repeats={repeats}") for repeats in (1, 3))
    assert thrice.duration == pytest.approx(3 * once.duration)
    assert geometry.travel(thrice) == pytest.approx(3 * geometry.travel(once))
    assert geometry.pose_change(once, thrice.take(slice(-len(once), None))).max() < 0.01


def nodding(hz):
    """Cut off so that it is no loop. The nods grow, so that one nod closes better than two."""
    still = standing(3.7)
    return acts.turned(still, "Spine", LEFT, (10 + 2 * still.times) * acts.sine(still, hz))


@covers("loop", "shortest")
def test_no_cycle_is_shorter_than_the_shortest():
    assert after(nodding(1), "loop").duration == pytest.approx(1, abs=0.3)
    assert after(nodding(1), "loop shortest=1.8").duration >= 1.8


@covers("loop", "longest")
def test_no_cycle_is_longer_than_the_longest():
    # Only every second stride has a nod, so two strides are the best cycle.
    clip = acts.turned(one_off_walk(), "Spine", LEFT, 10 * acts.sine(one_off_walk(), acts.STRIDE_HZ / 2))
    assert after(clip, "loop").duration == pytest.approx(2 * STRIDE_SECONDS, abs=0.05)
    assert after(clip, "loop longest=1.5").duration <= 1.5


@covers("loop", "keep_feet")
def test_a_loop_keeps_feet_planted_unless_told_not_to():
    skating = acts.with_travel(one_off_walk(), 1.1)
    kept, loose = (after(skating, f"loop keep_feet={keep}") for keep in ("true", "false"))
    assert geometry.slide(kept) < 0.3 * geometry.slide(loose)


@pytest.mark.parametrize("joins", [["jump,wave"], ["jump", "wave"]])
def test_a_second_join_comes_after_the_action_of_the_first(joins):
    others = {name: acts.sample(name) for name in ("jump", "wave")}
    steps = [Step.parse(f"transition to={names} candidates=1") for names in joins]
    done = runner.run(steps, acts.sample("kick"), others)
    first, second = timeline.joins_in(done.timeline)
    hips = geometry.at(done.motion, "Hips")[geometry.between(done.motion, first.at, second.at), 2]
    assert hips.max() == pytest.approx(geometry.at(others["jump"], "Hips")[:, 2].max(), abs=0.01)


@covers("transition", "tracker")
def test_the_tracker_softens_a_hurried_join_and_leaves_the_rest():
    raised = acts.with_arms_forward(one_off_walk(), 70)
    plain, tracked = (
        after(one_off_walk(), f"transition to=other length=0.2 centre=1.2 entry=1.2 tracker={on}", other=raised)
        for on in ("false", "true")
    )
    jolts = [geometry.norm(np.diff(geometry.at(motion, "Hand.L"), 2, axis=0)).max() for motion in (plain, tracked)]
    assert jolts[1] < 0.9 * jolts[0]
    assert geometry.pose_change(plain, tracked)[geometry.between(plain, 0, 0.6)].max() < 0.01
    assert geometry.slide(tracked) < geometry.slide(plain) + 0.02


def test_a_join_from_lying_to_standing_asks_for_a_clip_between():
    lying = acts.moved(acts.turned(standing(), "Hips", LEFT, 90), geometry.UP, -0.8)
    notes = clips.edit(lying, "transition to=wave candidates=1", wave=sample("wave")).notes
    assert any("gets up" in note.text for note in notes)


@pytest.mark.parametrize(("sinks_from", "asks"), [(0.5, True), (2.6, False)], ids=["sitting", "landing"])
def test_a_crouch_that_has_only_just_begun_needs_no_clip_between(sinks_from, asks):
    low = standing(3)
    depth = acts.ramp(low, sinks_from, sinks_from + 0.3)
    for bone, degrees in (("Thigh", -85), ("Shin", 120), ("Foot", -35)):
        for side in "LR":
            low = acts.turned(low, f"{bone}.{side}", LEFT, degrees * depth)
    ankle = geometry.at(low, "Foot.L")[:, 2]
    low = acts.moved(low, geometry.UP, ankle[0] - ankle)
    assert np.ptp(geometry.at(low, "Hips")[:, 2]) > 0.42
    notes = clips.edit(low, "transition to=wave centre=2.95 entry=0", wave=sample("wave")).notes
    assert any("gets up" in note.text for note in notes) == asks
