"""Move sets: seams, what matching costs, speeds and time. Usage: sets.py [seams] [speed] [time] [PRESET...]

Set OPENBLAS_NUM_THREADS=1, as the command line does.
"""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from common import DATA, SCRATCH

from motion_style.core.analysis.repeating import main_joints
from motion_style.core.analysis.speed import ground_velocity
from motion_style.core.anatomy.recognition import Corrections
from motion_style.core.clip.kinematics import positions
from motion_style.core.contact.feet import find_contacts
from motion_style.core.contact.soles import sole_points
from motion_style.core.formats import asset_files
from motion_style.core.recipes import asset_run, presets, runner
from motion_style.core.recipes.sets.running import SetOptions
from motion_style.core.recipes.step import Step

from support import seams
from support.geometry import norm

SETS = [DATA / f"game-assets/{name}.glb" for name in ("kaykit-Knight", "mannequiny", "quaternius-Knight", "boxman")]
RESULT = Path(SCRATCH.name, "result.glb")
parts = [word for word in sys.argv[1:] if word.islower()] or ["seams", "speed", "time"]
looks = [word for word in sys.argv[1:] if word.istitle()] or ["Child", "Sad", "Old", "Limp", "Cartoon"]


def styled(path, preset, alone):
    character = asset_files.character_in(path, Corrections())
    options = SetOptions(processes=2, is_part=alone)
    made = asset_run.restyle(character, character.clips, presets.find(preset).steps, {}, None, options)
    character.asset.save(RESULT)
    return made, seams.clip_paths(RESULT)


def bend(source, result, shares):
    """Mean degrees between the two at these shares of their lengths."""
    a, b = (
        own.rotations[np.round(shares * (len(own) - 1)).astype(int)][:, main_joints(own)] for own in (source, result)
    )
    return np.degrees(2 * np.arccos(np.abs((a * b).sum(axis=-1)).clip(0, 1))).mean()


def on_the_floor(motion):
    """Feet that hang still in a jump on the spot are detected as down too."""
    return find_contacts(motion).any(axis=2) & (sole_points(motion)[..., 2].min(axis=2) < motion.setup.floor + 0.05)


def skate(motion, down):
    """Mean cm/s of the stiller point of each standing sole."""
    speeds = norm(np.diff(sole_points(motion), axis=0) * motion.rate - ground_velocity(motion)).min(axis=2)
    return 100 * speeds[down[1:] & down[:-1]].sum() / max((down[1:] & down[:-1]).sum(), 1)


def pop(motion):
    """The greatest change of a joint's step from one frame to the next, in cm."""
    return 100 * norm(np.diff(positions(motion, main_joints(motion)), 2, axis=0)).max()


for path in SETS[bool("small" in parts) :] if "seams" in parts else ():
    before = seams.clip_paths(path)
    for preset in looks:
        (alone, alone_paths), (matched, matched_paths) = (styled(path, preset, own) for own in (True, False))
        (was, count), (now, _) = (seams.share_kept(before, own) for own in (alone_paths, matched_paths))
        print(f"{path.stem:18}{preset:8} of {count} pairs {was:4.0%} -> {now:4.0%};", end=" ")
        moving = [name for name, motion in alone.clips.items() if len(motion) > 3]
        for label, shares in (("ends", np.array([0, 1])), ("middles", np.linspace(0.3, 0.7, 5))):
            means = [
                np.mean([bend(own.sources[name], own.clips[name], shares) for name in moving])
                for own in (alone, matched)
            ]
            print("{} {:.1f}° -> {:.1f}°;".format(label, *means), end=" ")
        pairs = {name: (alone.clips[name], matched.clips[name]) for name in moving}
        pairs = {name: pair for name, pair in pairs.items() if len(pair[0]) == len(pair[1])}
        skates = {name: [skate(own, on_the_floor(pair[0])) for own in pair] for name, pair in pairs.items()}
        pops = {name: list(map(pop, pair)) for name, pair in pairs.items()}
        for label, values in (("skate", skates), ("pop", pops)):
            worst = max(values, key=lambda name: np.diff(values[name])[0])
            means = np.mean(list(values.values()), axis=0)
            print(
                "{} {:.1f} -> {:.1f}, at worst {:.1f} -> {:.1f} in {};".format(label, *means, *values[worst], worst),
                end=" ",
            )
        print(flush=True)

if "speed" in parts:
    misses = {}
    for path in [*SETS, DATA / "rigs/threejs/Soldier.glb", DATA / "more-assets/ue5_manny_jog.glb"]:
        character = asset_files.character_in(path, Corrections())
        for clip in character.chosen(*(["*"] if len(character.clips) < 2 else [])):
            source = character.motion(clip)
            if (
                not any(word in clip.name.lower() for word in ("walk", "run", "sprint", "jog"))
                or "_running" in clip.name
            ):
                continue
            for factor in (0.6, 0.85, 1.3) if (own := norm(ground_velocity(source))) else ():
                result = runner.run([Step.parse(f"set_speed speed={factor * own}")], source, {}).motion
                points = sole_points(result)
                heights, steps = points[..., 2], norm(np.diff(points[..., :2], axis=0)) * result.rate
                down = (heights < heights.min(axis=(0, 2), keepdims=True) + 0.01) & (
                    heights == heights.min(axis=2, keepdims=True)
                )
                if not (down[1:] & down[:-1]).any(axis=(0, 2)).all():
                    print(f"{path.stem} {clip.name} × {factor}: a foot is down for one frame only")
                    continue
                speeds = [np.median(steps[:, side][(down[1:] & down[:-1])[:, side]]) for side in range(2)]
                misses[path.stem, clip.name, factor] = np.abs(np.divide(speeds, factor * own) - 1).max()
    over = {key: round(miss, 3) for key, miss in misses.items() if not miss <= 0.02}
    median = np.nanmedian(list(misses.values()))
    print(f"set_speed on {len(misses)} cases: the worse foot's lowest point is off by a median {median:.2%}")
    print("Over 2%:", over)


def seconds(*command):
    start = time.perf_counter()
    subprocess.run([sys.executable, *map(str, command)], check=True, capture_output=True)
    return time.perf_counter() - start


if "time" in parts:
    bare = "import bpy; bpy.ops.wm.read_homefile(use_empty=True); "
    bare += f"bpy.ops.import_scene.gltf(filepath={str(SETS[0])!r}); bpy.ops.export_scene.gltf(filepath={str(RESULT)!r})"
    ours = ["-m", "motion_style", "apply", SETS[0], "-o", RESULT, "--preset", "Sad"]
    runs = [
        (seconds(*ours, "--jobs", "2"), seconds(*ours), seconds("-c", bare))
        for _ in range(3 if "again" in parts else 1)
    ]
    two, one, blender = np.median(runs, axis=0)
    print(f"Sad on the Knight: {two:.1f} s with --jobs 2, {one:.1f} s without. Blender: {blender:.1f} s")
    print(f"Ours over Blender's: {two / blender:.2f} and {one / blender:.2f}")
