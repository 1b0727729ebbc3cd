"""How deep a bulky character's arms go into his own mesh, and what a dense mesh costs."""

import time

import bpy
from common import DATA

from motion_style import api

from support import skins

CASES = {
    "Sad": lambda rig: api.apply_preset("Sad", rig),
    "Old": lambda rig: api.apply_preset("Old", rig),
    "Cartoon": lambda rig: api.apply_preset("Cartoon", rig),
    "spatial=-0.7": lambda rig: api.apply("expressivity", rig, spatial=-0.7),
    "and clearance=0.05": lambda rig: api.apply("expressivity", rig, spatial=-0.7, clearance=0.05),
}


def soldier(action):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = 30
    bpy.ops.import_scene.gltf(filepath=str(DATA / "rigs" / "threejs" / "Soldier.glb"))
    rig = next(obj for obj in bpy.data.objects if obj.type == "ARMATURE")
    rig.animation_data.action = next(each for each in bpy.data.actions if each.name.startswith(action))
    rig.animation_data.action_slot = rig.animation_data.action.slots[0]
    return rig, bpy.data.objects["vanguard_Mesh"]


def print_depths():
    print("action | step | deepest, in cm")
    for action in ("Idle", "Walk", "Run"):
        rig, skin = soldier(action)
        print(f"{action} | none | {100 * skins.arm_depths(skin, rig).max():.1f}")
        for name, change in CASES.items():
            change(rig)
            print(f"{action} | {name} | {100 * skins.arm_depths(skin, rig).max():.1f}")
            api.restore(rig)


def print_costs():
    print("vertices | processor seconds for the first step, and for the second")
    for cuts in (0, 9):
        rig, skin = soldier("Walk")
        skins.subdivide(skin, cuts)
        bpy.context.view_layer.update()
        seconds = []
        for name in ("Sad", "Old"):
            started = time.process_time()
            CASES[name](rig)
            seconds.append(time.process_time() - started)
        print(f"{len(skin.data.vertices)} | {seconds[0]:.2f}, {seconds[1]:.2f}")


if __name__ == "__main__":
    print_depths()
    print_costs()
