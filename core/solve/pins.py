"""The pose that reaches for pins, before the solver. Limbs go first, then toes, spine and hips."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..analysis.bends import hinges
from ..analysis.carriage import on_feet
from ..anatomy import measurements
from ..clip.kinematics import paths, placement
from ..clip.motion import Motion
from ..clip.posing import shifted, turned, with_world
from ..clip.skeleton import Limb
from ..contact.feet import find_contacts
from ..contact.foot_targets import FootTargets
from ..maths import quat
from ..maths.filters import envelope, smooth
from ..maths.vectors import Array, Z, cross, dot, length, unit
from . import two_bone
from .holds import Hold
from .legs import solve_legs
from .tiptoe import on_tiptoe

_ROUNDS = 6
_EASE = 0.15  # seconds over which the trunk comes to a limb's help
_CLOSE = 2e-4  # metres
_TRUNK_SHARE = 0.7  # of what a hand lacks. The hips do the rest
_WORTH_RISING = 0.02  # leg lengths
_MOST_HELP = 0.12  # leg lengths in one round


def _wanted(motion: Motion, hold: Hold) -> Hold:
    """The hold with its fades worked into its path."""
    now = placement(motion, hold.joint)
    position = now.position + hold.weight[:, None] * (hold.position - now.position)
    rotation = None if hold.rotation is None else quat.slerp(now.rotation, hold.rotation, hold.weight)
    return Hold(hold.joint, hold.weight, position, rotation)


def _lack(motion: Motion, source: Motion, limb: Limb, target: Array) -> Array:
    """How far the limb's root must come for it to reach, (frames, 3), eased in time."""
    root = placement(motion, limb.upper).position
    was_root, middle, end = paths(source, limb.joints)
    reach = two_bone.comfortable_reach(length(end - was_root), length(middle - was_root) + length(end - middle))
    short = np.clip(length(target - root) - reach, 0, _MOST_HELP * measurements.leg_length(source))
    direction = unit(smooth(unit(target - root) * short[:, None], _EASE, motion.rate, mirrored=True))
    return np.asarray(envelope(short, _EASE, motion.rate)[:, None] * direction)


def _bent_towards(motion: Motion, joint: int, way: Array) -> Motion:
    """The spine bent so that a joint above it moves this way, (frames, 3), as far as bending can do that."""
    spine = motion.skeleton.spine()
    for link in spine:
        lever = placement(motion, joint).position - placement(motion, spine[0]).position
        motion = turned(motion, link, cross(lever, way) / dot(lever, lever)[:, None] / len(spine))
    return motion


def _around_the_shoulder(motion: Motion, arm: Limb, hold: Hold, straight: Hold) -> Hold:
    """A hand's fade on an arc. The `straight` way from a hanging arm to a raised one would fold the elbow."""
    shoulder, wrist = paths(motion, [arm.upper, arm.end])
    own, held = wrist - shoulder, hold.position - shoulder
    swing = quat.slerp(quat.IDENTITY, quat.between(own, held), hold.weight)
    reach = length(own) + hold.weight * (length(held) - length(own))
    return replace(straight, position=shoulder + reach[:, None] * quat.rotate(swing, unit(own)))


def _on_tiptoe(motion: Motion, targets: Mapping[Limb, Array]) -> Motion:
    """Where a wrist's target, (frames, 3), is too high for its arm."""
    too_high = np.max([_lack(motion, motion, arm, target)[:, 2] for arm, target in targets.items()], axis=0)
    if too_high.max() < _WORTH_RISING * measurements.leg_length(motion):
        return motion
    beat = measurements.beat(motion) * motion.rate
    wanted = np.maximum(too_high, 0) * on_feet(motion) * (np.arange(len(motion)) >= motion.setup.calibration_frames)
    feet, contacts, rise = on_tiptoe(FootTargets.of(motion), find_contacts(motion), wanted, beat)
    return solve_legs(
        shifted(motion, np.outer(rise, Z)), feet, contacts, hinges(motion), active=1.0 * (rise > 0)
    ).motion


def held(motion: Motion, holds: Sequence[Hold]) -> Motion:
    """The clip with hands, feet, head or hips at their holds, one for each joint. Feet without one stay put."""
    roles = motion.skeleton.humanoid("Pin")
    wanted = {hold.joint: _wanted(motion, hold) for hold in holds}
    arms = [arm for arm in roles.arms if arm.end in wanted]
    for arm, hold in ((arm, hold) for arm in arms for hold in holds if hold.joint == arm.end):
        wanted[arm.end] = _around_the_shoulder(motion, arm, hold, wanted[arm.end])
    if len(arms) == len(wanted) > 0:
        motion = _on_tiptoe(motion, {arm: wanted[arm.end].position for arm in arms})
    feet = {leg: wanted.get(leg.end, placement(motion, leg.end)) for leg in roles.legs}
    result = motion
    if (hips := wanted.get(roles.hips)) and hips.rotation is not None:
        result = with_world(result, roles.hips, hips.rotation)
    for _ in range(_ROUNDS):
        for arm in arms:
            lack = _lack(result, motion, arm, wanted[arm.end].position)
            if lack.any():
                result = shifted(_bent_towards(result, arm.upper, _TRUNK_SHARE * lack), (1 - _TRUNK_SHARE) * lack)
        for leg, foot in feet.items():
            if (lack := _lack(result, motion, leg, foot.position)).max() > _CLOSE or lack.min() < -_CLOSE:
                result = shifted(result, lack)
        for joint in (roles.hips, roles.top):
            if joint in wanted:
                way = wanted[joint].position - placement(result, joint).position
                if joint == roles.top:
                    result = _bent_towards(result, joint, way)
                    way = wanted[joint].position - placement(result, joint).position
                result = shifted(result, way)
    if (head := wanted.get(roles.top)) and head.rotation is not None:
        result = with_world(result, roles.top, head.rotation)
    hips_moved = placement(result, roles.hips) is not placement(motion, roles.hips)
    for limb, end in (*feet.items(), *((arm, wanted[arm.end]) for arm in arms)):
        if limb.end in wanted or hips_moved:
            result = two_bone.solve(result, limb, hinges(motion)[limb], end.position, end.rotation).motion
    return result
