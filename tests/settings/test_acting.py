"""Effort, behaviour, gaits in any direction, and the elder."""

import numpy as np
import pytest

from motion_style.core.clip import cycles
from motion_style.core.effects.acting.habits import HABITS
from motion_style.core.recipes import presets, runner
from motion_style.core.recipes.step import words_of

from support import acts, clips, geometry, other_rigs, runs
from support.acts import after, sample, standing, walk
from support.covering import covers
from support.geometry import AHEAD, LEFT, UP, at, line, norm, pointing


def with_preset(motion, words):
    return runner.run(presets.steps_of(*words_of(f"preset name={words}")), motion, {}).motion


def top_speed(motion, bone="Hand.R"):
    return geometry.speed(motion, at(motion, bone)).max()


def head_tilt(motion):
    return geometry.angle(pointing(motion, "Head", UP), UP, LEFT)


def steps_towards(degrees):
    """The sample walk's own feet and hips, with the body facing that far from where it goes."""
    if degrees == 180:
        return acts.one_off_walk().take(np.arange(len(acts.one_off_walk()))[::-1])
    still = standing(4)
    phase = 2 * np.pi * 0.9 * still.times
    spread = 11 * (1 - np.cos(phase))
    moving = acts.turned(acts.turned(still, "Thigh.L", AHEAD, spread / 2), "Thigh.R", AHEAD, -spread / 2)
    ankles = np.stack([at(moving, f"Foot.{side}") for side in "LR"], axis=1)
    steps = np.diff(ankles[..., 0], axis=0)
    stands = (np.diff(spread) > 0).astype(int)  # the right foot, while the two part
    moving = acts.moved(moving, LEFT, np.append(0, np.cumsum(-steps[np.arange(len(steps)), stands])))
    for side, lifts in zip("LR", (np.sin(phase).clip(0), (-np.sin(phase)).clip(0)), strict=True):
        moving = acts.turned(acts.turned(moving, f"Thigh.{side}", LEFT, -22 * lifts), f"Shin.{side}", LEFT, 44 * lifts)
    return moving


@covers("posture", "head_tilt")
def test_the_head_hangs_to_one_side():
    assert head_tilt(after(standing(), "posture head_tilt=15")) - head_tilt(standing()) == pytest.approx(15, abs=1)


@covers("posture", "fists")
def test_idle_hands_are_clenched_and_a_raised_one_is_not():
    source = other_rigs.with_fingers(standing(1), ["Thumb", "Index", "Middle", "Ring", "Pinky"])
    raised = acts.with_arms_forward(source, 130, "L")
    spans = [norm(line(after(own, "posture fists=1"), "Hand.L", "Middle9"))[15] for own in (source, raised)]
    assert spans[0] < 0.7 * spans[1] and spans[1] == pytest.approx(norm(line(source, "Hand.L", "Middle9"))[15])


@covers("posture", "foot_lift")
def test_the_feet_rise_more_or_less_and_the_toes_stay_above_the_floor():
    low, own, high = (at(after(walk(), f"posture foot_lift={factor}"), "Toe.L")[:, 2] for factor in (0.4, 1, 2))
    assert (own - low).max() > 0.01 and (high - own).max() > 0.03 and low.min() > own.min() - 0.002


@covers("posture", "sway")
def test_the_trunk_rocks_over_the_standing_foot():
    added = geometry.tilt(after(walk(), "posture sway=8")) - geometry.tilt(walk())
    left_is_up = at(walk(), "Toe.L")[:, 2] - at(walk(), "Toe.R")[:, 2]
    assert 3 < added.max() < 9 and np.corrcoef(added, left_is_up)[0, 1] < -0.5


@covers("posture", "run_stoop", "run_elbow_bend")
def test_a_run_has_its_own_stoop_and_elbows():
    run, settings = runs.running(), "posture lean=20 run_stoop=0.25 run_elbow_bend=-40"
    leans = [(geometry.lean(after(own, settings)).mean() - geometry.lean(own).mean()) for own in (run, walk())]
    bends = [
        geometry.elbow_bend(after(own, settings)).mean() - geometry.elbow_bend(own).mean() for own in (run, walk())
    ]
    assert leans[0] == pytest.approx(leans[1] / 4, abs=1.5) and leans[1] > 15
    assert bends == pytest.approx([-40, 0], abs=6)


@pytest.mark.parametrize("degrees", [90, 180])
def test_steps_aside_and_backwards_get_shorter_too(degrees):
    source = steps_towards(degrees)
    result = after(source, "posture stride=0.6")
    ways = [norm(np.subtract(*at(own, "Hips")[[-15, 15], :2])) for own in (source, result)]
    assert ways[1] / ways[0] == pytest.approx(0.6, abs=0.06)
    assert (at(result, "Foot.L") - at(result, "Foot.R"))[:, 0].min() > 0.1


@covers("posture", "stroke_size")
@pytest.mark.parametrize("size", [0.6, 1.4])
def test_a_wave_gets_its_size(size):
    source = sample("wave")
    waving = geometry.between(source, 1.1, 2.3)
    widths = [np.ptp(at(own, "Hand.R")[waving, 0]) for own in (source, after(source, f"posture stroke_size={size}"))]
    assert widths[1] / widths[0] == pytest.approx(size, abs=0.2)


@covers("posture", "stroke_speed")
@pytest.mark.parametrize("factor", [0.8, 1.6])
def test_a_stroke_has_its_top_speed_and_ends_on_its_frame(factor):
    source = acts.with_arms_forward(standing(), 140 * acts.ramp(standing(), 1.2, 1.9), "L")
    result = after(source, f"posture stroke_speed={factor}")
    assert top_speed(result, "Hand.L") / top_speed(source, "Hand.L") == pytest.approx(factor, rel=0.12)
    assert len(result) == len(source)
    assert geometry.arm_swing(result)[59:] == pytest.approx(geometry.arm_swing(source)[59:], abs=1)


@covers("posture", "wind_up", "follow_through")
def test_an_arm_draws_back_first_and_swings_past_after():
    source = acts.with_arms_forward(standing(), 130 * acts.ramp(standing(), 1.2, 1.7), "L")
    own, wound, loose = (
        geometry.arm_swing(after(source, f"posture {words}")) for words in ("", "wind_up=2", "follow_through=2")
    )
    assert wound.min() < own.min() - 4 and wound.max() < own.max() + 1
    assert loose.max() > own.max() + 4 and loose.min() > own.min() - 1


@covers("posture", "trunk_effort")
def test_the_trunk_joins_in_a_gesture_and_not_in_a_walk():
    def sway(motion):
        return at(motion, "Head").std(axis=0)[:2].sum()

    wave = sample("wave")
    less, more = (sway(after(wave, f"posture trunk_effort={factor}")) / sway(wave) for factor in (0.2, 3))
    assert less < 0.95 and more > 1.3
    assert geometry.distance(after(walk(), "posture trunk_effort=3"), walk()) < 0.005


@covers("posture", "kick_height")
@pytest.mark.parametrize("factor", [0.6, 1.25])
def test_a_kick_changes_its_height_and_keeps_its_direction(factor):
    source = sample("kick")
    result = after(source, f"posture kick_height={factor}")
    side = max("LR", key=lambda side: at(source, f"Foot.{side}")[:, 2].max())
    feet = [
        line(own, f"Thigh.{side}", f"Foot.{side}")[at(own, f"Foot.{side}")[:, 2].argmax()] for own in (source, result)
    ]
    heights = [np.ptp(at(own, f"Foot.{side}")[:, 2]) for own in (source, result)]
    assert heights[1] / heights[0] == pytest.approx(factor, abs=0.06)
    assert geometry.angle(feet[1], AHEAD, LEFT) == pytest.approx(geometry.angle(feet[0], AHEAD, LEFT), abs=3)


@covers("posture", "behaviour", "breath_rate", "breath_depth", "habit=none")
def test_a_standing_body_breathes():
    source, settings = standing(12), "weight_shift=0 breath_rate=20"
    sizes = []
    for more in ("behaviour=1", "behaviour=0.5", "behaviour=1 breath_depth=2"):
        result = after(source, f"posture {settings} {more}")
        sizes.append(geometry.amplitude(result, geometry.slouch(result), 20 / 60))
    assert sizes == pytest.approx(np.array([1, 0.5, 2]) * sizes[0], rel=0.02) and 0.5 < sizes[0] < 2
    assert geometry.distance(after(walk(), "posture behaviour=2 habit=stagger"), walk()) < 0.002


@covers("posture", "weight_shift", "seed")
def test_the_weight_goes_from_leg_to_leg_over_feet_that_stay():
    source = standing(20)
    one, other = (after(source, f"posture behaviour=1 seed={seed}") for seed in (0, 1))
    assert 0.04 < np.ptp(at(one, "Hips")[:, 0]) < 0.1 and np.ptp(at(one, "Toe.L"), axis=0).max() < 0.001
    assert np.ptp(at(after(source, "posture behaviour=1 weight_shift=0"), "Hips")[:, 0]) < 0.001
    assert (
        geometry.distance(one, other) > 0.02 and geometry.distance(one, clips.run(source, "posture behaviour=1")) == 0
    )


@covers("posture", *(f"habit={name}" for name in HABITS))
@pytest.mark.parametrize(
    ("habit", "measure", "least"),
    [
        ("sigh", geometry.shoulder_height, 0.02),
        ("droop", geometry.head_pitch, 35),
        ("fume", geometry.elbow_bend, 30),
        ("bob", geometry.knee_bend, 12),
        ("look_about", geometry.twist, 8),
        ("stretch", geometry.lean, 6),
        ("stagger", geometry.stance_width, 0.15),
    ],
)
def test_a_habit_comes_and_goes_within_a_loop(habit, measure, least):
    source = standing(5)
    result = after(source, f"posture behaviour=1 breath_depth=0 weight_shift=0 habit={habit}")
    values = line(result, "Foot.R", "Foot.L")[:, 0] if habit == "stagger" else measure(result)
    assert np.ptp(values) > least and cycles.seam(result) == "repeats"
    assert geometry.distance(result.take([0, -1]), source.take([0, -1])) < 1e-4
    assert geometry.slide(result) < 0.005


def test_a_hand_that_waves_has_no_time_for_a_habit():
    waving = sample("wave").take(slice(30, 75))
    assert geometry.distance(*(after(waving, f"posture behaviour=1 habit={own}") for own in ("none", "bob"))) < 1e-6


@covers("apply_style", "behaviour", "seed")
@pytest.mark.parametrize("name", ["Sad", "Drunk"])
def test_a_presets_behaviour_can_be_turned_down_and_seeded(name):
    source = standing(9)
    full, none, other = (
        with_preset(source, f"{name} keep_timing=true {words}") for words in ("", "behaviour=0", "seed=4")
    )
    assert geometry.distance(full, none) > 0.08 and geometry.distance(full, other) > 0.05
    assert name == "Drunk" or np.ptp(at(none, "Head"), axis=0).max() < 0.001


@pytest.mark.parametrize(("name", "least", "most"), [("Angry", 1.4, 2.2), ("Happy", 1.2, 2), ("Sad", 0.3, 0.7)])
def test_a_mood_changes_the_strokes_and_not_only_the_tempo(name, least, most):
    wave = sample("wave")
    assert least < top_speed(with_preset(wave, f"{name} keep_timing=true")) / top_speed(wave) < most


def gait_of(motion, strides=2):
    """Metres in a stride, and steps in a minute."""
    return geometry.travel(motion) / strides, 120 * strides / motion.duration


@covers("elder", "age", "sex=any", "sex=male", "sex=female")
@pytest.mark.parametrize(
    ("age", "sex", "strides", "cadences"),  # mean ± 1 SD of Hollman et al. 2011
    [
        (70, "male", (1.25, 1.53), (94, 110)),
        (80, "female", (0.97, 1.25), (101, 119)),
        (80, "any", (1.14, 1.25), (101, 111)),
        (88, "any", (0.98, 1.27), (98, 113)),
    ],
)
@pytest.mark.parametrize("pace", [1, 1.25])
def test_an_elder_walks_as_the_norms_say(age, sex, strides, cadences, pace):
    stride, cadence = gait_of(after(acts.slowed(walk(), 1 / pace), f"elder age={age} sex={sex}"))
    assert strides[0] < stride < strides[1] and cadences[0] < cadence < cadences[1]


@covers("elder", "amount", "keep_timing")
def test_an_elder_stoops_with_age_and_far_less_than_a_stage_one():
    leans = [
        geometry.lean(after(walk(), f"elder {words}")).mean()
        for words in ("amount=0", "age=60", "age=90 amount=0.5", "age=90")
    ]
    assert np.diff(leans).min() > 1 and leans[-1] < geometry.lean(with_preset(walk(), "Old")).mean() - 8
    assert gait_of(after(walk(), "elder age=90 keep_timing=true")) == pytest.approx(gait_of(walk()), rel=0.001)


def test_seeds_spread_a_habit_over_a_short_idle_and_a_note_says_that_it_is_short():
    edits = [clips.edit(standing(2.2), f"posture behaviour=1 habit=droop seed={seed}") for seed in range(3)]
    assert np.diff(sorted(geometry.head_pitch(edit.motion).argmax() for edit in edits)).min() > 10
    assert all(cycles.seam(edit.motion) == "repeats" and "Loop first" in edit.notes[0].text for edit in edits)
