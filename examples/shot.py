"""The Rigify human of a .blend file walks, jumps, waves and loses heart. It writes shot.blend and shot.glb to a folder.

blender --background rig.blend --python-exit-code 1 --python shot.py -- walk.bvh jump.bvh wave.bvh FOLDER
"""

import importlib
import math
import sys
from pathlib import Path

import bpy
from mathutils import Quaternion

# An installed extension's package is bl_ext.<repository>.motion_style.
package = next(name for name in sys.modules if name.rpartition(".")[2] == "motion_style")
api = importlib.import_module(f"{package}.api")

walk, jump, wave, folder = (Path(word).absolute() for word in sys.argv[sys.argv.index("--") + 1 :])
scene = bpy.context.scene
fps = scene.render.fps
rig = next(obj for obj in scene.objects if obj.type == "ARMATURE" and "torso" in obj.pose.bones)
SAD = 2  # its place among the steps

api.load_motion(walk, rig)
for clip in (jump, wave):
    api.apply("transition", rig, to=[str(clip)])
waves_from = rig.animation_data.action.pose_markers[-1].frame
seconds = (waves_from - scene.frame_start) / fps

api.apply("preset", rig, name="Sad", influence=f"{seconds}:0,{seconds + 1}:1")
api.apply("pin", rig, part="right_hand", start=seconds + 2, end=seconds + 3)

# Lift the head for a second and a half.
head = rig.pose.bones["head"]
for step in range(round(1.5 * fps) + 1):
    scene.frame_set(waves_from + round(1.5 * fps) + step)
    lift = math.radians(-35) * math.sin(math.pi * step / round(1.5 * fps)) ** 2
    head.rotation_quaternion = head.rotation_quaternion @ Quaternion((1, 0, 0), lift)
    head.keyframe_insert("rotation_quaternion")

api.adjust(SAD, rig, amount=0.6, fit_range=True)
folder.mkdir(parents=True, exist_ok=True)
name = rig.name
bpy.ops.wm.save_as_mainfile(filepath=str(folder / "shot.blend"))
bpy.ops.wm.open_mainfile(filepath=str(folder / "shot.blend"))

rig = bpy.data.objects[name]
api.adjust(SAD, rig, amount=0.8, fit_range=True)
api.export_motion(folder / "shot.glb", rig)
