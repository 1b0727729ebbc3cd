"""Whole operators beside Blender's own tools, on a real take repeated to 10,000 frames. Usage: speed.py [PART...]"""

import resource
import subprocess
import sys
import time
import tracemalloc
from dataclasses import replace
from functools import partial
from pathlib import Path

import bpy
import numpy as np
from common import DATA, SCRATCH

import motion_style
from motion_style import api
from motion_style.bridge.data import keys
from motion_style.bridge.data.tracks import track_of
from motion_style.bridge.edit import running
from motion_style.core.clip import cycles
from motion_style.core.formats import files
from motion_style.core.recipes import runner
from motion_style.core.recipes.step import Step, words_of

JOG = "rigs/mixamo/Jog.fbx"
KARATE = "cmu/bvh-daz-karate/martial_10.bvh"
LONG = ["scale", "denoise", "scale_bands", "lock_feet", "emphasize"]
# A step, its slider, and the values between which that is dragged.
SLIDERS = [
    ("scale", "height", 1.0, 1.5),
    ("retime speed=2", "speed", 0.6, 1.6),
    ("trim start=1", "start", 0.3, 1.2),
    ("denoise", "cutoff", 3, 6),
    ("scale_bands", "gains", [1.2] * 6, [1.8] * 6),
    ("emphasize", "strength", 0.6, 1.4),
    ("lock_feet", "ease", 0.1, 0.4),
    ("pin start=1 end=1.2", "end", 1.3, 1.6),
    ("mark_contacts state=planted start=1 end=2", "end", 2.2, 3),
    ("posture lean=10", "lean", 5, 20),
    ("limp", "amount", 0.4, 1.2),
    ("vary", "amount", 0.4, 1.2),
    ("loop", "longest", 1.2, 4),
    ("fix_physics", "amount", 0.3, 0.9),
    ("simulate", "stiffness", 0.3, 2),
    ("child", "age", 5, 9),
    ("expressivity spatial=0.5", "spatial", 0.2, 0.8),
    # The slowest of the settings that are folded away.
    ("simulate load=10", "load", 5, 25),
    ("expressivity power=0.5", "power", 0.2, 0.8),
    ("vary clearance=0.05", "clearance", 0.02, 0.09),
    *((f"preset name={name}", "amount", 0.4, 1.2) for name in api.preset_names()),
]
parts = sys.argv[1:] or ["long", "karate", "import", "sliders", "growth", "memory"]


def timed(work, prepare=lambda: None, tries=3):
    best = np.inf
    for _ in range(tries):
        prepare()
        running.MEMORY.clear()  # or each try after the first would only fetch the result
        start = time.perf_counter()
        work()
        best = min(best, time.perf_counter() - start)
    return best


def empty_scene(fps=30):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.render.fps = fps


def by_blender(path):
    bpy.ops.import_anim.bvh(filepath=str(path), global_scale=0.01)


def repeated(take, frames, fps, importer):
    """Each curve with its values, on the rig without its mesh."""
    empty_scene(fps)
    importer(DATA / take)
    rig = bpy.context.object
    bpy.data.batch_remove([obj for obj in bpy.data.objects if obj != rig])
    for curve in track_of(rig.animation_data).curves:
        cycle = np.array([curve.evaluate(frame) for frame in range(*map(round, rig.animation_data.action.frame_range))])
        yield curve, np.resize(cycle, frames)


def save_take(frames, take=JOG, fps=30, importer=api.import_motion):
    for curve, values in list(repeated(take, frames, fps, importer)):
        keys.bake(curve, np.arange(1.0, frames + 1), values)
    bpy.ops.wm.save_as_mainfile(filepath=(path := str(Path(SCRATCH.name, "take.blend"))), compress=False)
    print(
        f"{frames} frames, {len(bpy.context.object.pose.bones)} bones, "
        f"{len(track_of(bpy.context.object.animation_data).curves)} curves"
    )
    return lambda: bpy.ops.wm.open_mainfile(filepath=path)


def operator(text):
    step = Step.parse(text)
    given = {name: step.values()[name] for name in (pair.split("=")[0] for pair in text.split()[1:])}
    return lambda: getattr(bpy.ops.motion_style, step.effect.name)(**given)


def butterworth():
    window = bpy.context.window_manager.windows[0]
    area = window.screen.areas[0]
    area.type = "GRAPH_EDITOR"
    area.spaces.active.dopesheet.show_only_selected = False
    with bpy.context.temp_override(window=window, area=area, region=area.regions[-1]):
        bpy.ops.graph.butterworth_smooth()


def rewrite():
    for curve in track_of(bpy.context.object.animation_data).curves:
        points = keys.read(curve, ["co"])
        points["co"][:, 1] += 1e-3
        keys.write(curve, points)
        curve.update()


def redo(work):
    def cycle():
        bpy.ops.ed.undo()
        work()
        bpy.ops.ed.undo_push()

    return timed(cycle, tries=5)


def slider(reopen, text, name, low, high):
    """The bare cycle, a drag's first change and its usual one, and an exact change with its undo step."""
    reopen()
    bpy.ops.ed.undo_push(), bpy.ops.ed.undo_push()
    bare = redo(rewrite)
    reopen()
    effect, settings = words_of(text)
    api.apply(effect, **settings)
    values = iter(np.random.default_rng(0).permutation(np.linspace(low, high, 11)).tolist())
    with api.dragging() as drag:
        first, *later = (timed(lambda: drag.adjust(0, **{name: next(values)}), tries=1) for _ in range(6))
    exact = timed(lambda: (api.adjust(0, **{name: next(values)}), bpy.ops.ed.undo_push()), tries=5)
    return bare, first, np.median(later), exact


def cmu_walk(frames):
    source = files.read(DATA / "cmu/bvh/02_01.bvh")
    cycle = runner.run_on_file(source, [Step.parse("loop")]).motion
    return replace(source, motion=cycles.continued(cycle, "repeats", 0, frames - len(cycle)).as_one_off())


if "memory" in parts:  # first, because Linux counts this process's peak so far as the child's
    files.write(path := Path(SCRATCH.name, "long.bvh"), files.read(DATA / KARATE))
    header, _, rest = path.read_text().partition("Frames:")
    _, frame_time, *rows = rest.strip().splitlines()
    with path.open("w") as file:
        print(f"{header}Frames: 72000", frame_time, *np.resize(np.array(rows, object), 72_000), sep="\n", file=file)
    command = ["apply", path, "-o", path.with_stem("sad"), "--step", "preset name=Sad"]
    subprocess.run([sys.executable, "-m", "motion_style", *command], check=True)
    print(f"Sad on ten minutes at 120 fps: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MB")
motion_style.register()
if "long" in parts:
    reopen = save_take(10_000)
    print(f"Blender's Butterworth smooth: {(own := timed(butterworth, reopen)):.2f} s")
    for text in LONG:
        print(f"  {text}: {(ours := timed(operator(text), reopen)):.2f} s, × {ours / own:.1f}", flush=True)
if "karate" in parts:
    for fps, importer in ((120, api.import_motion), (30, by_blender)):
        reopen = save_take(10_000, KARATE, fps, importer)
        own, ours = timed(butterworth, reopen), timed(operator("emphasize"), reopen)
        print(f"{fps} fps: Butterworth smooth {own:.2f} s, emphasize {ours:.2f} s, × {ours / own:.1f}", flush=True)
        for name in ("Sad", "Child", "Cartoon"):
            ours = timed(partial(bpy.ops.motion_style.apply_preset, name=name), reopen)
            print(f"  {name}: {ours:.2f} s, × {ours / own:.1f}", flush=True)
if "import" in parts:
    files.write(path := Path(SCRATCH.name, "long.bvh"), cmu_walk(10_000))
    own = timed(lambda: bpy.ops.import_anim.bvh(filepath=str(path)), empty_scene, tries=1)
    ours = timed(lambda: bpy.ops.motion_style.import_motion(filepath=str(path)), empty_scene)
    print(f"BVH import: Blender's {own:.2f} s, ours {ours:.2f} s, {own / ours:.1f} times as fast")
if "sliders" in parts:
    reopen = save_take(300)
    for row in SLIDERS:
        bare, *ours = slider(reopen, *row)
        first, dragged, exact = np.divide(ours, bare)
        print(f"  {row[0]}: bare {bare:.3f} s, dragged × {dragged:.1f} (first × {first:.1f}), exact × {exact:.1f}")
if "growth" in parts:
    for text in ("scale", "denoise", "lock_feet", "emphasize"):
        costs = []
        for source in (cmu_walk(10_000), cmu_walk(100_000)):
            tracemalloc.start()
            seconds = timed(lambda: runner.run_on_file(source, [Step.parse(text)]), tries=1 + 4 * (text == "scale"))  # noqa: B023
            costs.append((seconds, tracemalloc.get_traced_memory()[1]))
            tracemalloc.stop()
        print(f"100,000 frames against 10,000, {text}: time and memory ×", np.divide(*costs[::-1]).round(1), flush=True)
motion_style.unregister()
