"""Children's gait norms, and gait measured from joint positions alone."""

import numpy as np

from motion_style.core.clip.kinematics import positions

WALKS = ("cmu/bvh/02_01.bvh", "bandai-namco/dataset-1_walk_normal_001.bvh")


def norms(data, age):
    """The Normal row's cadence, and the stride from the Slow row's least to the Normal row's most, in cm."""
    rows = [line.split(";") for line in (data / "child-gait/norms/Normals.txt").read_text().splitlines()]
    slow, normal = (next(row for row in rows if row[1:4] == [str(age), str(age), pace]) for pace in ("Slow", "Normal"))
    return (float(normal[6]), float(normal[7])), (float(slow[12]), float(normal[13]))


def cadence_and_stride(motion):
    """From the moments at which the ankles pass each other."""
    clip, roles = motion.performance(), motion.skeleton.roles
    hips, left, right = np.moveaxis(positions(clip, [roles.hips, *(leg.end for leg in roles.legs)]), 1, 0)
    apart = (left - right) @ (hips[-1] - hips[0])
    passes = np.flatnonzero(np.diff(np.sign(apart)))
    passes = passes[: len(passes) - 1 + len(passes) % 2]
    ends, steps = passes[[0, -1]], len(passes) - 1
    seconds = np.diff(ends + apart[ends] / (apart[ends] - apart[ends + 1]))[0] / clip.rate
    return 60 * steps / seconds, 200 * np.linalg.norm(np.diff(hips[ends], axis=0)) / steps
