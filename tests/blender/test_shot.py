"""Whole shots from scripts: the example on a Rigify human, and the tutorial's."""

import runpy
import sys

import bpy
import numpy as np
from mathutils import Vector

from motion_style import api
from motion_style.batch import demo_shot
from motion_style.core.display.sample_sit import SEAT_HEIGHT

from support import acts, clips, rigify, scene_sets, scenes
from support.geometry import norm


def test_the_rigify_shot(checkout, tmp_path, monkeypatch):
    rigify.human(scenes.short_walk())
    sources = {"walk": acts.one_off_walk(), "jump": acts.sample("jump"), "wave": acts.sample("wave")}
    paths = [clips.bvh(tmp_path / f"{name}.bvh", clip) for name, clip in sources.items()]
    monkeypatch.setattr(sys, "argv", ["blender", "--", *map(str, paths), str(tmp_path)])
    runpy.run_path(str(checkout / "examples" / "shot.py"))

    rig = bpy.data.objects["rig"]
    _, _, sad, pin, fix = api.steps(rig)["steps"]
    assert (sad["preset"]["amount"], fix["effect"]) == (0.8, "hand_edits")
    frames = range(1, bpy.context.scene.frame_end + 1)
    hips, hand, head, eye = scenes.heads(rig, frames, ["DEF-spine", "DEF-hand.R", "head", "ORG-eye.L"]).swapaxes(0, 1)
    jumps_from, waves_from = (marker.frame for marker in rig.animation_data.action.pose_markers)
    assert hips[jumps_from:waves_from, 2].max() > hips[:jumps_from, 2].max() + 0.15
    assert np.ptp(hand[round(30 * pin["start"]) + 1 : round(30 * pin["end"])], axis=0).max() < 0.005
    api.adjust(4, rig, muted=True)
    lifted = (eye - head)[:, 2] - np.diff(scenes.heads(rig, frames, ["head", "ORG-eye.L"]), axis=1)[:, 0, 2]
    assert lifted.max() > 0.04 and np.abs(lifted[: waves_from + 35]).max() < 1e-4

    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.render.fps = 30
    exported = api.import_motion(tmp_path / "shot.glb").rig
    assert np.abs(scenes.throughout(exported, len(frames), ["DEF-hand.R"])[:, 0] - hand).max() < 0.01


def test_a_parent_and_a_child_walk_hand_in_hand_to_a_bench_that_has_moved():
    (parent, child), (ground, bench) = demo_shot.make()
    assert not api.out_of_date(parent) and not api.out_of_date(child)
    fps, last = bpy.context.scene.render.fps, bpy.context.scene.frame_end
    walking = range(2 * fps, 10 * fps, 3)
    wrists = scenes.heads(parent, walking, ["Hand.L"]) - scenes.heads(child, walking, ["Hand.R"])
    assert norm(wrists).max() < 0.14  # the palms are between them

    head, angles = child.pose.bones["Head"], []
    for frame in walking:
        scenes.go_to(frame)
        ahead = head.matrix.to_3x3() @ head.bone.matrix_local.to_3x3().inverted() @ Vector((0, -1, 0))
        to_parent = parent.matrix_world @ parent.pose.bones["Head"].center - child.matrix_world @ head.center
        angles.append(np.degrees(ahead.angle(to_parent)))
    assert angles[0] > 45 and angles[-1] > 45 and np.sum(np.less(angles, 15)) > fps / 3

    for rig, feet_over_the_ground in ((parent, (0, 0.04)), (child, (0.1, 0.3))):
        *thighs, left, right = scenes.heads(rig, [last], ["Thigh.L", "Thigh.R", "Toe.L", "Toe.R"])[0]
        x, y, z = bench.matrix_world.inverted() @ Vector(np.mean(thighs, axis=0))
        assert abs(x) < 1 and abs(y) < 0.21 and 0.03 < z - SEAT_HEIGHT < 0.12
        assert all(feet_over_the_ground[0] < toe[2] < feet_over_the_ground[1] for toe in (left, right))
    hover, depth = scene_sets.hover_and_depth(parent, ground)
    assert hover < 0.015 and depth < 0.01
