"""Putting a changed body on its feet without a crouch: the straighter knee keeps its bend, and heels lift to help."""

from dataclasses import dataclass, replace

import numpy as np

from ..analysis.bends import hinges, signed_bend
from ..analysis.carriage import on_feet
from ..analysis.flight import grounded
from ..analysis.foot_slip import beyond, fitted_treadmill, glide_leeway, slips
from ..anatomy import measurements
from ..clip.kinematics import paths, placement, positions
from ..clip.motion import Motion
from ..clip.posing import shifted, turned, with_feet_attached, with_world
from ..clip.skeleton import Limb
from ..contact.soles import HEEL, TOE, Sole, soles
from ..maths import rotations
from ..maths.filters import envelope, extended, smooth
from ..maths.vectors import Array, Z, angle_between, length, ramp
from . import foot_lock, leg_reach

_MOST_ROLL = np.radians(30)
_HEEL_IS_UP = np.radians(2)
_DEEP_BEND = np.radians([35, 60])  # a knee that is so bent opens or closes as it must
_HEEL_GIVES = 0.06  # leg lengths
_TIGHTER_LEG = 0.004  # leg lengths by which one leg must be tighter to have most of the say
_BLUR = 0.22  # beats


@dataclass(frozen=True, eq=False)
class Standing:
    """How a changed body is to stand."""

    feet: list[Sole]
    contacts: Array  # (frames, 2, 2)
    knees: Array  # (frames, 2): radians to add to the bend of each while it stands
    rise: Array | float = 0.0  # (frames,): metres for the hips, from the height that gives the knees that bend
    by_knees: Array | float = 1.0  # (frames,): how far the knees set that height, and not the changed body
    heels: Array | float = 0.0  # (frames, 2): radians by which they lift of their own accord


def _too_high(before: Motion, after: Motion, leg: Limb, ankle: Array, more_bend: Array) -> Array:
    """By how much the hip is, (frames,), for its knee to have so much more bend with the ankle at (frames, 3)."""
    old_hip, old_knee, old_ankle = paths(before, leg.joints)
    thigh = length(old_knee - old_hip)
    shin = length(old_ankle - old_knee)
    bend = angle_between(old_knee - old_hip, old_ankle - old_knee)
    wanted = np.maximum(bend + more_bend, 0)
    line = placement(after, leg.upper).position - ankle
    span_squared = thigh**2 + shin**2 + 2 * thigh * shin * np.cos(wanted)
    too_high = line[:, 2] - np.sqrt(np.maximum(span_squared - length(line[:, :2]) ** 2, 0))
    return np.asarray(too_high * (1 - ramp(bend, *_DEEP_BEND)) * ramp(line[:, 2] / (thigh + shin), 0.5, 0.75))


def _straightened(before: Motion, after: Motion, knees: Array) -> Motion:
    """IK resists straightening a knee, so it is shown one that has been opened as far as is wanted, (frames, 2)."""
    for leg, more in zip(before.skeleton.humanoid("Placing feet").legs, knees.T, strict=True):
        hinge = hinges(before)[leg]
        opening = np.clip(more, -signed_bend(before, leg, hinge)[0].clip(0), 0)
        axis = rotations.rotate(placement(after, leg.upper).rotation, hinge)
        after = turned(after, leg.lower, opening[:, None] * axis)
    return after


def held_still(before: Motion, motion: Motion, feet: list[Sole], contacts: Array) -> list[Sole]:
    """A changed clip's feet without slip. Their heights stay, or a capture's noise would pull the hips down."""
    belt = fitted_treadmill(motion, feet, contacts) / motion.rate
    leeway = glide_leeway(before)
    held = []
    for side, (leg, foot) in enumerate(zip(motion.skeleton.humanoid("Placing feet").legs, feet, strict=True)):
        down = contacts[:, side]
        slip = slips(foot, down, belt)
        if leeway is not None:
            slip = beyond(slip, leeway[:, side] * measurements.leg_length(motion))
        shift = foot_lock.level_shift(foot, positions(motion, leg.joints), down.any(axis=1), slip, np.ones(len(motion)))
        shift = extended(shift, down.any(axis=1), foot_lock.EASE * motion.rate, foot_lock.COASTING)
        held.append(replace(foot, ankle=foot.ankle + shift))
    return held


def stood(before: Motion, after: Motion, standing: Standing) -> tuple[Motion, Array]:
    """The changed body on its feet, and its contacts, (frames, 2, 2), once the heels have lifted."""
    legs = before.skeleton.humanoid("Placing feet").legs
    beat = measurements.beat(before)
    contacts = np.array(standing.contacts)

    def blurred(values: Array) -> Array:
        return smooth(values.astype(float), _BLUR * beat, before.rate, mirrored=True)

    def too_high(motion: Motion) -> Array:
        sides = zip(legs, feet, standing.knees.T, strict=True)
        return np.column_stack([_too_high(before, motion, leg, foot.ankle, more) for leg, foot, more in sides])

    feet = standing.feet
    heels = np.broadcast_to(standing.heels, (len(before), 2))
    on_toe = np.minimum(2 * blurred(contacts[..., TOE]), 1) * on_feet(before)[:, None]

    # The tighter leg sets the hips' height, unless it trails and can lift its heel.
    trailing = [leg_reach.trailing(foot, positions(after, leg.joints)) for leg, foot in zip(legs, feet, strict=True)]
    bearing = blurred(contacts.any(axis=2))
    excess = too_high(after)
    excess -= np.column_stack(trailing) * on_toe * np.clip(excess, 0, _HEEL_GIVES * measurements.leg_length(before))
    margin = (excess - excess.max(axis=1, keepdims=True)) / measurements.leg_length(before)
    say = bearing * (np.exp(margin / _TIGHTER_LEG) + 0.05) + 1e-9
    sink = (excess * say).sum(axis=1) / say.sum(axis=1) * np.minimum(2 * bearing.sum(axis=1), 1)
    sink = blurred(sink) * on_feet(before) * grounded(before) * standing.by_knees
    after = shifted(after, np.outer(standing.rise - sink, Z))

    rocked = []
    for side, (foot, short) in enumerate(zip(feet, too_high(after).T.clip(0), strict=True)):
        gained = leg_reach.rocked(foot, np.full(len(before), _MOST_ROLL)).ankle[:, 2] - foot.ankle[:, 2]
        share = short / np.maximum(gained, 1e-6) + heels[:, side] / _MOST_ROLL
        roll = blurred(_MOST_ROLL * np.tanh(share) * on_toe[:, side])
        contacts[:, side, HEEL] &= (roll < _HEEL_IS_UP) | ~contacts[:, side, TOE]
        rocked.append(leg_reach.rocked(foot, roll))

    after = with_feet_attached(before, _straightened(before, after, standing.knees))
    targets = np.array([foot.ankle for foot in rocked])
    short = [leg_reach.overreach(positions(after, leg.joints), ankle) for leg, ankle in zip(legs, targets, strict=True)]
    strain = (np.column_stack(short) * contacts.any(axis=2)).max(axis=1).clip(0)
    drop = envelope(strain, _BLUR * beat, before.rate)
    steps = leg_reach.Steps(targets, np.array([foot.rotation for foot in rocked]), contacts.any(axis=2).T)
    result, _ = leg_reach.reached(after, steps, drop, np.ones(len(before)), hinges(before), before)
    for leg, old, foot, on_ground in zip(legs, soles(before), feet, on_toe.T, strict=True):
        if leg.toe is not None:  # toes on the ground stay flat while the heel lifts
            turn = rotations.to_vector(rotations.difference(foot.rotation, old.rotation)) * Z
            flat = rotations.turned_by(turn, placement(before, leg.toe).rotation)
            result = with_world(result, leg.toe, rotations.slerp(placement(result, leg.toe).rotation, flat, on_ground))
    return result, contacts
