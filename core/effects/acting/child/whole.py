"""The parts of the manner, put together."""

from dataclasses import replace

from ....analysis import signals
from ....analysis.carriage import on_feet
from ....analysis.flight import grounded
from ....clip.looping import period_in_view
from ....clip.motion import Motion
from ....clip.posing import shifted, with_feet_attached
from ....contact.foot_targets import FootTargets, Stance
from ....maths.vectors import Array, ramp
from ...proposal import Proposal
from ...stride import stride_in_legs
from . import hips
from .arms import with_arms
from .cues import Cues
from .footwork import footwork
from .traits import Manner
from .trunk import with_trunk

_LONGER_STRIDE = 0.12  # children's is 10 to 20% longer for their legs
_LONG_STRIDE = (1.4, 2.0)  # leg lengths over which a stride runs out of room to grow


def stride(motion: Motion, manner: Manner) -> float:
    """A factor."""
    own = stride_in_legs(motion)
    return 1 + _LONGER_STRIDE * manner.stride * (1 - float(ramp(own, *_LONG_STRIDE))) if own else 1.0


def childlike(motion: Motion, manner: Manner, travel: Array, targets: FootTargets) -> Proposal:
    """With its feet and footfalls. `travel`, (frames, 3), and `targets` are those of the new stride."""
    cues = Cues(motion, manner, period_in_view(motion))
    weight = hips.restless_weight(cues)
    feet = footwork(cues, weight)
    weight = hips.weight_with_steps(cues, weight, feet)

    result = with_arms(cues) if cues.roles.arms else motion
    result = with_trunk(cues, result, hips.pelvis_turn(cues, weight))
    result = shifted(result, hips.level_shift(cues, weight, feet))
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
