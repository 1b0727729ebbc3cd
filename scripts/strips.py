"""A strip of frames of a take on a skinned character, before and after a step, with boxes for its treads and seats.

Usage: strips.py TAKE STEP OUT.png [--span 0.2 0.6] [--frames 8] [--turn 90] [--character FILE]
"""

import argparse
import tempfile
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector
from PIL import Image, ImageDraw

from motion_style import api
from motion_style.bridge.convert import reading
from motion_style.bridge.preview import rendering
from motion_style.core.anatomy.solids import collision_shapes
from motion_style.core.contact.contact import FEET, fixed_contacts
from motion_style.core.contact.soles import sole_points
from motion_style.core.recipes.step import words_of
from motion_style.core.solve.planning.seats import between_hips

TILE = (220, 330)
SOLE = 0.025  # metres from a foot's lowest joint to the ground

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("take"), parser.add_argument("step"), parser.add_argument("out")
parser.add_argument("--span", type=float, nargs=2, default=(0, 1), help="shares of the take")
parser.add_argument("--frames", type=int, default=8)
parser.add_argument("--turn", type=float, default=90, help="degrees of the camera round from the front")
parser.add_argument("--character", help="instead of the sample")
given = parser.parse_args()


def add_box(top, width):
    if top[2] > 0.06:
        bpy.ops.mesh.primitive_cube_add(size=1, location=(*top[:2], top[2] / 2))
        bpy.context.object.scale = (width, width, top[2])
        bpy.context.object.color = (0.75, 0.5, 0.25, 1)


def build_set(motion):
    for contact in fixed_contacts(motion):
        if contact.part in FEET:
            sole = np.median(sole_points(motion)[contact.frames, FEET.index(contact.part)], axis=0)
            add_box((*sole[:, :2].mean(axis=0), sole[:, 2].min() - SOLE), 0.24)
        elif contact.part == "seat":
            underside = collision_shapes(motion).only(["pelvis"]).on(motion.take(contact.frames)).undersides()
            add_box((*np.median(between_hips(motion)[contact.frames, :2], axis=0), np.median(underside)), 0.34)
    bpy.ops.mesh.primitive_plane_add(size=80)
    bpy.context.object.color = (0.55, 0.57, 0.6, 1)


def add_camera(scene):
    bpy.ops.object.camera_add(rotation=(np.radians(84), 0, np.radians(given.turn)))
    scene.camera = bpy.context.object
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 2.9
    rendering._light(scene, "skin")
    scene.display.shading.color_type = "OBJECT"
    scene.render.resolution_x, scene.render.resolution_y = TILE


def tiles(scene, rig, places):
    take = reading.read(rig)
    first = take.frames[take.motion.setup.calibration_frames]
    for frame, place in zip(first + shares * (take.frames[-1] - first), places, strict=True):
        scene.frame_set(round(frame))
        scene.camera.location = Vector((*place[:2], 1.25)) + scene.camera.rotation_euler.to_matrix().col[2] * 10
        with tempfile.TemporaryDirectory() as folder:
            scene.render.filepath = str(Path(folder, "tile.png"))
            bpy.ops.render.render(write_still=True)
            yield Image.open(scene.render.filepath).convert("RGB")


bpy.ops.wm.read_homefile(use_empty=True)
bpy.context.scene.render.fps = 30
rig = api.import_motion(given.character).rig if given.character else api.add_sample("wave")
api.apply("retarget", api.import_motion(given.take).rig, character=rig.name)
adult = reading.read(rig).motion.performance()
shares = np.linspace(*given.span, given.frames)
places = between_hips(adult)[np.round(shares * (len(adult) - 1)).astype(int)]
build_set(adult)
add_camera(bpy.context.scene)
rows = [list(tiles(bpy.context.scene, rig, places))]
effect, settings = words_of(given.step)
print(*api.apply(effect, rig, **settings).notes, sep="\n")
rows.append(list(tiles(bpy.context.scene, rig, places)))

sheet = Image.new("RGB", (given.frames * TILE[0], 2 * TILE[1]))
for row, (title, pictures) in enumerate(zip(("The capture", given.step), rows, strict=True)):
    for column, picture in enumerate(pictures):
        sheet.paste(picture, (column * TILE[0], row * TILE[1]))
    ImageDraw.Draw(sheet).text((8, row * TILE[1] + 6), title, "black", font_size=18)
sheet.save(given.out, optimize=True)
