"""Make the tutorial's shot by clicking, and take its screenshots. The places suit Blender 4.3's default layout.

Usage: tutorial.py BLENDER ZIP CLIPS PICTURES.
The folder CLIPS holds only walk.bvh, jump.bvh and wave.bvh, and gets the results. The frames and the head's place suit
CMU's 02_01, Xia's neutral_16_000 and Bandai Namco's dataset-1_bye_normal_001.
"""

import subprocess
import sys
from pathlib import Path

from PIL import Image
from real_window import click, drag, fill_in, hover, install, picture, press, window, write

blender, package = sys.argv[1:3]
clips, pictures = (Path(folder).absolute() for folder in sys.argv[3:5])

GENERATE = f"""
import bpy
from mathutils import Euler
bpy.data.batch_remove(bpy.data.objects)
bpy.ops.preferences.addon_enable(module="rigify")
bpy.ops.object.armature_human_metarig_add()
bpy.ops.pose.rigify_generate()
bpy.ops.object.mode_set(mode="OBJECT")
bpy.data.batch_remove([bpy.data.objects["metarig"], *bpy.data.texts])  # its script would ask for permission to run
view = next(area for area in bpy.data.screens["Layout"].areas if area.type == "VIEW_3D").spaces.active
view.region_3d.view_location, view.region_3d.view_distance = (0, -2.2, 0.9), 7
view.region_3d.view_rotation = Euler((1.4, 0, 1.2)).to_quaternion()
bpy.ops.wm.save_as_mainfile(filepath={str(clips / "rig.blend")!r})
"""
VIEWPORT, TIMELINE = (500, 250), (1070, 1157)
TOOLS, PREVIEW, JOINS, CLEAN_UP, FILES = ((1110, y) for y in (506, 532, 636, 688, 766))
AMOUNT, INFLUENCE = (1160, 753), (1160, 773)
HEAD = (300, 437)


def choose(row, wait):
    """A file, by its place in the browser's list."""
    click(305, 105 + 20 * row)
    click(1527, 1155, wait)


def name_file(name, wait):
    fill_in(756, 1155, name, wait=1)
    click(1527, 1155, wait)


def go_to(frame):
    fill_in(1067, 1102, str(frame))


def key_influence(value):
    fill_in(*INFLUENCE, str(value), wait=8)
    hover(*INFLUENCE)
    press("i", wait=8)


def keep(name):
    picture().crop((0, 82, 1322, 1178)).resize((992, 822)).quantize(256, Image.Quantize.FASTOCTREE).save(
        pictures / f"tutorial-{name}.png", optimize=True
    )


install(blender, package)
subprocess.run([blender, "-b", "--python-expr", GENERATE], check=True)
with window(blender, 1600, 1200, clips / "rig.blend"):
    hover(*VIEWPORT)
    press("n")
    click(1309, 265, wait=2)  # the tab

    click(1163, 174, wait=4)  # Load Motion onto Character
    choose(2, wait=8)
    click(*TOOLS)
    click(*PREVIEW)
    click(1163, 558, wait=4)  # Manikin
    click(*PREVIEW)

    click(*JOINS)
    for row in (0, 3):
        click(1216, 760, wait=3)  # File
        choose(row, wait=3)
        click(1105, 786, wait=10)  # Transition
    click(*JOINS)
    click(*TOOLS)
    go_to(82)
    keep("joins")

    click(1085, 325, wait=10)  # Sad
    go_to(93)
    key_influence(0)
    go_to(117)
    key_influence(1)
    keep("fade")

    go_to(147)
    click(*TOOLS)
    click(*CLEAN_UP)
    click(1163, 740, wait=3)  # Pin
    fill_in(1094, 863, "171")
    click(1110, 1027, wait=10)
    click(*CLEAN_UP)
    click(*TOOLS)

    hover(*VIEWPORT)
    press("ctrl+Tab", wait=2)
    press("alt+a")
    click(*HEAD, wait=2)
    hover(*TIMELINE)
    press("alt+a")
    drag((689, 1162), (865, 1143))
    press("Delete", wait=2)
    hover(*VIEWPORT)
    write("rxx-35")
    press("Return")
    press("i", wait=3)

    drag(AMOUNT, (AMOUNT[0] - 72, AMOUNT[1]), wait=20)
    keep("stack")

    hover(*VIEWPORT)
    press("ctrl+shift+s", wait=3)
    name_file("shot.blend", wait=4)
    hover(*VIEWPORT)
    press("ctrl+o", wait=3)
    name_file("shot.blend", wait=6)
    fill_in(*AMOUNT, "0.8", wait=12)

    click(*TOOLS)
    click(*FILES)
    click(1163, 845, wait=3)  # Export Motion
    name_file("shot.glb", wait=20)
assert (clips / "shot.glb").exists(), "A click has missed"
