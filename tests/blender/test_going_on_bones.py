"""The artist renames, adds and deletes bones and shape keys after a step. The keys follow."""

import bpy
import numpy as np
import pytest

from motion_style import api
from motion_style.bridge.data.tracks import play, tracks_in

from support import artist, scenes
from support.going_on import RESTORED, STEPS, kept_actions, mesh, pose, replay
from support.scenes import ops


def one_renamed(rig):
    artist.rename(rig, "Thigh.L", "Oberschenkel")
    return {"Thigh.L": "Oberschenkel"}


def all_renamed(rig):
    names = {name: f'rig:"{name}' for name in rig.data.bones.keys()}  # noqa: SIM118
    for old, new in names.items():
        artist.rename(rig, old, new)
    return names


def renamed_and_added(rig):
    artist.add_bone(rig, "Holster", "Hips")
    return one_renamed(rig)


def renamed_and_moved(rig):
    def lengthen(bones):
        bones["Hand.L"].length *= 1.5

    scenes.edit_bones(rig, lengthen)
    artist.rename(rig, "Forearm.R", "Lower Arm.R")
    scenes.edit_bones(rig, lambda bones: setattr(bones["Lower Arm.R"], "length", 0.1))
    return {"Forearm.R": "Lower Arm.R"}


def deleted_and_added(rig):
    scenes.edit_bones(rig, lambda bones: bones.remove(bones["Hand.L"]))
    artist.add_bone(rig, "Holster", "Hips")
    return {"Hand.L": None}


def sides_swapped(rig):
    stems = [name[:-2] for name in rig.data.bones.keys() if name.endswith(".L")]  # noqa: SIM118
    for stem in stems:
        artist.swap_names(rig, f"{stem}.L", f"{stem}.R")
    return {f"{stem}.{a}": f"{stem}.{b}" for stem in stems for a, b in ("LR", "RL")}


@pytest.mark.parametrize("step", ["posture", "child"])
@pytest.mark.parametrize(
    "edit", [one_renamed, all_renamed, renamed_and_added, renamed_and_moved, deleted_and_added, sides_swapped]
)
def test_restore_gives_the_first_pose_on_the_bones_as_they_are_now(step, edit):
    rig = artist.short_sample()
    names = rig.pose.bones.keys()
    first = dict(zip(names, np.moveaxis(pose(rig), 1, 0), strict=True))
    STEPS[step]()
    renamed = edit(rig)
    bones = set(rig.pose.bones.keys())
    replay()
    assert api.restore().notes[0] == RESTORED
    assert set(rig.pose.bones.keys()) == bones
    for name in names:
        if now := renamed.get(name, name):
            assert np.abs(pose(rig, [now])[:, 0] - first[name]).max() < 1e-4, name
    assert edit is deleted_and_added or not kept_actions()


def test_restore_says_which_bone_is_gone():
    rig = artist.short_sample()
    STEPS["posture"]()
    deleted_and_added(rig)
    assert "'Hand.L' is gone, so its keys play nothing." in api.restore().notes


def test_restore_says_when_another_rotation_mode_silences_the_keys():
    rig = artist.short_sample()
    STEPS["posture"]()
    rig.pose.bones["Spine"].rotation_mode = "XYZ"
    assert "'Spine' has another rotation mode" in api.restore().notes[1]


def test_an_action_that_was_not_playing_follows_renamed_bones_too():
    rig = scenes.sample("wave")
    wave, first = scenes.track(rig), pose(rig)
    STEPS["posture"]()
    play(rig, tracks_in(bpy.data.actions["Kick"])[0])
    artist.rename(rig, "UpperArm.R", "Oberarm")
    api.restore(all_actions=True)
    play(rig, wave)
    assert np.abs(pose(rig) - first).max() < 1e-5


def test_keys_that_were_moved_to_the_other_side_by_hand_are_no_rename():
    rig = artist.short_sample()
    first = pose(rig)
    STEPS["posture"]()
    for curve in scenes.track(rig).curves:
        if "Thigh" in curve.data_path:
            curve.data_path = curve.data_path.translate(str.maketrans("LR", "RL"))
    ops.restore()
    assert np.array_equal(pose(rig), first) and kept_actions()


def test_a_step_on_named_bones_follows_their_names():
    rig = artist.short_sample()
    ops.denoise(cutoff=0.5, bones="Forearm.L")
    smoothed = pose(rig)
    artist.rename(rig, "Forearm.L", "Unterarm")
    replay()
    assert np.abs(pose(rig) - smoothed).max() < 1e-5


@pytest.mark.parametrize("step", ["posture", "child"])
@pytest.mark.parametrize("also_edited", [False, True])
def test_a_renamed_shape_key_keeps_its_animation(step, also_edited):
    rig = artist.short_sample()
    artist.add_shape_key(rig)
    first = artist.skin_at(rig, 20)
    STEPS[step]()
    mesh(rig).shape_keys.key_blocks["Smile"].name = "Grin"
    if also_edited:
        scenes.track(mesh(rig).shape_keys).curves[0].keyframe_points[1].co.y = 0.5
    ops.restore()
    assert [curve.data_path for curve in scenes.track(mesh(rig).shape_keys).curves] == ['key_blocks["Grin"].value']
    assert np.abs(artist.skin_at(rig, 20) - first).max() < 1e-5
    assert bool(kept_actions()) == also_edited
