"""Children's gait norms, and gait measured from joint positions alone."""

import json

import numpy as np

from motion_style.core.clip.kinematics import positions

WALKS = ("cmu/bvh/02_01.bvh", "bandai-namco/dataset-1_walk_normal_001.bvh")
RUNS = ("xia/neutral_13_000.bvh", "bandai-namco/dataset-1_run_normal_001.bvh")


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


def standing_knee_norm(data):
    """Children's knee bend in degrees from 10% to 50% of the stride at their own pace: the mean, less and plus 1 SD."""
    curves = json.loads(next(data.glob("child-gait/schwartz*")).read_text())["Schwartz2008"]
    percent, low, high = np.transpose(curves["Free"]["KneeAngles"]["X"])
    on_one_leg = (percent >= 10) & (percent <= 50)
    return round(low[on_one_leg].mean(), 1), round(high[on_one_leg].mean(), 1)


def standing_knee(motion):
    """The mean bend in degrees of the slower foot's knee, while the other foot swings at over half its top speed."""
    clip = motion.performance()
    hips, knees, ankles = np.moveaxis([positions(clip, leg.joints) for leg in clip.skeleton.roles.legs], 2, 0)
    thighs, shins = (
        (b - a) / np.linalg.norm(b - a, axis=-1, keepdims=True) for a, b in ((hips, knees), (knees, ankles))
    )
    bends = np.degrees(np.arccos((thighs * shins).sum(axis=-1).clip(-1, 1)))
    speeds = np.linalg.norm(np.gradient(ankles, axis=1), axis=-1)
    swinging = speeds > np.percentile(speeds, 95) / 2
    return float(bends[swinging[::-1] & ~swinging].mean())


def hips_height(motion):
    return positions(motion.performance(), [motion.skeleton.roles.hips])[:, 0, 2].mean()
