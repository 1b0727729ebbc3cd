"""A change of pace that leaves gravity alone.

A jump keeps its time in the air, and the pace changes while the legs push off and absorb the landing. Doing that at
every step of a run would make it surge, so a short flight follows the tempo and gets the arc that then falls at g.

A `stretch` is how many times as long something lasts in the result.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis import signals
from ...analysis.flight import centre_height, fall, free_falls, strides
from ...analysis.foot_slip import fitted_treadmill
from ...analysis.gait import find_gait
from ...analysis.speed import surge
from ...anatomy import measurements
from ...clip import cycles, looping, timing
from ...clip.edit import Edit
from ...clip.motion import Motion
from ...clip.posing import shifted
from ...clip.stretch import on_whole_frames
from ...clip.timing import TimeMap
from ...contact.feet import find_contacts
from ...contact.soles import treadmill_velocity
from ...maths.vectors import Array, ramp, smoothstep
from ...solve.problem import Problem
from .arcs import Arc, with_arcs

# Leg lengths that a slower flight may go higher. Past that, the pace changes around it.
_JUMP_RISE = 0.03
_STRIDE_RISE = 0.2  # a run looks better bounding than surging

_STRIDE_OVER_HOP = 2.0  # times as long in the air as a hop, a run's stride still follows the tempo
_GROUND_RANGE = (0.7, 1.5)  # times the tempo's own stretch, within which the ground makes up for a flight
_FEWEST_ROUNDED = 2  # frames over which rounding to whole frames can be spread

# In beats.
_HOP_TO_JUMP = (0.9, 1.25)  # time in the air, over which a flight stops following the tempo
_PUSH_OFF = 1.0  # on the ground, in which the pace changes to a flight's
_MAKING_UP = 4.0  # on the ground, in which the time that this gains or loses is made up


@dataclass(frozen=True)
class _Flight:
    take_off: int
    landing: int
    fall: float  # m/s², downward
    rhythmic: float  # from 0 for a jump to 1 for a step or hop, which is part of the clip's rhythm
    stretch: float


def _flights(clip: Motion, stretches: Array) -> list[_Flight]:
    """Each flight, with how far it can follow the stretches that are wanted, (frames - 1,)."""
    heights = centre_height(clip)
    falls = free_falls(clip)
    found = []
    in_a_run = strides(falls, find_contacts(clip).any(axis=2), measurements.beat(clip) * clip.rate)
    is_a_run_in_place = bool(treadmill_velocity(clip).any() and find_gait(clip))  # whose feet may hardly touch
    for (take_off, landing), is_between_steps in zip(falls, in_a_run, strict=True):
        wanted = float(stretches[take_off:landing].mean())
        seconds = (landing - take_off) / clip.rate
        downward = fall(heights[take_off : landing + 1], clip.rate)
        is_stride = is_between_steps or is_a_run_in_place
        beats = seconds / measurements.beat(clip) / (_STRIDE_OVER_HOP if is_stride else 1)
        rhythmic = 1 - float(ramp(beats, *_HOP_TO_JUMP))
        arc_height = downward * seconds**2 / 8  # which grows with the square of the stretch
        most_rise = (_STRIDE_RISE if is_stride else _JUMP_RISE) * measurements.leg_length(clip)
        own = min(wanted**rhythmic, float(np.sqrt(1 + most_rise / arc_height)))
        found.append(_Flight(take_off, landing, downward, rhythmic, own))
    return found


def _stretches(clip: Motion, flights: list[_Flight], wanted: Array) -> Array:
    """The stretch of each step from one frame to the next, (frames - 1,)."""
    steps = len(clip) - 1
    beat_samples = measurements.beat(clip) * clip.rate
    stretches = np.array(wanted)
    made_up = np.zeros(steps)
    for index, flight in enumerate(flights):
        stretches[flight.take_off : flight.landing] = flight.stretch
        previous = flights[index - 1].landing if index else 0
        following = flights[index + 1].take_off if index + 1 < len(flights) else steps
        excess = flight.stretch - wanted[flight.take_off : flight.landing].mean()
        # Each side's steps on the ground, from the flight outward.
        for ground in (np.arange(previous, flight.take_off)[::-1], np.arange(flight.landing, following)):
            near = ground[: max(round(_MAKING_UP * beat_samples), 1)]
            if not len(near):
                continue
            away = np.arange(len(near)) + 0.5
            easing = 1 - smoothstep(away / min(_PUSH_OFF * beat_samples, len(near)))
            stretches[near] += excess * easing
            owed = excess * (easing.sum() + flight.rhythmic * (flight.landing - flight.take_off) / 2)
            share = np.sin(np.pi * away / len(near)) ** 2
            made_up[near] -= owed * share / share.sum()
    least, most = np.outer(_GROUND_RANGE, wanted)
    return np.asarray(stretches + np.clip(made_up, least - wanted, most - wanted))


def _rounded(clip: Motion, stretches: Array, wanted: Array) -> Array:
    """The stretches, (frames - 1,), changed to end on a whole frame. A flight that keeps its time is spared."""
    frame = clip.frame_time * clip.rate
    missing = max(round(stretches.sum() / frame), _FEWEST_ROUNDED) * frame - stretches.sum()
    room = stretches * np.minimum(np.abs(stretches - 1) / np.abs(wanted - 1).max(), 1)
    if room.sum() < _FEWEST_ROUNDED * frame:
        room = stretches
    return np.asarray(stretches + missing * room / room.sum())


def stretches_of(tempo: Array | float, shares: Array) -> Array:
    """That of each step from one frame to the next, (frames - 1,), for a tempo and its share at each frame."""
    return np.asarray((np.broadcast_to(tempo, len(shares)) ** -shares)[:-1])


def _in_view(clip: Motion, seam: cycles.Seam) -> tuple[Motion, Array]:
    """A loop with its neighbours, and which of the clip's steps each of theirs is, (frames - 1,)."""
    longer = clip if seam == "none" else looping.with_neighbours(clip, seam)
    return longer, (np.arange(len(longer) - 1) - longer.loop_view.margin) % (len(clip) - 1)


def needs_new_frames(clip: Motion, seam: cycles.Seam, wanted: Array, draft: bool) -> bool:
    """Not if it never flies and is stretched evenly: another rate then does it."""
    if len(clip) < 3 or np.abs(wanted - 1).max() < 1e-6:
        return False
    return bool(np.ptp(wanted) or (not draft and signals.has_body(clip) and free_falls(_in_view(clip, seam)[0])))


def _clock(clip: Motion, stretches: Array) -> tuple[Array, float, TimeMap | None]:
    return on_whole_frames(clip, np.append(0, np.cumsum(stretches)) / clip.rate)


def retimed_channels(clip: Motion, stretches: Array) -> Edit:
    """For a clip without a body."""
    moments, rate, time_map = _clock(clip, stretches)
    return Edit(timing.sample(clip, moments, rate) if time_map else clip, time_map)


def retimed(problem: Problem, seam: cycles.Seam, wanted: Array, draft: bool, exact: bool = False) -> Problem:
    """At the stretches that are wanted, (frames - 1,), as far as its flights allow. If `exact`, their sum is met."""
    source, stretches = problem.source, wanted
    seen, steps = _in_view(source, seam)
    if not draft and (flights := _flights(seen, wanted[steps])):
        own = looping.own_frames(seen)
        stretches = _stretches(seen, flights, wanted[steps])[own[:-1]]
        stretches = stretches * wanted.sum() / stretches.sum() if exact else _rounded(source, stretches, wanted)
        # What is seen at some stretch falls more slowly by its square.
        arcs = [
            Arc(
                flight.take_off,
                flight.landing,
                flight.fall * stretches[steps[flight.take_off : flight.landing]].mean() ** 2,
            )
            for flight in flights
        ]
        problem = with_arcs(problem, seen, arcs)
    moments, rate, time_map = _clock(problem.motion.with_setup(frame_time=source.frame_time), stretches)
    if not time_map:
        return problem
    shift = surge(_treadmill_under(problem), moments, seam != "none")
    problem = problem.retimed(moments, rate, time_map)
    feet = problem.constraints.feet
    problem = problem.with_constraints(feet=feet and feet.moved(shift[:, None]))
    return replace(problem, motion=shifted(problem.motion, shift) if shift.any() else problem.motion)


def _treadmill_under(problem: Problem) -> Array:
    """That of the proposal, whose stride may be another than the source's."""
    if not (of_source := treadmill_velocity(problem.source)).any():
        return of_source
    return fitted_treadmill(problem.motion, problem.feet.soles(), problem.constraints.contacts)
