"""Blends against Förger's own, and style transfer against real styled walks."""

import bpy
import numpy as np
from common import DATA, measured, run
from measure import skate

from motion_style.bridge.io import references
from motion_style.core.formats import files
from motion_style.core.formats.source import Source

from support import forger, styles

print("blend | distance, against the sources' mean and the nearest's | duration | skate, ours and his")
for path, sources, weights in forger.blends(DATA):
    his = files.read(path)
    ours = run(
        files.read(sources[0]),
        f"blend clips={','.join(map(str, sources[1:]))} weights={','.join(map(str, weights[1:]))}",
    )
    apart = np.array([styles.joint_distance(files.read(source).motion, his.motion) for source in sources])
    distance = styles.joint_distance(ours.motion, his.motion)
    print(
        f"{path.stem[-28:]} | {distance / apart[np.array(weights) > 0].mean():.2f}, {distance / apart.min():.2f} "
        f"| {ours.motion.duration / his.motion.duration - 1:+.1%} | {skate(measured(ours)):.1f}, "
        f"{skate(measured(his)):.1f}"
    )

bpy.ops.wm.read_homefile(use_empty=True)
plain, target = DATA / "xia/neutral_01_000.bvh", files.read(DATA / "xia/neutral_01_001.bvh")
others = [
    files.read(DATA / "bandai-namco/dataset-1_walk_normal_001.bvh"),
    Source(references.load(f"{DATA}/rigs/threejs/Soldier.glb#Walk")),
]
print("style | posture distance removed | skate | change of lean: the style's, on Bandai Namco, on Soldier")
for style in ("angry", "childlike", "depressed", "proud"):
    real = files.read(path := DATA / f"xia/{style}_01_000.bvh").motion
    step = f"transfer_style neutral={plain} styled={path}"
    result = run(target, step)
    removed = 1 - styles.posture_distance(result.motion, real) / styles.posture_distance(target.motion, real)
    leans = [styles.lean(real) - styles.lean(files.read(plain).motion)]
    leans += [styles.lean(run(other, step).motion) - styles.lean(other.motion) for other in others]
    print(f"{style} | {removed:.0%} | {skate(measured(result)):.1f} | {', '.join(f'{lean:+.1f}°' for lean in leans)}")
