"""The places at which one clip could go on into another (Reitsma 2001)."""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis import signals
from ...anatomy import measurements
from ...clip.motion import Motion
from . import matching
from .matching import Poses

# In squared leg lengths.
_WRONG_FOOT_COST = 0.01
_NO_SUPPORT_COST = 0.003

# In seconds.
_SEARCHED = 20.0  # of each clip, next to its main action
_APART = 0.12  # between two candidates
_COURSE_REACH = 0.5  # either side of a frame

_SLOWEST_TRAVEL = 0.5  # leg lengths a second
_MOST_STEERING = np.radians(25)


@dataclass(frozen=True)
class Splice:
    centre: int  # in the first clip
    entry: int  # in the second
    yaw: float  # radians by which the second is turned


def _course(motion: Motion, frame: int, reach: int) -> complex:
    """The body's level velocity over this many frames on either side of one."""
    span = np.clip([frame - reach, frame + reach], motion.setup.lead, len(motion) - 1)
    before, after = signals.body_path(motion.take(span))
    x, y, _ = after - before
    return complex((x + 1j * y) * motion.rate / max(np.ptp(span), 1))


def _steered(first: Motion, second: Motion, splice: Splice) -> Splice:
    """Two clips that both travel go on in one line, whichever way the hips swing at that moment."""
    reach = round(_COURSE_REACH * first.rate)
    leaving = _course(first, splice.centre, reach)
    entering = _course(second, splice.entry, reach)
    if min(abs(leaving), abs(entering)) < _SLOWEST_TRAVEL * measurements.leg_length(first) + 1e-9:
        return splice
    apart = float(np.angle(leaving / entering * np.exp(-1j * splice.yaw)))
    return replace(splice, yaw=splice.yaw + apart) if abs(apart) < _MOST_STEERING else splice


def find_splices(
    first: Motion, second: Motion, radius: int, count: int, centre: int | None, entry: int | None, since: int = 0
) -> list[Splice]:
    """The best places that keep both main actions, each clearly apart from the better ones.

    `radius` is half of the blend, in frames. A centre or an entry that is given is not searched for.
    The first clip's main action is sought from the frame `since` on, where the last clip that was joined to it begins.
    """
    first_poses = Poses.of(first)
    second_poses = Poses.of(second)
    searched = round(_SEARCHED * first.rate)
    spacing = max(round(first.rate / matching.SEARCH_RATE), 1)

    last_clip = first.take(slice(since, None)) if since else first
    action_end = since + matching.main_action(last_clip, Poses.of(last_clip) if since else first_poses)[1]
    earliest = min(action_end + radius, len(first) - 1)
    latest = max(min(len(first) - 1 - radius // 2, earliest + searched), earliest)
    centres = np.arange(earliest, latest + 1, spacing) if centre is None else np.array([centre])

    action_start, _ = matching.main_action(second, second_poses)
    latest = max(action_start - radius, 0)
    earliest = min(max(radius // 2, latest - searched), latest)
    entries = np.arange(earliest, latest + 1, spacing) if entry is None else np.array([entry])

    cost, yaw = first_poses.against(second_poses, centres, entries)
    first_feet = matching.standing(first)[centres, None]
    second_feet = matching.standing(second)[entries]
    cost += _WRONG_FOOT_COST * (first_feet != second_feet).sum(axis=2)
    cost += _NO_SUPPORT_COST * ~(first_feet & second_feet).any(axis=2)

    found: list[Splice] = []
    near = _APART * first.rate
    while len(found) < count and np.isfinite(cost).any():
        i, j = np.unravel_index(np.argmin(cost), cost.shape)
        found.append(_steered(first, second, Splice(int(centres[i]), int(entries[j]), float(yaw[i, j]))))
        cost[np.ix_(np.abs(centres - centres[i]) < near, np.abs(entries - entries[j]) < near)] = np.inf
    return found
