"""The parts of the manner, put together."""

from dataclasses import replace

from ....analysis import signals
from ....analysis.carriage import on_feet
from ....analysis.flight import grounded
from ....clip.motion import Motion
from ....clip.posing import shifted, with_feet_attached
from ....contact.foot_targets import Stance
from ....maths.vectors import ramp
from ...proposal import Proposal
from ...stride import room_for_stride, stride_in_legs, with_stride
from . import hips
from .arms import with_arms
from .cues import Cues
from .footwork import footwork
from .traits import Coefficients, Manner
from .trunk import with_trunk

_LONGER_STRIDE = 0.12  # children's is 10 to 20% longer for their legs
_LONG_STRIDE = (1.4, 2.0)  # leg lengths over which a stride runs out of room to grow


def _stride(cues: Cues) -> float:
    stride = stride_in_legs(cues.motion)
    if not stride:
        return 1.0
    return 1 + _LONGER_STRIDE * cues.manner.stride * (1 - float(ramp(stride, *_LONG_STRIDE)))


def childlike(motion: Motion, manner: Manner, period: int | None, fitted: Coefficients, world: str) -> Proposal:
    """The clip in a child's manner, with its feet and footfalls."""
    cues = Cues(motion, manner, fitted, period)
    weight = hips.restless_weight(cues)
    feet = footwork(cues, weight)
    weight = hips.weight_with_steps(cues, weight, feet)

    result = with_arms(cues) if cues.roles.arms else motion
    result = with_trunk(cues, result, hips.pelvis_turn(cues, weight))
    result = shifted(result, hips.level_shift(cues, weight, feet))
    travel, targets = with_stride(motion, _stride(cues) ** room_for_stride(motion, world))
    stance = Stance(
        knee_bend=hips.straighter_knees(cues),
        heel_lift=hips.loose_heels(cues, weight),
        hips_rise=hips.bounce(cues),
        by_knees=on_feet(motion) * grounded(motion),
        by_heels=on_feet(motion),
    )
    return Proposal(
        with_feet_attached(motion, signals.carried(result, travel)),
        feet=replace(targets.moved(feet.offsets), stance=stance),
        contacts=feet.contacts,
        same_flight=True,
    )
