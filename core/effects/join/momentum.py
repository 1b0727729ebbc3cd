"""Braking before a join and speeding up after it, over as many steps as a body needs.

Level velocities are complex, in metres a second.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis import signals
from ...analysis.foot_slip import glide_leeway
from ...analysis.kicks import find_kicks
from ...anatomy import measurements
from ...anatomy.measurements import GRAVITY
from ...clip.kinematics import positions
from ...clip.motion import Motion
from ...clip.posing import shifted, turned, with_feet_attached
from ...clip.skeleton import ends, uppers
from ...contact.feet import find_contacts
from ...contact.foot_targets import FootTargets
from ...maths import quat
from ...maths.filters import derivative, envelope, smooth
from ...maths.vectors import HORIZONTAL, Array, Z, cross, length, smoothstep
from ...solve.constraints import Constraints, FootLock
from ..base import Solver
from ..stride import with_stride
from . import candidates
from .candidates import Splice, Windows
from .splicing import Splicer

_MEAN_PUSH = 0.19 * GRAVITY  # m/s². At its peak it is half as much again, and each step adds its own
_ABSORBED = 0.25  # natural speeds of difference that a blend takes up by itself
_SLOWEST = 0.1  # natural speeds, of the last step before a stand

# In beats.
_SHORTEST_CHANGE = 2.5
_GLANCE = 1.0  # over which a speed is measured
_SPARE = 1.5  # at the new speed, in which to find the join
_STRIDE = (1.7, 5.5)
_SEARCHED = 9
_USUAL_POSE = 1.5

_SAME_POSE = 0.1  # squared leg lengths, between two moments that lie a stride apart
_SAME_SPEED = 0.4  # share
_GATHERING = 1.15  # times the speed of a stride before
_LONGEST_STEPS = 1.3  # times a clip's own
_NEARER_THE_END = 0.001  # squared leg lengths that a beat is worth

# Shares of the lean that the force demands.
_BY_THE_TRUNK = 0.7
_BY_THE_FEET = 0.55
# Shares that are gone at a standstill.
_LESS_SWING = 0.75
_LESS_LIFT = 0.75
_STANDING = 0.97  # share of a straight leg that is left at a standstill
_NO_SURGE = 5  # times as soon as the speed, the push of single steps is gone. It would add to the braking


def _frames(motion: Motion, beats: float) -> int:
    return max(round(beats * measurements.beat(motion) * motion.rate), 1)


def _velocity(motion: Motion, frame: int, way: int) -> complex:
    """Just before a frame, for a `way` of -1, or just after it."""
    reach = _frames(motion, _GLANCE) // 2 + 1
    return candidates.course(motion, frame + way * reach, reach)


def _only_steps(motion: Motion, frames: Array) -> Array:
    """Whether from one of these frames back to another each foot bears alone, and none kicks, (frames, frames)."""

    def occurs(marks: Array) -> Array:
        so_far = np.cumsum(marks)[frames]
        return np.asarray(so_far[:, None] > so_far)

    left, right = find_contacts(motion).any(axis=2).T
    kicks = np.isin(np.arange(len(motion)), [kick.frame for kick in find_kicks(motion)])
    return np.asarray(occurs(left & ~right) & occurs(right & ~left) & ~occurs(kicks))


def _stride_in(motion: Motion, frames: Array, way: int) -> Splice | None:
    """From a moment among these frames back to the same one a stride earlier, near the end that `way` points to."""
    beat = measurements.beat(motion) * motion.rate
    cost, yaw = candidates.costs(motion, motion, frames, frames)
    apart = (frames[:, None] - frames) / beat
    cost[(apart < _STRIDE[0]) | (apart > _STRIDE[1]) | ~_only_steps(motion, frames)] = np.inf
    path = signals.body_path(motion)[frames] * HORIZONTAL
    speeds = length(path[:, None] - path) / np.maximum(apart, _STRIDE[0]) * motion.rate / beat
    at_the_end = abs(_velocity(motion, int(frames[0 if way < 0 else -1]), -way))
    cost[(np.abs(speeds - at_the_end) >= _SAME_SPEED * speeds) | (cost > _SAME_POSE)] = np.inf
    late, early = np.unravel_index(np.argmin(cost - way * _NEARER_THE_END * frames[:, None] / beat), cost.shape)
    if not np.isfinite(cost[late, early]):
        return None
    return candidates.steered(motion, motion, Splice(int(frames[late]), int(frames[early]), float(yaw[late, early])))


def _at_its_outer_speed(motion: Motion, stride: Splice, way: int, solver: Solver) -> Motion:
    """A clip that still gathers speed in this stride, with steps as long as those at that end of it."""
    reach = _frames(motion, _USUAL_POSE)
    inner, outer = (stride.entry, stride.centre)[::way]
    speeds = np.array([abs(candidates.course(motion, frame, reach)) for frame in range(inner, outer + way, way)])
    if speeds[-1] < _GATHERING * speeds[0]:
        return motion
    frames = (np.arange(len(motion)) - inner) * way
    pace = np.interp(frames, np.arange(len(speeds)), np.clip(speeds[-1] / speeds, 1, _LONGEST_STEPS))
    travel, feet = with_stride(motion, smooth(pace, reach / motion.rate / 2, motion.rate, mirrored=True))
    return solver.place_legs(motion, signals.carried(motion, travel), feet, find_contacts(motion))


def _lengthened(motion: Motion, missing: int, way: int, solver: Solver, since: int = 0) -> Motion:
    """By whole strides at its start, for a `way` of -1, or at its end. One that does not walk there stays as it is."""
    frames = np.arange(since, len(motion))[::way][-_frames(motion, _SEARCHED) :][::way]
    spaced = frames[:: max(round(motion.rate / 60), 1)]
    if missing <= 0 or len(spaced) < 2 or not (stride := _stride_in(motion, spaced, way)):
        return motion
    period = stride.centre - stride.entry
    steady, repeats = _at_its_outer_speed(motion, stride, way, solver), int(np.ceil(missing / period))
    result, *later = [motion, *[steady] * repeats][::way]
    for count, clip in enumerate(later):
        again = replace(stride, centre=stride.centre + count * period, yaw=(count + 1) * stride.yaw)
        result = Splicer(result, clip, max(period // 3, 1), solver).joined(again).as_one_off()
    return result


def _crouch(motion: Motion) -> Array:
    """How much lower the hips are than over a leg that stands, in metres, (frames,). Long strides need that."""
    legs = motion.skeleton.humanoid("Braking").legs
    hips = positions(motion, uppers(legs))[..., 2].mean(axis=1)
    ankle = np.percentile(positions(motion, ends(legs))[..., 2].min(axis=1), 20)
    return np.asarray(_STANDING * measurements.limb_length(motion, legs[0]) - (hips - ankle))


def _calmer(motion: Motion, calm: Array) -> Motion:
    """With less swing and bounce, by a share for each frame, (frames,)."""
    blur = _USUAL_POSE * measurements.beat(motion)
    usual = quat.normalized(smooth(motion.rotations, blur, motion.rate, mirrored=True))
    swinging = motion.skeleton.mask(motion.skeleton.subtree(motion.skeleton.humanoid("Braking").hips)[1:])
    rotations = quat.slerp(motion.rotations, usual, np.outer(_LESS_SWING * calm, swinging))
    path = signals.body_path(motion)
    surge = (path - smooth(path, blur / 2, motion.rate)) * HORIZONTAL * smoothstep(_NO_SURGE * calm)[:, None]
    bounce = calm * (path[:, 2] - smooth(path[:, 2], blur, motion.rate, mirrored=True))
    rise = calm**2 * np.maximum(smooth(_crouch(motion), blur, motion.rate, mirrored=True), 0)
    return shifted(replace(motion, rotations=rotations), np.outer(rise - bounce, Z) - _LESS_SWING * surge)


def _lower_steps(motion: Motion, feet: FootTargets, calm: Array) -> FootTargets:
    """Nearer to how they stand flat, by a share for each frame, (frames,)."""
    facing = quat.about(Z, signals.heading(motion))
    ankles, rotations, near = np.array(feet.ankles), np.array(feet.rotations), calm > 0
    for side, heights in enumerate(feet.ankles[..., 2].T):
        flat = near & (heights <= np.percentile(heights[near], 15))
        ankles[:, side, 2] -= _LESS_LIFT * calm * np.maximum(heights - heights[flat].mean(), 0)
        standing = quat.multiply(facing, quat.mean(quat.relative(facing, rotations[:, side])[flat]))
        rotations[:, side] = quat.slerp(rotations[:, side], standing, _LESS_LIFT * calm)
    return replace(feet, ankles=ankles, rotations=rotations)


def _at_pace(motion: Motion, pace: Array, solver: Solver) -> Motion:
    """At this share of its own speed, (frames,): on shorter steps, and leaning into the change."""
    roles, beat = motion.skeleton.humanoid("Braking"), measurements.beat(motion)
    travel, feet = with_stride(motion, pace)
    velocity = derivative(smooth(signals.body_path(motion) * HORIZONTAL, 1.2 * beat, motion.rate), motion.rate)
    lean = derivative(pace, motion.rate)[:, None] * velocity / GRAVITY
    tilt = _BY_THE_TRUNK * cross(Z, lean)
    body = turned(_calmer(motion, 1 - pace), roles.hips, tilt)
    body = body if roles.head is None else turned(body, roles.head, -tilt)
    feet = _lower_steps(motion, feet, 1 - pace).moved(-_BY_THE_FEET * measurements.leg_length(motion) * lean[:, None])
    body = with_feet_attached(motion, signals.carried(body, travel))
    active = np.round(envelope((pace < 1).astype(float), beat / 2, motion.rate), 9)
    constraints = Constraints(find_contacts(motion), feet, FootLock(), glide_leeway(motion), legs=active, frames=active)
    return solver.solve(motion, body, constraints).motion


def _pace(motion: Motion, start: int, stop: int, before: float, after: float) -> Array:
    """From one share of the clip's speed to another, (frames,). Only a foot that is down can change it."""
    down = find_contacts(motion).any(axis=(1, 2)).astype(float)
    grip = 0.05 + smooth(down, measurements.beat(motion), motion.rate, mirrored=True)
    frames = np.arange(len(motion) - 1)
    done = np.append(0, np.cumsum(grip[1:] * ((frames >= start) & (frames < stop))))
    return np.asarray(before + (after - before) * smoothstep(done / max(done[-1], 1e-9)))


@dataclass(frozen=True, eq=False)
class Meeting:
    """Two clips, and where they may be joined."""

    first: Motion
    second: Motion
    windows: Windows
    solver: Solver
    added: int = 0  # frames in front of the second
    braking: float = 0.0  # seconds
    starting: float = 0.0


def _change(motion: Motion, speed: float, wanted: float) -> tuple[float, int]:
    """The share of its speed that is left, and the frames that this takes."""
    wanted = max(wanted, _SLOWEST * measurements.natural_speed(motion))
    return wanted / speed, max(round((speed - wanted) / _MEAN_PUSH * motion.rate), _frames(motion, _SHORTEST_CHANGE))


def _braked(meeting: Meeting, speed: float, wanted: float, since: int) -> Meeting:
    first, windows = meeting.first, meeting.windows
    share, needed = _change(first, speed, wanted)
    stop = int(windows.centres[0])
    if not windows.has_centre:
        spare = _frames(first, _SPARE)
        first = _lengthened(first, windows.action_end + needed + spare - len(first), 1, meeting.solver, since)
        stop = max(len(first) - 1 - spare, min(windows.action_end + needed, len(first) - 1))
        windows = windows.with_centres(stop - needed // 8, len(first) - 1)
    start = max(stop - needed, since, first.setup.calibration_frames)
    if stop - start < 2:
        return meeting
    first = _at_pace(first, _pace(first, start, stop, 1, share), meeting.solver)
    return replace(meeting, first=first, windows=windows, braking=(stop - start) / first.rate)


def _started(meeting: Meeting, speed: float, wanted: float) -> Meeting:
    second, windows = meeting.second, meeting.windows
    share, needed = _change(second, speed, wanted)
    start, added = int(windows.entries[0]), 0
    if not windows.has_entry:
        spare = _frames(second, _SPARE)
        second = _lengthened(second, needed + spare - windows.action_start, -1, meeting.solver)
        added = len(second) - len(meeting.second)
        start = min(spare, max(windows.action_start + added - needed, 0))
        windows = windows.with_entries(0, start + needed // 8)
    stop = min(start + needed, len(second) - 1)
    if stop - start < 2:
        return meeting
    second = _at_pace(second, _pace(second, start, stop, share, 1), meeting.solver)
    return replace(meeting, second=second, windows=windows, added=added, starting=(stop - start) / second.rate)


def at_one_speed(meeting: Meeting, likely: Splice, since: int) -> Meeting:
    """With the faster clip brought to the speed of the other. The first one's last part begins at the frame `since`."""
    if not signals.has_body(meeting.first):
        return meeting
    leaving = _velocity(meeting.first, likely.centre, -1)
    entering = _velocity(meeting.second, likely.entry, 1) * np.exp(1j * likely.yaw)
    absorbed = _ABSORBED * measurements.natural_speed(meeting.first)
    shared = max((leaving * entering.conjugate()).real, 0) / max(abs(leaving), abs(entering), 1e-9)
    if abs(leaving) - shared > absorbed:
        meeting = _braked(meeting, abs(leaving), shared, since)
    if abs(entering) - shared > absorbed:
        meeting = _started(meeting, abs(entering), shared)
    return meeting
