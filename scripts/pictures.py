"""Render the manual's pictures from the sample character. Usage: pictures.py FOLDER [NAME...]"""

import sys
import tempfile
from pathlib import Path

import bpy

from motion_style import api
from motion_style.panels.presets import ORDER

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from support import clips

folder, wanted = Path(sys.argv[1]).absolute(), sys.argv[2:]
scratch = tempfile.TemporaryDirectory()


def reference(name, step, **turns):
    return str(clips.bvh(Path(scratch.name, f"{name}.bvh"), clips.run(clips.styled(clips.clip(), **turns), step)))


sad = reference(
    "sad", "scale_bands gains=1,0.4,0.6,0.6,1,1 part=upper_body", Spine=[16, 0, 0], Chest=[10, 0, 0], Head=[22, 0, 0]
)
bold = reference(
    "bold",
    "scale_bands gains=1,2.2,2,1.5,1,1 part=upper_body",
    Chest=[-12, 0, 0],
    UpperArm_L=[0, -22, 0],
    UpperArm_R=[0, 22, 0],
)
quick = reference("quick", "retime speed=1.7")

# name: clip, moment, trails, effect and settings
PICTURES = {
    "child": ("wave", 1.45, False, "child", {}),
    "align": ("walk", 0.55, True, "align_time", {"to": quick, "start": 0.01}),
    "blend": ("walk", 1.1, False, "blend", {"clips": [sad], "weights": [0.6]}),
    "transfer": ("wave", 1.45, False, "transfer_style", {"neutral": reference("plain", "trim"), "styled": sad}),
    "synthesize": ("walk", 1.1, False, "synthesize", {"clips": [sad, bold], "amounts": [-1.2]}),
    "bands": ("walk", 1.1, True, "scale_bands", {"gains": [1, 2, 1.8, 1.5, 1, 1]}),
    "emphasize": ("jump", 0.7, False, "emphasize", {"squash": 1}),
    "expressivity": ("wave", 1.45, True, "expressivity", {"spatial": 0.8, "temporal": 1, "keep_length": True}),
    "overlay": ("walk", 1.45, False, "overlay", {"source": "Wave"}),
    "swap": ("walk", 1.1, False, "swap_joints", {"source": bold, "part": "arms"}),
}

for name, (clip, moment, trails, effect, settings) in PICTURES.items():
    if name in wanted or not wanted:
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.context.scene.render.fps = 30
        api.add_sample(clip)
        api.apply(effect, **settings)
        api.compare()
        api.render(
            folder / f"{name}.png", size=(880, 420) if name == "child" else (640, 320), time=moment, trails=trails
        )

if "presets" in wanted or not wanted:
    from PIL import Image, ImageDraw

    names = ["", *ORDER]
    sheet = Image.new("RGB", (5 * 240, 3 * 300), "white")
    for index, name in enumerate(names):
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.context.scene.render.fps = 30
        rig = api.add_sample("jump" if name in ("Cartoon", "Snappy") else "walk")
        if name:
            api.apply_preset(name)
        if name in ORDER[:4]:  # a size shows only beside the original
            api.compare()
        moment = {"Cartoon": 0.42, "Snappy": 0.28}.get(name, 0.49) * api.inspect()["duration"]
        api.render(tile := Path(scratch.name, "tile.png"), size=(240, 300), time=moment)
        ImageDraw.Draw(picture := Image.open(tile)).text((8, 6), name or "Plain", "black", font_size=18)
        sheet.paste(picture, (index % 5 * 240, index // 5 * 300))
    sheet.save(folder / "presets.png", optimize=True)
