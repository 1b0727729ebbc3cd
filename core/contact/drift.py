"""A camera's tilt, and the slow drift in height of a capture from video or a suit, told from stairs and ramps.

The limits were chosen with one take from video, and CMU's stairs, dances and uneven ground, in view.
"""

import numpy as np

from ..anatomy import measurements
from ..anatomy.standard_pose import carried_axis
from ..clip.kinematics import placement, positions
from ..clip.motion import Motion
from ..clip.posing import root_motion_joint, shifted, with_world
from ..clip.skeleton import ends
from ..maths import quat
from ..maths.filters import derivative, median, smooth
from ..maths.vectors import Array, Z, angle_between, length, unit
from ..notes import Note
from .feet import find_contacts
from .soles import sole_points

# In leg lengths.
_LEAST_DRIFT, _MOST_DRIFT = 0.06, 0.6
_FASTEST_DRIFT = 0.08  # in a second
_A_STEP = 0.085  # between two feet that both stand
_LOWEST_HIPS = 0.6
_SOLE = 0.02
_FLAT_ENOUGH = 0.02  # the standard deviation of the standing feet's heights
_SOME_STEPS = 0.7
_LEAST_SPREAD = 0.15  # what the feet must cover to say as much of the floor as their soles do
_RAMP_RUN = 2.0
_OFF_THE_RAMP = 0.25  # share of the heights' spread

# In seconds.
_SHORTEST_TAKE = 3.0
_LONGEST_HOP = 0.8
_BLUR = 0.6
_BOTH_STAND = 0.12

_LEAST_TILT, _LEAST_TILT_ON_THE_SPOT, _MOST_TILT = np.radians([4, 7, 40])
_ON_BOTH_FEET = 0.8  # share of the take
# How much of the larger of the two tilts the smaller must be: where footprints show it, and where only soles do.
_AGREEING, _AGREEING_ON_THE_SPOT = 0.3, 0.65


def _lies_on_a_ramp(places: Array, heights: Array) -> bool:
    """Whether the heights, (frames,), follow from the places, (frames, 2). Both are in leg lengths."""
    terms = np.column_stack([places, np.ones(len(places))])
    unexplained = heights - terms @ np.linalg.lstsq(terms, heights, rcond=None)[0]
    return bool(length(np.ptp(places, axis=0)) > _RAMP_RUN and unexplained.std() < _OFF_THE_RAMP * heights.std())


def _has_steps(heights: Array, down: Array, rate: float) -> bool:
    """Whether the feet ever stand at two levels. Both arrays are (frames, feet), the heights in leg lengths."""
    between_feet = np.abs(np.diff(heights, axis=1))[:, 0] * down.all(axis=1)
    return bool(median(between_feet, round(2 * _BOTH_STAND * rate)).max() > _A_STEP)


def _makes_ground_flat(motion: Motion, contacts: Array, up: Array) -> bool:
    """Whether the feet agree with this up. Soles mislead in a dance on the toes, and on rough ground."""
    points, down = sole_points(motion) / measurements.leg_length(motion), contacts.any(axis=2)
    before, after = ((points @ axis).min(axis=2) for axis in (Z, up))
    is_no_rougher = after[down].std() < max(before[down].std(), _FLAT_ENOUGH)
    return bool(is_no_rougher and not _has_steps(after, down, motion.rate))


def find_drift(motion: Motion, contacts: Array) -> Array | None:
    """Metres, (frames,), by which the ground under the contacts is off the floor, if it drifts."""
    leg, down = measurements.leg_length(motion), contacts.any(axis=2)
    standing = np.flatnonzero(down.any(axis=1))
    if len(standing) < _SHORTEST_TAKE * motion.rate or motion.loop_view.margin:  # a loop that rises, climbs
        return None
    points = sole_points(motion) / leg
    heights = points[..., 2].min(axis=2)
    hips = placement(motion, motion.skeleton.humanoid("Finding drift").hips).position[:, 2] / leg
    if (hips - heights.min(axis=1)).min() < _LOWEST_HIPS:  # the feet of one who sits or lies say nothing of the floor
        return None
    lowest = np.where(down, heights, np.inf).min(axis=1)[standing]
    ground = smooth(np.interp(np.arange(len(motion)), standing, lowest), _BLUR, motion.rate, mirrored=True)
    has_steps = _has_steps(heights, down, motion.rate)
    is_slow = np.abs(derivative(ground, motion.rate)).max() < _FASTEST_DRIFT
    # A hop onto a box changes the level between two contacts. A drift changes it under the feet.
    changes = np.abs(np.diff(median(lowest, round(_BOTH_STAND * motion.rate))))
    is_gradual = not ((changes > _A_STEP) & (np.diff(standing) < _LONGEST_HOP * motion.rate)).any()
    if has_steps or not ((is_slow or is_gradual) and _LEAST_DRIFT < np.ptp(ground) < _MOST_DRIFT):
        return None
    if _lies_on_a_ramp(points[standing, ..., :2].mean(axis=(1, 2)), lowest):
        return None
    return np.asarray(leg * (ground - np.clip(motion.setup.floor / leg + _SOLE, ground.min(), ground.max())))


def find_tilt(motion: Motion, contacts: Array) -> Array | None:
    """The true up, (3,), if the whole take leans.

    Over some seconds a body is above its feet, also on a ramp or on stairs. One that leans against a wall has them on
    a level floor. So the take is tilted only if the floor and the body lean the same way.
    """
    roles, leg = motion.skeleton.humanoid("Finding a tilt"), measurements.leg_length(motion)
    standing, flat = contacts.any(axis=(1, 2)), contacts.all(axis=2)
    if standing.sum() < _SHORTEST_TAKE * motion.rate / 2 or not flat.any():
        return None
    # Near enough to the centre of mass, with a leg that is held out as a counterweight.
    masses = [roles.hips] * 4 + [roles.chest] * 2 + [roles.top] + [own.lower for own in roles.legs]
    support = (sole_points(motion) * contacts[..., None]).sum(axis=(1, 2))[standing] / contacts.sum(axis=(1, 2))[
        standing, None
    ]
    above = positions(motion, masses).mean(axis=1)[standing] - support
    balance = unit(above.mean(axis=0))
    if np.median(length(above)) < _LOWEST_HIPS * leg or angle_between(balance, Z) < _LEAST_TILT / 3:
        return None
    soles_up = np.stack([carried_axis(motion, foot, Z) for foot in ends(roles.legs)], axis=1)[flat]
    footprints = positions(motion, ends(roles.legs))[flat] / leg
    footprints = footprints - footprints.mean(axis=0)
    # The footprints tell the floor in the directions in which they spread, and the soles in the others.
    spread = footprints.T @ footprints / len(footprints) + _LEAST_SPREAD**2 * np.eye(3)
    floor = unit(np.linalg.solve(spread, np.median(soles_up, axis=0)))
    up = unit(floor + balance)
    less, more = sorted(float(own[:2] @ unit(up[:2])) for own in (floor, balance))
    covers_ground = length(np.ptp(footprints[:, :2], axis=0)) > _SOME_STEPS
    shows_in_footprints = covers_ground and unit(np.linalg.solve(spread, Z))[:2] @ unit(up[:2]) > more / 3
    agrees = less > more * (_AGREEING if shows_in_footprints else _AGREEING_ON_THE_SPOT)
    # One who balances on one leg is far from upright, whatever the floor.
    agrees &= bool(covers_ground or contacts.any(axis=2).all(axis=1).mean() > _ON_BOTH_FEET)
    least = _LEAST_TILT if shows_in_footprints else _LEAST_TILT_ON_THE_SPOT
    if not (agrees and least < angle_between(up, Z) < _MOST_TILT):
        return None
    up = unit(np.linalg.solve(spread, up))
    return up if _makes_ground_flat(motion, contacts, up) else None


def _stood_up(motion: Motion, up: Array, contacts: Array) -> Motion:
    turn, joint = quat.between(up, Z), root_motion_joint(motion)
    pivot, body = sole_points(motion)[contacts].mean(axis=0), placement(motion, joint)
    position = quat.rotate(turn, body.position - pivot) + np.append(
        pivot[:2], motion.setup.floor + _SOLE * measurements.leg_length(motion)
    )
    return with_world(motion, joint, quat.multiply(turn, body.rotation), position)


def on_level_ground(motion: Motion) -> tuple[Motion, list[Note]]:
    """The clip without its tilt and its drift. One that has neither is returned as it is, without a note."""
    contacts, roles, notes = find_contacts(motion), motion.skeleton.humanoid("Levelling the floor"), []
    if not any(map(motion.skeleton.is_loose, roles.legs)) and (up := find_tilt(motion, contacts)) is not None:
        motion = _stood_up(motion, up, contacts)
        contacts = find_contacts(motion)
        notes.append(
            Note.assumed(f"The whole take leaned by {np.degrees(angle_between(up, Z)):.0f}°, and was levelled.")
        )
    if (drift := find_drift(motion, contacts)) is not None:
        motion = shifted(motion, np.outer(-drift, Z))
        notes.append(
            Note.assumed(f"The take drifted by {100 * np.ptp(drift):.0f} cm in height, and was put on the floor.")
        )
    return motion, notes
