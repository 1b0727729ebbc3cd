"""A body's measurements and the floor under it. Lengths are in the motion's own unit."""

import numpy as np

from ..clip.kinematics import place, placement, positions, scaled_joints
from ..clip.motion import Motion, cached
from ..clip.skeleton import Limb, Roles, ends, joints_of, uppers
from ..maths import quat
from ..maths.vectors import Array, Z, angle_between, cross, length, reject, snap_to_axis, unit

GRAVITY = 9.81  # m/s²
STANDARD_LEG = 0.85  # metres: an adult's, for which lengths are quoted
SURVEYED = 400  # samples that are enough to measure a body by

# Shares of adult stature, rounded from Snyder et al. 1977 and moved from skin landmarks to joint centres.
ANKLE_HEIGHT = 0.04
LEG_LENGTH = 0.48
SHOULDER_HEIGHT = 0.81
HEAD_JOINT_HEIGHT = 0.905
TALLEST_HUMAN = 2.3  # leg lengths. A body that is taller for its legs has a child's build, or a cartoon's

_LIMB_SAMPLES = 30
_FLOOR_SAMPLES = 2000
_MOST_STRETCH = 1.15  # times a chain's short length: a cartoon's head may fly off
_ROUGHLY_UP = np.radians(40)
_FLAT_FOOT = np.radians(20)
_LONGEST_AIRBORNE = 3.0  # seconds
_UPRIGHT_LEG = 0.9  # cosine of its angle from the vertical
_CROWN_RANGE = (0.99, 1.3)  # times the typical stature, within which an end marker is taken for the crown
_CREATURE_FLOOR_SNAP = 0.15  # statures
_SKIN_RANGE = (0.85, 1.6)  # times the stature of the bones, within which a mesh's height is believed
_TALLEST_WITH_BIG_HEAD = 3.5  # the same, where what lies above the bones has a head's bulk
_SLIMMEST_HEAD = 0.4  # of its height

# In leg lengths.
_PELVIS_RADIUS = 0.15
_LONGEST_FOOT = 0.3
_USUAL_FOOT = 0.15
_USUAL_SOLE = 0.01
_FLOOR_SNAP = 0.045
_HIPS_DOWN = 0.65  # above the soles

# In `foot_scale`s.
_SOLE_RANGE = (-0.01, 0.2)
_FLOOR_SNAP_WHEN_DOWN = 0.35  # less than a seat's height, where a sitting body's origin may be
_STANDING_LIFT = 0.05
_HEAD_COLUMN = 0.25  # from the body's axis, within which the crown lies
_BOXY_HEAD_COLUMN = 0.7  # the same for the corners of a flat one
_FEET_COLUMN = 0.5  # and for the soles
_DEEPEST_SOLE = 0.25  # below the ankles


def _chain_length(points: Array) -> float:
    """The usual length of a line through points (frames, joints, 3)."""
    return _usual_length(np.diff(points, axis=1))


def _usual_length(bones: Array) -> float:
    """Of a chain of bones, (frames, bones, 3)."""
    lengths = np.sort(length(bones).sum(axis=1))
    # Both percentiles from one sort. Numpy's own cost more than placing the joints.
    short, median = np.interp([0.1, 0.5], np.linspace(0, 1, len(lengths)), lengths)
    return float(min(median, _MOST_STRETCH * short))


def limb_length(motion: Motion, limb: Limb) -> float:
    # A foot that hangs from the root lies wherever it was left, if the clip does not key it.
    if motion.skeleton.is_loose(limb) and rests_standing(motion):
        return _chain_length(positions(motion.at_rest(), limb.joints))
    clip, parents = motion.performance(at_most=_LIMB_SAMPLES), motion.skeleton.parents
    if (parents[limb.lower], parents[limb.end]) == (limb.upper, limb.lower) and not scaled_joints(clip).any():
        return _usual_length(clip.translations[:, [limb.lower, limb.end]])  # far quicker than placing the joints
    return _chain_length(positions(clip, limb.joints))


@cached
def leg_length(motion: Motion) -> float:
    """Hip joint to ankle, the yardstick for thresholds. Guessed from the height where there are no legs."""
    roles = motion.skeleton.roles
    if roles is None:
        return LEG_LENGTH * motion.skeleton.stature
    return sum(limb_length(motion, leg) for leg in roles.legs) / 2


def foot_scale(leg: float, stature: float) -> float:
    """The yardstick for soles and ankles: the leg, or on a short-legged body the leg that its height would suit."""
    return max(leg, stature / TALLEST_HUMAN)


def beat(motion: Motion) -> float:
    """√(leg / g), the body's own unit of time: 0.29 s for an adult."""
    return float(np.sqrt(leg_length(motion) / GRAVITY))


def natural_speed(motion: Motion) -> float:
    """√(g · leg), or one leg length in a beat, the body's own unit of speed: 2.9 m/s for an adult."""
    return float(np.sqrt(GRAVITY * leg_length(motion)))


@cached
def rests_standing(motion: Motion) -> bool:
    """Whether the rest pose is a body with its legs under it, whichever way up."""
    roles = motion.skeleton.roles
    if roles is None:
        return False
    rest = positions(motion.at_rest())[0]
    segments = np.array([np.diff(rest[leg.joints], axis=0) for leg in roles.legs])
    if roles.chest == roles.hips and roles.head is None:
        up = -segments.sum(axis=(0, 1))
    else:
        up = rest[roles.top] - rest[uppers(roles.legs)].mean(axis=0)
    return bool(angle_between(-segments, up).max() < _ROUGHLY_UP)


def stature(motion: Motion) -> float:
    """Standing height from bone chains, so that a crouch or an odd rest pose does not matter."""
    clip = motion.performance(at_most=SURVEYED)
    skeleton = motion.skeleton
    roles = skeleton.roles
    if roles is None:
        heights = positions(clip, skeleton.bones())[..., 2]
        return float(np.median(np.ptp(heights, axis=1)))
    leg = leg_length(clip)
    seat = positions(clip, uppers(roles.legs)).mean(axis=1)
    if roles.head is None:
        if not roles.arms:
            return leg / LEG_LENGTH
        collar = positions(clip, uppers(roles.arms)).mean(axis=1)
        trunk = float(np.percentile(length(collar - seat), 90))
        return (leg + trunk) / (SHOULDER_HEIGHT - ANKLE_HEIGHT)
    spine = positions(clip, skeleton.between(roles.hips, roles.head) or [roles.head])
    # Joints inside the pelvis may lie behind or below the hip joints, and would add a zigzag.
    above_pelvis = np.median(length(spine - seat[:, None]), axis=0) > _PELVIS_RADIUS * leg
    to_head = leg + _chain_length(np.concatenate([seat[:, None], spine[:, above_pelvis]], axis=1))
    typical = to_head / (HEAD_JOINT_HEIGHT - ANKLE_HEIGHT)
    marked = (to_head + _crown(clip, roles.head, roles)) / (1 - ANKLE_HEIGHT)
    return marked if _CROWN_RANGE[0] < marked / typical < _CROWN_RANGE[1] else typical


def _crown(clip: Motion, head: int, roles: Roles) -> float:
    """How far above the head joint a childless end marker lies, or zero."""
    children = clip.skeleton.children(head)
    world = place(clip, [head, roles.hips, *children])
    up = unit(world[head].position - world[roles.hips].position)
    markers = [world[j].position for j in children if not clip.skeleton.children(j)]
    if not markers:
        markers = [world[head].point(clip.skeleton.tips[head])]
    offsets = [point - world[head].position for point in markers]
    upward = [line for line in offsets if np.median(angle_between(line, up)) < _ROUGHLY_UP]
    return max((float(np.median(length(line))) for line in upward), default=0.0)


def foot_points(motion: Motion, leg: Limb) -> Array:
    """The ankle and the front of the foot, (frames, 2, 3)."""
    if leg.toe is not None:
        return positions(motion, [leg.end, leg.toe])
    foot = placement(motion, leg.end)
    line = foot.point(motion.skeleton.tips[leg.end]) - foot.position
    size = limb_length(motion, leg)
    # Importers guess the length of a last bone, at times a hundredfold wrong.
    if np.median(length(line)) >= _LONGEST_FOOT * size:
        line = _USUAL_FOOT * size * unit(line)
    return np.stack([foot.position, foot.position + line], axis=1)


def _lowest(motion: Motion, roles: Roles) -> Array:
    """The height of the lowest foot joint, (frames,)."""
    points = np.concatenate([foot_points(motion, leg) for leg in roles.legs], axis=1)
    return np.asarray(points[..., 2].min(axis=1))


def floor_level(motion: Motion) -> float:
    """The height that the feet come to rest on. Zero or the rig's origin wins if it is close."""
    clip = motion.performance(at_most=_FLOOR_SAMPLES)
    skeleton = motion.skeleton
    roles = skeleton.roles
    origin = motion.setup.origin[2]
    if roles is None:
        lowest = positions(clip, skeleton.bones())[..., 2].min(axis=1)
        level = float(np.percentile(lowest, 10))
        tolerance = _CREATURE_FLOOR_SNAP * skeleton.stature
    else:
        leg = leg_length(clip)
        sole = _sole_thickness(motion, roles, leg)
        # Legs, or feet that hang from the root, hold whatever pose they were left in if the clip does not move them.
        loose = [limb.end for limb in roles.legs if skeleton.is_loose(limb)]
        bearing = positions(clip, loose or joints_of(roles.legs))
        if sole is not None and np.ptp(bearing, axis=0).max() < 1e-7 * leg:
            return origin
        if sole is not None and _may_be_on_origin(clip, roles, sole):
            return origin
        level = float(np.percentile(_lowest(clip, roles), 10)) - (_USUAL_SOLE * leg if sole is None else sole)
        if sole is not None and _is_airborne(clip, roles, level):
            return origin
        tolerance = _FLOOR_SNAP * leg
    nearest = min((origin, 0.0), key=lambda plane: abs(plane - level))
    return nearest if abs(nearest - level) <= tolerance else level


def _may_be_on_origin(clip: Motion, roles: Roles, sole: float) -> bool:
    """For a body that was built standing on it. The feet of one that mostly lies or crawls say little of the floor."""
    leg = leg_length(clip)
    feet = _lowest(clip, roles) - sole - clip.setup.origin[2]
    hips = positions(clip, [leg.upper for leg in roles.legs])[..., 2].mean(axis=1) - clip.setup.origin[2]
    is_down = np.percentile(hips - feet, 25) < _HIPS_DOWN * leg
    scale = foot_scale(leg, clip.skeleton.stature)
    return bool(is_down and abs(np.percentile(feet, 10)) < _FLOOR_SNAP_WHEN_DOWN * scale)


def _is_airborne(clip: Motion, roles: Roles, level: float) -> bool:
    """For a body that was built on its origin: whether this is a game's jump or fall, which stands on no level."""
    scale = foot_scale(leg_length(clip), clip.skeleton.stature)
    if clip.duration > _LONGEST_AIRBORNE or abs(level - clip.setup.origin[2]) > scale:
        return False
    rest = clip.at_rest()
    for leg in roles.legs:
        foot = placement(clip, leg.end)
        at_rest = placement(rest, leg.end)
        sole_up = quat.rotate(foot.rotation, quat.unrotate(at_rest.rotation[0], Z))
        lift = foot.position[:, 2] - level - (at_rest.position[0, 2] - clip.setup.origin[2])
        if ((angle_between(sole_up, Z) < _FLAT_FOOT) & (np.abs(lift) < _STANDING_LIFT * scale)).any():
            return False
    return True


def _sole_thickness(motion: Motion, roles: Roles, leg: float) -> float | None:
    """How far the lowest foot joint is above the sole: known where the rest pose stands on the origin."""
    rest = motion.at_rest()
    hip, ankle = positions(rest, [roles.legs[0].upper, roles.legs[0].end])[0]
    clearance = float(_lowest(rest, roles)[0]) - motion.setup.origin[2]
    upright = rests_standing(motion) and unit(hip - ankle) @ Z > _UPRIGHT_LEG
    thinnest, thickest = np.multiply(_SOLE_RANGE, foot_scale(leg, motion.skeleton.stature))
    return clearance if upright and thinnest <= clearance <= thickest else None


def _action_scale(motion: Motion, roles: Roles) -> float:
    """How much the action enlarges the whole body, and the skin with it. Legs that stretch by themselves do not."""
    rest = motion.at_rest()
    trunk = [roles.hips, *motion.skeleton.between(roles.hips, roles.top)]
    legs = leg_length(motion) / leg_length(rest)
    trunk_at_rest = _chain_length(positions(rest, trunk))
    if not trunk_at_rest:
        return legs
    trunk_now = _chain_length(positions(motion.performance(at_most=_LIMB_SAMPLES), trunk))
    return float(np.median([legs, trunk_now / trunk_at_rest, 1]))


def skin_height(motion: Motion, skin: Array) -> float:
    """The height of a mesh at rest, (vertices, 3) in joint 0's frame, less whatever is held away from the body.

    It is zero if the mesh cannot be this skeleton's body.
    """
    roles = motion.skeleton.roles
    if roles is None or not rests_standing(motion):
        return 0.0
    rest = motion.at_rest()
    leg = leg_length(rest)
    points = placement(rest, 0).point(skin)
    hips = positions(rest, uppers(roles.legs))[0].mean(axis=0)
    ankles = positions(rest, ends(roles.legs))[0].mean(axis=0)
    up = snap_to_axis(hips - ankles, within_degrees=20)
    heights = (points - ankles) @ up
    aside = reject(points - hips, up)
    off_axis = length(aside)
    left = unit(reject(positions(rest, uppers(roles.legs))[0, 0] - hips, up))
    is_left = aside @ left >= 0
    is_ahead = aside @ cross(left, up) >= 0
    quarters = [is_left & is_ahead, is_left & ~is_ahead, ~is_left & is_ahead, ~is_left & ~is_ahead]
    action_scale = _action_scale(motion, roles)
    from_bones = stature(motion) / action_scale

    def measured(expected: float) -> float:
        scale = foot_scale(leg, expected)
        crown = heights[off_axis < _HEAD_COLUMN * scale].max(initial=0)
        # A boxy head has no vertex near the axis, but one on every side of it.
        near = off_axis < _BOXY_HEAD_COLUMN * scale
        crown = max(crown, min(heights[near & quarter].max(initial=0) for quarter in quarters))
        sole = heights[off_axis < _FEET_COLUMN * scale].min(initial=0)
        return float(crown - max(sole, -_DEEPEST_SOLE * scale))

    # The bones know nothing of a big head, so the first measure only tells where to look.
    height = measured(measured(from_bones))
    above_bones = aside[(heights > from_bones) & (off_axis < height / 2)]
    tallest = _TALLEST_WITH_BIG_HEAD if _is_bulky(above_bones, height - from_bones) else _SKIN_RANGE[1]
    return height * action_scale if _SKIN_RANGE[0] < height / from_bones < tallest else 0.0


def _is_bulky(outline: Array, height: float) -> bool:
    """Whether points seen from above, (points, 3), are as wide and as deep as a head this high, unlike a banner."""
    if len(outline) < 4:
        return False
    centred = outline - outline.mean(axis=0)
    narrow_axis = np.linalg.eigh(centred.T @ centred)[1][:, 1]  # the first is the vertical
    return bool(np.ptp(centred @ narrow_axis) > _SLIMMEST_HEAD * height)
