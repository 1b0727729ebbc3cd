"""How far Blender shows a pinned hand from its pin, under every preset. It needs no captures."""

import bpy
import common  # noqa: F401

import motion_style
from motion_style import api

from support import acts, pinning

motion_style.register()
CLIPS = {"waving": (pinning.at_a_counter(), 0.3, 1.2), "walking": (acts.one_off_walk(), 1.5, 1.8)}

print("| Rig | Clip | Unpinned, mm | Worst preset | Its miss, mm |")
for kind in pinning.RIGS:
    for clip, (motion, start, end) in CLIPS.items():
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.context.scene.render.fps = 30
        rig = pinning.character(kind, motion)

        def path(rig=rig, start=start, end=end):
            return pinning.seen_from(rig, pinning.hand(rig), pinning.frames_of(rig, start, end))

        free = path()
        api.apply("pin", rig, part="left_hand", start=start, end=end)
        misses = {}
        for name, notes in pinning.under_each_preset(rig):
            if "is beyond a body" in str(notes):
                print(f"  {name} is too small for it")
            else:
                misses[name] = pinning.off(path(), free[0])
        worst = max(misses, key=misses.get)
        print(
            f"| {kind} | {clip} | {1000 * pinning.off(free):.0f} | {worst} | {1000 * misses[worst]:.2f} |", flush=True
        )
motion_style.unregister()
