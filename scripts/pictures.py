"""Render the manual's pictures from the sample character. Usage: pictures.py FOLDER"""

import sys
from pathlib import Path

import bpy

from motion_style import api

folder = Path(sys.argv[1]).absolute()


def sample(clip):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.render.fps = 30
    return api.add_sample(clip)


sample("wave")
api.apply("scale")
api.compare()
api.render(folder / "child.png", size=(880, 420), time=1.45)
