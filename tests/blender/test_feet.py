"""Effects that write poses, and contacts in the action."""

import bpy
import numpy as np
import pytest

from motion_style import api
from motion_style.bridge.convert import reading
from motion_style.core.clip.kinematics import positions

from support import clips, scenes
from support.scenes import ops

SKATING = clips.with_hips(scenes.short_walk(), lambda path: path * [1, 1.15, 1])


def connected_hips(rig):
    scenes.travel_on_root(1)(rig)

    def connect(bones):
        bones["Root"].tail = bones["Hips"].head
        bones["Hips"].use_connect = True

    scenes.edit_bones(rig, connect)
    rest = rig.data.bones["Root"].matrix_local
    offset = rig.data.bones["Hips"].head_local
    return lambda pose: {"Root": type(rest).Translation(pose["Hips"].translation - offset) @ rest}


@pytest.mark.parametrize("build", [*scenes.BUILDS.values(), connected_hips])
def test_lock_feet_shows_what_the_core_computed_on_any_build(build):
    rig = scenes.rekey(scenes.rig_for(SKATING), build)
    before, arm = scenes.snapshot(rig), scenes.curve(rig, 'pose.bones["Forearm.L"].location')
    ops.lock_feet()
    shown = scenes.throughout(rig, len(SKATING), SKATING.skeleton.names)
    assert np.abs(shown - positions(clips.run(SKATING, "lock_feet"))).max() < 0.002
    assert (
        repr(
            [(*k.co, *k.handle_left, *k.handle_right, k.interpolation, k.handle_left_type) for k in arm.keyframe_points]
        )
        in before
    )
    ops.restore()
    scenes.go_to(1)
    assert scenes.snapshot(rig) == before


def test_contacts_are_keys_that_can_be_corrected_and_keep_time():
    rig = scenes.rig_for(SKATING)
    before = scenes.snapshot(rig)
    ops.mark_contacts()
    toe = scenes.curve(rig, '["contact_left_toe"]')
    assert [toe.evaluate(frame) for frame in (10, 28, 42)] == [1, 0, 1]
    ops.mark_contacts(state="PLANTED", foot="LEFT", point="TOE", start=0.8, end=0.95)
    ops.retime(speed=0.5)
    assert scenes.curve(rig, '["contact_left_toe"]').evaluate(53) == reading.read(rig).motion.contacts[26, 0, 1] == 1
    for key in scenes.curve(rig, '["contact_right_heel"]').keyframe_points:
        key.co.y = 0
    assert not reading.read(rig).motion.contacts[:, 1, 0].any()
    assert "that you marked" in api.apply("lock_feet").notes[0]
    ops.restore()
    bpy.data.actions.remove(bpy.data.actions["RigAction (edited)"])
    ops.mark_contacts()
    ops.restore()
    assert scenes.snapshot(rig) == before


def test_only_selected_bones():
    rig = scenes.rig_for(SKATING)
    for bone in rig.pose.bones:
        (bone if hasattr(bone, "select") else bone.bone).select = bone.name == "Forearm.L"
    before = scenes.throughout(rig)
    ops.denoise(cutoff=0.5, selected_bones=True)
    moved = np.abs(scenes.throughout(rig) - before).max(axis=(0, 2)) > 0
    assert [bone.name for bone, has in zip(rig.pose.bones, moved, strict=True) if has] == ["Hand.L"]


def constrained(rig):
    rig.pose.bones["Shin.L"].driver_add("scale", 1).driver.expression = "1"


def mirrored(rig):
    rig.scale.x = -1


def muted(rig):
    scenes.curve(rig, 'pose.bones["Shin.L"].rotation_quaternion', 1).mute = True


@pytest.mark.parametrize(
    ("spoil", "message"), [(constrained, "moved by constraints"), (mirrored, "mirrored or uneven"), (muted, "is muted")]
)
def test_a_result_that_would_not_show_is_refused(spoil, message):
    rig = scenes.rig_for(SKATING)
    spoil(rig)
    before = scenes.snapshot(rig)
    with pytest.raises(RuntimeError, match=message):
        ops.lock_feet()
    assert scenes.snapshot(rig) == before


def test_several_files_in_and_out(tmp_path):
    for name in ("walk", "kick"):
        clips.bvh(tmp_path / f"{name}.bvh", clips.clip(name))
    ops.import_motion(directory=str(tmp_path), files=[{"name": "walk.bvh"}, {"name": "kick.bvh"}])
    for obj in bpy.data.objects:
        obj.select_set(True)
    ops.export_motion(filepath=str(tmp_path / "out" / "any.csv"), all_selected=True)
    assert {path.name: len(path.read_text().splitlines()) for path in (tmp_path / "out").iterdir()} == {
        "walk.csv": 134,
        "kick.csv": 80,
    }
