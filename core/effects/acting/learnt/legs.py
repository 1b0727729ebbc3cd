"""What a style asks of hips and feet. The feet keep the clip's own footfalls, so none is planted in the air."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ....analysis.carriage import on_feet, room_to_stoop
from ....analysis.flight import grounded
from ....anatomy import measurements
from ....clip.kinematics import paths
from ....clip.motion import Motion
from ....clip.posing import shifted, turned
from ....contact.contact import on_open_floor
from ....contact.feet import clearances, find_contacts, lifts
from ....contact.foot_targets import FootTargets, Stance
from ....contact.soles import HEEL, TOE, Sole, sole_points, soles, stacked_points
from ....maths import quat
from ....maths.vectors import HORIZONTAL, Array, X, Y, Z, length, per_frame, ramp, unit
from ...proposal import Proposal
from .model import (
    FOOT_BACKS,
    FOOT_PITCHES,
    FOOT_SIDES,
    FOOT_TURNS,
    HEIGHT,
    KNEE_BEND,
    KNEE_TURNS,
    LEG_SIGNALS,
    SWAY,
    Example,
    waves,
)
from .standard import Standard

_OTHER_GAIT_SHARE = 0.5  # of a walk's lift and roll that a run takes, and the reverse
# Shares of a walk's constants that hold for any other action.
_KEPT_OFF_THE_WALK = np.full(LEG_SIGNALS, 0.5)
_KEPT_OFF_THE_WALK[FOOT_BACKS] = _KEPT_OFF_THE_WALK[FOOT_PITCHES] = _KEPT_OFF_THE_WALK[HEIGHT] = 0
_KEPT_ON_A_WALK = 0.3  # of a standing example's
_STANDING_WEAVE = 0.35  # the hips can only sway over feet that stay
_COUNTERWEIGHT = 0.17  # a standing body's hips go back by this share of how far its head goes forward
_MOST_ROLL = 1.3
_TIPTOE = np.radians([4, 12])  # over which a lifted heel is a style, and no error of the fit
_ON_THE_GROUND = 0.015  # leg lengths above the foot's lowest point
_MOST_ADDED_LIFT = 0.15  # leg lengths


def _levelling_off(values: Array, most: float) -> Array:
    """Positive values level off, and negative ones stay."""
    return np.asarray(np.minimum(values, most * np.tanh(np.abs(values) / most)))


def _pitched(clip: Standard, foot: Sole, factor: Array, added: Array) -> Sole:
    """With its pitch multiplied and added to, both (frames,). Its lowest point stays as high as it was."""
    heel, toe = np.moveaxis(foot.points, 1, 0)
    line = unit(toe - heel)
    # Scaled by the pitch's cosine, so that a foot that points straight down is left alone.
    toes_up = ((factor - 1) * line[:, 2] + added) * length(line * HORIZONTAL)
    tipped = foot.rocked(-toes_up)
    sunk = foot.points[..., 2].min(axis=1) - tipped.points[..., 2].min(axis=1)
    return replace(tipped, ankle=tipped.ankle + np.outer(clip.blurred(sunk, beats=0.2), Z))


class LegChange(NamedTuple):
    """Examples are mixed by adding these."""

    signals: Array  # (frames, LEG_SIGNALS)
    lifts: Array  # (frames, 2): the logarithm of a factor on each foot's height
    roll: Array  # (frames,): the same, on the feet's pitch
    same_gait: Array  # (frames,)

    def times(self, shares: Array) -> "LegChange":
        return LegChange(*(values * per_frame(shares, values) for values in self))


def leg_change(example: Example, clip: Standard, amount: float, same_gait: Array, weave: Array) -> LegChange:
    """`same_gait` and the seeded `weave` are (frames,)."""
    stepping = clip.strides.stepping
    stands = on_feet(clip.clip) * room_to_stoop(clip.clip)
    if example.steps:
        off_the_walk = np.outer(stands * (1 - same_gait), _KEPT_OFF_THE_WALK * example.legs[0])
        wanted = same_gait[:, None] * waves(clip.strides.phases) @ example.legs + off_the_walk
    else:
        wanted = np.outer(stands * (1 - stepping * (1 - _KEPT_ON_A_WALK)), example.legs[0])
    weave = example.weave * weave * stands
    wanted[:, SWAY] += weave * (_STANDING_WEAVE + (1 - _STANDING_WEAVE) * stepping if example.steps else 1 - stepping)
    wanted[:, FOOT_SIDES] += (weave * stepping * example.steps)[:, None]
    power = amount * (same_gait + _OTHER_GAIT_SHARE * (stepping - same_gait)) * on_open_floor(clip.clip)
    return LegChange(amount * wanted, np.outer(power, np.log(example.lift)), power * np.log(example.roll), same_gait)


def _foot(change: LegChange, clip: Standard, side: int, ankle: Array, wanted: Array) -> Sole:
    """From where the stride puts its ankle, (frames, 3), and the leg signals."""
    motion = clip.clip
    leg = measurements.leg_length(motion)
    aside, back, turn, pitch = (wanted[:, part][:, side] for part in (FOOT_SIDES, FOOT_BACKS, FOOT_TURNS, FOOT_PITCHES))
    gain = np.expm1(change.lifts[:, side])
    higher = _levelling_off(
        gain * np.where(gain > 0, lifts(motion)[:, side], clearances(motion)[:, side]) / leg, _MOST_ADDED_LIFT
    )
    shift = quat.rotate(clip.facing, np.column_stack([aside, back, higher]))
    foot = soles(motion)[side]
    foot = Sole(ankle + leg * shift, quat.multiply(quat.about(Z, turn), foot.rotation), foot.offsets)
    flat = clip.blurred(find_contacts(motion)[:, side].all(axis=1).astype(float), beats=0.2)
    pitch = pitch * (1 - flat * (1 - ramp(-pitch, *_TIPTOE)))
    return _pitched(clip, foot, np.minimum(np.exp(change.roll), _MOST_ROLL), pitch)


def _contacts(motion: Motion, feet: list[Sole]) -> Array:
    """The clip's own, but a foot that now stands on its toe has its heel up."""
    contacts = np.array(find_contacts(motion))
    heights = stacked_points(feet)[..., 2] / measurements.leg_length(motion)
    on_toe = contacts[..., HEEL] & (heights[..., HEEL] - heights[..., TOE] > _ON_THE_GROUND)
    was_level = np.diff(sole_points(motion)[..., 2])[..., 0] > -_ON_THE_GROUND * measurements.leg_length(motion)
    contacts[on_toe & was_level] = False, True
    return contacts


def _top_over_hips(motion: Motion) -> Array:
    """The level way from the hips to the top of the spine, (frames, 3)."""
    roles = motion.skeleton.humanoid("A style")
    hips, top = paths(motion, [roles.hips, roles.top])
    return np.asarray((top - hips) * HORIZONTAL)


def with_legs(change: LegChange, clip: Standard, changed: Motion, targets: FootTargets) -> Proposal:
    """The changed body, and its feet. `targets` are where the stride puts them."""
    motion, wanted, same_gait = clip.clip, np.array(change.signals), change.same_gait
    stepping = clip.strides.stepping
    stands = on_feet(motion) * room_to_stoop(motion)
    # The feet keep their places on the whole, and it is the hips that go ahead of them.
    hips_ahead = clip.blurred(wanted[:, FOOT_BACKS].mean(axis=1), beats=1.5)
    wanted[:, FOOT_BACKS] -= hips_ahead[:, None]
    wanted[:, FOOT_SIDES.start : FOOT_PITCHES.stop] *= on_open_floor(motion)[:, None]
    leg = measurements.leg_length(motion)
    shift = np.outer(wanted[:, SWAY], X) - np.outer(hips_ahead, Y)
    counterweight = (
        _COUNTERWEIGHT * (stands * (1 - stepping))[:, None] * (_top_over_hips(motion) - _top_over_hips(changed))
    )
    changed = shifted(changed, leg * quat.rotate(clip.facing, shift) + counterweight)
    for limb, turn in zip(motion.skeleton.humanoid("A style").legs, wanted[:, KNEE_TURNS].T, strict=True):
        hip, _, ankle = paths(changed, limb.joints)
        changed = turned(changed, limb.upper, turn[:, None] * unit(hip - ankle))
    feet = [_foot(change, clip, side, targets.ankles[:, side], wanted) for side in range(2)]
    stance = Stance(
        knee_bend=wanted[:, [KNEE_BEND] * 2],
        heel_lift=np.zeros((len(motion), 2)),
        hips_rise=leg * wanted[:, HEIGHT],
        # A stride's own curve is smoother than one that follows from the knees.
        by_knees=(1 - same_gait) * on_feet(motion) * grounded(motion),
        by_heels=on_feet(motion),
    )
    targets = targets.turned(quat.about(Z, wanted[:, FOOT_TURNS])).with_soles(feet)
    return Proposal(changed, feet=replace(targets, stance=stance), contacts=_contacts(motion, feet))
