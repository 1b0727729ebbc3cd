"""Meeting a controller's speed by the length and the rate of the steps."""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis import signals
from ...analysis.gait import find_gait
from ...analysis.speed import ground_velocity, travel_speed
from ...analysis.strides import find_strides
from ...anatomy import measurements
from ...clip import cycles
from ...clip.motion import Motion
from ...clip.posing import with_feet_attached
from ...clip.timing import whole
from ...contact.contact import fixed_contacts
from ...contact.feet import find_contacts
from ...contact.soles import sole_points
from ...errors import UsageError
from ...maths.filters import derivative
from ...maths.vectors import Array, length, unit
from ...notes import Kind, Note
from ...settings import setting
from ...solve.constraints import FootLock
from .. import scope
from .. import stride as strides
from ..base import Context
from ..proposal import Proposal

_SLOWEST = 0.03  # statures a second, under which a clip stays where it is
_SOME_WAY = 0.3  # statures
_STRIDES = (0.45, 1.35)  # times the clip's own. Legs do not reach further, and shorter steps shuffle
_MOST_CHANGED = 10.0  # times
_ON_THE_GROUND = 0.025  # leg lengths over a foot's lowest point, of a body with human proportions
_WITH_THE_GROUND = 0.4  # share of its speed


@dataclass(frozen=True)
class SetSpeed:
    """Walk or run at a given speed, on the spot or over the ground"""

    speed: float = setting(1.4, limits=(0.01, 100), usual=(0.2, 8), unit="m/s", tip="The speed over the ground")
    by_stride: float = setting(
        0.5, limits=(0, 1), tip="How much of the change comes from the length of the steps, and not from their rate"
    )


def _with_stride(motion: Motion, stride: Array | float) -> Proposal:
    travel, feet = strides.with_stride(motion, stride)
    return Proposal(with_feet_attached(motion, signals.carried(motion, travel)), feet=feet)


def _on_the_treadmill(motion: Motion) -> Array:
    """The contacts, (frames, 2, 2), also where a foot that was keyed by hand is down but slides."""
    contacts, treadmill = find_contacts(motion), ground_velocity(motion)
    if motion.contacts is not None or not treadmill.any():
        return contacts
    points = sole_points(motion)
    leg = measurements.foot_scale(measurements.leg_length(motion), motion.skeleton.stature)
    is_low = points[..., 2] < points[..., 2].min(axis=(0, 2), keepdims=True) + _ON_THE_GROUND * leg
    goes_along = derivative(points, motion.rate) @ treadmill > _WITH_THE_GROUND * treadmill @ treadmill
    return np.asarray(contacts | (is_low & goes_along))


def striding_at(motion: Motion, speed: float, tempo: float = 1.0) -> Proposal:
    """With the steps that give this speed once it is played at this tempo."""
    stride, treadmill = speed / tempo / travel_speed(motion), ground_velocity(motion)
    proposal = scope.in_a_loop(motion, cycles.seam(motion), lambda shown: _with_stride(shown, stride))
    lock = FootLock(keeps_glides=False, treadmill=speed * unit(treadmill) if treadmill.any() else None)
    return replace(proposal, contacts=_on_the_treadmill(motion), lock=lock, tempo=tempo, exact_length=True)


def _is_locomotion(motion: Motion) -> bool:
    """A fall, a dodge or sitting down covers ground too."""
    path = signals.body_path(motion)[:, :2]
    travels = length(np.ptp(path, axis=0)) > _SOME_WAY * motion.skeleton.stature
    if not signals.has_body(motion):
        return bool(travels)
    return bool(
        (travels or ground_velocity(motion).any()) and (find_gait(motion) or find_strides(motion).stepping.mean() > 0.5)
    )


def set_speed(motion: Motion, settings: SetSpeed, context: Context) -> Proposal:
    now = travel_speed(motion)
    if now < _SLOWEST * motion.skeleton.stature or not _is_locomotion(motion):
        return Proposal(motion, notes=(Note(Kind.UNCHANGED, "It is no walk or run, so it has no speed to set."),))
    factor = settings.speed / now
    if not 1 / _MOST_CHANGED <= factor <= _MOST_CHANGED:
        raise UsageError(f"The clip moves at {now:.2f} m/s. Ask for a tenth of that to ten times as much.")
    takes_steps = signals.has_body(motion) and strides.stride_in_legs(motion) and not fixed_contacts(motion)
    stride = np.clip(factor**settings.by_stride, *_STRIDES) if takes_steps else 1.0
    # The clip must end on a frame, so the stride takes what rounding the tempo leaves.
    frames = motion.duration / motion.frame_time
    tempo = frames / max(whole(frames * stride / factor), 2)
    if not takes_steps:
        note = Note.done(f"From {now:.2f} to {now * tempo:.2f} m/s, by the tempo alone.")
        return Proposal(motion, tempo=tempo, exact_length=True, notes=(note,))
    note = Note.done(f"From {now:.2f} to {settings.speed:.2f} m/s: stride × {factor / tempo:.2f}, tempo × {tempo:.2f}.")
    proposal = striding_at(motion, settings.speed, tempo)
    if context.frames.min() < 1:
        proposal = replace(proposal, lock=FootLock())
    return replace(scope.faded(motion, proposal, context.frames, np.ones(len(motion.skeleton), bool)), notes=(note,))
