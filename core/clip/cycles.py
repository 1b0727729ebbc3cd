"""Recognising clips that loop."""

from dataclasses import replace
from typing import Literal

import numpy as np

from ..maths import quat
from ..maths.vectors import Array, length
from .motion import Motion, cached
from .skeleton import joints_of
from .timing import check_length

Seam = Literal["none", "repeats", "leads_on"]

_FEWEST_SAMPLES = 6
# In the pose's steps from one frame to the next, as they are at the clip's ends.
_WIDEST_REPEAT = 0.45  # between the last pose and the first
_WIDEST_LEAD_ON = 1.7
_WIDEST_MISS = 0.7  # between the first pose and where the last step would have led
_LEAST_TRAVEL = 3  # in a joint's own steps
# A cycle that was keyed by hand may be slowest at its ends, and miss by more than a step there. Each pair is the most
# that any joint may be off, and the most that the pose may be off as a share of how far it gets from its start.
_NEAR_MISSES = ((np.radians(8), 0.08), (np.radians(3), 0.5))
_ROUGHEST = (0.08, 0.6)  # the gap of a clip that may be a loop, in seconds of its movement and as such a share
_OPEN_WRIST = np.radians(30)  # cycles are published whose hands alone do not close
_SURVEYED = 200  # samples


def _distance(a: Array, b: Array) -> Array:
    """The root mean square angle between two poses, (joints, 4)."""
    return np.asarray(np.sqrt((quat.angle(a, b) ** 2).mean(axis=-1)))


@cached
def seam(motion: Motion) -> Seam:
    """Whether the last frame repeats the first or nearly does, leads on to it, or neither."""
    if len(motion) < _FEWEST_SAMPLES or motion.setup.calibration_frames or motion.loop_view.one_off:
        return "none"
    kind = _smooth_seam(motion.rotations)
    return "repeats" if kind == "none" and _nearly_repeats(motion) else kind


def is_rough(motion: Motion) -> bool:
    """Whether it would show a hitch at its seam, if it were played as a loop."""
    return _smooth_seam(motion.rotations) == "none"


def _nearly_repeats(motion: Motion) -> bool:
    skeleton = motion.skeleton
    wrists = [arm.end for arm in skeleton.roles.arms] if skeleton.roles else []
    if (quat.angle(motion.rotations[0, wrists], motion.rotations[-1, wrists]) > _OPEN_WRIST).any():
        return False
    body = set(range(len(skeleton)))
    if roles := skeleton.roles:  # without the hands, and the helpers beside the hips that follow them
        body = {*skeleton.lineage(roles.hips), *skeleton.subtree(roles.hips), *joints_of(roles.legs)}
        body -= {joint for wrist in wrists for joint in skeleton.subtree(wrist)}
    surveyed = np.append(np.arange(0, len(motion) - 1, 1 + len(motion) // _SURVEYED), -1)
    q = motion.rotations[surveyed][:, sorted(body)]
    worst = quat.angle(q[-1], q[0]).max()
    farthest = _distance(q, q[0]).max()
    gap = _distance(q[-1], q[0])
    return any(worst < angle and gap < share * farthest for angle, share in _NEAR_MISSES)


def _smooth_seam(q: Array) -> Seam:
    """From the rotations, (frames, joints, 4)."""
    step = (_distance(q[0], q[1]) + _distance(q[-2], q[-1])) / 2
    gap = _distance(q[-1], q[0])
    if gap <= _WIDEST_REPEAT * step + 1e-6:
        return "repeats"
    onward = quat.slerp(q[-2], q[-1], 2.0)
    backward = quat.slerp(q[1], q[0], 2.0)
    miss = min(float(_distance(onward, q[0])), float(_distance(backward, q[-1])))
    return "leads_on" if miss < _WIDEST_MISS * step and gap < _WIDEST_LEAD_ON * step else "none"


def nearest_seam(motion: Motion) -> Seam:
    """For a clip that the user calls a loop, though its ends do not quite meet."""
    q = motion.rotations
    onward = quat.slerp(q[-2], q[-1], 2.0)
    return "repeats" if _distance(q[-1], q[0]) <= _distance(onward, q[0]) else "leads_on"


def may_be_a_loop(motion: Motion) -> bool:
    """Whether it ends a moment away from its first pose, as a rough cycle does."""
    if len(motion) < _FEWEST_SAMPLES or motion.loop_view.one_off:
        return False
    q = motion.rotations
    step, gap = np.median(_distance(q[1:], q[:-1])), _distance(q[-1], q[0])
    return bool(gap < _ROUGHEST[0] * motion.rate * step and gap < _ROUGHEST[1] * _distance(q, q[0]).max())


def period(motion: Motion, kind: Seam) -> int:
    """Samples in one cycle."""
    return len(motion) - 1 if kind == "repeats" else len(motion)


def continued(motion: Motion, kind: Seam, before: int, after: int) -> Motion:
    """A loop with this many samples of its neighbouring cycles on either side."""
    check_length(before + len(motion) + after, len(motion.skeleton))
    t = motion.translations
    travel = t[-1] - t[0]
    if kind == "leads_on":
        # A joint that ends far from where it began carries travel, and goes on instead of jumping back.
        first = t[1] - t[0]
        last = t[-1] - t[-2]
        travels = length(travel) > _LEAST_TRAVEL * np.maximum(length(first), length(last))
        travel = np.where(travels[:, None], travel + (first + last) / 2, 0)
    laps, frames = np.divmod(np.arange(-before, len(motion) + after), period(motion, kind))
    own = slice(before, before + len(motion))
    laps[own] = 0
    frames[own] = np.arange(len(motion))
    longer = motion.take(frames)
    translations = longer.translations + laps[:, None, None] * travel
    return replace(longer, rotations=quat.continuous(longer.rotations), translations=translations)
