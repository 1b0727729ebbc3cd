"""Scale every animated character in a .blend file to a child, and save the result under a new name.

    blender --background scene.blend --python-exit-code 1 --python scale_to_child.py -- child.blend

In a file with no character, it adds the sample character.
"""

import importlib
import sys
from pathlib import Path

import bpy

# An installed extension's package is bl_ext.<repository>.motion_style.
package = next(name for name in sys.modules if name.rpartition(".")[2] == "motion_style")
api = importlib.import_module(f"{package}.api")

rigs = [obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE" and api.inspect(obj)["action"]]
for rig in rigs or [api.add_sample("walk")]:
    result = api.apply("scale", rig, height=1.22)
    print(f"{rig.name}:", *result.notes)

output = sys.argv[sys.argv.index("--") + 1] if "--" in sys.argv[:-1] else "child.blend"
bpy.ops.wm.save_as_mainfile(filepath=str(Path(output).absolute()))
