"""What belongs to one gesture. It is filed under the arm's pose, so it is found wherever a clip's arm does the like."""

import numpy as np

from ....analysis.carriage import on_feet, upright
from ....analysis.warps import Warp
from ....maths import quat
from ....maths.filters import cubic_at, derivative
from ....maths.moves import capped
from ....maths.vectors import Array, length, ramp
from .gains import band_gains
from .leg_signals import leg_signals
from .model import (
    ARM,
    BONES,
    FOOT_PITCHES,
    FOOT_SIDES,
    HEIGHT,
    IN_ARMS,
    IN_TRUNK,
    KEY_POSE,
    KEY_WIDTH,
    LEG_SIGNALS,
    SWAY,
    WAVES,
    Example,
    evened,
    mirrored,
)
from .standard import Standard

_MOST_KEYS = 12
# Distances between poses: about the radians by which upper arm and forearm point elsewhere.
_KEY_SPACING = 0.35
_SAME_POSE = (0.55, 1.0)
_OTHER_POSE = 0.5  # the share that an arm takes of the nearest key, however far that is
_MOST_CHANGE = np.radians(30)  # with more, it would be another gesture
_ONE_HANDED = 0.3  # share of the clip in which only one arm works
_TEMPO_RANGE = (0.65, 1.5)
_NOISE_BLUR = 0.2  # beats
_STILL = 0.003  # radians a beat
_SOME_FRAMES = 0.05  # share of a clip, below which a mean is taken for less than it says


def _poses(clip: Standard) -> Array:
    """(frames, 2, KEY_POSE)."""
    return clip.arm_lines.reshape(-1, 2, KEY_POSE)


def _nearness(poses: Array, keys: Array) -> Array:
    """(poses, keys), from (poses, KEY_POSE) and (keys, KEY_POSE)."""
    return np.asarray(np.exp(-0.5 * (length(poses[:, None] - keys) / _KEY_SPACING) ** 2))


def gesture_keys(neutral: Standard, changes: Array, counts: Array | bool = True) -> Array:
    """From what each frame has beyond the carriage, (frames, bones, 3). The right arm's are filed mirrored.

    Of the frames in which an arm is at work, those are taken that `counts`, (frames, 2), has.
    """
    at_work = (neutral.free - neutral.idle > 0.5) & counts
    rows = []
    for side, arm in enumerate(IN_ARMS):
        own = np.concatenate([changes[:, arm], changes[:, IN_TRUNK]], axis=1)
        row = np.column_stack([_poses(neutral)[:, side], (mirrored(own) if side else own).reshape(len(own), -1)])
        rows.append(row[at_work[:, side]])
    samples = np.concatenate(rows)
    if not len(samples):
        return np.zeros((0, KEY_WIDTH))
    poses = samples[:, :KEY_POSE]
    chosen = [int(length(poses - poses.mean(axis=0)).argmin())]
    gaps = length(poses - poses[chosen[0]])
    while len(chosen) < _MOST_KEYS and gaps.max() > _KEY_SPACING:
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, length(poses - poses[chosen[-1]]))
    nearness = _nearness(poses, poses[chosen])
    return np.column_stack([poses[chosen], nearness.T @ samples[:, KEY_POSE:] / nearness.sum(axis=0)[:, None]])


def _mean(values: Array, weights: Array) -> Array:
    """Over frames. It shrinks to zero where hardly any count."""
    return np.asarray(np.tensordot(weights, values, 1) / max(weights.sum(), _SOME_FRAMES * len(weights)))


def _quickness(clip: Standard) -> float:
    """Acceleration over speed, in a beat, which neither the size of the moves nor their number changes."""
    lines = clip.blurred(np.hstack([_poses(clip).reshape(len(clip.motion), -1), clip.rotations[:, 0]]), _NOISE_BLUR)
    velocity = derivative(lines, clip.motion.rate) * clip.beat
    acceleration = derivative(velocity, clip.motion.rate) * clip.beat
    return float(np.sqrt(((acceleration**2).mean() + _STILL**2) / ((velocity**2).mean() + _STILL**2)))


def _stance(clip: Standard) -> Array:
    """The legs' table, with only what holds still."""
    table = np.zeros((WAVES, LEG_SIGNALS))
    table[0] = _mean(leg_signals(clip, stride_beats=8), on_feet(clip.clip))
    table[0, [SWAY, HEIGHT]] = table[0, FOOT_PITCHES] = 0
    return table


def _sway(clip: Standard) -> float:
    """The spread of the hips to either side of the feet, in leg lengths."""
    signals = leg_signals(clip, stride_beats=8)
    return float((signals[:, SWAY] - signals[:, FOOT_SIDES].mean(axis=1)).std())


def learnt_from_gesture(neutral: Standard, styled: Standard, warp: Warp) -> Example:
    """From two takes of one action without steps. `warp` gives the styled clip's time for each neutral frame."""
    frames = warp.wrapped(warp.times)[0] * styled.motion.rate
    rotations = quat.normalized(cubic_at(styled.rotations, frames))
    changes = quat.to_vector(quat.difference(rotations, neutral.rotations))
    styled_idle = cubic_at(styled.idle[:, None], frames)[:, 0].clip(0, 1)
    both_idle = neutral.idle * styled_idle
    both_upright = upright(neutral.clip) * np.interp(frames, np.arange(len(styled.clip)), upright(styled.clip))
    carriage = np.zeros((len(BONES), 3))
    carriage[IN_TRUNK] = _mean(changes[:, IN_TRUNK], both_upright)
    if np.ptp((neutral.free - neutral.idle).mean(axis=0)) > _ONE_HANDED:  # a tilt or twist goes with that arm's gesture
        carriage[IN_TRUNK] = evened(carriage)[IN_TRUNK]
    for side, arm in enumerate(IN_ARMS):
        carriage[arm] = _mean(changes[:, arm], both_idle[:, side])
        carriage[arm.start] = changes[:, arm.start].mean(axis=0)  # a shoulder is carried, whatever its arm does
        changes[:, arm.start] -= carriage[arm.start]
    changes[:, IN_TRUNK] -= carriage[IN_TRUNK]
    tempo = float(np.clip(_quickness(styled) / _quickness(neutral), *_TEMPO_RANGE))
    return Example(
        steps=False,
        pace=tempo,
        tempo=tempo,
        carriage=carriage,
        standing=carriage,
        elbows=np.array([_mean(neutral.elbows[:, side], both_idle[:, side]) for side in range(2)]),
        gains=band_gains(neutral, np.ones(len(neutral.motion)), styled, np.ones(len(styled.motion)), tempo),
        legs=_stance(styled) - _stance(neutral),
        weave=float(np.sqrt(max(_sway(styled) ** 2 - _sway(neutral) ** 2, 0))),
        keys=gesture_keys(neutral, changes, counts=styled_idle < 0.5),
    )


def gesture_change(keys: Array, clip: Standard) -> tuple[Array, Array]:
    """The turns that the keys ask for, (frames, bones, 3), and how well each arm's pose is known, (frames, 2)."""
    change = np.zeros((len(clip.motion), len(BONES), 3))
    known = np.zeros((len(change), 2))
    if not len(keys):
        return change, known
    trunk = []
    for side, arm in enumerate(IN_ARMS):
        poses = _poses(clip)[:, side]
        gap = length(poses[:, None] - keys[:, :KEY_POSE]).min(axis=1)
        known[:, side] = (
            clip.blurred(1 - (1 - _OTHER_POSE) * ramp(gap, *_SAME_POSE), beats=0.6) * (clip.free - clip.idle)[:, side]
        )
        nearness = _nearness(poses, keys[:, :KEY_POSE]) + 1e-12
        found = (nearness @ keys[:, KEY_POSE:] / nearness.sum(axis=1)[:, None]).reshape(len(poses), -1, 3)
        found = capped(clip.blurred(mirrored(found) if side else found, beats=0.4), _MOST_CHANGE)
        found *= known[:, side, None, None]
        change[:, arm] = found[:, : len(ARM)]
        trunk.append(found[:, len(ARM) :])
    change[:, IN_TRUNK] = np.sum(trunk, axis=0) / np.maximum(known.sum(axis=1), 1)[:, None, None]
    return change, known
