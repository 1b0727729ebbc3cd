"""Follow and Adapt on real takes and rigs. Usage: staging.py [curve] [turns] [skin] [large]"""

import sys
import time

import bpy
import numpy as np
from common import DATA

from motion_style import api
from motion_style.bridge.edit import running
from motion_style.core.analysis import signals
from motion_style.core.clip.kinematics import placement
from motion_style.core.formats import files
from motion_style.core.maths.filters import derivative, smooth

from support import scene_sets, stages

WALKS_AND_JOGS = sorted(DATA.glob("turns/16_*.amc"))
RIGS = [None, "rigs/threejs/Soldier.glb", "more-assets/ue5_body.glb", "game-assets/mannequiny.glb"]
parts = sys.argv[1:] or ["curve", "turns", "skin", "large"]


def leans(motion):
    """At each frame: the sideways acceleration in g, the rate of turn, the lean of legs and trunk, the hips' lead."""
    clip = motion.performance()

    def slow(values):
        return smooth(values, 0.35, clip.rate, mirrored=True)

    hips = stages.hips(clip)
    velocity = derivative(smooth(hips[:, :2], 0.35, clip.rate), clip.rate)
    heading = np.unwrap(np.arctan2(velocity[:, 0], -velocity[:, 1]))
    turning, left = derivative(heading, clip.rate), np.column_stack([np.cos(heading), np.sin(heading)])
    lines = hips - stages.feet(clip)[:, :, 0].mean(axis=1), placement(clip, clip.skeleton.roles.head).position - hips
    tips = [slow(np.arctan2((line[:, :2] * left).sum(axis=1), line[:, 2])) for line in lines]
    lead = slow(np.angle(np.exp(1j * (signals.heading(clip) - heading))))
    margin = round(clip.rate / 3)
    return np.column_stack([turning * np.linalg.norm(velocity, axis=1) / 9.81, turning, *tips, lead])[margin:-margin]


def timed(work, *arguments, **settings):
    running.MEMORY.clear()
    start = time.perf_counter()
    work(*arguments, **settings)
    return time.perf_counter() - start


def on_rig(name, take):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.render.fps = 30
    rig = api.import_motion(DATA / name).rig if name else api.add_sample("wave")
    bpy.context.scene.render.fps = 30
    api.load_motion(take, rig)
    return rig


curve = stages.s_curve()
follow = f"follow path={stages.curve_file(curve)}"
if "curve" in parts:
    for later in ([], ["preset name=Old"], ["child age=7"]):
        rows = []
        for path in WALKS_AND_JOGS:
            source = files.read(path)
            result, plain = stages.staged(source, follow, *later), stages.staged(source, *later).motion
            steps = np.median(stages.step_lengths(result.motion)) / np.median(stages.step_lengths(plain))
            rows.append(
                [*(100 * np.array([*stages.off_the_curve(result.motion, curve), stages.skate(result.motion)])), steps]
            )
            print(
                f"  {path.stem:24}",
                np.round(rows[-1], 2),
                *(note.text for note in result.notes if note.kind.name == "WARNING"),
            )
        most, least = np.max(rows, axis=0), np.min(rows, axis=0)
        print("{}: off {:.1f} cm, end {:.1f} cm, skate {:.1f} cm/s".format(later, *most), end=", ")
        print(f"steps {least[3]:.2f} to {most[3]:.2f}")
if "turns" in parts:
    real = [files.read(path) for path in WALKS_AND_JOGS if "stop" not in path.name]
    for name, clips in (("captured", real), ("followed", [stages.staged(source, follow) for source in real])):
        sideways, turning, legs, trunk, lead = np.vstack([leans(source.motion) for source in clips]).T
        gains = [np.polyfit(*pair, 1)[0] for pair in ((sideways, legs), (sideways, trunk), (turning, lead))]
        print("{}: legs lean {:.2f} and the trunk {:.2f} rad for one g. The hips lead by {:.2f} s".format(name, *gains))
if "skin" in parts:
    sets = {"hills": stages.terrain(), "up": stages.stairs(), "down": stages.stairs(-stages.RISE)}
    for name in RIGS:
        for label, shape in sets.items():
            found = []
            for take, later in (("16_15_walk", None), ("16_15_walk", "child"), ("16_35_jog", None)):
                rig = on_rig(name, DATA / f"turns/{take}.amc")
                ground = scene_sets.mesh("Ground", *shape)
                api.apply(
                    "follow",
                    rig,
                    path=scene_sets.curve("Path", curve if label == "hills" else [(0, 0, 0), (0, -7, 0)]).name,
                )
                notes = api.apply("adapt", rig, to="Ground").notes
                notes = api.apply(later, rig).notes if later else notes
                found.append(scene_sets.hover_and_depth(rig, ground))
                print(*(f"    {note}\n" for note in notes if " frames in" in note), end="")
            print(
                f"{name or 'sample'}, {label}: hover and depth in cm",
                np.round(100 * np.array(found), 1).tolist(),
                flush=True,
            )
if "large" in parts:
    for cells in (71, 708):
        rig = on_rig(None, DATA / "turns/16_15_walk.amc")
        scene_sets.mesh("Ground", *stages.terrain(cells=cells))
        api.apply("follow", rig, path=scene_sets.curve("Path", curve).name)
        first = timed(api.apply, "adapt", rig, to="Ground")
        change = min(timed(api.adjust, 1, rig, lean=lean) for lean in (0.5, 1.5, 2))
        again = timed(api.refresh, rig)
        print(f"{2 * cells**2:,} triangles: at first {first:.2f} s, a change {change:.2f} s, Refresh {again:.2f} s")
