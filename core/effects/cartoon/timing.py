"""Cartoon timing: held key poses with snaps between them, hang time, and room for a wind-up.

The whole body shares one timing, so every pose is one of the clip's. While it walks or runs that would make it surge.
There the hips and planted feet keep their pace, the upper body has the holds, and each foot hangs in mid-swing.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis import creature_gait, flight, signals
from ...analysis.hits import find_hits
from ...analysis.strides import find_strides
from ...anatomy import body_parts, measurements
from ...clip import cycles, timing
from ...clip.kinematics import positions
from ...clip.motion import Motion, cached
from ...clip.skeleton import ends
from ...clip.stretch import on_whole_frames
from ...clip.timing import TimeMap
from ...contact.feet import find_contacts
from ...contact.foot_targets import FootTargets
from ...maths import quat
from ...maths.filters import cubic_at, derivative, runs, smooth
from ...maths.vectors import HORIZONTAL, Array, Z, length, ramp
from ...notes import Note
from ...settings import setting
from .. import scope
from ..base import Context
from ..proposal import Proposal
from . import wind_up
from .key_poses import Keys, find_keys, snapped

# In beats.
_BLUR = 0.12
_CROUCHING = 1.6  # before a take-off and after a landing
_SHORTEST_JUMP = 0.7
_ONE_POSE = 0.1  # of the clip, over which the time for a wind-up is spread
_KICKS_MORE = 0.4  # a foot must first be lifted

# The share by which the pace drops at the middle of a flight or a swing, at a setting of 1.
_HANG = 0.6
_SWING_HANG = (0.55, 0.25)  # walking and running
_MOST_HANG = 0.9
_LONGER_FLIGHT = 0.25
_STILL = 0.3  # share of its top speed, below which a loop starts on a pose
_CREATURE_BEAT = 0.3  # seconds


@dataclass(frozen=True)
class CartoonTiming:
    """Hold the key poses and snap between them, and let jumps hang in the air"""

    holds: float = setting(
        1.0, limits=(0, 3), usual=(0, 2), neutral=0, tip="How long key poses are held, and so how quick the moves are"
    )
    hang_time: float = setting(
        1.0, limits=(0, 3), usual=(0, 2), neutral=0, tip="How long a jump stays at its top, and how hard it lands"
    )
    keep_length: bool = setting(
        False,
        steady=True,
        tip="Add no time for a wind-up or a jump, so that the clip's length and the frame of each hit stay",
    )

    reads_the_body = True


def _beat(clip: Motion) -> float:
    """In frames."""
    return (measurements.beat(clip) or _CREATURE_BEAT) * clip.rate


def _speed(clip: Motion, points: Array) -> Array:
    """Of points, (frames, points, 3), together: (frames,), in leg lengths a frame."""
    size = measurements.leg_length(clip) or float(np.ptp(positions(clip.take(slice(0, 1)))[0], axis=0).max()) / 2 or 1
    speeds = length(derivative(smooth(points, _BLUR, _beat(clip)), 1))
    return np.asarray(2 * np.sqrt((speeds**2).mean(axis=1)) / size)


@cached
def _jumps(clip: Motion) -> list[tuple[int, int]]:
    """Take-off and landing of each flight that is not a stride."""
    if not signals.has_body(clip):
        return []
    falls, beat, stepping = flight.free_falls(clip), _beat(clip), find_strides(clip).stepping
    if cycles.seam(clip) != "none" and stepping.mean() > 0.5:  # a run cycle shows too few strides to compare
        return []
    in_a_run = flight.strides(falls, find_contacts(clip).any(axis=2), beat)
    return [
        (take_off, landing)
        for (take_off, landing), is_stride in zip(falls, in_a_run, strict=True)
        if not is_stride and landing - take_off > _SHORTEST_JUMP * beat and take_off > 0 and landing < len(clip) - 1
    ]


def _action_keys(clip: Motion) -> tuple[Keys, list[tuple[int, int]]]:
    """Those of its hits and jumps, and the spans in which no other may be."""
    keys, spans, reach = Keys(), list(_jumps(clip)), round(_CROUCHING * _beat(clip))
    heights = signals.body_path(clip)[:, 2]
    for take_off, landing in _jumps(clip):
        first = max(take_off - reach, 0)
        crouch = first + int(heights[first : take_off + 1].argmin())
        landed = landing + int(heights[landing : landing + reach + 1].argmin())
        keys |= {crouch: (1, 1), landed: (1, 1), take_off: (0, 0), landing: (0, 0)}
        spans += [(crouch, take_off), (landing, landed)]
    for hit in find_hits(clip):
        if not any(start < hit.peak and hit.start < stop for start, stop in spans):
            keys |= {hit.start: keys.get(hit.start, (1, 1)), hit.peak: (0, 1)}  # it lands on its own frame
            spans.append((hit.start, hit.peak))
    return keys, spans


def _hanging(count: int, amount: float) -> Array:
    """How far so many frames are ahead of their time, (count,), if they are quick at both ends and slow between."""
    share = _MOST_HANG * np.tanh(amount / _MOST_HANG)
    return np.asarray(share * (count - 1) / (2 * np.pi) * np.sin(np.linspace(0, 2 * np.pi, count)))


def _shown_frames(clip: Motion, settings: CartoonTiming, frames: Array, standing: Array) -> Array:
    """For each frame the one that the whole body shows. `frames` and `standing` are weights, (frames,)."""
    speed, (given, spans) = _speed(clip, flight.main_joints(clip)), _action_keys(clip)
    if cycles.seam(clip) != "none" and speed[0] > _STILL * speed.max():
        given = {0: (0, 0), len(clip) - 1: (0, 0)} | given
    keys = find_keys(speed, _beat(clip), given, spans)
    shown = snapped(speed, _beat(clip), keys, settings.holds * frames * standing)
    for take_off, landing in _jumps(clip):
        own = slice(take_off, landing + 1)
        shown[own] += _hanging(landing + 1 - take_off, 1.3 * _HANG * settings.hang_time * frames[own].min())
    return shown


def _clock(clip: Motion, settings: CartoonTiming, frames: Array) -> Array:
    """The result's second at each frame, (frames,), with time for the flights, the first wind-up and the last hit."""
    ticks, beat = np.ones(len(clip) - 1), _beat(clip)
    for take_off, landing in _jumps(clip):
        ticks[take_off:landing] += _LONGER_FLIGHT * settings.hang_time * frames[take_off:landing].min()
    hits = find_hits(clip)
    count, frame = max(round(_ONE_POSE * beat), 1), clip.frame_time * clip.rate

    def add(at: int, missing: float) -> None:
        time = max(missing, 0) * min(settings.holds, 1) * frames[at] * (1 - _stepping(clip)[at])
        ticks[min(at, len(ticks) - count) :][:count] += round(time / frame) * frame / count

    if starts := [hit.start for hit in hits] + [max(round(take_off - beat / 2), 0) for take_off, _ in _jumps(clip)]:
        add(min(starts), (wind_up.WIND_UP + _KICKS_MORE * bool(hits and hits[0].is_kick)) * beat - min(starts))
    if hits:
        add(len(clip) - 1, wind_up.SETTLING * beat / 2 - (len(clip) - 1 - hits[-1].peak))
    return np.asarray(np.append(0, np.cumsum(ticks)) / clip.rate)


def _with_upper_body(clip: Motion, amounts: Array, joints: Array) -> Motion:
    """With holds, by amounts (frames,), on these joints, (joints,), alone."""
    if signals.has_body(clip):
        roles, facing = clip.skeleton.humanoid("Timing"), quat.about(Z, signals.heading(clip))
        joints = joints & ~body_parts.mask(clip.skeleton, "lower_body")
        points = positions(clip, [roles.top, *ends(roles.arms)]) - signals.body_path(clip)[:, None]
        speed = _speed(clip, quat.unrotate(facing[:, None], points))
    else:
        joints = joints & ~creature_gait.bearing_joints(clip)
        if not joints.any():
            return clip
        speed = _speed(clip, positions(clip, np.flatnonzero(joints).tolist()) - signals.body_path(clip)[:, None])
    shown = snapped(speed, _beat(clip), find_keys(speed, _beat(clip), {}, []), amounts)
    if (shown == np.arange(len(clip))).all() or not joints.any():
        return clip
    rotations = np.array(clip.rotations)
    rotations[:, joints] = quat.normalized(cubic_at(quat.continuous(rotations[:, joints]), shown))
    return replace(clip, rotations=rotations)


def _hanging_feet(clip: Motion, contacts: Array, amounts: Array, joints: Array) -> FootTargets | None:
    """Each swinging foot on its own path, which it leaves and lands from quickly."""
    legs, feet = clip.skeleton.humanoid("Timing").legs, FootTargets.of(clip)
    changed = False
    for side in (side for side, leg in enumerate(legs) if joints[leg.upper]):
        shown = np.arange(len(clip), dtype=float)
        for start, stop in runs(~contacts[:, side].any(axis=1)):
            if start > 0 and stop < len(clip) and (amount := amounts[start:stop].min()):
                shown[start - 1 : stop + 1] += _hanging(stop - start + 2, amount)
                changed = True
        feet = feet.towards(feet.at(shown), np.tile(np.eye(2)[side], (len(clip), 1)))
    return feet if changed else None


def _stepping(clip: Motion) -> Array:
    """From 0 to 1, (frames,). A step into a hit is part of that, unless the body runs or cycles on."""
    if not signals.has_body(clip):
        return creature_gait.stepping(clip)
    strides = find_strides(clip)
    in_a_hit = wind_up.around_hits(clip) * (1 - strides.running)
    is_a_cycle = cycles.seam(clip) != "none" and strides.stepping.min() > 0.7
    return np.asarray(ramp(strides.stepping, 0.3, 0.7) * (1 - in_a_hit * (not is_a_cycle)))


def _limb_by_limb(clip: Motion, in_view: Motion, amounts: Array, joints: Array) -> Proposal:
    """`in_view` is the clip, or a loop between its neighbours, which all get the loop's own footfalls."""
    margin, frames, feet = in_view.loop_view.margin, np.arange(len(in_view)), None
    frames = (frames - margin) % (len(clip) - 1) if margin else frames
    if signals.has_body(clip):
        hang = amounts * _stepping(clip) * np.interp(find_strides(clip).running, (0, 1), _SWING_HANG)
        feet = _hanging_feet(in_view, find_contacts(clip)[frames], hang[frames], joints)
    return Proposal(_with_upper_body(in_view, amounts[frames], joints), feet=feet, same_footsteps=True)


def _flying_evenly(clip: Motion, even: Array, shown: Array) -> Array:
    """The way, (frames, 3), that keeps a jump's speed over the ground. The others are frames of the clip."""
    path, way = signals.body_path(clip)[:, None] * HORIZONTAL, np.zeros((len(even), 3))
    for take_off, landing in _jumps(clip):
        own = (even > take_off) & (even < landing)
        way[own] = (cubic_at(path, even[own]) - cubic_at(path, shown[own]))[:, 0]
    return way


def cartoon_timing(motion: Motion, settings: CartoonTiming, context: Context) -> Proposal:
    if len(motion) < 4:
        return Proposal(motion)
    frames = context.frames * context.joints[signals.free_joints(motion)[0]]
    standing = 1 - _stepping(motion)
    proposal = Proposal(motion)
    if (apart := settings.holds * (context.frames - frames * standing)).any():
        proposal = scope.in_a_loop(
            motion, cycles.seam(motion), lambda clip: _limb_by_limb(motion, clip, apart, context.joints)
        )
    shown = _shown_frames(motion, settings, frames, standing)
    seconds, rate, longer = on_whole_frames(
        motion, motion.times if settings.keep_length else _clock(motion, settings, frames)
    )
    if not longer and (shown == np.arange(len(motion))).all():
        return proposal
    even = seconds * motion.rate
    shown = np.interp(even, np.arange(len(motion)), shown)
    way = _flying_evenly(motion, even, shown)
    result = signals.carried(timing.sample(proposal.motion, shown / motion.rate, rate), way)
    added = result.duration - motion.duration
    return Proposal(
        result,
        TimeMap(shown / motion.rate, result.times),
        notes=(Note.done(f"The clip is {added:.2f} s longer, for a wind-up or hang time."),) * (added > 1e-6),
        feet=proposal.feet and proposal.feet.at(shown).moved(way[:, None]),
        same_footsteps=True,
        finished=proposal.motion is motion and not proposal.feet,
    )
