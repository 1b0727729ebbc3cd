"""Files that were saved with the first release open whole, replay and restore.

Old numbers are pinned for what is stored or exact. A replay is compared with the same steps applied afresh, because an
effect's maths may improve.
"""

import shutil

import bpy
import numpy as np
import pytest

from motion_style import api

from support import artist
from support.release import assert_alike, curves_of, data_blocks, measure, play, skin_of
from support.stored import lost, read_json

ops = bpy.ops.motion_style
UNEDITED = ["child.blend", "scaled.blend", "override.blend"]
EDITED = ["edited.blend", "edited_between.blend"]  # by hand: after the last step, and between two steps
MILLIMETRE = 1e-3


@pytest.fixture
def release_1(checkout, tmp_path):
    """A copy of the files that scripts/release_fixtures.py made."""
    return shutil.copytree(checkout / "tests" / "fixtures" / "release_1", tmp_path / "release_1")


@pytest.fixture
def open_file(release_1):
    """Opens a file, and returns its character and what the release recorded of it."""

    def opened(name):
        bpy.ops.wm.open_mainfile(filepath=str(release_1 / name))
        return bpy.context.view_layer.objects.active, read_json(release_1 / "expected.json")[name]

    return opened


def save_and_reopen(name):
    path = bpy.path.abspath(f"//{name}")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    bpy.ops.wm.open_mainfile(filepath=path)
    return bpy.context.view_layer.objects.active


def hide_previews(rig):
    api.trails(False, rig)
    api.forces(False, rig)
    api.compare(False, rig)
    api.preview("none", rig)


def kept_edits():
    return [action for action in bpy.data.actions if action.name.endswith("(edited)")]


def assert_is_as(rig, recorded):
    assert_alike(measure(rig), recorded["measured"])
    assert len(curves_of(rig.animation_data.action)) == recorded["channels"]
    for then, now in zip(recorded["steps"], api.steps(rig)["steps"], strict=True):
        assert lost(then, now) == []
        assert now.get("muted", False) == then.get("muted", False)
    found, wanted = api.inspect(rig), recorded["inspect"]
    assert lost(wanted["roles"], found["roles"]) == []
    for key in ("height", "floor", "rate", "duration"):
        assert found[key] == pytest.approx(wanted[key], abs=MILLIMETRE), key


def assert_same_as_afresh(rig):
    replayed, recipe = measure(rig), api.steps(rig)
    api.restore(rig)
    api.apply_recipe(recipe, rig)
    assert_alike(replayed, measure(rig), MILLIMETRE)
    assert kept_edits() == []


@pytest.mark.parametrize("name", UNEDITED + EDITED)
def test_it_opens_whole_and_stays_so_when_saved_again(open_file, name):
    rig, recorded = open_file(name)
    assert_is_as(rig, recorded["after"])
    assert_is_as(save_and_reopen("again.blend"), recorded["after"])


@pytest.mark.parametrize("name", UNEDITED)
def test_a_step_can_be_changed(open_file, name):
    rig, recorded = open_file(name)
    steps = recorded["after"]["steps"]
    last = len(steps) - 1
    api.adjust(last, rig, speed=2 * steps[last]["speed"])
    assert api.inspect(rig)["duration"] < 0.6 * recorded["after"]["inspect"]["duration"]
    assert_same_as_afresh(rig)


@pytest.mark.parametrize("name", UNEDITED)
def test_a_step_can_be_added_and_the_mixed_history_replays_and_restores(open_file, name):
    rig, recorded = open_file(name)
    ops.posture(lean=10)
    rig = save_and_reopen("again.blend")
    effects = [step["effect"] for step in api.steps(rig)["steps"]]
    assert effects == [step["effect"] for step in recorded["after"]["steps"]] + ["posture"]
    api.adjust(len(effects) - 1, rig, lean=20)
    assert_same_as_afresh(rig)
    ops.restore()
    assert_is_as(rig, recorded["before"])


@pytest.mark.parametrize("name", ["scaled.blend", "override.blend"])
def test_exact_steps_replay_to_the_old_numbers(open_file, name):
    rig, recorded = open_file(name)
    ops.mute_step(index=0, mute=True)
    assert api.inspect(rig)["height"] == pytest.approx(recorded["before"]["inspect"]["height"], abs=MILLIMETRE)
    ops.mute_step(index=0, mute=False)
    assert_is_as(rig, recorded["after"])


def test_a_muted_step_can_be_taken_in_and_left_out_again(open_file):
    rig, recorded = open_file("child.blend")
    (index,) = [index for index, step in enumerate(recorded["after"]["steps"]) if step.get("muted")]
    ops.mute_step(index=index, mute=False)
    taken_in = measure(rig)
    ops.mute_step(index=index, mute=True)
    assert np.abs(np.subtract(taken_in["joints"], measure(rig)["joints"])).max() > 5 * MILLIMETRE
    assert_same_as_afresh(rig)


def test_removing_make_child_brings_back_the_adult_body(open_file):
    rig, recorded = open_file("child.blend")
    effects = [step["effect"] for step in recorded["after"]["steps"]]
    ops.remove_step(index=effects.index("child"))
    assert (rig.data.name, skin_of(rig).data.name) == (recorded["armature"], recorded["mesh"])
    assert api.inspect(rig)["height"] == pytest.approx(recorded["before"]["inspect"]["height"], abs=MILLIMETRE)
    assert_same_as_afresh(rig)


@pytest.mark.parametrize("name", UNEDITED)
def test_it_restores(open_file, name):
    rig, recorded = open_file(name)
    ops.restore()
    assert_is_as(rig, recorded["before"])


@pytest.mark.parametrize("name", UNEDITED)
def test_restoring_leaves_nothing_over(open_file, name):
    rig, recorded = open_file(name)
    # The release's Compare left an unused copy of the shape keys' action in the file.
    bpy.data.batch_remove([action for action in bpy.data.actions if not action.users])
    ops.restore(all_actions=True)
    hide_previews(rig)
    assert data_blocks() == recorded["data before"]


def test_the_second_action_has_its_own_steps_and_original(open_file):
    rig, recorded = open_file("child.blend")
    play(rig, bpy.data.actions["Wave"])
    assert_is_as(rig, recorded["wave after"])
    api.adjust(0, rig, manner=0.5)
    api.restore(rig)
    np.testing.assert_allclose(measure(rig)["joints"], recorded["wave before"]["joints"], rtol=0, atol=1e-4)
    assert (rig.data.name, skin_of(rig).data.name) == (recorded["armature"], recorded["mesh"])
    assert kept_edits() == []


def test_all_actions_restore_at_once(open_file):
    rig, recorded = open_file("child.blend")
    ops.restore(all_actions=True)
    for action, first in (("Walk", recorded["before"]["measured"]), ("Wave", recorded["wave before"])):
        play(rig, bpy.data.actions[action])
        assert api.steps(rig)["steps"] == []
        np.testing.assert_allclose(measure(rig)["joints"], first["joints"], rtol=0, atol=1e-4)


def test_restoring_all_actions_brings_back_the_pose_of_a_bone_that_had_no_keys(open_file):
    rig, recorded = open_file("child.blend")
    ops.restore(all_actions=True)
    assert_is_as(rig, recorded["before"])


@pytest.mark.parametrize("name", EDITED)
def test_hand_edits_outlast_a_replay_and_can_still_be_discarded(open_file, name):
    rig, recorded = open_file(name)
    api.adjust(1, rig, muted=False)
    assert api.steps(rig)["steps"][-1]["effect"] == "hand_edits"
    np.testing.assert_allclose(measure(rig)["joints"], recorded["after"]["measured"]["joints"], rtol=0, atol=0.02)
    api.remove_step(len(recorded["after"]["steps"]), rig)
    assert np.abs(np.subtract(measure(rig)["joints"], recorded["after"]["measured"]["joints"])).max() > 0.05
    assert "Walk (edited)" in bpy.data.actions


@pytest.mark.parametrize("name", EDITED)
def test_restoring_keeps_a_copy_of_hand_edits(open_file, name):
    def keys(action):
        return {(c.data_path, c.array_index): [key.co[:] for key in c.keyframe_points] for c in curves_of(action)}

    rig, recorded = open_file(name)
    edited = keys(rig.animation_data.action)
    ops.restore()
    assert_is_as(rig, recorded["before"])
    assert keys(bpy.data.actions["Walk (edited)"]) == edited


def test_previews_are_still_known_as_previews(open_file):
    rig, recorded = open_file("child.blend")
    assert_alike(measure(bpy.data.objects["Hero (before)"]), recorded["compared"])
    assert skin_of(rig).hide_viewport
    hide_previews(rig)
    assert not skin_of(rig).hide_viewport and not skin_of(rig).hide_render
    assert data_blocks()["objects"] == recorded["data before"]["objects"]
    assert_is_as(rig, recorded["after"])


def test_compare_finds_the_old_original(open_file):
    rig, recorded = open_file("child.blend")
    api.compare(False, rig)
    joints = np.array(measure(api.compare(True, rig))["joints"])
    aside = joints - recorded["before"]["measured"]["joints"]
    assert np.abs(aside - aside[0, 0]).max() < MILLIMETRE


def test_contact_marks_are_still_known_as_marks(open_file):
    def marks():
        return [curve for curve in curves_of(rig.animation_data.action) if "contact_" in curve.data_path]

    rig, _ = open_file("child.blend")
    assert len(marks()) == 4
    assert ops.paint_contacts.poll()
    ops.mark_contacts(state="NONE")
    assert marks() == []


def test_the_reference_list_still_supplies_effects(open_file):
    rig, _ = open_file("child.blend")
    ops.blend()
    blend = api.steps(rig)["steps"][-1]
    assert list(blend["clips"]) == ["Model#Bent"]
    assert list(blend["weights"]) == pytest.approx([0.3])
    assert bpy.context.scene.motion_style_references.clips[0].neutral


def test_corrections_can_be_reset(open_file):
    rig, _ = open_file("child.blend")
    api.restore(rig, all_actions=True)
    api.correct_rig(rig, reset=True)
    found = api.inspect(rig)
    assert (found["roles"]["chest"], found["metres_per_unit"]) == ("Chest", 1)


@pytest.mark.parametrize(("name", "clip"), [("Small", "walk"), ("Bent", "walk"), ("Reserved", "wave")])
def test_old_presets_apply_to_a_character(release_1, monkeypatch, name, clip):
    monkeypatch.setenv("MOTION_STYLE_PRESETS", str(release_1 / "presets"))
    rig = api.add_sample(clip)
    plain = measure(rig)["joints"]
    ops.apply_preset(name=name)
    saved = read_json(release_1 / "presets" / f"{name}.json")
    assert [step["effect"] for step in api.steps(rig)["steps"]] == [step["effect"] for step in saved["steps"]]
    assert np.abs(np.subtract(measure(rig)["joints"], plain)).max() > 0.02


def test_a_bvh_with_its_unit_in_the_frame_time_imports_at_its_height(release_1):
    rig = api.import_motion(release_1 / "tiny.bvh").rig
    assert api.inspect(rig)["height"] == pytest.approx(0.3, abs=MILLIMETRE)


def test_a_prop_that_was_keyed_after_the_old_steps_stays_through_a_new_step_and_a_replay(open_file):
    rig, _ = open_file("scaled.blend")
    prop = artist.add_prop(rig, name="Later")
    ops.retime(speed=0.5)
    slowed = artist.keys_of(prop)
    assert slowed[0][-1][0] == pytest.approx(39)
    api.adjust(0, rig, muted=False)
    assert artist.keys_of(prop) == slowed


def test_an_old_child_keeps_new_paint_and_restores_after_a_rename_and_apply_scale(open_file):
    rig, recorded = open_file("child.blend")
    hide_previews(rig)
    skin_of(rig).data.color_attributes.new("Paint", "FLOAT_COLOR", "POINT")
    artist.rename(rig, "Thigh.L", "Oberschenkel")
    artist.apply_scale(rig)
    ops.restore()
    joints = measure(rig)["joints"]
    assert np.abs(np.subtract(joints, recorded["before"]["measured"]["joints"])).max() < MILLIMETRE
    assert "Paint" in skin_of(rig).data.color_attributes and kept_edits() == []
