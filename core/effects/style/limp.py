"""A limp, written as a style: the sore leg is stood on as briefly as can be, and swung stiffly."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...analysis.strides import find_strides
from ...clip.motion import Motion
from ...clip.skeleton import SIDES
from ...maths.vectors import Array
from ...settings import setting
from ..acting.applying import styled
from ..acting.learnt import model
from ..acting.learnt.model import BONES, Example
from ..acting.model import Style
from ..base import Context
from ..proposal import Proposal

# For a sore left leg, which is in mid-swing at phase 0 and bears the body at 0.5. Each is the peak of a bump.
_BEARING = 0.47
# Degrees of bowing, tilting and twisting. The far arm goes out for balance.
_LURCH = {"Hips": (3, 2, 0), "Spine": (5, 6, 0), "Chest": (4, 6, 0), "Head": (0, -7, 0), "UpperArm.R": (0, 16, 0)}
_HIP_HIKE = -4  # degrees, in the swing
_DIP = 0.04  # leg lengths
_SWING_WIDE = 0.06  # leg lengths
_HURRY = 1.75  # times as fast, off the sore leg

_STOOP = {"Spine": (3, 0, 0), "Chest": (2, 0, 0), "Neck": (3, 0, 0), "UpperArm.L": (-5, -3, 0)}  # a hand hovers near it
_ON_THE_GOOD_LEG = {"Hips": (0, 5, -5), "Spine": (0, -4, 3), "Chest": (0, -2, 2)}  # while standing
_WEIGHT_SHIFT = 0.04  # leg lengths: the hips never quite get over the sore foot
_STEP_TO = 0.07  # leg lengths by which the sore foot lands further ahead, and the good one less far
_TOE_OUT = np.radians(14)
_LIFTS = (0.5, 0.9)
_STRIDE = 0.72
_ROLL = 0.7
_TEMPO = 0.7


@dataclass(frozen=True)
class Limp:
    """Favour a sore leg: hurry off it in a walk or run, and stand on the other"""

    side: str = setting("left", tip="Which leg is sore", choices={"left": "The left leg", "right": "The right leg"})
    amount: float = setting(1.0, limits=(0, 2), usual=(0, 1.5), neutral=0, tip="How sore it is")
    keep_timing: bool = setting(
        False, steady=True, tip="Keep this clip's own timing and path, and change only its poses"
    )


def _bump(phase: float) -> Array:
    """The waves, (WAVES,), of a curve that is 1 at this phase and 0 half a stride from it."""
    sizes = np.array([3, 4, 1, 0]) / 8  # of cos⁴
    return np.asarray(model.waves(np.array([phase]))[0] * np.append(sizes, sizes[1:]))


def _turns(degrees: Mapping[str, tuple[float, float, float]]) -> Array:
    """(bones, 3)."""
    return np.radians([degrees.get(bone, (0, 0, 0)) for bone in BONES])


def _sore_left_leg(running: float) -> Example:
    rotations = np.multiply.outer(_bump(_BEARING), _turns(_LURCH))
    rotations += np.multiply.outer(_bump(0), _turns({"Hips": (0, _HIP_HIKE, 0), "Spine": (0, -_HIP_HIKE, 0)}))
    legs = np.zeros((model.WAVES, model.LEG_SIGNALS))
    legs[:, model.HEIGHT] = -_DIP * _bump(_BEARING)
    legs[:, model.FOOT_SIDES.start] = _SWING_WIDE * _bump(0)
    legs[:, model.SWAY] = _WEIGHT_SHIFT * _bump(_BEARING)
    legs[0, model.SWAY] -= 1.5 * _WEIGHT_SHIFT
    legs[0, model.FOOT_BACKS] = -_STEP_TO, _STEP_TO
    legs[0, [model.FOOT_TURNS.start, model.KNEE_TURNS.start]] = _TOE_OUT
    return Example(
        carriage=rotations[0] + _turns(_STOOP),
        standing=_turns(_STOOP) + _turns(_ON_THE_GOOD_LEG),
        running=running,
        stride=_STRIDE,
        lift=np.array(_LIFTS),
        roll=_ROLL,
        legs=legs,
        cycle=rotations[1:],
    )


def limp(motion: Motion, settings: Limp, context: Context) -> Proposal:
    if not settings.amount:
        return Proposal(motion)
    hips = motion.skeleton.humanoid("A limp").hips
    strides = find_strides(motion)
    style = _sore_left_leg(strides.usual_running)
    phases = strides.phases
    if settings.side == SIDES[1]:
        style = model.other_handed(style)
        phases = phases + 0.5
    edit = styled(motion, Style(examples=(style,), amount=settings.amount), context, True, settings.keep_timing)
    if settings.keep_timing or not context.joints[hips]:
        return edit
    tempo = _TEMPO * _HURRY ** (model.waves(phases) @ _bump(_BEARING))
    return replace(edit, tempo=tempo ** (settings.amount * strides.stepping))
