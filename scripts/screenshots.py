"""Drive a real Blender window, from installing the zip on, and take the manual's screenshots.

Usage: screenshots.py BLENDER ZIP FOLDER. Needs Xvfb, xdotool and Pillow. The clicks suit Blender's default layout.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

from PIL import Image, ImageGrab

blender, package, folder = sys.argv[1], sys.argv[2], Path(sys.argv[3])
scratch = tempfile.TemporaryDirectory()
os.environ |= {"BLENDER_USER_RESOURCES": scratch.name, "MOTION_STYLE_PRESETS": scratch.name, "DISPLAY": ":78"}
WIDTH, TAB, SAMPLE, FIRST_BUTTON = 1400, (1142, 220), (1000, 185), (1000, 211)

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


@contextmanager
def window(height, setup):
    screen = subprocess.Popen(["Xvfb", ":78", "-screen", "0", f"{WIDTH}x{height}x24", "-nolisten", "tcp"])
    time.sleep(2)
    program = subprocess.Popen(
        [blender, "--window-geometry", "0", "0", str(WIDTH), str(height), "--python-expr", setup]
    )
    time.sleep(14)
    try:
        yield
    finally:
        for process in (program, screen):
            process.terminate()
            process.wait()


def click(x, y):
    subprocess.run(
        f"xdotool mousemove {x - 3} {y} sleep .3 mousemove {x} {y} sleep .4 click 1 mousemove 300 300".split(),
        check=True,
    )
    time.sleep(3)


subprocess.run([blender, "-c", "extension", "install-file", "-r", "user_default", "-e", package], check=True)
no_splash = "import bpy; bpy.context.preferences.view.show_splash = False; bpy.ops.wm.save_userpref()"
subprocess.run([blender, "-b", "--python-expr", no_splash], check=True)

with window(1000, SETUP):
    for place in (TAB, SAMPLE, FIRST_BUTTON, (940, 241)):  # the last is Compare
        click(*place)
    ImageGrab.grab(xdisplay=":78").crop((0, 26, 1156, 908)).save(folder / "panel.png", optimize=True)

with window(2600, SETUP + OPEN_ALL):
    click(TAB[0], 270)
    sidebar, cuts = ImageGrab.grab(xdisplay=":78"), (558, 1175, 1724, 2170)
    sheet = Image.new("RGB", (3 * 256, 620), (61, 61, 61))
    for column, (top, bottom) in enumerate(pairwise(cuts)):
        sheet.paste(sidebar.crop((872, top, 1128, bottom)), (256 * column, 0))
    sheet.save(folder / "sub-panels.png", optimize=True)
