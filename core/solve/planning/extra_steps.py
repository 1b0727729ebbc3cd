"""Stepping up to a thing that is out of reach, and back again, where the capture only stands."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...maths.vectors import HORIZONTAL, Array, Z, length, ramp
from .path_warp import Foothold, Waypoint

# All were chosen by eye. In leg lengths:
_SHORTEST_STEP = 0.07
_LONGEST_STEP = 0.6
_LIFT = 0.2  # of the step's length
_HIGHEST_LIFT = 0.06
# In beats.
_SWING = 1.4
_BOTH_DOWN = 0.3
_WORTH_GOING_BACK = 10.0  # between two things


@dataclass(frozen=True, eq=False)
class ExtraSteps:
    """What to add to the feet. Each is (frames, 2, ...)."""

    shift: Array  # level
    lift: Array
    in_the_air: Array


def _visits(waypoints: Sequence[Waypoint], beat: float) -> list[Waypoint]:
    """Things that follow closely on each other are reached from one place."""
    groups: list[list[Waypoint]] = []
    for own in sorted(waypoints, key=lambda own: own.frames.start):
        if not groups or own.frames.start - max(each.frames.stop for each in groups[-1]) > _WORTH_GOING_BACK * beat:
            groups.append([])
        groups[-1].append(own)
    return [
        Waypoint(
            slice(group[0].frames.start, max(own.frames.stop for own in group)),
            np.mean([own.offset for own in group], axis=0),
        )
        for group in groups
    ]


def extra_steps(
    footholds: Sequence[Foothold], waypoints: Sequence[Waypoint], count: int, leg: float, beat: float
) -> ExtraSteps:
    """To each waypoint during which both feet stand on open floor. Where time is short, their own steps do."""
    frames = np.arange(count)
    shift, lift, in_the_air = np.zeros((count, 2, 3)), np.zeros((count, 2, 3)), np.zeros((count, 2), bool)
    swing, pause = _SWING * beat, _BOTH_DOWN * beat
    for visit in _visits(waypoints, beat):
        first, last = visit.frames.start, visit.frames.stop
        stands = [own for own in footholds if own.start <= first and last <= own.stop and not own.is_fixed]
        both_steps = 2 * (swing + pause)
        leaves_its_mark = any(
            (own.start == 0 and first < both_steps) or (own.stop == count and count - last < both_steps + pause)
            for own in stands
        )
        if len(stands) < 2 or leaves_its_mark:
            continue
        way = (visit.offset - np.mean([own.offset for own in stands], axis=0)) * HORIZONTAL
        distance = float(length(way))
        if distance < _SHORTEST_STEP * leg:
            continue
        way *= min(_LONGEST_STEP * leg / distance, 1)
        for order, stand in enumerate(stands):  # the foot that has stood longer goes first
            same_foot = [own for own in footholds if own.side == stand.side]
            lands, lifts = first - (1 - order) * (swing + pause), last + pause + order * (swing + pause)
            share, steps = np.ones(count), []
            if lands - swing - pause > stand.start:
                steps.append((lands - swing, lands))
                share *= ramp(frames, *steps[-1])
            else:
                came_from = max((own.stop for own in same_foot if own.stop <= stand.start), default=0)
                share *= ramp(frames, came_from - 1, stand.start)
            if lifts + swing + pause < stand.stop:
                steps.append((lifts, lifts + swing))
                share *= 1 - ramp(frames, *steps[-1])
            else:
                goes_to = min((own.start for own in same_foot if own.start >= stand.stop), default=count)
                share *= 1 - ramp(frames, stand.stop - 1, goes_to)
            shift[:, stand.side] += np.outer(share, way)
            for start, stop in steps:
                arc = np.sin(np.pi * np.clip((frames - start) / swing, 0, 1)) ** 2
                lift[:, stand.side] += np.outer(min(_LIFT * distance, _HIGHEST_LIFT * leg) * arc, Z)
                in_the_air[:, stand.side] |= (frames > start) & (frames < stop)
    return ExtraSteps(shift, lift, in_the_air)
