"""What replaying and restoring cost, and how near Blender's result is to a file's. Usage: history.py [PART...]"""

import sys
import time
from itertools import cycle

import bpy
import numpy as np
from common import DATA

from motion_style import api
from motion_style.bridge.data.tracks import play, tracks_in
from motion_style.core.recipes import recipe
from motion_style.core.recipes.step import Step

parts = sys.argv[1:] or ["replay", "restore", "both"]
BEFORE = {
    "loop, child, lock_feet, denoise": ["loop", "child age=5", "lock_feet", "denoise"],
    "the same with three cycles": ["loop repeats=3", "child age=5", "lock_feet", "denoise"],
    "denoise, posture, emphasize, lock_feet": ["denoise", "posture slouch=10", "emphasize", "lock_feet"],
}
LAST = {
    "posture": ("lean", 10, 15),
    "emphasize": ("strength", 1, 1.5),
    "retime": ("speed", 0.8, 0.9),
    "scale": ("height", 1.3, 1.4),
}
RECIPES = [
    ["loop", "child age=5", "lock_feet"],
    ["trim start=0.2", "emphasize", "denoise"],
    ["posture lean=10 tempo=0.8 stride=0.8", "fix_physics"],
    [f"transition to={DATA / 'xia/neutral_01_000.bvh'}", "scale_bands"],
    ["retime speed=0.6"],
    ["scale height=1.2", "trim start=0.21"],
]
CLIPS = ["cmu/bvh/02_01.bvh", "cmu/asf-amc/02_03.amc", "xia/neutral_16_000.bvh"]
CLIPS += ["bandai-namco/dataset-1_walk_normal_001.bvh"]


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def change_last(texts, effect):
    """Each change is to a value that was not run before."""
    setting, low, high = LAST[effect]
    bpy.ops.wm.read_homefile(use_empty=True)
    api.import_motion(DATA / "cmu/bvh/02_01.bvh", use_file_rate=True)
    api.apply_recipe(recipe.to_data(map(Step.parse, [*texts, f"{effect} {setting}={low}"])))
    values = cycle(low + (high - low) * (share + 1) / 7 for share in range(7))
    return min(seconds(lambda: api.adjust(len(texts), **{setting: next(values)})) for _ in range(7))


def restore_all(count):
    bpy.ops.wm.read_homefile(use_empty=True)
    rig = api.add_sample("kick")
    kick = rig.animation_data.action
    bpy.data.batch_remove([action for action in bpy.data.actions if action != kick])
    for _ in range(count - 1):
        kick.copy().use_fake_user = True
    play(rig, tracks_in(kick)[0])
    applying = seconds(lambda: api.apply_to_actions("Snappy"))
    return applying, seconds(lambda: api.restore(all_actions=True))


if "replay" in parts:
    for effect in LAST:
        only = change_last([], effect)
        ratios = [f"after {name} × {change_last(texts, effect) / only:.2f}" for name, texts in BEFORE.items()]
        print(f"changing {effect}: alone {only:.3f} s;", "; ".join(ratios), flush=True)
if "restore" in parts:
    few, many = (np.min([restore_all(count) for _ in range(3)], axis=0) for count in (30, 300))
    for name, small, large in zip(("Apply to Actions", "Restore All Actions"), few, many, strict=True):
        print(f"{name}: 30 in {small:.2f} s, 300 in {large:.2f} s, × {large / small:.1f}", flush=True)
if "both" in parts:
    from support import both_ways

    for texts in RECIPES:
        apart = [f"{1000 * both_ways.apart(DATA / clip, texts, one_by_one=True):.2f}" for clip in CLIPS]
        print(", ".join(text.split()[0] for text in texts), "| mm:", *apart, flush=True)
