"""Finding the moment of one clip that matches each frame of another."""

from typing import NamedTuple

import numpy as np

from ..anatomy import measurements
from ..clip import cycles
from ..clip.kinematics import positions
from ..clip.motion import Motion
from ..errors import MotionError
from ..maths import dtw, quat
from ..maths.filters import cubic_at, smooth
from ..maths.vectors import Array, Z, reject, smoothstep
from . import signals
from .gait import find_gait
from .strides import find_strides
from .warps import Warp, evenly

METHODS = {
    "auto": "By steps where both clips have them, else by poses",
    "steps": "Foot strike to foot strike",
    "dtw": "By similar poses (dynamic time warping)",
    "constant": "One change of speed from end to end",
}
# Mismatches, where 0 is the same movement and 1 unrelated.
_MISMATCHED = 0.8
_STEPS_SUFFICE = 0.6
_STEPS_PREFERRED = 0.15  # how much worse than by poses the steps may fit
_EVEN_PREFERRED = 1.05  # times the mismatch by poses

# Leg lengths by which aligned knees and ankles may move differently.
_SAME_FOOTING = 0.1
_OTHER_FOOTING = 0.22
_OTHER_STEPPING = 0.4  # difference in the share of the time that is spent walking or running
_ON_THE_WAY = 0.3  # share of the time
_UNDER_WAY = 0.05  # natural speeds

_COMPARED_AT = 30.0  # samples a second
_LOOK_AHEAD = 0.1  # seconds: a difference in velocity counts as the distance that it makes in this time
_WARP_PENALTY = 0.1  # for a step off the diagonal, against poses of size 1
_EVEN_SHARE = 0.08  # a little of the even warp keeps time from standing still
_POSE_WARP_BLUR = 0.06  # seconds
_STEP_WARP_BLUR = 0.05  # seconds

# In cycles.
_SAME_END = 0.12
_END_FADE = 0.5
_NEARLY_WHOLE = 0.08


def _features(motion: Motion) -> Array:
    """How the main joints move about their usual places, in the body's frame and size, (frames, features)."""
    roles = motion.skeleton.roles
    if roles is None:
        usual_w = motion.rotations.mean(axis=0)[:, :1]
        poses = motion.rotations * np.where(usual_w < 0, -1, 1)
    else:
        outer_joints = [joint for limb in roles.legs + roles.arms for joint in (limb.lower, limb.end)]
        points = positions(motion, [roles.hips, *outer_joints, roles.chest])
        under_hips = reject(points[:, :1], Z)
        facing = quat.about(Z, signals.heading(motion))
        poses = quat.unrotate(facing[:, None], points - under_hips) / measurements.leg_length(motion)
    flat = poses.reshape(len(motion), -1)
    return np.asarray(flat - flat.mean(axis=0))


def _at(features: Array, rate: float, times: Array) -> Array:
    """Features, (frames, features), sampled at these seconds."""
    return cubic_at(features[:, None], times * rate)[:, 0]


def _mismatch(a: Array, b: Array) -> float:
    return float(np.sqrt(((a - b) ** 2).sum() / max((a**2).sum() + (b**2).sum(), 1e-12)))


def _comparable(clip: Motion, features: Array) -> tuple[Array, Array]:
    """Times (samples,), and the features there at a size of 1, with their velocities, (samples, 2 × features)."""
    times = np.linspace(0, clip.duration, max(round(clip.duration * _COMPARED_AT), 2) + 1)
    poses = _at(features, clip.rate, times)
    poses = poses / max(np.sqrt((poses**2).sum(axis=1).mean()), 1e-9)
    return times, np.hstack([poses, _LOOK_AHEAD * np.gradient(poses, times, axis=0)])


def _by_poses(base: Motion, other: Motion, base_features: Array, other_features: Array) -> Warp:
    base_times, base_poses = _comparable(base, base_features)
    other_times, other_poses = _comparable(other, other_features)
    base_samples, other_samples = dtw.warp_path(base_poses, other_poses, _WARP_PENALTY).T
    matched = np.bincount(base_samples, other_times[other_samples]) / np.bincount(base_samples)
    matched[[0, -1]] = 0, other.duration
    warped = smooth(np.interp(base.times, base_times, matched), _POSE_WARP_BLUR, base.rate)
    return Warp((1 - _EVEN_SHARE) * warped + _EVEN_SHARE * evenly(base, other).times)


def _straight_through(wanted: Array, known: Array, times: Array) -> Array | None:
    """The other clip's times for the wanted phases, (frames,), if it has them all. Ends that nearly meet are made to.

    `known` are its phases at its `times`.
    """
    start_gap = known[0] - wanted[0]
    end_gap = known[-1] - wanted[-1]
    if start_gap > _SAME_END or end_gap < -_SAME_END:
        return None
    opening = 1 - smoothstep((wanted - wanted[0]) / _END_FADE)
    closing = 1 - smoothstep((wanted[-1] - wanted) / _END_FADE)
    moved = np.zeros(len(wanted))
    if start_gap > -_SAME_END:
        moved += start_gap * opening * (1 - closing)
    if end_gap < _SAME_END:
        moved += end_gap * closing * (1 - opening)
    return np.interp(wanted + moved, known, times)


def _by_steps(base: Motion, other: Motion) -> Warp | None:
    gait = find_gait(base)
    if not gait or not (other_gait := find_gait(other)):
        return None

    def blurred(times: Array) -> Array:
        return smooth(times, _STEP_WARP_BLUR, base.rate)

    same_first_foot = (other_gait.phases[0] - gait.phases[0]) % 1 == 0
    if gait.sets_off and other_gait.sets_off and same_first_foot:
        wanted = gait.phases + other_gait.phases[0] - gait.phases[0]
        if (found := _straight_through(wanted, other_gait.phases, other.times)) is not None:
            return Warp(blurred(found))

    # Otherwise only the steps are matched, and the other clip waits while this one stands.
    known = other_gait.phases[other_gait.stepping]
    times = other.times[other_gait.stepping]
    stepped = gait.phases[gait.stepping]
    wanted = np.clip(gait.phases, stepped[0], stepped[-1])
    wanted += round((known[0] + known[-1] - wanted[0] - wanted[-1]) / 2)  # whole strides, to the other's middle
    loops = cycles.seam(base) != "none"
    if not loops and (found := _straight_through(wanted, known, times)) is not None:
        return Warp(blurred(found), paced=gait.stepping)

    # Whole strides from the middle of the other clip are repeated.
    strides = int(known[-1] - known[0] + _NEARLY_WHOLE)
    if strides < 1:
        return None
    if loops:
        strides = 1
    start = (known[0] + known[-1] - strides) / 2
    first, last = np.interp([start, start + strides], known, times).tolist()
    laps, into = np.divmod(wanted - start, strides)
    found = np.interp(start + into, known, times) + laps * (last - first)
    return Warp(blurred(found), window=(first, last), paced=gait.stepping)


class Alignment(NamedTuple):
    warp: Warp
    mismatch: float  # that is left after it
    same_action: bool
    same_footing: bool  # the legs do the same, as in two gestures or idles


def _legs_apart(base: Motion, a: Array, b: Array) -> float:
    """The mean distance between the knees and ankles of two clips' features, in leg lengths."""
    if base.skeleton.roles is None:
        return 0.0
    legs = (a - b).reshape(len(a), -1, 3)[:, 1:5]
    return float(np.sqrt((legs**2).sum(axis=2).mean(axis=0)).mean())


def _is_on_its_way(clip: Motion) -> bool:
    return signals.has_body(clip) and bool(find_strides(clip).stepping.mean() > _ON_THE_WAY)


def _step_alike(base: Motion, other: Motion) -> bool:
    if not signals.has_body(base):
        return True
    # A clip that is too short to show a whole step still shows that it travels.
    stepping = [find_strides(clip).stepping.mean() for clip in (base, other)]
    travelling = [np.mean(find_strides(clip).speed > _UNDER_WAY) for clip in (base, other)]
    same_way = find_strides(base).usual_direction @ find_strides(other).usual_direction > -_ON_THE_WAY
    return bool(same_way and min(np.ptp(stepping), np.ptp(travelling)) < _OTHER_STEPPING)


def align(base: Motion, other: Motion, method: str = "auto") -> Alignment:
    """Both clips are on one skeleton."""
    base_features = _features(base)
    other_features = _features(other)
    step_alike = _step_alike(base, other)
    both_step = step_alike and all(_is_on_its_way(clip) for clip in (base, other))

    def scored(warp: Warp) -> Alignment:
        inside, _ = warp.wrapped(warp.times)
        aligned = _at(other_features, other.rate, inside)
        mismatch = _mismatch(base_features, aligned)
        apart = _legs_apart(base, base_features, aligned) if step_alike else np.inf
        same_action = mismatch <= _MISMATCHED and (apart < _OTHER_FOOTING or both_step)
        return Alignment(warp, mismatch, same_action, apart < _SAME_FOOTING)

    even = scored(evenly(base, other))
    if method == "constant" or even.mismatch < 1e-6:
        return even
    stepped = None
    if method != "dtw" and (warp := _by_steps(base, other)):
        stepped = scored(warp)
        if both_step:
            stepped = stepped._replace(same_action=True)  # two gaits that are in step can be mixed, however unlike
    if stepped and (method == "steps" or stepped.mismatch < _STEPS_SUFFICE):
        return stepped
    if method == "steps":
        raise MotionError(
            "Aligning by steps needs a whole stride, left and right, in both clips. Choose the DTW method."
        )
    posed = scored(_by_poses(base, other, base_features, other_features))
    if method == "dtw":
        return posed
    if stepped and (stepped.mismatch < posed.mismatch + _STEPS_PREFERRED or stepped.same_action > posed.same_action):
        return stepped
    return even if even.mismatch < _EVEN_PREFERRED * posed.mismatch else posed
