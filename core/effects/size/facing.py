"""Turning a clip to face the way that another character does."""

from dataclasses import replace

import numpy as np

from ...anatomy.retargeting import twin_turn
from ...clip.kinematics import placement, positions
from ...clip.motion import Motion
from ...clip.skeleton import uppers
from ...maths import quat
from ...maths.vectors import Array, X, Z, angle_between, length, reject, snap_to_axis

_QUARTER = np.pi / 2
_UPRIGHT = np.radians(45)  # of the legs at rest
_SQUARE = 20  # degrees within which a rest pose is taken to face along an axis of its rig
_LEVEL = np.radians(1)
# A clip may open turned aside, as in a fighter's guard, and still face ahead. Further, it is a capture in a room.
_ASIDE = np.radians(67.5)
_ABOUT_FACE = np.radians(135)  # a character's own action overrules its rest pose only by facing the other way
_OPENING = 0.5  # seconds


def _left(motion: Motion) -> Array:
    """The mean line, (3,), from the right hip and shoulder to the left."""
    roles = motion.skeleton.humanoid("Facing")
    pairs = [positions(motion, uppers(limbs)) for limbs in (roles.legs, roles.arms) if limbs]
    return np.asarray(np.mean([pair[:, 0] - pair[:, 1] for pair in pairs], axis=(0, 1)))


def _heading(left: Array) -> float:
    return float(np.arctan2(left[1], left[0]))


def _built_heading(motion: Motion) -> float | None:
    """Radians about Z from facing -Y, of a rest pose that stands upright."""
    rest = motion.at_rest()
    hip, _, ankle = np.mean([positions(rest, leg.joints)[0] for leg in rest.skeleton.humanoid("Facing").legs], axis=0)
    if angle_between(hip - ankle, Z) > _UPRIGHT:
        return None
    has_object = not rest.skeleton.names[0]
    axes = placement(rest, 0).rotation[0] if has_object else quat.IDENTITY
    return _heading(quat.rotate(axes, snap_to_axis(quat.unrotate(axes, _left(rest)), _SQUARE)))


def _opening_heading(motion: Motion) -> float | None:
    """None for a body that opens lying on its side."""
    left = _left(motion.performance().take(slice(0, 1 + round(_OPENING * motion.rate))))
    return _heading(left) if length(reject(left, Z)) > abs(left[2]) else None


def _heading_of(motion: Motion, acted: float) -> float:
    """The way that the rest pose faces, or the quarter turn nearest an opening further aside than `acted`."""
    built = _built_heading(motion)
    if built is None:
        built = 0.0
        acted = _ASIDE
    opening = _opening_heading(motion)
    aside = 0.0 if opening is None else (opening - built + np.pi) % (2 * np.pi) - np.pi
    return built if abs(aside) < acted else built + _QUARTER * round(aside / _QUARTER)


def _angle(clip: Motion, character: Motion) -> float:
    if (turn := twin_turn(clip, character)) is not None:
        is_level = angle_between(quat.rotate(turn, Z), Z) < _LEVEL
        return _heading(quat.rotate(turn, X)) if is_level else 0.0
    if clip.skeleton.roles and character.skeleton.roles:
        return _heading_of(character, _ABOUT_FACE) - _heading_of(clip, _ASIDE)
    return 0.0


def facing_like(clip: Motion, character: Motion) -> Motion:
    """The clip turned about its origin. For a copy of its own skeleton it keeps its heading against the rest pose."""
    angle = _angle(clip, character)
    if abs(np.sin(angle / 2)) < 1e-6:
        return clip
    turn = quat.about(Z, angle)
    roots = np.array(clip.skeleton.parents) < 0
    rotations = np.array(clip.rotations)
    rotations[:, roots] = quat.multiply(turn, rotations[:, roots])
    translations = np.array(clip.translations)
    translations[:, roots] = clip.pivot + quat.rotate(turn, translations[:, roots] - clip.pivot)
    return replace(clip, rotations=rotations, translations=translations)
