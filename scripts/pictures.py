"""Render the manual's pictures from the sample character. Usage: pictures.py FOLDER [NAME...]"""

import sys
import tempfile
from pathlib import Path

import bpy
from mathutils import Matrix
from PIL import Image, ImageDraw

from motion_style import api
from motion_style.core.recipes import presets, runner

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from support import acts, clips, handling, resting
from support.geometry import UP

folder, wanted = Path(sys.argv[1]).absolute(), sys.argv[2:]
scratch = tempfile.TemporaryDirectory()


def reference(name, step, **turns):
    return str(clips.bvh(Path(scratch.name, f"{name}.bvh"), clips.run(clips.styled(clips.clip(), **turns), step)))


def tile(title, size, moment, look="manikin"):
    api.render(path := Path(scratch.name, "tile.png"), size=size, time=moment, look=look)
    ImageDraw.Draw(picture := Image.open(path)).text((8, 6), title, "black", font_size=18)
    return picture


def add_stool(rig):
    """It hangs from the rig, so that a render of the skin shows it."""
    seat = rig.matrix_world @ rig.pose.bones["Hips"].head
    height = seat.z - 0.13
    bpy.ops.mesh.primitive_cylinder_add(radius=0.2, depth=height, location=(seat.x, seat.y, height / 2))
    stool = bpy.context.object
    stool.parent = rig
    stool.matrix_parent_inverse = rig.matrix_world.inverted()
    bpy.context.view_layer.objects.active = rig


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


def animation(name, shots):
    """Each preset on a clip of the sample, beside its original."""
    frames = []
    for preset, clip in shots:
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.context.scene.render.fps = 30
        api.add_sample(clip)
        api.apply_preset(preset)
        api.compare()
        for frame in range(round(min(api.inspect()["duration"], 3) * 20)):
            frames.append(tile(preset, (480, 300), frame / 20).convert("RGB"))
    palette = frames[0].quantize(48)
    first, *others = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(folder / f"{name}.gif", save_all=True, append_images=others, duration=50, loop=0, optimize=True)


if "overview" in wanted or not wanted:
    animation("overview", [("Child", "walk"), ("Sad", "walk"), ("Cartoon", "jump")])

if "cartoon" in wanted or not wanted:
    animation("cartoon", [("Cartoon", "jump"), ("Cartoon", "kick")])

if "seat" in wanted or not wanted:
    stoop = {"lean": 15, "slouch": 25, "head_pitch": 25}
    titles = {"Seated": None, "Stooped, Keep Body Whole off": False, "Stooped": True}
    seated = clips.bvh(Path(scratch.name, "seated.bvh"), resting.seated_with_hands_on_thighs())
    sheet = Image.new("RGB", (3 * 300, 340))
    for index, (title, keep_body) in enumerate(titles.items()):
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.context.scene.render.fps = 30
        rig = api.add_sample("wave")
        api.apply("retarget", api.import_motion(seated).rig, character=rig.name)
        if keep_body is not None:
            api.apply("posture", rig, keep_body=keep_body, **stoop)
        add_stool(rig)
        sheet.paste(tile(title, (300, 340), 1, "skin"), (index * 300, 0))
    sheet.save(folder / "seat.png", optimize=True)


def strips(name, rows, moments):
    """A row of frames for each title and clip."""
    sheet = Image.new("RGB", (len(moments) * 150, len(rows) * 230))
    for row, (title, motion) in enumerate(rows.items()):
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.context.scene.render.fps = 30
        api.import_motion(clips.bvh(Path(scratch.name, "strip.bvh"), motion))
        for column, moment in enumerate(moments):
            sheet.paste(tile("" if column else title, (150, 230), moment), (column * 150, row * 230))
    sheet.save(folder / f"{name}.png", optimize=True)


if "stop" in wanted or not wanted:
    hurrying = clips.run(clips.clip(), "posture stride=1.25", "retime speed=1.4")
    joined = clips.edit(hurrying, "transition to=wave", wave=clips.clip("wave"))
    strips("stop", {"": joined.motion}, [joined.joins[0].at - 1.75 + 0.35 * step for step in range(7)])

if "behaviour" in wanted or not wanted:
    moods = {name: presets.find(name).applied(keep_timing=True) for name in ("Sad", "Tired", "Drunk")}
    idles = {name: runner.run(steps, acts.standing(3.6), {}).motion for name, steps in moods.items()}
    strips("behaviour", idles, [0.45 * step for step in range(8)])

if "loose" in wanted or not wanted:
    still = acts.standing(2)
    out = acts.ramp(still, 0.6, 0.8) - acts.ramp(still, 0.9, 1.2)
    punch = acts.with_arms_forward(still, 15 + 55 * out, "R")
    punch = acts.turned(acts.turned(punch, "Forearm.R", UP, 110 * (1 - out)), "Forearm.L", -UP, 120)
    punch = acts.turned(punch, "Spine", UP, 30 * out)
    loose = clips.run(punch, "simulate stiffness=0.1 damping=0.5")
    strips("loose", {"Keyed": punch, "Loose": loose}, [0.6 + 0.133 * step for step in range(7)])

if "load" in wanted or not wanted:
    loaded = clips.run(clips.clip(), "simulate load=15")
    strips("load", {"Plain": clips.clip(), "15 kg": loaded}, [1.1 + 0.16 * step for step in range(7)])


def add_pole(rig):
    """Through both palms, on the right hand."""
    bpy.context.scene.frame_set(20)
    left, right = (rig.matrix_world @ rig.pose.bones[f"Hand.{side}"].center for side in "LR")
    along = (left - right).normalized()
    bpy.ops.mesh.primitive_cylinder_add(radius=0.018, depth=1.3, location=right + 0.25 * along)
    pole = bpy.context.object
    pole.rotation_euler = along.to_track_quat("Z").to_euler()
    hand = rig.pose.bones["Hand.R"]
    pole.parent, pole.parent_type, pole.parent_bone = rig, "BONE", hand.name
    pole.matrix_parent_inverse = (rig.matrix_world @ hand.matrix @ Matrix.Translation((0, hand.length, 0))).inverted()
    bpy.context.view_layer.objects.active = rig


if "hands" in wanted or not wanted:
    carrying = clips.bvh(
        Path(scratch.name, "carrying.bvh"), handling.from_chest(acts.walk(3), L=[0.2, -0.3, 0], R=[-0.1, -0.3, -0.2])
    )
    sheet = Image.new("RGB", (3 * 300, 340))
    for index, preset in enumerate(("", "Old", "Child")):
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.context.scene.render.fps = 30
        rig = api.add_sample("wave")
        api.apply("retarget", api.import_motion(carrying).rig, character=rig.name)
        add_pole(rig)
        if preset:
            api.apply_preset(preset, rig)
        sheet.paste(tile(preset or "Plain", (300, 340), 1, "skin"), (index * 300, 0))
    sheet.save(folder / "hands.png", optimize=True)
