"""Game assets: what comes back, how tall the children are, and the time against Blender's own round trip."""

import subprocess
import sys
import time
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import numpy as np
from common import DATA, SCRATCH

from motion_style.core.anatomy.recognition import Corrections
from motion_style.core.clip.kinematics import positions
from motion_style.core.formats import asset_files
from motion_style.core.formats.assets import rest_pose
from motion_style.core.recipes import asset_run, presets

from support import documents, outside
from support.terminal import apply

SOLDIER = DATA / "rigs/threejs/Soldier.glb"
ROUND_TRIP = f"""
import bpy
bpy.ops.wm.read_homefile(use_empty=True)
bpy.ops.import_scene.gltf(filepath={str(SOLDIER)!r})
bpy.ops.export_scene.gltf(filepath={SCRATCH.name + "/bare.glb"!r})
"""


def quietly(source, *options):
    with redirect_stdout(StringIO()):
        return apply(source, Path(SCRATCH.name, source.name), *options)


def sad(source):
    """Whether all but the animation is equal, and the worst joint of any clip in three.js, in millimetres."""
    result = quietly(source, "--preset", "Sad")
    character = asset_files.character_in(source, Corrections())
    starts = {name: clip.span()[0] for name, clip in asset_run.named_clips(character).items()}
    worst = 0
    for name, meant in asset_run.restyle(character, character.clips, presets.find("Sad").steps, {}).clips.items():
        paths = outside.played(result, starts[name] + meant.times, name, on=source)
        bones = [joint for joint in meant.skeleton.bones() if meant.skeleton.names[joint] in paths]
        theirs = character.asset.unit * np.stack([paths[meant.skeleton.names[joint]] for joint in bones], axis=1)
        worst = max(worst, np.linalg.norm(positions(meant, bones) / meant.setup.unit - theirs, axis=2).max())
    same = documents.without_animation(result) == documents.without_animation(source)
    return f"{'same' if same else 'DIFFERS'}, {1000 * worst:.3f} mm"


def child(source):
    """The bound mesh from sole to crown, or else the height that the bones tell."""
    character = asset_files.character_in(quietly(source, "--step", "child age=7"), Corrections())
    if not character.meshes:
        return f"{character.standard.skeleton.stature:.3f} m by its bones"
    vertices = np.concatenate([rest_pose.vertices_at_rest(mesh, character.rest) for mesh in character.meshes])
    heights = character.folding.in_joint_0(vertices)[:, 2]
    return f"{heights.min():.3f} to {heights.max():.3f} m"


def seconds(*command):
    start = time.perf_counter()
    subprocess.run([sys.executable, *map(str, command)], check=True, capture_output=True)
    return time.perf_counter() - start


def speed():
    ours = [
        "-m",
        "motion_style",
        "apply",
        SOLDIER,
        "-o",
        SCRATCH.name + "/a.glb",
        "--action",
        "Walk",
        "--preset",
        "Sad",
    ]
    own, bare = np.median([(seconds(*ours), seconds("-c", ROUND_TRIP)) for _ in range(5)], axis=0)
    return f"{own:.2f} s against Blender's {bare:.2f} s: {bare / own:.1f} times as fast"


print("Soldier's Walk, Sad:", speed())
for path in sorted([*DATA.glob("game-assets/*"), *DATA.glob("rigs/*/*")] if "speed" not in sys.argv else []):
    if asset_files.family(path) and asset_files.is_asset(path) and asset_files.clip_in(path, None).skeleton.roles:
        print(f"{path.name:24} Sad: {sad(path):18} child: {child(path)}", flush=True)
