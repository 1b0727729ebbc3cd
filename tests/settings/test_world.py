"""What a clip does in the world stays: its path, its stairs, its seat and what it reaches for."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest

from motion_style.core.clip import cycles
from motion_style.core.contact import feet as foot_contacts
from motion_style.core.effects.catalogue import EFFECTS
from motion_style.core.notes import Kind
from motion_style.core.recipes import presets, recipe, runner
from motion_style.core.recipes.step import Step
from motion_style.core.solve import solver
from motion_style.core.solve.planning.path_warp import Foothold
from motion_style.core.solve.planning.step_limit import shifts_within_reach

from support import acts, clips, geometry, resting, runs, sets
from support.acts import after
from support.covering import covers
from support.geometry import AHEAD, LEFT, UP, at, norm

# A step for each effect that has the setting, which makes the body or its stride smaller.
SHORTER = {
    "child": "age=7",
    "scale": "height=1.22",
    "retarget": "character=small",
    "posture": "stride=0.6",
    "apply_style": "style={style}",
    "elder": "age=90 amount=1.5",
    "limp": "",
    "vary": "seed=6 amount=3",
    "blend": "clips=short weights=1",
    "transfer_style": "styled=short",
    "synthesize": "clips=short amounts=1.5",
    "swap_joints": "source=short part=lower_body",
}


@cache
def small():
    return acts.standing(1).resized(0.7)


def changed(effect, make_clip, world):
    style = acts.saved_style(acts.walk(), after(acts.walk(), "posture stride=0.6"))
    settings = SHORTER[effect].format(style=style)
    return after(make_clip(), f"{effect} {settings} world={world}", short=make_clip(step=0.38), small=small())


def ground(point):
    return point[..., :2]


def between_feet(motion):
    return ground(at(motion, "Foot.L") + at(motion, "Foot.R")) / 2


def on_the_stairs(motion):
    prints = sets.footprints(motion)
    return prints[prints[:, 2] > sets.RISE / 2]


def warnings(clip, step):
    return " ".join(note.text for note in clips.edit(clip, step).notes if note.kind is Kind.WARNING)


def on_every_effect(*choices):
    effects = [name for name, effect in EFFECTS.items() if effect.world]

    def decorate(test):
        for effect in effects:
            covers(effect, *(f"world={choice}" for choice in choices))(test)
        return pytest.mark.parametrize("effect", effects)(test)

    return decorate


@on_every_effect("keep", "scale")
def test_more_steps_of_the_same_length_cover_the_same_path(effect):
    clip = sets.open_floor(16)
    kept, scaled = (changed(effect, partial(sets.open_floor, 16), world) for world in ("keep", "scale"))
    assert geometry.travel(scaled) < 0.9 * geometry.travel(clip)
    assert norm(between_feet(kept)[[0, -1]] - between_feet(clip)[[0, -1]]).max() < 0.05
    assert sets.usual_step(kept) == pytest.approx(sets.usual_step(scaled), rel=0.1)
    assert len(sets.footprints(kept)) > len(sets.footprints(scaled)) and kept.duration > scaled.duration
    assert geometry.slide(kept) < geometry.slide(scaled) + 0.01


@on_every_effect("auto")
def test_left_to_itself_it_keeps_stairs_and_scales_an_open_floor(effect):
    assert geometry.distance(*(changed(effect, partial(sets.open_floor, 4), world) for world in ("auto", "scale"))) == 0
    clip = sets.stairs()
    found, wanted = on_the_stairs(changed(effect, sets.stairs, "auto")), on_the_stairs(clip)
    assert found[:, 2] == pytest.approx(wanted[:, 2], abs=0.015)
    assert norm(ground(found - wanted)).max() < 0.08  # a smaller foot stands anywhere on the larger one's print


def test_a_note_says_why_a_new_size_left_the_world_alone():
    assert "uses a seat" in str(clips.edit(sets.bench(), "child").notes)
    assert "keeps its size" not in str(clips.edit(sets.open_floor(4), "child").notes)


def test_a_body_of_quite_another_size_takes_its_world_along():
    assert on_the_stairs(after(sets.stairs(), "scale factor=4 world=auto"))[-1, 2] > 3.9 * sets.TREADS * sets.RISE


def test_a_creature_is_told_that_it_cannot_keep_the_world():
    creature = replace(clip := sets.open_floor(2), skeleton=replace(clip.skeleton, roles=None))
    assert "not kept" in warnings(creature, "scale factor=0.5 world=keep")
    assert not warnings(creature, "scale factor=0.5")


def test_the_set_is_what_the_tests_take_it_for():
    assert np.diff(on_the_stairs(sets.stairs()), axis=0)[:-1, 1:] == pytest.approx(
        np.tile([-sets.GOING, sets.RISE], (3, 1)), abs=0.01
    )


def test_the_scale_effect_is_the_exact_law_unless_told_otherwise():
    assert on_the_stairs(after(sets.stairs(), "scale factor=0.7"))[-1] == pytest.approx(
        0.7 * on_the_stairs(sets.stairs())[-1], abs=0.002
    )


def test_in_a_scaled_world_the_steps_before_a_stair_keep_their_length():
    clip = sets.stairs()
    assert on_the_stairs(after(clip, "posture stride=0.6 world=scale")) == pytest.approx(on_the_stairs(clip), abs=0.015)


def test_a_larger_body_drops_steps():
    clip = sets.open_floor(16)
    kept, scaled = (after(clip, f"scale factor=1.6 world={world}") for world in ("keep", "scale"))
    assert norm(between_feet(kept)[-1] - between_feet(clip)[-1]) < 0.05
    assert sets.usual_step(kept) == pytest.approx(sets.usual_step(scaled), rel=0.1)


def test_a_curved_path_is_followed_and_the_body_faces_along_it():
    straight = sets.open_floor(12)
    clip = clips.facing(straight, np.radians(100) * acts.ramp(straight, 2, 7))
    child = after(clip, "child age=5 world=keep")
    off_the_path = norm(ground(at(child, "Hips"))[:, None] - ground(at(clip, "Hips"))).min(axis=1)
    assert off_the_path.max() < 0.08
    across = [geometry.line(motion, "Thigh.R", "Thigh.L")[-1] for motion in (child, clip)]
    assert np.dot(*across) / np.prod(norm(np.array(across))) > np.cos(np.radians(10))


@pytest.mark.parametrize("clip", [acts.one_off_walk, lambda: runs.running().take(slice(0, 45))])
def test_a_clip_that_is_cut_off_in_mid_stride_ends_at_whatever_step_gets_there(clip):
    clip = clip()
    kept, scaled = (after(clip, f"child age=6 world={world}") for world in ("keep", "scale"))
    assert norm(ground(at(kept, "Hips") - at(clip, "Hips")[-1])[-1]) < 0.02
    speeds = [geometry.travel(motion) / motion.duration for motion in (kept, scaled)]
    assert speeds[0] == pytest.approx(speeds[1], rel=0.06)


@pytest.mark.parametrize(("fixed", "moves"), [(None, 0), (0, -1)])
def test_steps_that_are_too_long_draw_the_start_nearer_or_else_the_end(fixed, moves):
    """Two steps of 0.8 legs would have to be 1.5 each, and may be 1.05."""
    spans = [(0, 0, 20), (1, 15, 40), (0, 35, 60)]
    footholds = [
        Foothold(*span, index == fixed, 0.7 * index * AHEAD, 1.5 * index * AHEAD) for index, span in enumerate(spans)
    ]
    shifts = shifts_within_reach(footholds, [], np.zeros(60), leg=1) @ AHEAD
    assert shifts == pytest.approx(np.array([0.9, 0.45, 0]) + 0.9 * moves, abs=0.01)


def test_a_loop_stays_closed_and_a_treadmill_as_it_is():
    kept = after(acts.walk(4), "child world=keep")
    assert cycles.seam(kept) == "repeats" and geometry.travel(kept) == pytest.approx(4 * 1.28, abs=0.03)
    in_place = clips.in_place(acts.walk())
    assert geometry.distance(*(after(in_place, f"child world={world}") for world in ("keep", "scale"))) < 1e-3


def test_a_calibration_pose_stays_in_front():
    clip = runs.behind_t_pose(sets.stairs())
    child = after(clip, "child")
    assert child.setup.calibration_frames == 1
    aside = acts.moved(clip, LEFT, np.full(len(clip), 3.0))
    assert ground(at(after(aside, "child"), "Hips")[0]) == pytest.approx(ground(at(aside, "Hips")[0]), abs=0.01)
    assert on_the_stairs(child.performance())[:, 2] == pytest.approx(on_the_stairs(clip)[:, 2], abs=0.015)


def test_a_child_lifts_its_knees_over_every_riser():
    clip, child = sets.stairs(), after(sets.stairs(), "child age=5")
    for toe in ("Toe.L", "Toe.R"):
        ahead, height = at(child, toe) @ AHEAD, at(child, toe)[:, 2]
        for ankle_ahead, tread in sets.treads():
            assert height[ahead > ankle_ahead].min() > tread - 0.005
    assert geometry.knee_bend(child).max() > geometry.knee_bend(clip).max() + 10


def seated(motion):
    return motion.take(slice(-round(motion.rate), None))


@pytest.mark.parametrize(("age", "hops"), [(9, False), (3, True)])
def test_a_child_gets_onto_the_real_seat_and_its_legs_dangle(age, hops):
    clip = sets.bench(0.5)
    child = after(clip, f"child age={age}")
    size = geometry.leg_length(child) / geometry.leg_length(clip)
    hip, adults = at(seated(child), "Thigh.L"), at(seated(clip), "Thigh.L")[0]
    assert hip[:, 2] == pytest.approx(0.5 + size * (adults[2] - 0.5), abs=0.02)
    assert np.all(((hip - adults) @ AHEAD > 0) & ((hip - adults) @ AHEAD < 0.13))
    assert at(seated(child), "Toe.L")[:, 2].min() > 0.04
    assert np.abs(geometry.angle(geometry.line(seated(child), "Shin.L", "Foot.L"), -UP, AHEAD)).max() < 15
    rises = at(child, "Hips")[:, 2].max() > at(child, "Hips")[-1, 2] + 0.015
    assert (at(child, "Hips")[0, 2] < at(child, "Hips")[-1, 2] and rises) == hops
    assert at(child, "Toe.L")[:, 2].min() > -0.005 and not warnings(clip, f"child age={age}").count("beyond")


def test_it_gets_down_from_the_seat_again():
    clip = sets.bench(gets_up=True)
    child = after(clip, "child age=4")
    assert at(child, "Toe.L")[-1, 2] < 0.03 and norm(between_feet(child)[-1] - between_feet(clip)[-1]) < 0.12


def test_feet_stay_on_the_floor_at_a_seat_that_is_low_enough():
    assert at(seated(after(sets.bench(0.25), "child age=10")), "Toe.L")[:, 2].max() < 0.03


def test_a_seat_at_the_end_changes_nothing_about_the_walk_before_it():
    (sneaky,) = presets.find("Sneaky").steps
    lifts = [
        at(runner.run([sneaky], clip, {}).motion, "Toe.L")[60:150, 2].max()
        for clip in (sets.open_floor(8), sets.bench())
    ]
    assert lifts[1] == pytest.approx(lifts[0], abs=0.01) and lifts[0] > at(sets.bench(), "Toe.L")[:, 2].max() + 0.03
    clip = sets.bench(steps=12)
    result = after(clip, "posture stride=0.6 end=5")
    steps = np.abs(np.diff(sets.footprints(result) @ AHEAD))
    assert steps[3:8] == pytest.approx(0.6 * sets.STEP, rel=0.15) and steps[-3] == pytest.approx(sets.STEP, abs=0.02)
    assert norm(at(result, "Hips")[-1] - at(clip, "Hips")[-1]) < 0.01


def reaching(motion):
    return int(np.argmax(at(motion, "Hand.L")[:, 2]))


def test_a_child_steps_closer_and_goes_on_tiptoe_for_a_high_thing():
    clip = sets.shelf(1.41)
    child, frame = after(clip, "child age=9 world=keep"), reaching(clip)
    top = reaching(child)
    assert norm(resting.palm(child) - resting.palm(clip)[frame]).min() < 0.02
    assert (at(child, "Hips")[top] - at(clip, "Hips")[frame]) @ AHEAD > 0.08
    assert (at(child, "Toe.L")[top] - at(clip, "Toe.L")[frame]) @ AHEAD > 0.03
    assert at(child, "Foot.L")[top, 2] > at(child, "Foot.L")[0, 2] + 0.02 and at(child, "Toe.L")[top, 2] < 0.025
    assert "beyond" not in warnings(clip, "child age=9 world=keep")


def test_it_takes_steps_of_its_own_to_a_thing_that_it_cannot_reach_from_its_mark_and_goes_back():
    clip = sets.shelf(1.22, far=0.54)
    child = after(clip, "child age=7 world=keep")
    assert norm(resting.palm(child) - resting.palm(clip)[reaching(clip)]).min() < 0.02
    assert (between_feet(child)[reaching(child)] - between_feet(child)[-1]) @ ground(AHEAD) > 0.1
    assert norm(between_feet(child)[-1] - between_feet(clip)[-1]) < 0.1
    assert geometry.slide(child) < geometry.slide(after(clip, "child age=7 world=scale")) + 0.01


def test_what_is_beyond_the_body_is_named_with_a_size_that_manages_it():
    clip = sets.shelf(1.6)
    text, child = warnings(clip, "scale height=1.1 world=keep"), after(clip, "scale height=1.1 world=keep")
    assert "left hand goes to, 1.5" in text
    frame, height = int(text.split(" frames in")[0].split()[-1]), float(text.split("Make it ")[1].split()[0])
    assert at(child, "Hand.L")[round(frame / 30 * child.rate), 2] > at(child, "Hand.L")[:, 2].max() - 0.03
    assert "beyond" not in warnings(clip, f"scale height={height} world=keep")
    assert "beyond" in warnings(clip, f"scale height={height - 0.15} world=keep")
    assert np.minimum(at(child, "Toe.L"), at(child, "Toe.R"))[-60:, 2].max() < 0.025
    assert np.ptp(child.translations[:, 1:], axis=0).max() < 1e-9


@pytest.mark.parametrize(("clip", "thing"), [(sets.stairs, "A step that is"), (sets.bench, "The seat, 0.4")])
def test_a_stair_or_seat_beyond_the_body_is_named(clip, thing):
    assert thing in warnings(clip(), "scale height=0.45 world=keep")


def test_a_larger_body_stoops_to_a_low_thing():
    clip = sets.shelf(1.1)
    giant = after(clip, "scale factor=1.7 world=keep")
    assert norm(resting.palm(giant) - resting.palm(clip)[reaching(clip)]).min() < 0.03
    assert "beyond" not in warnings(clip, "scale factor=1.7 world=keep")


def test_a_rail_stays_where_it_is():
    clip = resting.holding_a_rail()
    assert norm(resting.palm(after(clip, "child age=11")) - resting.palm(clip)[0]).max() < 0.015


def test_a_hand_that_only_pauses_in_the_air_holds_nothing():
    still = acts.standing(6)
    swaying = acts.moved(still, LEFT, 0.02 * acts.sine(still, 0.7))
    pause = at(still, "UpperArm.L") + np.array([0.05, -0.4, -0.1])
    clip = resting.with_left_wrist_at(swaying, pause + np.outer(0.007 * acts.sine(still, 0.7), LEFT))
    assert geometry.distance(*(after(clip, f"child world={world}") for world in ("auto", "scale"))) == 0


def test_steps_stored_before_there_was_a_choice_scale_the_world():
    steps = [{"effect": "child"}, {"effect": "preset", "name": "Old"}, {"effect": "denoise"}]
    old, new = (recipe.from_data({"version": number, "steps": steps}, presets.steps_of) for number in (1, 2))
    assert [step.as_run(()).scope.world for step in old[:2]] == ["scale"] * 2
    assert [step.as_run(()).scope.world for step in new[:2]] == ["auto"] * 2
    assert recipe.from_data(recipe.to_data(old)) == old


@pytest.mark.parametrize("clip", [sets.stairs, acts.walk, lambda: runs.running().take(slice(0, 45))])
def test_a_mood_detects_contacts_once_and_runs_the_leg_stage_once(clip, monkeypatch):
    calls = []
    for module, name in ((foot_contacts, "_detect"), (solver, "solve_legs")):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given, real=real, **more: calls.append(real) or real(*given, **more))
    runner.run([Step.parse("posture slouch=20 stride=0.75 tempo=0.8")], replace(clip()), {})
    assert sorted(call.__name__ for call in calls) == ["_detect", "solve_legs"]


@pytest.mark.parametrize("name", ["Child", "Giant"])
def test_a_second_draft_does_not_search_the_new_body_for_contacts(name, monkeypatch):
    clip, calls = acts.walk().with_setup(frame_time=acts.walk().frame_time), []

    def draft(amount):
        return runner.run(presets.steps_of("preset", {"name": name, "amount": amount}), clip, {}, drafted_from=0).motion

    draft(1)
    monkeypatch.setattr(
        foot_contacts, "_detect", lambda *given, real=foot_contacts._detect: calls.append(1) or real(*given)
    )
    assert draft(0.8).skeleton.stature != clip.skeleton.stature
    assert not calls


@pytest.mark.parametrize("make_clip", [acts.walk, sets.stairs])
def test_a_childs_draft_ends_where_its_result_does(make_clip):
    steps = [Step.parse("child age=7")]
    draft, exact = (runner.run(steps, make_clip(), {}, drafted_from=first).motion for first in (0, None))
    assert norm(at(draft, "Hips")[-1] - at(exact, "Hips")[-1]) < 0.02
