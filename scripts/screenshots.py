"""Take the manual's screenshots of the sidebar. The clicks suit Blender 4.3's default layout.

Usage: screenshots.py BLENDER ZIP FOLDER.
"""

import sys
from itertools import pairwise
from pathlib import Path

from PIL import Image
from real_window import click, install, picture, window

blender, package, folder = sys.argv[1], sys.argv[2], Path(sys.argv[3])
WIDTH, TAB, SAMPLE, MAKE_CHILD, COMPARE = 1400, (1142, 220), (1000, 185), (950, 232), (940, 262)

SETUP = """
import bpy
bpy.data.batch_remove(bpy.data.objects)
area = next(area for area in bpy.context.window_manager.windows[0].screen.areas if area.type == "VIEW_3D")
area.spaces.active.show_region_ui = True
area.spaces.active.region_3d.view_location, area.spaces.active.region_3d.view_distance = (0, 0.2, 0.7), 5
"""
OPEN_ALL = """
from bl_ext.user_default.motion_style import panels, registration
registration.unregister()
for panel in panels.CLASSES:
    if issubclass(panel, bpy.types.Panel):
        panel.bl_options = set()
registration.register()
bpy.ops.motion_style.add_sample(clip="WAVE")
bpy.app.timers.register(lambda: bpy.ops.motion_style.check_quality() and None, first_interval=2)
"""

install(blender, package)
with window(blender, WIDTH, 1000, "--python-expr", SETUP):
    for place in (TAB, SAMPLE, MAKE_CHILD, COMPARE):
        click(*place, wait=4)
    picture().crop((0, 26, 1156, 908)).save(folder / "panel.png", optimize=True)

with window(blender, WIDTH, 3000, "--python-expr", SETUP + OPEN_ALL):
    click(TAB[0], 270, wait=3)
    sidebar, cuts = picture(), (520, 1137, 1728, 2352)
    sheet = Image.new("RGB", (3 * 256, 624), (61, 61, 61))
    for column, (top, bottom) in enumerate(pairwise(cuts)):
        sheet.paste(sidebar.crop((872, top, 1128, bottom)), (256 * column, 0))
    sheet.save(folder / "sub-panels.png", optimize=True)
