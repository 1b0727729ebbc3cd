"""How much a person gestures, and how often they repeat a stroke: the first and last of Hartmann's six parameters."""

from dataclasses import dataclass

import numpy as np

from ...clip.kinematics import placement
from ...clip.motion import Motion
from ...maths import quat
from ...maths.filters import smooth
from ...maths.moves import angular_velocity
from ...maths.vectors import Array, length
from .strokes import find_gestures
from .wrists import Wrists, with_arms

# The shares by which the activity changes for an activation of +1 and of -1.
_LIVELIER, _QUIETER = 0.15, 0.3
_BLUR = 0.08  # seconds
# Speeds at which a part counts as half at work.
_BUSY_WRIST = 0.6  # arm lengths a second
_BUSY_TURN = np.radians(20)  # a second
_LEAST_ACTIVITY = 1e-3


@dataclass(frozen=True)
class Habits:
    activity: float  # the share of the time in which each arm, the head and the trunk move, on average
    strokes: float  # in a gesture, on average


# Means of the takes that give the baseline of the other measures.
BASELINE = Habits(0.271, 2.261)


def activity(motion: Motion) -> float:
    roles = with_arms(motion)
    wrists = Wrists.of(motion)

    def at_work(velocity: Array, busy: float) -> Array:
        speed = length(smooth(velocity, _BLUR, motion.rate, mirrored=True))
        return np.asarray((speed / (speed + busy)).mean(axis=0))

    parts = list(at_work(wrists.rate_of(wrists.points), _BUSY_WRIST))
    hips, chest, head = (placement(motion, joint).rotation for joint in (roles.hips, roles.chest, roles.top))
    for lower, upper in ((hips, chest), (chest, head)):
        parts.append(at_work(angular_velocity(quat.relative(lower, upper), motion.rate), _BUSY_TURN))
    return max(float(np.mean(parts)), _LEAST_ACTIVITY)


def measure(motion: Motion) -> Habits:
    clip = motion.performance()
    series = find_gestures(clip).series
    strokes = np.average([own.strokes for own in series], weights=[own.size for own in series]) if series else 1
    return Habits(activity(clip), float(strokes))


def activation(ratio: float) -> float:
    """For this ratio of two activities."""
    return (ratio - 1) / (_LIVELIER if ratio > 1 else _QUIETER)


def strokes_in_a_unit(strokes: float, way: float) -> float:
    """How many a repetition of 1 adds to a gesture with these, or one of -1 takes from it."""
    return max(strokes, 2) if way > 0 else strokes - 1


def estimates(habits: Habits, neutral: Habits) -> dict[str, float]:
    more = habits.strokes - neutral.strokes
    return {
        "activation": activation(habits.activity / neutral.activity),
        "repetition": more / max(strokes_in_a_unit(neutral.strokes, more), 1e-6),
    }
