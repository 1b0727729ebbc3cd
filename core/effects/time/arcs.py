"""Giving flights a higher or flatter arc, with the knees bending more or less on either side to match."""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis.flight import centre_height, fall, flight_heights
from ...anatomy import measurements
from ...clip import looping
from ...clip.motion import Motion
from ...clip.posing import shifted
from ...contact.feet import find_contacts
from ...contact.foot_targets import FootTargets
from ...contact.soles import sole_points
from ...maths.filters import envelope
from ...maths.vectors import Array, Z
from ...solve.problem import Problem

_CLOSE_ENOUGH = 0.05  # share of a flight's fall
_SPARE_CLEARANCE = 0.5  # share of a free foot's height that it may lose

# In beats.
_DIP = 1.0  # on the ground, in which the legs give or take a flight's extra speed
_LETTING_GO = 0.15


@dataclass(frozen=True)
class Arc:
    take_off: int
    landing: int
    fall: float  # m/s², downward, that the centre of mass is to have


def _lift(motion: Motion, arcs: list[Arc]) -> Array:
    """The change of height, (frames,), that gives each arc its fall. It has no kink at take-off or landing."""
    heights = centre_height(motion)
    longest_dip = max(round(_DIP * measurements.beat(motion) * motion.rate), 2)
    lift = np.zeros(len(motion))
    for index, arc in enumerate(arcs):
        flight = slice(arc.take_off, arc.landing + 1)
        missing = arc.fall - fall(heights[flight], motion.rate)
        if abs(missing) < _CLOSE_ENOUGH * arc.fall:
            continue
        pull = missing / motion.rate**2  # metres a sample²
        steps = arc.landing - arc.take_off
        into = np.arange(steps + 1)
        lift[flight] += pull * into * (steps - into) / 2
        # Two dips that fill the ground between two flights add up to one parabola.
        before = arc.take_off - arcs[index - 1].landing if index else longest_dip
        after = arcs[index + 1].take_off - arc.landing if index + 1 < len(arcs) else longest_dip
        for edge, outward, room in ((arc.take_off, -1, before), (arc.landing, 1, after)):
            span = min(room, longest_dip)
            away = np.arange(1, span)
            dip = pull * steps / 2 * away * (1 - away / span) ** 2
            frames = edge + outward * away
            inside = (frames >= 0) & (frames < len(motion))
            lift[frames[inside]] -= dip[inside]
    return lift


def _clearance(motion: Motion, standing: Array) -> Array:
    """How high each sole is above the ground that the feet leave and land on. Both are (frames, 2)."""
    heights = sole_points(motion)[..., 2].min(axis=2)
    borne = np.flatnonzero(standing.any(axis=1))
    ground = np.interp(np.arange(len(motion)), borne, heights[borne].min(axis=1)) if len(borne) else heights.min()
    return np.asarray(np.maximum(heights - np.reshape(ground, (-1, 1)), 1e-6))


def with_arcs(problem: Problem, source: Motion, arcs: list[Arc]) -> Problem:
    """With these arcs, which are in order, on the frames of the source with its neighbours. Planted feet stay."""
    own = looping.own_frames(source)
    standing = find_contacts(source).any(axis=2)
    lift = _lift(source, arcs)[own]
    free = 1 - envelope(standing.astype(float), _LETTING_GO * measurements.beat(source), source.rate)[own]
    # Free feet go along with the body, but not so far down that they would scrape the ground.
    along, room = free * lift[:, None], _SPARE_CLEARANCE * _clearance(source, standing)[own]
    constraints = problem.constraints
    feet = constraints.feet or FootTargets.of(problem.motion)
    feet = feet.moved(np.where(along > 0, along, room * np.tanh(along / room))[..., None] * Z)
    if feet.stance:
        feet = replace(feet, stance=replace(feet.stance, hips_rise=feet.stance.hips_rise + feet.stance.by_knees * lift))
    return replace(
        problem,
        motion=shifted(problem.motion, np.outer(lift, Z)),
        constraints=replace(constraints, feet=feet, flight=flight_heights(source)[own] + lift),
    )
