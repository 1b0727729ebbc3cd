"""The frame on show has no say in a result."""

import bpy
import numpy as np
import pytest

from motion_style import api
from motion_style.bridge.data.tracks import new_track, play

from support import attachments, scenes


def key(owner, path, *values):
    for frame, value in zip((1, 40), values, strict=True):
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)


def on_a_moving_parent(rig):
    bpy.ops.object.empty_add()
    rig.parent = bpy.context.object
    key(rig.parent, "location", (0, 0, 0), (1, 0.5, 0))
    key(rig.parent, "rotation_euler", (0, 0, 0), (0, 0, 0.5))


def over_a_strip(rig):
    own = scenes.track(rig)
    for curve in [curve for curve in own.curves if "UpperArm.L" in curve.data_path]:
        own.remove_curve(curve)
    play(rig, under := new_track("Under", rig))
    bone = rig.pose.bones["UpperArm.L"]
    bone.rotation_mode = "XYZ"
    key(bone, "rotation_euler", (0, 0, 0), (1, 0, 0.5))
    play(rig, own)
    rig.animation_data.nla_tracks.new().strips.new("Under", 1, under.action)


def with_a_keyed_prop(rig):
    bpy.ops.mesh.primitive_cube_add(size=0.2, location=(0, 0, 1.7))
    attachments.parent(hat := bpy.context.object, rig, "Head")
    key(hat, "location", (0, 0, 1.7), (0, 0, 2))


def with_a_keyed_delta(rig):
    key(rig, "delta_location", (0, 0, 0), (1, 0, 0))


SETUPS = [on_a_moving_parent, over_a_strip, with_a_keyed_prop, with_a_keyed_delta]
CHANGES = {
    "child": lambda rig: api.apply("child", rig, manner=0),
    "posture": lambda rig: api.apply("posture", rig, lean=20, arm_spread=20),
    "replay": lambda rig: (api.apply("child", rig, manner=0), api.adjust(0, rig, age=4)),
}


def shown_after(setup, change, playhead):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.render.fps = 30
    rig = scenes.rig_for(scenes.short_walk())
    setup(rig)
    scenes.go_to(playhead)
    change(rig)
    assert bpy.context.scene.frame_current == playhead
    places = []
    for frame in (1, 12, 24):
        places += [*scenes.heads(rig, [frame])[0], *(obj.matrix_world.translation[:] for obj in bpy.data.objects)]
    return np.array(places)


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
@pytest.mark.parametrize("setup", SETUPS)
def test_a_step_gives_the_same_on_any_frame(setup, change):
    assert np.abs(shown_after(setup, change, 30) - shown_after(setup, change, 1)).max() < 1e-4
