"""Giving one hand's pose to another.

Both hands are first laid flat with straight digits, so that rest poses and bone rolls drop out. Each bone then points
as its counterpart does, seen from the palm.
"""

from dataclasses import replace

import numpy as np

from ...clip.kinematics import placement
from ...clip.motion import Motion
from ...maths import quat
from ...maths.vectors import Array, X, Y, angle_between, length, unit
from ..standard_pose import TPose, t_pose
from .digits import PHALANGES, Digit, Hand, hands

_SIDES = (1, -1)  # along X, of the left and right arm in the T-pose
_THUMB = unit(np.array([0.75, -0.5, -0.45]))  # a relaxed left thumb in the T-pose, as most rigs are modelled
_BELIEVED_TIP = np.radians(40)  # from the bone before it. Further off, the last bone's axis is not along the finger
_STILL = np.radians(1)

# Which of the clip's joints each of a digit's follows, by how many each has. A fraction lies between two of them.
# Past the last, the bend goes on: a fingertip bends about two thirds as far as the joint before it.
_FOLLOWS = {
    (3, 2): (0.0, 1.0, 1.65),
    (2, 3): (0.0, 1.35),
    (1, 3): (0.6,),
    (1, 2): (0.45,),
    (3, 1): (0.0, 0.0, 0.0),
    (2, 1): (0.0, 0.0),
}


def palm_turn(motion: Motion, side: int) -> Array:
    """The rotation, (4,), that lays the T-pose's hand flat with its palm down, where its knuckles tell."""
    hand = hands(motion)[side]
    if len(hand.fingers) < 2:
        return quat.IDENTITY
    points = t_pose(motion).positions
    knuckles = [finger.joints[0] for finger in hand.fingers]
    bases = [hand.palm] if hand.has_wrist else [motion.skeleton.parents[knuckle] for knuckle in knuckles]
    along = points[knuckles].mean(axis=0) - points[bases].mean(axis=0)
    across = points[knuckles[-1]] - points[knuckles[0]]
    if not (length(along) and length(across)):
        return quat.IDENTITY
    return quat.aligning(along, across, _SIDES[side] * X, Y)


def _bones(motion: Motion, pose: TPose, digit: Digit) -> list[Array | None]:
    """The direction, (3,), of each of a digit's bones in the T-pose, or None where it is unknown."""
    points = pose.positions[digit.joints if digit.end is None else [*digit.joints, digit.end]]
    lines = list(np.diff(points, axis=0))
    if digit.end is None:
        last = digit.joints[-1]
        tip = quat.rotate(pose.rotations[last], motion.skeleton.tips[last])
        before = lines[-1] if lines else points[0] - pose.positions[motion.skeleton.parents[last]]
        lines.append(tip if angle_between(tip, before) < _BELIEVED_TIP else np.zeros(3))
    return [line if length(line) > 1e-9 else None for line in lines]


def straightened(motion: Motion, digit: Digit, flat: Array, direction: Array) -> list[Array]:
    """The world rotation, (4,), of each of the digit's joints when it points straight that way on the flat hand."""
    pose = t_pose(motion)
    swing = flat
    rotations = []
    for joint, line in zip(digit.joints, _bones(motion, pose, digit), strict=True):
        if line is not None:
            swing = quat.multiply(quat.between(quat.rotate(swing, line), direction), swing)
        rotations.append(quat.multiply(swing, pose.rotations[joint]))
    return rotations


def _is_stub(clip: Motion, digit: Digit, is_thumb: bool) -> bool:
    """Many captures end the hand in one bone for the thumb and one for the fingers, which nothing was measured for."""
    if len(digit.joints) > 1:
        return False
    rotations = clip.rotations[:, digit.joints[0]]
    return is_thumb or bool(quat.angle(rotations, rotations[:1]).max() < _STILL)


def has_finger_animation(clip: Motion, side: int) -> bool:
    """Whether a hand's digits were captured or keyed. They were not if they stay as the rest pose has them."""
    hand, performance = hands(clip)[side], clip.performance()
    joints = [j for own in hand.digits if not _is_stub(performance, own, own is hand.thumb) for j in own.joints]
    return bool((quat.angle(performance.rotations[:, joints], clip.skeleton.rest_rotations[joints]) > _STILL).any())


def _pairs(clip: Motion, theirs: Hand, ours: Hand) -> list[tuple[Digit, Digit]]:
    """Each of our digits with the one that it follows: the thumb, or the finger nearest its place."""
    pairs = []
    if ours.thumb and theirs.thumb and not _is_stub(clip, theirs.thumb, is_thumb=True):
        pairs.append((ours.thumb, theirs.thumb))
    if fingers := [finger for finger in theirs.fingers if not _is_stub(clip, finger, is_thumb=False)]:
        for finger in ours.fingers:
            distances = [abs(other.place - finger.place) for other in fingers]
            pairs.append((finger, fingers[int(np.argmin(distances))]))
    return pairs


def _along(changes: list[Array], at: float) -> Array:
    """The rotation, (frames, 4), at a fractional index of a digit's, which may lie past the last."""
    if len(changes) == 1:
        return changes[0]
    before = min(int(at), len(changes) - 2)
    bend = quat.to_vector(quat.difference(changes[before + 1], changes[before]))
    return quat.turned_by((at - before) * bend, changes[before])


def _digit_rotations(clip: Motion, target: Motion, result: Motion, side: int) -> dict[int, Array]:
    """The world rotation, (frames, 4), of each joint of one hand that the clip says something about."""
    theirs, ours = hands(clip)[side], hands(target)[side]
    their_flat, our_flat = palm_turn(clip, side), palm_turn(target, side)

    def change(motion: Motion, joint: int, neutral: Array) -> Array:
        return quat.difference(placement(motion, joint).rotation, neutral)

    def flat(motion: Motion, joint: int, turn: Array) -> Array:
        return quat.multiply(turn, t_pose(motion).rotations[joint])

    their_palm = change(clip, theirs.palm, flat(clip, theirs.palm, their_flat))
    world = {}
    for digit, source in _pairs(clip, theirs, ours):
        direction = (_THUMB if digit is ours.thumb else X) * [_SIDES[side], 1, 1]
        their_neutrals = straightened(clip, source, their_flat, direction)
        changes = [change(clip, joint, neutral) for joint, neutral in zip(source.joints, their_neutrals, strict=True)]
        follows = _FOLLOWS.get((len(digit.joints), len(source.joints)), range(PHALANGES))
        our_neutrals = straightened(target, digit, our_flat, direction)
        for joint, neutral, at in zip(digit.joints, our_neutrals, follows, strict=False):
            world[joint] = quat.multiply(_along(changes, at), neutral)
        if digit.metacarpal is not None and source.metacarpal is not None:
            cupping = change(clip, source.metacarpal, flat(clip, source.metacarpal, their_flat))
            world[digit.metacarpal] = quat.multiply(cupping, flat(target, digit.metacarpal, our_flat))
    if not world:
        return {}
    if ours.has_wrist:
        return world | {ours.palm: quat.multiply(their_palm, flat(target, ours.palm, our_flat))}
    our_palm = change(result, ours.palm, flat(target, ours.palm, our_flat))
    onto_our_palm = quat.difference(our_palm, their_palm)
    return {joint: quat.multiply(onto_our_palm, turn) for joint, turn in world.items()}


def with_fingers(result: Motion, clip: Motion, target: Motion) -> tuple[Motion, list[int]]:
    """The result, which is on the target's skeleton, with the clip's fingers; and the joints that were posed."""
    world: dict[int, Array] = {}
    for side in range(min(len(hands(clip)), len(hands(target)))):
        world |= _digit_rotations(clip, target, result, side)
    if not world:
        return result, []
    rotations = np.array(result.rotations)
    for joint, turn in world.items():
        parent = result.skeleton.parents[joint]
        above = world[parent] if parent in world else placement(result, parent).rotation
        rotations[:, joint] = quat.continuous(quat.relative(above, turn))
    return replace(result, rotations=rotations), list(world)
