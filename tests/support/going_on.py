"""What the tests of an artist who goes on working share."""

import bpy

from . import artist, scenes
from .scenes import ops

FRAMES = [1, 9, 17, 30, 40]


RESTORED = "Restored the original."


STEPS = {
    "posture": lambda: ops.posture(lean=15, tempo=0.8),
    "child": lambda: ops.child(),
    "scale": lambda: ops.scale(),
}


def replay():
    ops.mute_step(index=0, mute=True)
    ops.mute_step(index=0, mute=False)


def pose(rig, names=None):
    return scenes.heads(rig, FRAMES, names)


def kept_actions():
    return [action for action in bpy.data.actions if "(edited)" in action.name]


def mesh(rig):
    return artist.skin_of(rig).data
