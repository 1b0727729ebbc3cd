"""The places at which one clip could go on into another (Reitsma 2001)."""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis import signals
from ...anatomy import measurements
from ...clip.motion import Motion
from ...maths.vectors import Array
from . import matching
from .action import main_action
from .matching import PoseFeatures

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


def course(motion: Motion, frame: int, reach: int) -> complex:
    """The body's level velocity over this many frames on either side of one."""
    span = np.clip([frame - reach, frame + reach], motion.setup.calibration_frames, len(motion) - 1)
    before, after = signals.body_path(motion.take(span))
    x, y, _ = after - before
    return complex((x + 1j * y) * motion.rate / max(np.ptp(span), 1))


def steered(first: Motion, second: Motion, splice: Splice) -> Splice:
    """Two clips that both travel go on in one line, whichever way the hips swing at that moment."""
    reach = round(_COURSE_REACH * first.rate)
    leaving = course(first, splice.centre, reach)
    entering = course(second, splice.entry, reach)
    if min(abs(leaving), abs(entering)) < _SLOWEST_TRAVEL * measurements.leg_length(first) + 1e-9:
        return splice
    apart = float(np.angle(leaving / entering * np.exp(-1j * splice.yaw)))
    return replace(splice, yaw=splice.yaw + apart) if abs(apart) < _MOST_STEERING else splice


@dataclass(frozen=True, eq=False)
class Windows:
    """The frames at which the first clip may be left, and the second entered."""

    centres: Array
    entries: Array
    action_end: int  # in the first
    action_start: int  # in the second
    has_centre: bool  # the user has given it
    has_entry: bool
    spacing: int

    def with_centres(self, first: int, last: int) -> "Windows":
        return replace(self, centres=np.arange(first, last + 1, self.spacing))

    def with_entries(self, first: int, last: int) -> "Windows":
        return replace(self, entries=np.arange(first, last + 1, self.spacing))


def find_windows(
    first: Motion, second: Motion, radius: int, centre: int | None, entry: int | None, since: int
) -> Windows:
    """Those that keep both actions. `radius` is half of the blend, in frames.

    The first clip's action is sought from the frame `since` on, where the last clip that was joined to it begins.
    """
    searched = round(_SEARCHED * first.rate)
    spacing = max(round(first.rate / matching.SEARCH_RATE), 1)

    action_end = since + main_action(first.take(slice(since, None)) if since else first)[1]
    earliest = min(action_end + radius, len(first) - 1)
    latest = max(min(len(first) - 1 - radius // 2, earliest + searched), earliest)
    centres = np.arange(earliest, latest + 1, spacing) if centre is None else np.array([centre])

    action_start, _ = main_action(second)
    latest = max(action_start - radius, 0)
    earliest = min(max(radius // 2, latest - searched), latest)
    entries = np.arange(earliest, latest + 1, spacing) if entry is None else np.array([entry])
    return Windows(centres, entries, action_end, action_start, centre is not None, entry is not None, spacing)


def costs(first: Motion, second: Motion, centres: Array, entries: Array) -> tuple[Array, Array]:
    """How unlike the two are at these frames, and the yaw at which they are most alike, both (centres, entries)."""
    cost, yaw = PoseFeatures.of(first).against(PoseFeatures.of(second), centres, entries)
    first_feet = matching.standing(first)[centres, None]
    second_feet = matching.standing(second)[entries]
    cost += _WRONG_FOOT_COST * (first_feet != second_feet).sum(axis=2)
    cost += _NO_SUPPORT_COST * ~(first_feet & second_feet).any(axis=2)
    return cost, yaw


def find_splices(first: Motion, second: Motion, windows: Windows, count: int) -> list[Splice]:
    """The best places, each clearly apart from the better ones."""
    centres, entries = windows.centres, windows.entries
    cost, yaw = costs(first, second, centres, entries)
    found: list[Splice] = []
    near = _APART * first.rate
    while len(found) < count and np.isfinite(cost).any():
        i, j = np.unravel_index(np.argmin(cost), cost.shape)
        found.append(steered(first, second, Splice(int(centres[i]), int(entries[j]), float(yaw[i, j]))))
        cost[np.ix_(np.abs(centres - centres[i]) < near, np.abs(entries - entries[j]) < near)] = np.inf
    return found
