"""A healthy old person, whose walk follows the published norms."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...analysis.bends import bends
from ...analysis.strides import find_strides
from ...anatomy import measurements
from ...clip.motion import Motion
from ...maths.filters import derivative
from ...maths.vectors import ramp
from ...notes import Note
from ...settings import setting
from ..acting.applying import styled
from ..acting.controls import Posture
from ..acting.model import Style
from ..base import Context
from ..proposal import Proposal

# Means at a usual pace. From 70: Hollman, McDade and Petersen 2011. Before: GAITRite's, as compiled by A. Gouelle.
# Each band's is given at its first year. The figures at 90 go on from those.
_AGES = (40, 60, 70, 75, 80, 85, 90)
_STRIDES = {"male": (1.55, 1.46, 1.39, 1.37, 1.31, 1.19, 1.15), "female": (1.42, 1.33, 1.23, 1.18, 1.11, 1.09, 1.05)}
_CADENCES = {"male": (107, 107, 102, 106, 103, 102, 101), "female": (117, 114, 113, 114, 110, 108, 107)}
_OWN_WAY = 0.02  # share by which a walk may stay off the mean, on the side that it was
_ADULT_LEGS = (0.74, 0.94)  # metres. The norms are scaled for any others
_JOGGING = 128  # steps a minute. A slow jog never leaves the ground, and is told by these two
_JOGGERS_ELBOW = np.radians(60)
_PLAIN_WALK = (0.55, 0.8)  # m/s, over which a stroll comes to be a walk that the norms are for

# At 90, and chosen by eye. A person of 60 has a fifth of it.
_AT_90 = Posture(
    lean=7,
    slouch=19,
    head_pitch=7,
    elbow_bend=16,
    arm_spread=3,
    stance_width=0.025,
    knee_bend=17,
    arm_swing=0.55,
    bounce=0.7,
    foot_lift=0.72,
    run_stoop=0.5,
    stroke_size=0.82,
    stroke_speed=0.85,
    trunk_effort=0.7,
    kick_height=0.65,
    behaviour=0.8,
    breath_rate=17,
    weight_shift=0.6,
    tempo=0.8,
)


@dataclass(frozen=True)
class Elder:
    """Move as a healthy person of 60 to 90 does, with the speed, cadence and stride of that age"""

    age: float = setting(80.0, limits=(60, 90), unit="years", tip="Sets the walk, the posture and the effort")
    sex: str = setting(
        "any", tip="Whose norms to take", choices={"any": "Between the two", "female": "Women's", "male": "Men's"}
    )
    amount: float = setting(1.0, limits=(0, 1.5), usual=(0, 1), neutral=0, tip="How far to go from the clip")
    keep_timing: bool = setting(
        False, steady=True, tip="Keep this clip's own timing and path, and change only its poses"
    )


def _norm(table: Mapping[str, Sequence[float]], age: float, sex: str) -> float:
    return float(np.mean([np.interp(age, _AGES, own) for name, own in table.items() if sex in (name, "any")]))


def _own_walk(motion: Motion) -> tuple[float, float] | None:
    """Its stride in metres and its steps in a minute, where it is well under way. None if it does not walk ahead."""
    found = find_strides(motion)
    walks = (found.stepping > 0.8) & (found.running < 0.5) & (found.direction[:, 0] > 0.8)
    if not walks.any():
        return None
    walks &= found.speed > 0.8 * np.median(found.speed[walks])
    strides = float(derivative(found.phases, motion.rate)[walks].mean())
    return float(found.speed[walks].mean()) * measurements.natural_speed(motion) / strides, 120 * strides


def _gait(motion: Motion, settings: Elder) -> tuple[float, float, tuple[Note, ...]]:
    """Factors on the stride and the cadence. Any other gait changes as much as a walk does from the age of 40."""
    norms = np.array([_norm(table, settings.age, settings.sex) for table in (_STRIDES, _CADENCES)])
    factors = norms / [_norm(table, _AGES[0], settings.sex) for table in (_STRIDES, _CADENCES)]
    if not (walk := _own_walk(motion)):
        return factors[0], factors[1], ()
    leg = measurements.leg_length(motion)
    size = leg / np.clip(leg, *_ADULT_LEGS)
    own = np.array(walk) / [size, size**-0.5]
    wanted = np.clip(own * factors, (1 - _OWN_WAY) * norms, (1 + _OWN_WAY) * norms) / own
    if own[1] > _JOGGING and bends(motion)[:, 2:].mean(axis=0).max(initial=0) > _JOGGERS_ELBOW:
        return factors[0], factors[1], ()
    factors *= (wanted / factors) ** ramp(own.prod() / 120, *_PLAIN_WALK)
    stride, cadence = walk * factors**settings.amount
    note = Note.done(
        f"Walks at {stride * cadence / 120:.2f} m/s, with {cadence:.0f} steps a minute and a stride of {stride:.2f} m."
    )
    quicker = Note.assumed(
        "That is faster than the clip, which is slow for that age. Lower the Amount to stay nearer to it."
    )
    return factors[0], factors[1], () if settings.keep_timing else (note, quicker)[: 1 + (factors.prod() > 1)]


def elder(motion: Motion, settings: Elder, context: Context) -> Proposal:
    hips = motion.skeleton.humanoid("Make Elder").hips
    if not settings.amount:
        return Proposal(motion)
    stride, cadence, notes = _gait(motion, settings)
    aged = Style(_AT_90).by_amount(float(np.interp(settings.age, [60, 75, 90], [0.2, 0.5, 1])))
    style = Style(replace(aged.controls, stride=stride)).by_amount(settings.amount)
    proposal = styled(motion, style, context, True, settings.keep_timing)
    if settings.keep_timing or not context.joints[hips]:
        return proposal
    pace = style.controls.tempo
    tempo = pace * (cadence**settings.amount / pace) ** np.minimum(find_strides(motion).stepping / 0.8, 1)
    return replace(proposal, tempo=tempo, notes=(*proposal.notes, *notes))
