"""Wind-up and overshoot along the line of each strike, throw and kick. The constants were chosen by eye.

A `drive` is a curve, (frames,), that is -1 in a full wind-up and 1 in a full overshoot.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis import signals
from ...analysis.bends import hinges
from ...analysis.carriage import on_feet, upright
from ...analysis.hits import Hit, find_hits
from ...anatomy import measurements
from ...clip.kinematics import paths, placement, positions
from ...clip.motion import Motion
from ...clip.posing import mix, shifted, turned, with_world
from ...clip.skeleton import ends, uppers
from ...contact.contact import on_open_floor
from ...contact.feet import find_contacts
from ...contact.foot_targets import FootTargets
from ...contact.hands.uses import GRIP, find_uses
from ...maths import quat
from ...maths.filters import envelope, smooth
from ...maths.moves import capped
from ...maths.vectors import HORIZONTAL, Array, Z, cross, length, ramp, reject, unit
from ...solve import two_bone
from ..proposal import Proposal

# In beats.
WIND_UP = 1.0
SETTLING = 1.7
_HIPS_LEAD = 0.25
_LONGEST_STAY = 0.35  # at the overshoot
_TIME_TO_SWING = (0.6, 1.5)  # from a kick's lift-off to its landing
_PLANTING = 0.35
_BLUR = 0.06

# In leg lengths.
_HIPS_SHIFT = 0.065
_KICKERS_SHIFT = 0.1
_HIPS_DROP = 0.035
_MOST_SHIFT = 0.2
_BACK_SWING, _MOST_BACK_SWING = 0.22, 0.4  # of a kicking foot, behind where it set out
_UNCOCKING = 0.08  # by which a leg that swings back may get longer than it is at its rearmost
_KICK_REACH = 0.06

_HIPS_TWIST, _CHEST_TWIST, _LEAN = np.radians([9, 14, 12])
_MOST_TURN = np.radians(40)
_ELBOW_BACK = np.radians(32)
_ARM_REACH = 0.1  # arm lengths
_ON_TARGET = 0.2  # share of the shoulder's way off the line that the arm makes up for
_OVERSHOOT = 0.75  # of the trunk's wind-up
_FULL_HIT = (0.1, 0.4)  # limb lengths, over which a flick becomes a hit
_GOING_ALONG = 0.6  # share of a striking hand's way
_MOVING = 0.03  # share of a kick's way
_BACK_SWING_SHARE = 0.5  # of a kick's time in the air before it lands


@dataclass(frozen=True)
class Amounts:
    wind_up: float
    overshoot: float
    time: float  # a factor on the wind-up's


def _beat(clip: Motion) -> float:
    """In frames."""
    return measurements.beat(clip) * clip.rate


def _drive(clip: Motion, hit: Hit, amounts: Amounts, lead: float = 0.0) -> Array:
    """It keeps between the hits before and after, and within the clip. `lead` is in beats."""
    frames, beat = np.arange(len(clip)), _beat(clip)
    earliest = max((own.arrival for own in find_hits(clip) if own.peak < hit.peak), default=0)
    latest = min((own.arrival for own in find_hits(clip) if own.peak > hit.peak), default=len(clip) - 1)
    start, early = hit.start - lead * beat, frames + lead * beat
    begin = min(max(start - WIND_UP * amounts.time * beat, earliest), start - _PLANTING * beat)
    progress = np.interp(early, hit.start + np.arange(len(hit.progress)), hit.progress)
    leaving = min(hit.peak, hit.arrival + _LONGEST_STAY * beat)
    settled = np.clip((frames - leaving) / max(min(SETTLING * beat, latest - leaving), _PLANTING * beat), 0, 1)
    settling = np.cos(1.5 * np.pi * settled) * (1 - settled**2) ** 4  # it swings back a little too far, once
    from_an_end = hit.arrival - clip.loop_view.margin  # at which the clip has its own pose
    has_time = ramp(from_an_end, 0, 1.5 * WIND_UP * beat) if from_an_end > 0 else 1.0
    winding = has_time * ramp(frames, begin, start) * (1 - progress)
    drive = amounts.overshoot * progress**2 * settling - amounts.wind_up * winding
    return np.asarray(smooth(drive, _BLUR, beat) * ramp(hit.distance, *_FULL_HIT))


def around_hits(clip: Motion) -> Array:
    """From 0 to 1, (frames,): how far each frame belongs to a hit, its wind-up or its settling."""
    during, beat = np.zeros(len(clip)), _beat(clip)
    for hit in find_hits(clip):
        during[max(round(hit.start - WIND_UP * beat / 2), 0) : round(hit.peak + SETTLING * beat / 2)] = 1
    return envelope(during, WIND_UP / 2, beat)


def arm_overshoots(clip: Motion, amounts: Amounts) -> Array:
    """The overshoot of each arm's drives, (frames, 2)."""
    found = np.zeros((len(clip), 2))
    for hit in (hit for hit in find_hits(clip) if not hit.is_kick):
        found[:, hit.side] += np.maximum(_drive(clip, hit, amounts), 0) * _is_one_handed(clip, hit)
    return found


def _is_one_handed(clip: Motion, hit: Hit) -> bool:
    """Two hands that go the same way hold one thing, whether or not a grip was found."""
    wrists = positions(clip, ends(clip.skeleton.humanoid("A wind-up").arms))[[hit.start, hit.peak]]
    ways = (wrists[1] - wrists[0] - np.diff(signals.body_path(clip)[[hit.start, hit.peak]], axis=0)) @ hit.line
    is_followed = ways[1 - hit.side] > _GOING_ALONG * ways[hit.side]
    return not (is_followed or find_uses(clip)[hit.start : hit.peak + 1, GRIP].any())


def _twist(clip: Motion, hit: Hit, drive: Array) -> Array:
    """About Z, (frames, 3): the way that takes the limb's root along the line, as far as any turn still can."""
    roles = clip.skeleton.humanoid("A wind-up")
    roots = positions(clip, uppers(roles.legs if hit.is_kick else roles.arms))[[hit.start, hit.peak]]
    at_start, at_peak = cross(unit(roots[:, hit.side] - roots[:, 1 - hit.side]), hit.line)[:, 2]
    return np.outer(drive * np.where(drive < 0, np.clip(2 * at_start, -1, 1), at_peak), Z)


def _with_trunk(clip: Motion, motion: Motion, amounts: Amounts) -> Motion:
    """The hips go first, and the chest follows. The head goes on facing the target."""
    roles, leg = clip.skeleton.humanoid("A wind-up"), measurements.leg_length(clip)
    shift, hips_turn, chest_turn = np.zeros((3, len(clip), 3))
    for hit in find_hits(clip):
        own = amounts if hit.is_kick else replace(amounts, overshoot=amounts.overshoot * _OVERSHOOT)
        of_hips, of_chest = (_drive(clip, hit, own, lead) for lead in (_HIPS_LEAD, _HIPS_LEAD / 3))
        ahead = unit(hit.line * HORIZONTAL)
        reach = _KICKERS_SHIFT * ramp(of_hips, -1, 1) if hit.is_kick else 0.0
        shift += np.outer(of_hips * np.maximum(reach, _HIPS_SHIFT), ahead)
        shift -= np.outer(_HIPS_DROP * np.tanh(np.minimum(of_hips, 0) ** 2 + (not hit.is_kick) * of_hips**2 / 2), Z)
        lean = _LEAN * cross(Z, ahead)
        hips_turn += _HIPS_TWIST * _twist(clip, hit, of_hips) + np.outer(of_hips, lean / 2) * (not hit.is_kick)
        chest_turn += np.outer(of_chest, -lean if hit.is_kick else lean / 2)
        chest_turn += _CHEST_TWIST * _twist(clip, hit, of_chest) * (not hit.is_kick)
    is_free = (on_feet(clip) * upright(clip) * np.maximum(on_open_floor(clip), 0.5))[:, None]
    result = shifted(motion, leg * capped(shift, _MOST_SHIFT) * is_free)
    result = turned(result, roles.hips, capped(hips_turn, _MOST_TURN) * is_free)
    spine = clip.skeleton.spine()
    for joint in spine:
        result = turned(result, joint, capped(chest_turn, _MOST_TURN) / len(spine))
    neck = clip.skeleton.between(roles.chest, roles.top)
    for place, joint in enumerate(neck):
        off = quat.difference(placement(motion, joint).rotation, placement(result, joint).rotation)
        result = turned(result, joint, 0.8 * quat.to_vector(off) / (len(neck) - place))
    return result


def _with_arm(clip: Motion, before: Motion, motion: Motion, hits: list[Hit], amounts: Amounts) -> tuple[Motion, Array]:
    """The elbow draws back, and the hand goes out along its line wherever the shoulder has gone.

    `before` is the motion without the trunk's part. Also returns the frames that change, (frames,).
    """
    arm, size = hits[0].limb, measurements.limb_length(clip, hits[0].limb)
    old_shoulder, elbow, _ = paths(before, arm.joints)
    moved = placement(motion, arm.upper).position - old_shoulder
    (drawn_back, push), held = np.zeros((2, len(clip), 3)), np.zeros(len(clip))
    for hit in hits:
        drive = _drive(clip, hit, amounts)
        drawn_back += np.minimum(drive, 0)[:, None] * cross(unit(elbow - old_shoulder), hit.line)
        out = np.maximum(drive, 0)[:, None]
        push += _ARM_REACH * size * out * hit.line - ramp(out, 0, 0.5) * _ON_TARGET * reject(moved, hit.line)
        held[hit.start : hit.peak + 1] = 1
    held = envelope(held, WIND_UP / 2, _beat(clip))
    result, drawn_back = motion, capped(_ELBOW_BACK * drawn_back, 2 * _MOST_TURN)
    for joint, share in ((arm.upper, 1.0), (arm.lower, 0.5)):
        now, was = (placement(own, joint).rotation for own in (motion, before))
        result = with_world(result, joint, quat.turned_by(share * drawn_back, quat.slerp(now, was, held)))
    wrist = placement(result, arm.end).position
    reaching = two_bone.solve(result, arm, hinges(clip)[arm], wrist + push).motion
    return mix(result, reaching, np.outer(length(push) > 1e-6, np.ones(len(clip.skeleton)))), held > 0


def _lift_off(clip: Motion, hit: Hit) -> int:
    """The last frame on which a kicking foot stands, or on which it is still far back, whichever comes first."""
    down = np.flatnonzero(find_contacts(clip)[: hit.peak, hit.side].any(axis=1))
    along = placement(clip, hit.limb.end).position[hit.rear : hit.peak + 1] @ hit.line
    moving = hit.rear + int(np.argmax(along > along[0] + _MOVING * np.ptp(along))) - 1
    return int(max(min(down[-1] if len(down) else 0, moving), hit.rear - WIND_UP * _beat(clip), 0))


def _back_swing(clip: Motion, hit: Hit, amount: float) -> Array:
    """The way, (frames, 3), by which a kicking foot swings back and up once it is off the ground."""
    lift = _lift_off(clip, hit)
    furthest = round(lift + _BACK_SWING_SHARE * (hit.arrival - lift))
    if not lift < furthest < hit.arrival:
        return np.zeros((len(clip), 3))
    frames, ahead = np.arange(len(clip)), unit(hit.line * HORIZONTAL)
    along = placement(clip, hit.limb.end).position @ ahead
    gone, leg = along[furthest] - along[min(lift, hit.rear) : furthest + 1].min(), measurements.leg_length(clip)
    back = min(amount, 1) * gone + leg * _MOST_BACK_SWING * np.tanh(amount * _BACK_SWING / _MOST_BACK_SWING)
    weight = ramp(frames, lift, furthest) * (1 - ramp(frames, max(furthest, hit.start - 1), hit.arrival))
    weight *= ramp((hit.arrival - lift) / _beat(clip), *_TIME_TO_SWING)  # or the knee would snap
    hip, _, ankle = paths(clip, hit.limb.joints)
    swung = ankle - hip + np.outer(weight, (back - gone) / 3 * Z - back * ahead)
    longest = np.maximum(length(ankle - hip), length(ankle - hip)[hit.rear] + _UNCOCKING * leg)
    return np.asarray(hip + unit(swung) * np.minimum(length(swung), longest)[:, None] - ankle)


def _kicking_feet(clip: Motion, motion: Motion, kicks: list[Hit], contacts: Array, amounts: Amounts) -> FootTargets:
    """Planted feet stay, and a kicking one goes with its hip, as far further as its leg reaches."""
    planted = envelope(contacts.any(axis=2).astype(float), _PLANTING, _beat(clip))
    own, kicking = FootTargets.of(clip), around_hits(clip)[:, None]
    feet = FootTargets.of(motion).towards(own, np.maximum(planted, kicking))
    hips = uppers(clip.skeleton.humanoid("A kick").legs)
    ways = ((1 - planted) * kicking)[..., None] * (positions(motion, hips) - positions(clip, hips))
    for hit in kicks:
        hip, _, ankle = paths(clip, hit.limb.joints)
        spare = np.maximum(two_bone.SOFT_FROM * measurements.limb_length(clip, hit.limb) - length(ankle - hip), 0)
        further = np.minimum(spare / 2, _KICK_REACH * measurements.leg_length(clip)) * np.tanh(
            np.maximum(_drive(clip, hit, amounts), 0)
        )
        ways[:, hit.side] += np.outer((1 - planted[:, hit.side]) * further, hit.line)
        ways[:, hit.side] += _back_swing(clip, hit, amounts.wind_up)
    return feet.moved(ways)


def with_hits(clip: Motion, motion: Motion, amounts: Amounts) -> Proposal:
    """`motion` is the clip with any earlier change."""
    hits, posed_arms = find_hits(clip), np.zeros((len(clip), 2), bool)
    if not hits:
        return Proposal(motion)
    result = _with_trunk(clip, motion, amounts)
    for side in range(2):
        if own := [hit for hit in hits if hit.side == side and not hit.is_kick and _is_one_handed(clip, hit)]:
            result, posed_arms[:, side] = _with_arm(clip, motion, result, own, amounts)
    if not (kicks := [hit for hit in hits if hit.is_kick]):
        return Proposal(result, posed_arms=posed_arms)
    contacts = np.array(find_contacts(clip))
    for hit in kicks:  # a toe may scuff, or be held so low that it seems to stand
        contacts[_lift_off(clip, hit) + 1 : hit.peak, hit.side] = False
    feet = _kicking_feet(clip, result, kicks, contacts, amounts)
    return Proposal(result, feet=feet, contacts=contacts, posed_arms=posed_arms)
