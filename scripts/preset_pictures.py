"""Render the sidebar's picture of each shipped preset: the sample character under that preset."""

import tempfile
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector
from PIL import Image

from motion_style import api
from motion_style.bridge.preview import rendering
from motion_style.core.recipes import presets

SIZE = 128
# The clip and the share of it that show a preset best. The others are seen in the middle of a step.
MOMENTS = {"Cartoon": ("jump", 0.42), "Snappy": ("kick", 0.45)}


def stride_frame(rig):
    """Near the clip's middle, with the feet furthest apart."""
    first, last = rig.animation_data.action.frame_range
    frames = range(round(first + 0.3 * (last - first)), round(first + 0.65 * (last - first)))

    def stride(frame):
        bpy.context.scene.frame_set(frame)
        return rig.pose.bones["Foot.L"].head.y - rig.pose.bones["Foot.R"].head.y

    return max(frames, key=stride)


def picture_of(name):
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps = 30
    clip, share = MOMENTS.get(name, ("walk", None))
    rig = api.add_sample(clip)
    api.apply_preset(name)
    scene.frame_set(round(share * rig.animation_data.action.frame_range[1]) if share else stride_frame(rig))
    joints = np.array([rig.matrix_world @ end for bone in rig.pose.bones for end in (bone.head, bone.tail)])
    height = max(1.95, 1.06 * joints[:, 2].max())  # a child stays small in its frame
    bpy.ops.object.camera_add(rotation=(np.radians(86), 0, np.radians(62)))
    scene.camera = camera = bpy.context.object
    camera.data.type, camera.data.ortho_scale = "ORTHO", height
    centre = (joints.min(axis=0) + joints.max(axis=0)) / 2
    camera.location = Vector((*centre[:2], 0.48 * height)) + camera.rotation_euler.to_matrix().col[2] * 10
    rendering._light(scene, "skin")
    scene.render.film_transparent = True
    scene.render.resolution_x = scene.render.resolution_y = 2 * SIZE
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder, "picture.png"))
        bpy.ops.render.render(write_still=True)
        return Image.open(scene.render.filepath).resize((SIZE, SIZE), Image.Resampling.LANCZOS)


presets.PICTURES.mkdir(exist_ok=True)
for preset in presets.library()[0]:
    if preset.shipped:
        picture_of(preset.name).save(presets.PICTURES / f"{preset.name}.png", optimize=True)
