"""Walks on skinned characters: how the skin meets the floor, how flat the foot stands, and how fingers bend."""

import bpy
import numpy as np
from common import DATA

from motion_style import api

from support import scenes

SOLDIER = "rigs/threejs/Soldier.glb"
M2M = "rigs/mesh2motion/m2m-sample-rig.glb"
FEET = {SOLDIER: ["mixamorig:LeftFoot", "mixamorig:LeftToeBase"], M2M: ["foot_l", "ball_l"]}
CLIPS = ["cmu/bvh/02_01.bvh", "rigs/unreal/ThirdPersonWalk.FBX", "xia/neutral_01_000.bvh", "game-assets/biped-walk.fbx"]
FRAMES = 40


def retargeted(clip, character):
    bpy.ops.wm.read_homefile(use_empty=True)
    rig = api.import_motion(DATA / character).rig
    source = api.import_motion(DATA / clip).rig
    api.apply("retarget", source, character=rig.name)
    return source, rig


def slope(line):
    return np.degrees(np.arcsin(line[..., 2] / np.linalg.norm(line, axis=-1)))


def heel_lift(rig, bones):
    """Degrees against the rest pose, in the fifth of the frames with the lowest ankle."""
    ankle, toe = scenes.throughout(rig, FRAMES, bones).swapaxes(0, 1)
    rest_ankle, rest_toe = (np.array(rig.matrix_world @ rig.data.bones[name].head_local) for name in bones)
    lowest = np.argsort(ankle[:, 2])[: FRAMES // 5]
    return np.median(slope((ankle - toe)[lowest])) - slope(rest_ankle - rest_toe)


def lowest_skin(rig):
    heights = []
    for frame in np.linspace(*scenes.track(rig).key_range(), FRAMES):
        scenes.go_to(frame)
        heights.append(scenes.skin_points(rig)[:, 2].min())
    return np.array(heights)


def bend(rig, bones):
    first, second = np.diff(scenes.throughout(rig, 1, bones)[0], axis=0)
    return np.degrees(np.arccos(first @ second / np.linalg.norm(first) / np.linalg.norm(second)))


for character, bones in FEET.items():
    for clip in CLIPS:
        _, rig = retargeted(clip, character)
        least, median, most = 100 * np.percentile(lowest_skin(rig), [0, 50, 100])
        lift = heel_lift(rig, bones)
        print(f"{clip} on {character}: skin {median:+.1f} cm ({least:+.1f} to {most:+.1f}), heel {lift:+.0f}°")

for clip in (SOLDIER, "rigs/mixamo/Jog.fbx"):
    source, rig = retargeted(clip, M2M)
    misses = []
    for finger in ("Index", "Middle", "Ring"):
        theirs = bend(source, [f"mixamorig:LeftHand{finger}{number}" for number in (1, 2, 3)])
        ours = bend(rig, [f"{finger.lower()}_0{number}_l" for number in (1, 2, 3)])
        misses.append(abs(ours - theirs))
    print(f"{clip} on {M2M}: the fingers' middle joints differ by at most {max(misses):.1f}°")
