"""Chains of unlike real clips, and what is measured on them from joint positions alone."""

import numpy as np

from motion_style.core.clip.kinematics import positions
from motion_style.core.formats import files

KINDS = {
    "walk": ["cmu/*/02_01.*", "xia/neutral_01_000.bvh", "bandai-namco/*_walk_normal_001.bvh", "xia/proud_01_000.bvh"],
    "run": [
        "xia/neutral_13_000.bvh",
        "bandai-namco/*_run_normal_001.bvh",
        "cmu/asf-amc/02_03.amc",
        "forger-2013/k_run_fast*",
    ],
    "jump": ["xia/neutral_16_000.bvh", "cmu/asf-amc/02_04.amc", "xia/childlike_16_000.bvh"],
    "punch": ["xia/neutral_18_000.bvh", "bandai-namco/*_punch_normal_001.bvh"],
    "kick": ["xia/neutral_22_000.bvh", "bandai-namco/*_kick_normal_001.bvh", "xia/proud_22_000.bvh"],
    "wave": ["bandai-namco/*_bye_normal_001.bvh", "bandai-namco/*_call_normal_001.bvh"],
    "bow": ["bandai-namco/*_bow_normal_001.bvh"],
}


def drawn(data, seed):
    """Three files of different kinds, by kind."""
    random = np.random.default_rng(seed)
    kinds = random.choice(list(KINDS), 3, replace=False)
    return {str(kind): sorted(data.glob(random.choice(KINDS[kind])))[0] for kind in kinds}


def clip(path):
    return files.read(path).motion.performance()


def hips_acceleration(motion):
    """Level, in m/s²: the change of velocity over 0.2 s, (frames,)."""
    path = positions(motion, [motion.skeleton.roles.hips])[:, 0, :2]
    velocity, reach = np.gradient(path, axis=0) * motion.rate, max(round(0.1 * motion.rate), 1)
    change = np.linalg.norm(velocity[2 * reach :] - velocity[: -2 * reach], axis=1)
    return np.pad(change * motion.rate / (2 * reach), reach)


def signature(motion, kind):
    """A curve that peaks in an action of this kind, in leg lengths or those a second, (frames,)."""
    roles = motion.skeleton.roles
    hips, head = np.moveaxis(positions(motion, [roles.hips, roles.top]), 1, 0)
    hip, knee, ankle = np.moveaxis(positions(motion, roles.legs[0].joints), 1, 0)
    leg = np.median(np.linalg.norm(hip - knee, axis=1) + np.linalg.norm(knee - ankle, axis=1))
    feet, hands = (positions(motion, [limb.end for limb in limbs]) for limbs in (roles.legs, roles.arms))
    reach = max(round(0.25 * motion.rate), 1)
    ahead = np.pad(hips[:, :2], [(reach, reach), (0, 0)], "edge")
    speed = np.linalg.norm(ahead[2 * reach :] - ahead[: -2 * reach], axis=1) * motion.rate / (2 * reach)
    curves = {
        "walk": speed,
        "run": speed,
        "jump": feet[..., 2].min(axis=1) - motion.setup.floor,
        "kick": np.ptp(feet[..., 2], axis=1),
        "punch": np.linalg.norm(hands[..., :2] - hips[:, None, :2], axis=2).max(axis=1),
        "wave": hands[..., 2].max(axis=1) - hips[:, 2],
        "bow": np.linalg.norm(head[:, :2] - hips[:, :2], axis=1),
    }
    return curves[kind] / leg


def kept(edit, kinds, parts):
    """Whether each part, on the result's skeleton, shows nine tenths of its peak between its joins."""
    bounds = [0, *(round(join.at * edit.motion.rate) for join in edit.joins), len(edit.motion)]
    return all(
        stop > start and signature(edit.motion, kind)[start:stop].max() > 0.9 * np.percentile(signature(part, kind), 98)
        for kind, part, start, stop in zip(kinds, parts, bounds, bounds[1:], strict=False)
    )


def at_joins(edit, curve, seconds=1.0):
    near = np.abs(edit.motion.times[:, None] - [join.at for join in edit.joins]).min(axis=1) < seconds
    return curve[near].max()
