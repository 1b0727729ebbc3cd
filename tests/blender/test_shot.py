"""Whole shots from scripts: the example on a Rigify human, and the tutorial's."""

import runpy
import sys

import bpy
import numpy as np

from motion_style import api

from support import acts, clips, rigify, scenes


def test_the_shot(checkout, tmp_path, monkeypatch):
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
