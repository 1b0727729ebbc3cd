"""Files that were saved with 0.2.0 open whole, replay and restore."""

import shutil

import bpy
import numpy as np
import pytest

from motion_style import api

from support import dope_sheet, pinning
from support.release import assert_alike, curves_of, data_blocks, measure
from support.stored import lost, read_json

UNEDITED = ["pins.blend", "preset.blend", "references.blend", "constraint.blend"]
# By hand: keys that are no step yet, the last step, and one between two others.
EDITED = ["edited_keys.blend", "edited_step.blend", "edited_between.blend"]
MILLIMETRE = 1e-3
REVISED = 0.01  # by which today's methods may differ


@pytest.fixture
def release_2(checkout, tmp_path):
    """A copy of the files that scripts/release_fixtures.py made."""
    return shutil.copytree(checkout / "tests" / "fixtures" / "release_2", tmp_path / "release_2")


@pytest.fixture
def open_file(release_2):
    """Opens a file, and returns its character and what the release recorded of it."""

    def opened(name):
        bpy.ops.wm.open_mainfile(filepath=str(release_2 / name))
        return bpy.data.objects["Hero"], read_json(release_2 / "expected.json")[name]

    return opened


def keys_of(action):
    """Those of the bones."""
    curves = [curve for curve in curves_of(action) if curve.data_path.startswith("pose.bones")]
    return {(curve.data_path, curve.array_index): [key.co[:] for key in curve.keyframe_points] for curve in curves}


def assert_same_keys(found, wanted):
    assert found.keys() == wanted.keys()
    for channel in wanted:
        np.testing.assert_allclose(found[channel], wanted[channel], rtol=0, atol=MILLIMETRE, err_msg=str(channel))


def assert_is_as(rig, recorded):
    assert_alike(measure(rig), recorded["measured"])
    assert len(curves_of(rig.animation_data.action)) == recorded["channels"]
    for then, now in zip(recorded["steps"], api.steps(rig)["steps"], strict=True):
        assert lost(then, now) == []
    found, wanted = api.inspect(rig), recorded["inspect"]
    assert lost(wanted["roles"], found["roles"]) == []
    for key in ("height", "floor", "rate", "duration"):
        assert found[key] == pytest.approx(wanted[key], abs=MILLIMETRE), key


def effects_of(recipe):
    return [step["effect"] for step in recipe["steps"]]


def index_of(effect, rig):
    """The last step of that effect."""
    return max(index for index, name in enumerate(effects_of(api.steps(rig))) if name == effect)


def moved(rig, recorded):
    """The furthest that a measured joint is from where it was."""
    return np.abs(np.subtract(measure(rig)["joints"], recorded["measured"]["joints"])).max()


@pytest.mark.parametrize("name", UNEDITED + EDITED)
def test_it_opens_whole_and_stays_so_when_saved_again(open_file, tmp_path, name):
    rig, recorded = open_file(name)
    assert_is_as(rig, recorded["after"])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "again.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "again.blend"))
    assert_is_as(bpy.data.objects["Hero"], recorded["after"])


@pytest.mark.parametrize("name", UNEDITED + EDITED[:2])
def test_muting_and_unmuting_the_first_step_gives_the_shot_back_and_from_then_on_the_same_keys(open_file, name):
    rig, recorded = open_file(name)
    stored = keys_of(rig.animation_data.action)
    api.adjust(0, rig, muted=True)
    with pytest.raises(AssertionError):
        assert_same_keys(keys_of(rig.animation_data.action), stored)
    api.adjust(0, rig, muted=False)
    assert_alike(measure(rig), recorded["after"]["measured"], REVISED)
    replayed = keys_of(rig.animation_data.action)
    api.adjust(0, rig, muted=True)
    api.adjust(0, rig, muted=False)
    assert_same_keys(keys_of(rig.animation_data.action), replayed)


def test_a_step_whose_method_has_changed_is_out_of_date_until_its_first_replay(open_file):
    rig, recorded = open_file("edited_between.blend")
    stored = keys_of(rig.animation_data.action)
    assert list(api.out_of_date(rig)) == [0, index_of("hand_edits", rig)]
    with api.dragging(rig) as drag:
        drag.adjust(0, muted=True)
        drag.adjust(0, muted=False)
    assert keys_of(rig.animation_data.action) == stored and api.out_of_date(rig)
    bpy.ops.ed.undo_push()
    assert "An earlier Motion Style made Posture, Hand Edits" in api.adjust(0, rig, muted=False).notes[0]
    assert keys_of(rig.animation_data.action) != stored and not api.out_of_date(rig)
    assert moved(rig, recorded["after"]) < 0.01
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert keys_of(bpy.data.objects["Hero"].animation_data.action) == stored


@pytest.mark.parametrize("edit", [dope_sheet.slide, dope_sheet.stretch, dope_sheet.hold_after, dope_sheet.cycles])
@pytest.mark.parametrize("name", ["preset.blend", "references.blend", "edited_step.blend"])
def test_what_the_artist_does_to_an_old_result_outlasts_a_replay(open_file, name, edit):
    rig, _ = open_file(name)
    edit(rig)
    shown = dope_sheet.on_screen(rig)
    api.adjust(0, rig, muted=True)
    api.adjust(0, rig, muted=False)
    assert dope_sheet.apart(shown, dope_sheet.on_screen(rig)) < MILLIMETRE


def test_an_old_step_whose_reference_has_changed_is_not_replayed_in_silence(open_file):
    rig, _ = open_file("references.blend")
    stored = keys_of(rig.animation_data.action)
    for other in (obj for obj in bpy.data.objects if obj.type == "ARMATURE" and obj != rig):
        api.apply("posture", other, lean=40)
    with pytest.raises(api.MotionError, match=r"a switch or a clip, has changed\. Use Apply Steps"):
        api.adjust(index_of("posture", rig), rig, lean=25)
    assert keys_of(rig.animation_data.action) == stored
    api.refresh(rig)
    api.adjust(index_of("posture", rig), rig, lean=25)


def test_an_old_step_keeps_its_references_from_its_first_replay_on(open_file):
    rig, recorded = open_file("references.blend")
    api.adjust(0, rig, muted=False)
    bpy.data.batch_remove([obj for obj in bpy.data.objects if obj.type == "ARMATURE" and obj != rig])
    bpy.data.batch_remove([own for own in bpy.data.actions if own.name[0] != "." and own != rig.animation_data.action])
    api.adjust(0, rig, muted=True)
    api.adjust(0, rig, muted=False)
    assert moved(rig, recorded["after"]) < REVISED


@pytest.mark.parametrize("name", UNEDITED + EDITED[:2])
def test_a_changed_setting_gives_what_the_same_steps_give_afresh(open_file, name):
    rig, recorded = open_file(name)
    api.adjust(index_of("posture", rig), rig, lean=25)
    assert moved(rig, recorded["after"]) > 0.02
    replayed, recipe = measure(rig), api.steps(rig)
    api.restore(rig)
    api.apply_recipe(recipe, rig)
    assert_alike(replayed, measure(rig), MILLIMETRE)


@pytest.mark.parametrize("name", UNEDITED)
def test_it_restores_and_leaves_nothing_over(open_file, name):
    rig, recorded = open_file(name)
    api.restore(rig)
    assert_is_as(rig, recorded["before"])
    assert data_blocks() == recorded["data before"]


@pytest.mark.parametrize("name", EDITED)
def test_restoring_keeps_a_copy_of_hand_edits(open_file, name):
    rig, recorded = open_file(name)
    edited = keys_of(rig.animation_data.action)
    api.restore(rig)
    assert_is_as(rig, recorded["before"])
    assert keys_of(bpy.data.actions["Walk (edited)"]) == edited


@pytest.mark.parametrize("name", EDITED)
def test_hand_edits_are_one_step_that_can_be_removed(open_file, name):
    rig, recorded = open_file(name)
    api.adjust(0, rig, muted=False)
    assert effects_of(api.steps(rig))[:2] == ["posture", "hand_edits"]
    api.remove_step(1, rig)
    assert "hand_edits" not in effects_of(api.steps(rig))
    assert moved(rig, recorded["after"]) > 0.05


def test_pins_hold_through_a_new_step_in_the_world_and_on_their_object(open_file):
    rig, _ = open_file("pins.blend")
    api.apply("posture", rig, lean=8, arm_swing=2)
    on_the_cup = pinning.seen_from(rig, "Hand.L", range(7, 29), bpy.data.objects["Cup"])
    in_the_world = pinning.seen_from(rig, "Hand.R", range(19, 29))
    assert max(pinning.off(on_the_cup), pinning.off(in_the_world)) < 5 * MILLIMETRE


def test_a_presets_box_keeps_its_keyed_influence_and_takes_another_amount(open_file):
    rig, recorded = open_file("preset.blend")
    path = api.influence_path(0, rig)
    (curve,) = [curve for curve in curves_of(rig.animation_data.action) if curve.data_path == path]
    assert [key.co.y for key in curve.keyframe_points] == [0, 1]
    api.adjust(0, rig, amount=0.2)
    assert api.steps(rig)["steps"][0]["preset"]["amount"] == pytest.approx(0.2)
    assert moved(rig, recorded["after"]) > 0.02


def test_removing_make_child_brings_back_the_adult(open_file):
    rig, recorded = open_file("preset.blend")
    api.remove_step(index_of("child", rig), rig)
    assert api.inspect(rig)["height"] == pytest.approx(recorded["before"]["inspect"]["height"], abs=MILLIMETRE)


def test_the_reference_list_still_supplies_effects(open_file):
    rig, _ = open_file("references.blend")
    api.restore(rig)
    bpy.ops.motion_style.blend()
    (blend,) = api.steps(rig)["steps"]
    assert list(blend["clips"]) == ["Model#Bent"]
    assert list(blend["weights"]) == pytest.approx([0.3])
    assert bpy.context.scene.motion_style_references.clips[0].neutral


def test_a_constrained_arm_stays_on_its_target_through_a_replay(open_file):
    rig, _ = open_file("constraint.blend")
    api.adjust(index_of("posture", rig), rig, slouch=30)
    from_the_target = pinning.seen_from(rig, "Hand.L", pinning.frames_of(rig), bpy.data.objects["Target"])
    assert pinning.off(from_the_target, 0) < 5 * MILLIMETRE


@pytest.mark.parametrize(("name", "clip"), [("Small Copy", "walk"), ("Bent", "walk"), ("Reserved", "wave")])
def test_its_presets_apply_to_a_character(release_2, monkeypatch, name, clip):
    monkeypatch.setenv("MOTION_STYLE_PRESETS", str(release_2 / "presets"))
    rig = api.add_sample(clip)
    plain = {"measured": measure(rig)}
    changed = api.apply_preset(name, rig).rig
    assert effects_of(api.steps(changed)) == effects_of(read_json(release_2 / "presets" / f"{name}.json"))
    assert moved(changed, plain) > 0.02
