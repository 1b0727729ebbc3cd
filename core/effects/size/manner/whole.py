"""The parts of the manner, put together."""

from dataclasses import replace

from ....analysis import signals
from ....clip.edit import Edit
from ....clip.motion import Motion
from ....clip.posing import shifted
from ....contact.soles import soles
from ....maths.vectors import ramp
from ....solve import foot_placement, standing_tall
from . import hips
from .arms import with_arms
from .cues import Cues
from .footwork import footwork
from .traits import Coefficients, Manner
from .trunk import with_trunk

_LONGER_STRIDE = 0.12  # children's is 10 to 20% longer for their legs
_LONG_STRIDE = (1.4, 2.0)  # leg lengths over which a stride runs out of room to grow


def _stride(cues: Cues) -> float:
    stride = foot_placement.stride_in_legs(cues.motion)
    if not stride or cues.tied_to_scene:
        return 1.0
    return 1 + _LONGER_STRIDE * cues.manner.stride * (1 - float(ramp(stride, *_LONG_STRIDE)))


def childlike(motion: Motion, manner: Manner, period: int | None, fitted: Coefficients, draft: bool) -> Edit:
    """The clip in a child's manner, on planted feet, with its footfalls."""
    cues = Cues(motion, manner, fitted, period)
    weight = hips.restless_weight(cues)
    feet = footwork(cues, weight)
    weight = hips.weight_with_steps(cues, weight, feet)

    result = with_arms(cues) if cues.roles.arms else motion
    result = with_trunk(cues, result, hips.pelvis_turn(cues, weight))
    result = shifted(result, hips.level_shift(cues, weight, feet))
    travel, ankles = foot_placement.restrided(motion, _stride(cues))
    result = signals.carried(result, travel)
    placed = [replace(foot, ankle=(ankles + feet.offsets)[:, side]) for side, foot in enumerate(soles(motion))]
    standing = standing_tall.Standing(
        placed if draft else standing_tall.held_still(motion, result, placed, feet.contacts),
        feet.contacts,
        rise=hips.bounce(cues),
        heels=hips.loose_heels(cues, weight),
        knees=hips.straighter_knees(cues),
    )
    result, contacts = standing_tall.stood(motion, result, standing)
    return Edit(result, contacts=contacts, finished=True)
