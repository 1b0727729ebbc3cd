"""Standing a changed body on its feet without a crouch: the straighter knee keeps its bend, and heels lift to help."""

from collections.abc import Mapping

import numpy as np

from ..analysis.bends import signed_bend
from ..anatomy import measurements
from ..clip.kinematics import paths, placement, positions
from ..clip.motion import Motion
from ..clip.posing import shifted, turned, with_feet_attached
from ..clip.skeleton import Limb
from ..contact.foot_targets import Stance
from ..contact.soles import TOE, Sole
from ..maths import quat
from ..maths.filters import smooth
from ..maths.vectors import Array, Z, angle_between, length, ramp
from . import leg_reach

# All were tuned on the children and adults of benchmarks/child.py.
_MOST_ROLL = np.radians(30)
_DEEP_BEND = np.radians([35, 60])  # a knee that is so bent opens or closes as it must
_HEEL_GIVES = 0.06  # leg lengths
_TIGHTER_LEG = 0.004  # leg lengths by which one leg must be tighter to have most of the say
_BLUR = 0.22  # beats


def _too_high(motion: Motion, leg: Limb, target: Array, more_bend: Array) -> Array:
    """By how much the hip is, (frames,), for its knee to have so much more bend with the ankle at (frames, 3)."""
    hip, knee, ankle = paths(motion, leg.joints)
    thigh, shin = length(knee - hip), length(ankle - knee)
    bend = angle_between(knee - hip, ankle - knee)
    line = hip - target
    span_squared = thigh**2 + shin**2 + 2 * thigh * shin * np.cos(np.maximum(bend + more_bend, 0))
    too_high = line[:, 2] - np.sqrt(np.maximum(span_squared - length(line[:, :2]) ** 2, 0))
    return np.asarray(too_high * (1 - ramp(bend, *_DEEP_BEND)) * ramp(line[:, 2] / (thigh + shin), 0.5, 0.75))


def _straightened(motion: Motion, knee_bend: Array, hinges: Mapping[Limb, Array]) -> Motion:
    """IK resists straightening a knee, so it is shown one that has been opened as far as is wanted, (frames, 2)."""
    result = motion
    for leg, more in zip(motion.skeleton.humanoid("Placing feet").legs, knee_bend.T, strict=True):
        opening = np.clip(more, -signed_bend(motion, leg, hinges[leg])[0].clip(0), 0)
        axis = quat.rotate(placement(motion, leg.upper).rotation, hinges[leg])
        result = turned(result, leg.lower, opening[:, None] * axis)
    return with_feet_attached(motion, result)


def solve_stance(
    motion: Motion, feet: list[Sole], contacts: Array, stance: Stance, hinges: Mapping[Limb, Array]
) -> tuple[Motion, list[Sole]]:
    """The body at the height that its knees ask for, and the feet with their heels lifted where that needs it."""
    legs = motion.skeleton.humanoid("Placing feet").legs
    size = measurements.leg_length(motion)

    def blurred(values: Array) -> Array:
        return smooth(values.astype(float), _BLUR * measurements.beat(motion), motion.rate, mirrored=True)

    def too_high(body: Motion) -> Array:
        sides = zip(legs, feet, stance.knee_bend.T, strict=True)
        return np.column_stack([_too_high(body, leg, foot.ankle, more) for leg, foot, more in sides])

    # The tighter leg sets the hips' height, unless it trails and can lift its heel.
    on_toe = np.minimum(2 * blurred(contacts[..., TOE]), 1) * stance.by_heels[:, None]
    trailing = [leg_reach.trailing(foot, positions(motion, leg.joints)) for leg, foot in zip(legs, feet, strict=True)]
    bearing = blurred(contacts.any(axis=2))
    excess = too_high(motion)
    excess -= np.column_stack(trailing) * on_toe * np.clip(excess, 0, _HEEL_GIVES * size)
    margin = (excess - excess.max(axis=1, keepdims=True)) / size
    say = bearing * (np.exp(margin / _TIGHTER_LEG) + 0.05) + 1e-9
    sink = (excess * say).sum(axis=1) / say.sum(axis=1) * np.minimum(2 * bearing.sum(axis=1), 1)
    body = shifted(motion, np.outer(stance.hips_rise - blurred(sink) * stance.by_knees, Z))

    rocked = []
    for side, (foot, short) in enumerate(zip(feet, too_high(body).T.clip(0), strict=True)):
        gained = foot.rocked(np.full(len(body), _MOST_ROLL)).ankle[:, 2] - foot.ankle[:, 2]
        share = short / np.maximum(gained, 1e-6) + stance.heel_lift[:, side] / _MOST_ROLL
        rocked.append(foot.rocked(blurred(_MOST_ROLL * np.tanh(share) * on_toe[:, side])))
    return _straightened(body, stance.knee_bend, hinges), rocked
