"""Influence over time, on the steps that go by it themselves, and hand edits."""

import numpy as np
import pytest
from scipy.interpolate import PchipInterpolator

from motion_style.core.clip import timing
from motion_style.core.clip.influence import checked, influence_of
from motion_style.core.effects.cleanup import hand_difference
from motion_style.core.effects.cleanup.hand_difference import CHANNELS, Change, Difference
from motion_style.core.errors import UsageError
from motion_style.core.recipes import presets, runner
from motion_style.core.recipes.step import Step, words_of

from support import acts, geometry
from support.acts import after, walk
from support.covering import covers
from support.geometry import LEFT, at, norm

FADE = "influence=0:0,2:0,3.5:1"


def run(motion, *texts, **others):
    steps = [
        step for text in texts for step in ([text] if isinstance(text, Step) else presets.steps_of(*words_of(text)))
    ]
    return runner.run(steps, motion, others)


def test_keys_are_eased_as_scipy_eases_them():
    seconds = np.linspace(-1, 5, 200)
    held_ends = PchipInterpolator([-1, 0, 1, 2, 3, 4, 5], [0, 0, 0.2, 0.9, 1, 0.5, 0.5])
    assert influence_of("0:0,1:0.2,2:0.9,3:1,4:0.5")(seconds) == pytest.approx(held_ends(seconds), abs=1e-9)


@pytest.mark.parametrize(
    ("given", "text"),
    [(1, None), ("", None), (0.5, "0.5"), (" 0 : 0, 2:1, ", "0:0,2:1"), ([[0, 1], [1.5, 0]], "0:1,1.5:0")],
)
def test_each_way_of_writing_it_is_read(given, text):
    assert checked(given) == text


@pytest.mark.parametrize(
    "given", ["2", "a:1", "1:0,1:1", "2:0,1:1", "0:0:1", "0:nan", "0:-1", "1,2", [], [1], {}, True]
)
def test_anything_else_is_refused_with_an_example(given):
    with pytest.raises(UsageError, match=r"such as 0:0,2:0,3\.5:1"):
        Step.of("posture", {"influence": given})


def planted_slip(motion):
    """The most that the stiller toe moves over the ground, in m/s."""
    return np.minimum(*(geometry.speed(motion, at(motion, f"Toe.{side}")[:, :2]) for side in "LR")).max()


@pytest.mark.parametrize("name", ["Sad", "Old", "Angry", "Drunk"])
def test_tempo_and_stride_follow_a_fade_and_the_feet_hold(name):
    clip = walk(6)
    whole, faded = (run(clip, f"preset name={name} {how}").motion for how in ("", FADE))

    def pace(motion, frames):
        return geometry.travel(motion.take(frames)) / motion.take(frames).duration

    assert geometry.distance(clip.take(slice(0, 45)), faded.take(slice(0, 45))) < 1e-4
    late = slice(-round(whole.duration / 3 * faded.rate), None)
    assert pace(faded, late) == pytest.approx(geometry.travel(whole) / whole.duration, rel=0.06)
    assert planted_slip(faded) < max(planted_slip(clip), planted_slip(whole)) + 0.02


def test_half_the_influence_is_half_the_amount():
    by_influence, by_amount = (run(walk(), f"preset name=Sad {how}=0.5").motion for how in ("influence", "amount"))
    assert by_influence.duration == pytest.approx(by_amount.duration)
    assert geometry.distance(by_influence, by_amount) < 0.02


@covers("retime", "influence")
def test_a_faded_retime_is_a_speed_ramp():
    done = run(walk(6), f"retime speed=2 {FADE}")
    lands = done.edit.time_map(np.array([0, 2, 4, 6]))
    assert np.diff(lands)[[0, 2]] == pytest.approx([2, 1], abs=0.03)
    assert after(walk(), "retime speed=4 influence=0.5").duration == pytest.approx(walk().duration / 2, abs=0.02)


@covers("child", "influence")
def test_a_childs_manner_fades_and_its_size_does_not():
    plain, faded, whole = (after(walk(6), f"child {how}") for how in ("manner=0", FADE, ""))
    assert geometry.height(faded) == geometry.height(whole)
    change = geometry.pose_change(plain, faded).max(axis=1)
    assert change[:30].max() < 0.5 and change[-30:].max() > 5


@covers("pin", "influence")
def test_a_pin_holds_where_its_influence_is_full_and_goes_on_doing_so():
    wave = acts.sample("wave")
    done = run(wave, "pin part=right_hand influence=0.8:0,1.2:1,2:1,2.4:0", "retime speed=0.5", "posture lean=15")
    hand = at(done.motion, "Hand.R")[geometry.between(done.motion, 2.45, 3.95)]
    assert norm(hand - at(wave, "Hand.R")[36]).max() < 0.002
    assert (
        geometry.distance(wave.take(slice(0, 20)), after(wave, "pin influence=0.8:0,1.2:1").take(slice(0, 20))) < 0.01
    )


@covers("apply_style", "keep_path")
def test_a_style_can_keep_the_path():
    (style,) = presets.find("Sneaky").steps
    kept, own = (run(walk(), style.changed({"keep_path": keep})).motion for keep in (True, False))
    assert geometry.travel(kept) == pytest.approx(geometry.travel(walk()), abs=0.01)
    assert abs(geometry.travel(own) - geometry.travel(walk())) > 0.1


def edits(done, edited):
    changes = tuple(
        Change(bone, channel, hand_difference.change_between(channel, old[:, joint], new[:, joint]))
        for channel in CHANNELS
        for old, new in [(getattr(done.motion, channel), getattr(edited, channel))]
        for joint, bone in enumerate(edited.skeleton.names)
    )
    origins = hand_difference.origins_of(done.timeline, None, edited.times)
    return Step.of("hand_edits", {"difference": Difference(1, origins, changes).as_text()})


def nod(motion, frame):
    return acts.turned(motion, "Head", LEFT, 30.0 * (np.arange(len(motion)) == frame))


@covers("hand_edits", "difference", "influence")
def test_hand_edits_give_the_edited_clip_and_can_be_faded():
    edited = acts.moved(nod(walk(), 20), LEFT, 0.1)
    step = edits(run(walk()), edited)
    assert geometry.pose_change(edited, run(walk(), step).motion).max() < 1e-3
    half = run(walk(), step.changed({"influence": 0.5})).motion
    assert geometry.pose_change(walk(), half).max() == pytest.approx(15, abs=0.01)
    assert norm(at(half, "Hips") - at(walk(), "Hips")) == pytest.approx(0.05, abs=1e-5)


def test_an_edit_in_a_joined_clip_stays_on_its_moment_when_the_first_clip_is_slowed():
    clips = {"wave": acts.sample("wave")}
    join = "transition to=wave candidates=1"
    made = run(walk(), join, **clips)
    step = edits(made, nod(made.motion, len(made.motion) - 31))
    plain, edited = (run(walk(), "retime speed=0.5", join, *more, **clips).motion for more in ((), (step,)))
    plain = timing.at_rate(plain, edited.rate)
    change = geometry.pose_change(plain, edited).max(axis=1)
    assert change.max() == pytest.approx(30, abs=1.5)
    assert plain.duration - plain.times[np.argmax(change)] == pytest.approx(1, abs=0.07)
    assert geometry.pose_change(walk(), run(walk(), step).motion).max() < 1e-3, "without the join, it has no place"


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"version": 1, "in_a_frame": 1, "origins": [], "bones": []}'])
def test_a_damaged_difference_is_refused(text):
    with pytest.raises(UsageError, match="holds no hand edits"):
        run(walk(), Step.of("hand_edits", {"difference": text}))
