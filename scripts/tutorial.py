"""Make the tutorial's shot by clicking, and take its screenshots. The places suit Blender 4.3's default layout.

Usage: tutorial.py BLENDER ZIP SCENE PICTURES. The shot is saved as SCENE, a .blend file.
"""

import sys
from pathlib import Path

from PIL import Image
from real_window import click, ctrl_click, fill_in, hover, install, picture, press, window, write

blender, package = sys.argv[1:3]
scene, pictures = (Path(word).absolute() for word in sys.argv[3:5])

EMPTY_SCENE = f"""
import bpy
from mathutils import Euler
bpy.data.batch_remove(bpy.data.objects)
view = next(area for area in bpy.data.screens["Layout"].areas if area.type == "VIEW_3D").spaces.active
view.region_3d.view_location, view.region_3d.view_distance = (1.2, -4.6, 0.5), 9
view.region_3d.view_rotation = Euler((1.25, 0, 1.75)).to_quaternion()
bpy.ops.wm.save_as_mainfile(filepath={str(scene)!r})
"""
VIEWPORT = (500, 250)
CHILD, PARENT, MARK = ((1426, y) for y in (108, 129, 192))  # in the Outliner
BENCH, GROUND, PATH = ((1402, y) for y in (150, 213, 234))
CHILD_PRESET, SAD, ADD_STEP, FIRST_SLIDER = (1080, 282), (1140, 282), (1170, 328), (1170, 388)


def add_character(button, name):
    click(*button, wait=7)
    click(1164, 180, wait=2)  # the action's name
    write("Sit")
    press("Return", wait=3)
    hover(*VIEWPORT)
    press("F2")
    press("ctrl+a")
    write(name)
    press("Return")


def move_along_x(metres):
    hover(*VIEWPORT)
    write(f"gx{metres}")
    press("Return")


def select(first, *more):
    hover(*VIEWPORT)
    press("alt+a")
    click(*first)
    for row in more:
        ctrl_click(*row, wait=2.5)


def go_to(frame):
    fill_in(1067, 1102, str(frame))


def keep(name):
    picture().crop((0, 82, 1322, 1178)).resize((992, 822)).quantize(256, Image.Quantize.FASTOCTREE).save(
        pictures / f"tutorial-{name}.png", optimize=True
    )


install(blender, package)
with window(blender, 1600, 1200, "--python-expr", EMPTY_SCENE):
    hover(*VIEWPORT)
    press("n")
    click(1309, 218, wait=2)  # the tab

    click(1170, 210, wait=3)  # Sample Set
    add_character((1170, 190), "Parent")
    click(1412, 150)  # Ground
    add_character((1170, 205), "Child")
    move_along_x(1)
    click(*CHILD_PRESET, wait=8)
    fill_in(*FIRST_SLIDER, "6", wait=8)  # Age

    click(1355, 150)  # opens the bench's row
    for rows, step in (
        ((PATH, MARK, PARENT), "scene follow"),
        ((GROUND, BENCH, PARENT), "adapt"),
        ((PARENT, CHILD), "scene follow"),
        ((GROUND, BENCH, CHILD), "adapt"),
        ((PARENT, CHILD), "hold hands"),
        ((), "look at"),
    ):
        if rows:
            select(*rows)
        click(*ADD_STEP)
        write(step)
        press("Return", wait=12)
    go_to(100)
    keep("walk")

    select(PARENT)
    click(*SAD, wait=12)
    select(BENCH)
    move_along_x(0.5)
    select(PARENT)
    click(1232, 388, wait=30)  # Refresh
    go_to(500)
    keep("bench")
    press("ctrl+s", wait=4)
