"""A body's measurements and the floor under it. Lengths are in the motion's own unit."""

import numpy as np

from ..clip.kinematics import place, positions
from ..clip.motion import Motion, remembered
from ..clip.skeleton import Limb, Roles
from ..maths.vectors import Array, Z, angle_between, length, reject, snap_to_axis, unit

SURVEYED = 400  # samples that are enough to measure a body by

# Shares of adult stature, rounded from Snyder et al. 1977 and moved from skin landmarks to joint centres.
ANKLE_HEIGHT = 0.04
LEG_LENGTH = 0.48
SHOULDER_HEIGHT = 0.81
HEAD_JOINT_HEIGHT = 0.905


def _chain_length(points: Array) -> float:
    lengths = length(np.diff(points, axis=1)).sum(axis=1)
    return float(min(np.median(lengths), 1.15 * np.percentile(lengths, 10)))  # a cartoon's head may fly off


def limb_length(motion: Motion, limb: Limb) -> float:
    # A foot that hangs from the root lies wherever it was left, if the clip does not key it.
    loose = limb.lower not in motion.skeleton.lineage(limb.end) and rests_standing(motion)
    return _chain_length(positions(motion.at_rest() if loose else motion.performance(at_most=30), limb.joints))


@remembered
def leg_length(motion: Motion) -> float:
    """Hip joint to ankle, the yardstick for thresholds. Guessed from the height where there are no legs."""
    roles = motion.skeleton.roles
    if roles is None:
        return LEG_LENGTH * motion.skeleton.stature
    return sum(limb_length(motion, leg) for leg in roles.legs) / 2


@remembered
def rests_standing(motion: Motion) -> bool:
    """Whether the rest pose is a body with its legs under it, whichever way up."""
    roles = motion.skeleton.roles
    if roles is None:
        return False
    at = positions(motion.at_rest())[0]
    trunk = at[roles.chest if roles.head is None else roles.head] - at[[leg.upper for leg in roles.legs]].mean(axis=0)
    lines = np.array([np.diff(at[leg.joints], axis=0) for leg in roles.legs])
    if roles.chest == roles.hips and roles.head is None:
        trunk = -lines.sum(axis=(0, 1))
    return bool(angle_between(-lines, trunk).max() < np.radians(40))


def stature(motion: Motion) -> float:
    """Standing height from bone chains, so that a crouch or an odd rest pose does not matter."""
    clip = motion.performance(at_most=SURVEYED)
    skeleton, roles = motion.skeleton, motion.skeleton.roles
    if roles is None:
        bones = [j for j, name in enumerate(skeleton.names) if name]
        return float(np.median(np.ptp(positions(clip, bones)[..., 2], axis=1)))
    leg = leg_length(clip)
    if roles.head is None:
        if not roles.arms:
            return leg / LEG_LENGTH
        hips, shoulders = (
            positions(clip, [limb.upper for limb in pair]).mean(axis=1) for pair in (roles.legs, roles.arms)
        )
        return (leg + float(np.percentile(length(shoulders - hips), 90))) / (SHOULDER_HEIGHT - ANKLE_HEIGHT)
    seat = positions(clip, [leg.upper for leg in roles.legs]).mean(axis=1, keepdims=True)
    spine = positions(clip, skeleton.between(roles.hips, roles.head) or [roles.head])
    # Joints inside the pelvis may lie behind or below the hip joints, and would add a zigzag.
    clear = np.median(length(spine - seat), axis=0) > 0.15 * leg
    to_head = leg + _chain_length(np.concatenate([seat, spine[:, clear]], axis=1))
    typical = to_head / (HEAD_JOINT_HEIGHT - ANKLE_HEIGHT)
    marked = (to_head + _crown(clip, roles.head, roles)) / (1 - ANKLE_HEIGHT)
    return marked if 0.99 < marked / typical < 1.3 else typical


def _crown(clip: Motion, head: int, roles: Roles) -> float:
    """How far above the head joint a childless end marker lies, or zero."""
    children = clip.skeleton.children(head)
    world = place(clip, [head, roles.hips, *children])
    up = unit(world[head].position - world[roles.hips].position)
    markers = [world[j].position for j in children if not clip.skeleton.children(j)]
    offsets = [point - world[head].position for point in markers or [world[head].point(clip.skeleton.tips[head])]]
    upward = [line for line in offsets if np.median(angle_between(line, up)) < np.radians(40)]
    return max((float(np.median(length(line))) for line in upward), default=0.0)


def foot_points(motion: Motion, leg: Limb) -> Array:
    """The ankle and the front of the foot, (frames, 2, 3)."""
    if leg.toe is not None:
        return positions(motion, [leg.end, leg.toe])
    foot = place(motion, [leg.end])[leg.end]
    line, reach = foot.point(motion.skeleton.tips[leg.end]) - foot.position, limb_length(motion, leg)
    # Importers guess the length of a last bone, at times a hundredfold wrong.
    line = line if np.median(length(line)) < 0.3 * reach else 0.15 * reach * unit(line)
    return np.stack([foot.position, foot.position + line], axis=1)


def _lowest(motion: Motion, roles: Roles) -> Array:
    return np.asarray(np.concatenate([foot_points(motion, leg) for leg in roles.legs], axis=1)[..., 2].min(axis=1))


def floor_level(motion: Motion) -> float:
    """The height that the feet come to rest on. Zero or the rig's origin wins if it is close."""
    clip = motion.performance(at_most=2000)
    roles, origin = motion.skeleton.roles, motion.setup.origin[2]
    if roles is None:
        bones = [j for j, name in enumerate(motion.skeleton.names) if name]
        level = float(np.percentile(positions(clip, bones)[..., 2].min(axis=1), 10))
        tolerance = 0.15 * motion.skeleton.stature
    else:
        leg, lowest = leg_length(clip), _lowest(clip, roles)
        sole = _sole_thickness(motion, roles, leg)
        # Legs, or feet that hang from the root, hold whatever pose they were left in if the clip does not move them.
        loose = [limb.end for limb in roles.legs if limb.lower not in motion.skeleton.lineage(limb.end)]
        bearing = positions(clip, loose or [joint for limb in roles.legs for joint in limb.joints])
        if sole is not None and np.ptp(bearing, axis=0).max() < 1e-7 * leg:
            return origin
        level = float(np.percentile(lowest, 10)) - (0.01 * leg if sole is None else sole)
        tolerance = 0.045 * leg
    nearest = min((origin, 0.0), key=lambda plane: abs(plane - level))
    return nearest if abs(nearest - level) <= tolerance else level


def _sole_thickness(motion: Motion, roles: Roles, leg: float) -> float | None:
    """How far the lowest foot joint is above the sole: known where the rest pose stands on the origin."""
    rest = motion.at_rest()
    hip, ankle = positions(rest, [roles.legs[0].upper, roles.legs[0].end])[0]
    clearance = float(_lowest(rest, roles)[0]) - motion.setup.origin[2]
    upright = rests_standing(motion) and unit(hip - ankle) @ Z > 0.9
    return clearance if upright and -0.01 * leg <= clearance <= 0.2 * leg else None


def skin_height(motion: Motion, skin: Array) -> float:
    """The height of a mesh at rest, given in joint 0's frame, less whatever is held away from the body."""
    roles, rest = motion.skeleton.roles, motion.at_rest()
    if roles is None or not rests_standing(motion):
        return 0.0
    points = place(rest, [0])[0].point(skin)
    hips, ankles = (positions(rest, [leg.joints[i] for leg in roles.legs])[0].mean(axis=0) for i in (0, 2))
    up, leg = snap_to_axis(hips - ankles, 20), leg_length(rest)
    height, off_axis = (points - ankles) @ up, length(reject(points - hips, up))
    if not (off_axis < 0.25 * leg).any():
        return 0.0
    sole = np.clip(height[off_axis < 0.5 * leg].min(), -0.25 * leg, 0)
    # The action may scale the bones, and the skin with them.
    return float(height[off_axis < 0.25 * leg].max() - sole) * leg_length(motion) / leg
