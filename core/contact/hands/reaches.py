"""Things that a hand reaches for: it goes far out, stops for a moment with the arm long, and comes back."""

import numpy as np

from ...anatomy import measurements
from ...anatomy.standard_pose import FORWARD, carried_axis
from ...clip.kinematics import paths
from ...clip.motion import Motion
from ...clip.skeleton import ends
from ...maths.filters import derivative, runs, smooth
from ...maths.vectors import HORIZONTAL, Array, dot, length, unit
from ..contact import HANDS, Contact

# Chosen with HDM05's takes of grabbing and putting down in view.
_LONG_ARM = 0.75  # share of its length
_STRAIGHT_ARM = 0.97
_LEANING = 0.13  # leg lengths, of the shoulder. Nobody stretches an arm straight for a thing without that
_STILL = 0.12  # natural speeds
_QUICKEST = 0.85  # as it arrives
_LEAST_TRAVEL = 0.5  # leg lengths, on the way there and on the way back
_AWAY_FROM_HIPS = 0.55  # leg lengths: a hand that hangs is nearer
_GOING_DOWN = 0.3  # leg lengths by which the hips then sink and stay, as in sitting or lying down
_ONE_GRIP = 0.3  # leg lengths between the wrists
_SPREAD = 1.3
_OVERHEAD = 0.85  # the sine of the arm's slope, from which a hand is only raised
_FACED = 0.5  # cosine, over the ground, from the way that the hips face
_BELOW = -0.6  # the sine under which a thing may lie on any side

# In beats.
_BLUR = 0.15
_SHORTEST = 0.3
_LONGEST = 8.0  # an arm that stays out for longer holds a pose
_ARRIVING = 1.0
_ON_THE_WAY = 4.0
_REPEATED_WITHIN = 3.0  # a hand that stops again so soon is waving


def _went_there(from_hips: Array, start: int, stop: int, reach: int, leg: float) -> bool:
    """From the wrist as the hips see it, (frames, 3)."""
    sides = (
        from_hips[max(start - reach, 0) : start + 1] - from_hips[start],
        from_hips[stop - 1 :][:reach] - from_hips[stop - 1],
    )
    return all(length(way).max() > _LEAST_TRAVEL * leg for way in sides)


def _is_a_pose_of_both_arms(motion: Motion, reach: Contact, reaches: list[Contact]) -> bool:
    """Arms that are spread, as in a T-pose, or one that the other hand swings along with, as on a club."""
    wrists = paths(motion, ends(motion.skeleton.humanoid("Reaching").arms))[:, reach.frames]
    apart = np.median(length(wrists[0] - wrists[1])) / measurements.leg_length(motion)
    both = any(other.part != reach.part and other.overlaps(reach.start, reach.stop) for other in reaches)
    return bool(apart > _SPREAD or (apart < _ONE_GRIP and not both))


def find_reaches(motion: Motion, has_a_set: bool = False) -> list[Contact]:
    """On a set that is known to be there, a straight arm is taken to reach too, where otherwise it only points."""
    roles = motion.skeleton.humanoid("Reaching")
    leg, beat = measurements.leg_length(motion), measurements.beat(motion) * motion.rate
    way = round(_ON_THE_WAY * beat)
    facing, found = unit(carried_axis(motion, roles.hips, FORWARD) * HORIZONTAL), []
    for part, arm in zip(HANDS, roles.arms, strict=False):
        hips, shoulder, wrist = paths(motion, [roles.hips, arm.upper, arm.end])
        speed = length(derivative(smooth(wrist, _BLUR, beat), beat))
        is_still = speed < _STILL * leg
        shares = length(wrist - shoulder) / measurements.limb_length(motion, arm)
        is_long = shares > _LONG_ARM
        slope = unit(wrist - shoulder)[:, 2]
        is_faced = dot(unit((wrist - hips) * HORIZONTAL), facing) > _FACED
        is_at_a_thing = (slope < _OVERHEAD) & (is_faced | (slope < _BELOW))
        stops = runs(is_still & is_long & is_at_a_thing & (length(wrist - hips) > _AWAY_FROM_HIPS * leg))
        gaps = np.diff([-np.inf, *np.ravel(stops), np.inf])[::2]
        for (start, stop), before, after in zip(stops, gaps, gaps[1:], strict=False):
            is_once = min(before, after) > _REPEATED_WITHIN * beat
            is_brief = _SHORTEST * beat <= stop - start < _LONGEST * beat
            is_a_punch = speed[max(start - round(_ARRIVING * beat), 0) : start + 1].max() > _QUICKEST * leg
            leans = length(np.ptp((shoulder - hips)[max(start - way, 0) : stop], axis=0)) > _LEANING * leg
            is_a_gesture = is_a_punch or (np.median(shares[start:stop]) > _STRAIGHT_ARM and not (leans or has_a_set))
            later = hips[min(stop + way, len(hips) - 1) :][:way, 2]
            is_a_gesture |= hips[start, 2] - later.max() > _GOING_DOWN * leg  # it is out for balance
            if is_once and is_brief and not is_a_gesture and _went_there(wrist - hips, start, stop, way, leg):
                found.append(Contact(part, start, stop, movable=False))
    return [own for own in found if not _is_a_pose_of_both_arms(motion, own, found)]
