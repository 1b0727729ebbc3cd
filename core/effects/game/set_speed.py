"""Meeting a controller's speed by the length and the rate of the steps."""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis import signals
from ...analysis.speed import travel_speed
from ...clip import cycles
from ...clip.motion import Motion
from ...clip.posing import with_feet_attached
from ...clip.timing import whole
from ...contact.contact import fixed_contacts
from ...contact.feet import find_contacts
from ...errors import UsageError
from ...maths.vectors import Array
from ...notes import Note
from ...settings import setting
from ...solve.constraints import Constraints, FootLock
from .. import scope
from .. import stride as strides
from ..base import Context
from ..proposal import Proposal

_SLOWEST = 0.03  # statures a second, under which a clip stays where it is
_STRIDES = (0.45, 1.35)  # times the clip's own. Legs do not reach further, and shorter steps shuffle
_MOST_CHANGED = 10.0  # times
_ROUNDS = 4
_CLOSE_ENOUGH = 0.003  # of the speed
_LOCK = FootLock(slip_only=True, keeps_glides=False)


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


def striding_at(motion: Motion, speed: float, context: Context) -> tuple[Proposal, Motion]:
    """The steps that give this speed at the clip's own tempo, and the clip with its legs bent to them.

    Planting the feet changes the speed of a clip in place a little, so the stride is found by trial.
    """
    seam, stride = cycles.seam(motion), speed / travel_speed(motion)
    for _ in range(_ROUNDS):
        proposal = scope.in_a_loop(motion, seam, lambda shown: _with_stride(shown, stride))  # noqa: B023
        legs = Constraints(find_contacts(motion), proposal.feet, _LOCK, whole=False)
        solved = context.solver.solve(motion, proposal.motion, legs, seam).motion
        lacking = speed / max(travel_speed(solved), 1e-6)
        if abs(lacking - 1) < _CLOSE_ENOUGH:
            break
        stride *= float(np.clip(lacking, 0.8, 1.25))
    return replace(proposal, lock=_LOCK), solved


def set_speed(motion: Motion, settings: SetSpeed, context: Context) -> Proposal:
    now = travel_speed(motion)
    if now < _SLOWEST * motion.skeleton.stature:
        return Proposal(motion, notes=(Note.warning("The clip covers no ground, so it has no speed to set."),))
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
        return Proposal(motion, tempo=tempo, notes=(note,))
    note = Note.done(f"From {now:.2f} to {settings.speed:.2f} m/s: stride × {factor / tempo:.2f}, tempo × {tempo:.2f}.")
    proposal, _ = striding_at(motion, settings.speed / tempo, context)
    everywhere = np.ones(len(motion.skeleton), bool)
    return replace(scope.faded(motion, proposal, context.frames, everywhere), tempo=tempo, notes=(note,))
