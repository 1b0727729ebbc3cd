"""Take the manual's screenshots of the sidebar, at 1280 × 800. The clicks suit Blender 4.3's default layout.

Usage: screenshots.py BLENDER ZIP FOLDER.
"""

import sys
from pathlib import Path

from real_window import click, fill_in, install, picture, press, window, write

blender, package, folder = sys.argv[1], sys.argv[2], Path(sys.argv[3])
TAB, SAMPLE = (1041, 220), (900, 190)
CHILD, SAD, ALL_PRESETS, ADD_STEP = (812, 282), (870, 282), (900, 303), (900, 328)
ACTION, COMPARE, SIXTH_SLIDER = (900, 180), (830, 473), (900, 533)

SETUP = """
import bpy
bpy.data.batch_remove(bpy.data.objects)
area = next(area for area in bpy.context.window_manager.windows[0].screen.areas if area.type == "VIEW_3D")
area.spaces.active.show_region_ui = True
area.spaces.active.region_3d.view_location, area.spaces.active.region_3d.view_distance = (0, 0.4, 0.7), 4.5
"""


def keep(name, box=(0, 26, 1054, 716), **options):
    picture(**options).crop(box).save(folder / f"{name}.png", optimize=True)


install(blender, package)
with window(blender, 1280, 800, "--python-expr", SETUP):
    click(*TAB)
    click(*SAMPLE, wait=4)
    for place in (CHILD, SAD):
        click(*place, wait=5)
    click(*COMPARE, wait=4)
    keep("panel")
    click(*ALL_PRESETS)
    keep("gallery", (610, 255, 1190, 700), pointer=None)
    press("Escape")
    click(*ACTION, wait=2)
    write("Jump")
    press("Return", wait=3)
    click(*SAD, wait=5)
    for words in ("lock feet", "mirror", "limp", "denoise", "retime"):
        click(*ADD_STEP)
        write(words)
        press("Return", wait=5)
    fill_in(*SIXTH_SLIDER, "0.4", wait=8)
    keep("warning", (776, 80, 1054, 716))
