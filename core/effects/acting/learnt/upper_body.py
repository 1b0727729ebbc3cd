"""What a style asks of trunk, head and arms at each moment of a clip. Turns are (frames, bones, 3)."""

import numpy as np

from ....analysis.carriage import carrying, room_to_stoop, upright
from ....anatomy.standard_pose import carried_axis
from ....maths import quat
from ....maths.moves import capped
from ....maths.vectors import Array, X, cross, length, ramp
from .gains import by_bone
from .gestures import gesture_change
from .model import ARM, BANDS, BONES, IN_ARMS, IN_TRUNK, PARTS, Example, mirrored, waves
from .standard import Standard

_STRIDE_BLUR = 2.0  # beats: what is quicker is the stride's swing
# Powers of a gain. A walk says only so much of how someone does other things, and less of the action itself.
_IDLE_POWER = 0.7
_WORKING_POWER = np.array([0, 0.15, 0.25])  # by band: a reach goes as far as it did
_GESTURE_POWER = 0.7  # of one that was learnt from a gesture, on any other
_ROOM_OF_A_GESTURE = 1.6  # times the two limits below
_MOST_GAIN = 1.5
_MOST_ADDED = {"back": np.radians(4), "head": np.radians(6), "arms": np.radians(25)}
_OTHER_GAIT_SHARE = 0.7  # of a walk's swing that a run takes, and the reverse
_MOST_IN_OTHER_GAIT = np.radians(20)  # a runner's arm is near the end of its range already
_UNREST_OFF_THE_WALK = 0.55
_STROLLING = (0, 0.2)  # natural speeds: a few slow steps take little of a march's swing
_UPPER_ARM = ARM.index("UpperArm")
_WALKERS_HAND = np.array([0.15, -0.1, -0.93])  # the left one, from its shoulder
_FOLDED_ARM = 0.45  # arm lengths from shoulder to wrist
_MOST_CARRIED = np.radians(35)
_WITH_THE_BACK = 0.6
_WORKING_WIDER = np.array([0, 0.5, -1.5])  # times the spread: a little up, and mostly round to the side
_MOST_WIDER = np.radians(22)
_LEAST_BEND = np.radians(5)
_UNREST_IN_STEP = 0.8  # bones of one part share a signal, and so add up to more than the actor's did
_SIGNAL_OF = np.array([0, 0, 0, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3])  # by bone
UNREST_SIGNALS = 3 * 4


def _at_leisure(clip: Standard) -> Array:
    """How far each bone is free to take a style, (frames, bones)."""
    free = np.ones((len(clip.motion), len(BONES))) * upright(clip.clip)[:, None]
    free[:, IN_TRUNK] = room_to_stoop(clip.clip)[:, None]
    for side, arm in enumerate(IN_ARMS):
        free[:, arm.start] *= 1 - carrying(clip.clip) if clip.has_arms else 0
        free[:, arm.start + 1 : arm.stop] *= clip.idle[:, side, None]
    return np.asarray(free)


def _carriage(style: Example, clip: Standard, amount: float) -> Array:
    """An elbow that is bent as far as the style's already bends no further, and a straight one cannot open."""
    change = amount * (style.standing + clip.strides.stepping[:, None, None] * (style.carriage - style.standing))
    own = clip.blurred(clip.elbows, _STRIDE_BLUR)
    for side, (arm, bends_about) in enumerate(zip(IN_ARMS, (-1, 1), strict=True)):
        forearm = arm.start + ARM.index("Forearm")
        added = bends_about * change[:, forearm, 2]
        ahead_already = (own[:, side] - style.elbows[side]) * np.sign(added)
        change[:, forearm] *= np.clip(1 - ahead_already / np.maximum(np.abs(added), _LEAST_BEND), 0, 1)[:, None]
    return np.asarray(change)


def _with_gaze(clip: Standard, carriage: Array) -> Array:
    """A bow only tilts a head that looks aside, so that one nods for the rest."""
    head = BONES.index("Head")
    left = quat.unrotate(clip.facing, carried_axis(clip.motion, clip.motion.skeleton.index("Head"), X))
    missing = carriage[:, IN_TRUNK, 0].sum(axis=1) * (1 - left[:, 0].clip(0))
    nodding = np.array(carriage)
    nodding[:, head] += missing[:, None] * quat.rotate(clip.rotations[:, head], X)
    return nodding


def _hands_carried(style: Example, clip: Standard, amount: float) -> Array:
    """A runner's elbows are bent already, so the upper arms take the hands to where a walker's style has them."""
    change = np.zeros((len(clip.motion), len(BONES), 3))
    for side, arm in enumerate(IN_ARMS):
        hand = clip.blurred(clip.arm_lines[:, side].mean(axis=1), beats=1)
        way = amount * style.hands
        way = np.outer(
            np.clip(1 - (hand - _WALKERS_HAND) @ way / max(way @ way, 1e-9), 0, 1), way
        )  # what is still to go
        turn = cross(hand, way) / np.maximum(length(hand), _FOLDED_ARM)[:, None] ** 2
        turn = capped(turn, _MOST_CARRIED)
        change[:, arm.start + _UPPER_ARM] = mirrored(turn) if side else turn
    return change


def _drawn_along(style: Example, trunk: Array, amount: float) -> Array:
    """An arm at work goes some way with the back, and works wider if the style holds arms out.

    `trunk` is the change so far.
    """
    change = np.zeros(trunk.shape)
    for arm in IN_ARMS:
        spread = amount * style.standing[arm.start + _UPPER_ARM, 1]
        change[:, arm.start + _UPPER_ARM] = _WITH_THE_BACK * trunk[:, PARTS["back"]].sum(axis=1)
        change[:, arm.start + _UPPER_ARM] += capped(spread * _WORKING_WIDER, _MOST_WIDER)
    return change


def _cycle(style: Example, clip: Standard, amount: float, same_way: Array) -> Array:
    added = np.tensordot(waves(clip.strides.phases)[:, 1:], style.cycle, 1)
    added *= clip.blurred(same_way * ramp(clip.strides.speed, *_STROLLING), beats=1)[:, None, None]
    gain = np.maximum(amount * (style.swing - 1), -1)
    return np.asarray(amount * added + gain[:, None] * clip.stride_swing())


def _resized(style: Example, clip: Standard, amount: float, idle: Array, at_work: Array, known: Array) -> Array:
    """Each band by its gain. The weights are (frames, bones): idle, at work, and at work in a known gesture."""
    change = np.zeros((len(clip.motion), len(BONES), 3))
    is_standing, room = 1 - clip.strides.stepping[:, None], 1 if style.steps else _ROOM_OF_A_GESTURE
    for band, (gains, edges) in enumerate(zip(by_bone(style.gains).T, BANDS, strict=True)):
        power = _IDLE_POWER * idle + _WORKING_POWER[band] * (at_work + 3 * known)
        if not style.steps:
            power = np.maximum(power, is_standing * (idle + _GESTURE_POWER * at_work))
        factor = np.minimum(gains ** (amount * power), (_MOST_GAIN * room) ** max(abs(amount), 1))
        change += (factor - 1)[..., None] * clip.swing(*edges)
    for part, bones in PARTS.items():
        change[:, bones] = capped(change[:, bones], _MOST_ADDED[part] * room * max(abs(amount), 1))
    return change


def upper_change(
    style: Example, clip: Standard, amount: float, same_gait: Array, same_way: Array, noise: Array
) -> Array:
    """How far the clip steps as the example did, and in its direction, are (frames,). `noise` is (frames, signals)."""
    leisure = _at_leisure(clip)
    gesture, known_arms = gesture_change(style.keys, clip)
    at_work = np.zeros(leisure.shape)
    known = np.zeros(leisure.shape)
    for side, arm in enumerate(IN_ARMS):
        at_work[:, arm] = ((clip.free - clip.idle)[:, side] * upright(clip.clip))[:, None]
        known[:, arm] = known_arms[:, side, None]
    other_gait = (clip.strides.stepping - same_gait)[:, None]
    in_step = leisure * (same_gait[:, None] + _OTHER_GAIT_SHARE * other_gait)
    cycle = _cycle(style, clip, amount, same_way)
    cycle += other_gait[..., None] * (capped(cycle, _MOST_IN_OTHER_GAIT) - cycle)
    unrest = _UNREST_IN_STEP * amount * style.unrest * noise.reshape(len(noise), -1, 3)[:, _SIGNAL_OF]
    unrest *= (_UNREST_OFF_THE_WALK + (1 - _UNREST_OFF_THE_WALK) * same_gait)[:, None, None]
    carriage = _with_gaze(clip, leisure[..., None] * _carriage(style, clip, amount))
    change = (
        carriage
        + leisure[..., None]
        * (unrest + (other_gait * clip.strides.running[:, None])[..., None] * _hands_carried(style, clip, amount))
        + (at_work - known)[..., None] * _drawn_along(style, carriage, amount)
        + in_step[..., None] * cycle
        + _resized(style, clip, amount, leisure - in_step, at_work, known)
        + amount * gesture * upright(clip.clip)[:, None, None]
    )
    # Hands that hold something stay together only if both arms tilt and turn with the chest.
    with_chest = change[:, PARTS["back"]].sum(axis=1) * [_WITH_THE_BACK, 1, 1]
    for side, arm in enumerate(IN_ARMS):
        change[:, arm.start + _UPPER_ARM] += (1 - clip.free[:, side, None]) * with_chest
    return np.asarray(change)
