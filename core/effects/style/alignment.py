"""Finding the moment of one clip that matches each frame of another."""

from dataclasses import dataclass

import numpy as np

from ...analysis import signals
from ...analysis.gait import Gait, find_gait
from ...analysis.signals import Signals
from ...anatomy import measurements
from ...clip import cycles, timing
from ...clip.kinematics import positions
from ...clip.motion import Motion
from ...errors import MotionError
from ...maths import dtw, rotations
from ...maths.filters import smooth
from ...maths.vectors import Array, Z, reject, smoothstep

METHODS = {
    "auto": "By steps where both clips have them, else by poses",
    "steps": "Foot strike to foot strike",
    "dtw": "By similar poses (dynamic time warping)",
    "constant": "One change of speed from end to end",
}
MISMATCHED = 0.8  # 0 is the same movement, 1 unrelated
_COMPARED_AT = 30.0  # samples a second
_SAME_END = 0.12  # cycles


@dataclass(frozen=True, eq=False)
class Warp:
    """The other clip's time for each frame of the base. Past a `window` it goes round again."""

    times: Array
    window: tuple[float, float] | None = None
    paced: Array | None = None  # the frames for which the other's speed means anything

    def wrapped(self, times: Array) -> tuple[Array, Array]:
        """Times inside the other clip, and the laps made."""
        if self.window is None:
            return times, np.zeros(len(times))
        laps, into = np.divmod(times - self.window[0], self.window[1] - self.window[0])
        return self.window[0] + into, laps

    def follow(self, other: Signals, rate: float, times: Array) -> Signals:
        inside, laps = self.wrapped(times)
        seen = other.at(inside * rate)
        if self.window is None:
            return seen
        # No two cycles are alike, so the difference between the window's ends is spread across it.
        ends, share = (
            other.at(np.array(self.window) * rate),
            ((inside - self.window[0]) / np.ptp(self.window))[:, None, None] - 0.5,
        )
        gap = rotations.to_vector(rotations.relative(ends.turns[1], ends.turns[0]))
        return Signals(
            rotations.multiply(seen.turns, rotations.from_vector(share * gap)),
            seen.offsets + share * (ends.offsets[0] - ends.offsets[1]),
            seen.travel + laps[:, None] * (ends.travel[1] - ends.travel[0]),
        )


def _features(motion: Motion) -> Array:
    """How the main joints move about their usual places, in the body's frame and size. Posture is left out."""
    roles = motion.skeleton.roles
    if roles is None:
        at = motion.rotations * np.where(motion.rotations.mean(axis=0)[:, :1] < 0, -1, 1)
    else:
        at = positions(
            motion, [roles.hips, *(j for limb in roles.legs + roles.arms for j in limb.joints[1:]), roles.chest]
        )
        at = rotations.unrotate(
            rotations.about(Z, signals.heading(motion))[:, None], at - reject(at[:, :1], Z)
        ) / measurements.leg_length(motion)
    flat = at.reshape(len(motion), -1)
    return np.asarray(flat - flat.mean(axis=0))


def _at(features: Array, rate: float, times: Array) -> Array:
    return timing.curve_at(features[:, None], times * rate)[:, 0]


def _mismatch(ours: Array, theirs: Array) -> float:
    return float(np.sqrt(((ours - theirs) ** 2).sum() / max((ours**2).sum() + (theirs**2).sum(), 1e-12)))


def _by_poses(base: Motion, other: Motion, ours: Array, theirs: Array) -> Warp:
    grids, tracks = [], []
    for clip, features in ((base, ours), (other, theirs)):
        grids.append(np.linspace(0, clip.duration, max(round(clip.duration * _COMPARED_AT), 2) + 1))
        poses = _at(features, clip.rate, grids[-1])
        poses = poses / max(np.sqrt((poses**2).sum(axis=1).mean()), 1e-9)
        tracks.append(np.hstack([poses, 0.1 * np.gradient(poses, grids[-1], axis=0)]))
    path = dtw.warp_path(tracks[0], tracks[1], penalty=0.1)
    matched = np.bincount(path[:, 0], grids[1][path[:, 1]]) / np.bincount(path[:, 0])
    matched[[0, -1]] = 0, other.duration
    even = base.times * other.duration / base.duration
    # A little of the even warp keeps time from standing still.
    return Warp(0.92 * smooth(np.interp(base.times, grids[0], matched), 0.06, base.rate) + 0.08 * even)


def _straight_through(wanted: Array, known: Array, times: Array) -> Array | None:
    """The other clip's times for these phases, if it has them all. Ends that nearly meet are made to."""
    early, late = known[0] - wanted[0], known[-1] - wanted[-1]
    if early > _SAME_END or late < -_SAME_END:
        return None
    opening, closing = 1 - smoothstep(2 * (wanted - wanted[0])), 1 - smoothstep(2 * (wanted[-1] - wanted))
    moved = early * (early > -_SAME_END) * opening * (1 - closing) + late * (late < _SAME_END) * closing * (1 - opening)
    return np.interp(wanted + moved, known, times)


def _by_steps(base: Motion, other: Motion, ours: Gait, theirs: Gait) -> Warp | None:
    loops = cycles.seam(base) != "none"
    if ours.sets_off and theirs.sets_off and (theirs.phases[0] - ours.phases[0]) % 1 == 0:
        wanted = ours.phases + theirs.phases[0] - ours.phases[0]
        if (found := _straight_through(wanted, theirs.phases, other.times)) is not None:
            return Warp(smooth(found, 0.05, base.rate))
    # Otherwise only the steps are matched, and the other clip waits while this one stands.
    known, times = theirs.phases[theirs.stepping], other.times[theirs.stepping]
    wanted = np.clip(ours.phases, *ours.phases[ours.stepping][[0, -1]])
    wanted = wanted + round((known[0] + known[-1] - wanted[0] - wanted[-1]) / 2)
    if not loops and (found := _straight_through(wanted, known, times)) is not None:
        return Warp(smooth(found, 0.05, base.rate), None, ours.stepping)
    if (whole := int(known[-1] - known[0] + 0.08)) < 1:
        return None
    whole = 1 if loops else whole
    start = (known[0] + known[-1] - whole) / 2
    first, last = np.interp([start, start + whole], known, times).tolist()
    laps, into = np.divmod(wanted - start, whole)
    found = np.interp(start + into, known, times) + laps * (last - first)
    return Warp(smooth(found, 0.05, base.rate), (first, last), ours.stepping)


def align(base: Motion, other: Motion, method: str = "auto") -> tuple[Warp, float]:
    """The warp, and the mismatch that is left after it. Both clips are on one skeleton."""
    ours, theirs = _features(base), _features(other)

    def scored(warp: Warp) -> tuple[Warp, float]:
        return warp, _mismatch(ours, _at(theirs, other.rate, warp.wrapped(warp.times)[0]))

    even = scored(Warp(base.times * other.duration / base.duration))
    if method == "constant" or even[1] < 1e-6:
        return even
    stepped = None
    if method != "dtw" and (our_gait := find_gait(base)) and (their_gait := find_gait(other)):
        stepped = scored(warp) if (warp := _by_steps(base, other, our_gait, their_gait)) else None
    if stepped and (method == "steps" or stepped[1] < 0.6):
        return stepped
    if method == "steps":
        raise MotionError(
            "Aligning by steps needs a whole stride, left and right, in both clips. Choose the DTW method."
        )
    posed = scored(_by_poses(base, other, ours, theirs))
    if method == "auto" and stepped and stepped[1] < posed[1] + 0.15:
        return stepped
    return even if method == "auto" and even[1] < 1.05 * posed[1] else posed
