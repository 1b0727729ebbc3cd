"""A Rigify human, generated once and in another process: Rigify leaves classes that hang Blender at exit."""

import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import bpy

from motion_style import api

from . import scenes

_GENERATE = """
import bpy, os, sys
bpy.ops.wm.read_homefile(use_empty=True)
bpy.ops.preferences.addon_enable(module="rigify")
bpy.ops.object.armature_human_metarig_add()
bpy.ops.pose.rigify_generate()
bpy.ops.object.mode_set(mode="OBJECT")
bpy.data.objects.remove(bpy.data.objects["metarig"])
bpy.ops.wm.save_as_mainfile(filepath=sys.argv[1])
os._exit(0)
"""
SEEN = [
    "DEF-spine",
    "DEF-spine.003",
    "DEF-spine.006",
    *(f"DEF-{b}.{s}" for b in ("shin", "foot", "toe", "forearm", "hand") for s in "LR"),
]
_folder = tempfile.TemporaryDirectory()


@cache
def _generated():
    subprocess.run(
        [sys.executable, "-c", _GENERATE, path := str(Path(_folder.name, "rigify.blend"))],
        check=True,
        capture_output=True,
        timeout=300,
    )
    return path


def human(motion, fk=False, **switches):
    """Opens it, with the clip on its IK or FK controls."""
    bpy.ops.wm.open_mainfile(filepath=_generated())
    bpy.context.scene.render.fps = 30
    rig = bpy.data.objects["rig"]
    for limb in ("thigh", "upper_arm"):
        for side in "LR":
            for name, value in {"IK_FK": float(fk), **switches}.items():
                rig.pose.bones[f"{limb}_parent.{side}"][name] = value
    rig.update_tag()
    source = scenes.rig_for(motion, name="Source")
    api.apply("retarget", source, character=rig.name)
    bpy.data.batch_remove([source, source.animation_data.action])
    bpy.context.view_layer.objects.active = rig
    return rig
