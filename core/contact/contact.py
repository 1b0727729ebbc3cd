"""A clip's contacts with the world, and which of them the world fixes: a stair, a seat, a handhold or a pin.

Lengths are in leg lengths and times in beats, both of a body with human proportions: a cartoon's legs are short for
its stairs. The limits were chosen with CMU's stairs, ladders, stools and level walks in view, and KayKit's Knight.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import numpy as np

from ..anatomy import measurements
from ..anatomy.solids import sampled_frames, thinned
from ..clip import cycles, looping
from ..clip.kinematics import paths, placement
from ..clip.motion import Motion, cached
from ..maths.filters import envelope, runs
from ..maths.vectors import Array, length
from .feet import find_contacts
from .soles import sole_points, treadmill_velocity
from .touches import PARTS, SPOTS, WORLD, find_anchors, spot

FEET = ("left_foot", "right_foot")
HANDS = ("left_hand", "right_hand")

_LEAST_STEP = 0.12  # a foot that comes down nearer to where it lifted has only pivoted or shuffled
_LEAST_RISE = 0.1  # of a stair. A capture's floor is a few centimetres off level
_LEAST_STRIDE_RISE = 0.15  # between two footholds of one foot, which are two steps apart
_BODY_CLIMBS = 0.6  # share of that rise. A foot that is only held up, or on its toes, takes the hips nowhere
_SHORTEST_FOOTHOLD = 0.5
_BEARING_LEG = 0.5  # how far above its foot a hip gets while that foot bears the body
_OFF_THE_FLOOR = 0.22  # of the middle of a hand, a knee or the back, from which it rests on something else
_LOWEST_SEAT = 0.12
_SHIFTING_ON_A_SEAT = 0.25
_SHORTEST_USE = 2.5  # of a seat or a handhold
_LEAST_PULL = 0.15  # the shoulder's range while the hand holds on
_HOLDING_SHARE = 0.5  # of that range, which the wrist covers at most
_FREEING = 1.0  # before and after a fixed contact


@dataclass(frozen=True)
class Contact:
    part: str  # one of FEET or of the PARTS that touch, or a part that can be pinned
    start: int  # frames
    stop: int
    movable: bool  # a step on open floor may be put elsewhere, and one on a stair may not
    origin: Literal["detected", "marked", "pinned"] = "detected"

    @property
    def frames(self) -> slice:
        return slice(self.start, self.stop)

    def overlaps(self, start: int, stop: int) -> bool:
        return self.start < stop and start < self.stop


def carried(contacts: Iterable[Contact], frames: Array) -> tuple[Contact, ...]:
    """On a clip that shows these frames, (frames,), which rise. Those that it leaves out are dropped."""
    found = []
    for contact in contacts:
        start, stop = np.searchsorted(frames, [contact.start - 0.5, contact.stop - 0.5]).tolist()
        found += [replace(contact, start=start, stop=stop)] * (stop > start)
    return tuple(found)


def during(contacts: Iterable[Contact], count: int) -> Array:
    """At which of so many frames any of them holds, (frames,)."""
    held = np.zeros(count, bool)
    for contact in contacts:
        held[contact.frames] = True
    return held


def without_overlaps(contacts: Iterable[Contact]) -> list[Contact]:
    """Where a part has two at once, the first of them."""
    found: dict[str, list[Contact]] = {}
    for contact in contacts:
        own = found.setdefault(contact.part, [])
        own += [contact] * (not any(other.overlaps(contact.start, contact.stop) for other in own))
    return [contact for own in found.values() for contact in own]


def _units(motion: Motion) -> tuple[float, float]:
    """The leg length in metres, and the beat in frames."""
    leg = measurements.foot_scale(measurements.leg_length(motion), motion.skeleton.stature)
    return leg, float(np.sqrt(leg / measurements.GRAVITY) * motion.rate)


def _merged(spans: Iterable[tuple[int, int]], path: Array, within: float) -> list[tuple[int, int]]:
    """As one, wherever the path, (frames, 3), stays this near between two of them."""
    found: list[tuple[int, int]] = []
    for start, stop in spans:
        if found and length(path[found[-1][1] - 1 : start + 1] - path[start]).max() < within:
            start = found.pop()[0]
        found.append((start, stop))
    return found


def footholds(middle: Array, down: Array, leg: float) -> list[tuple[int, int]]:
    """Start and stop of each, from the middle of one sole, (frames, 3), and when that is down, (frames,)."""
    return _merged(runs(down), middle, _LEAST_STEP * leg)


def level_of(sole: Array, down: Array) -> float:
    """The height of a foothold, from its heel and toe, (frames, 2, 3), and when it is down, (frames,)."""
    return float(np.median(sole[down, :, 2].min(axis=1)))


def bears(motion: Motion, side: int, frames: slice) -> bool:
    """Whether the body stands on this foot at some time. The heels of one that lies say nothing of the ground."""
    hip, _, ankle = paths(motion, motion.skeleton.humanoid("Finding footholds").legs[side].joints)[:, frames, 2]
    return bool((hip - ankle).max() > _BEARING_LEG * measurements.leg_length(motion))


def _feet(motion: Motion, seats: Sequence[Contact]) -> list[Contact]:
    """A foothold is fixed if the one before or after it lies at another height, and the body climbs between them."""
    leg, beat = _units(motion)
    points, down = sole_points(motion), find_contacts(motion).any(axis=2)
    origin: Literal["detected", "marked"] = "detected" if motion.contacts is None else "marked"
    found, levels = [], {}
    for side, part in enumerate(FEET):
        for start, stop in footholds(points[:, side].mean(axis=1), down[:, side], leg):
            found.append(contact := Contact(part, start, stop, True, origin))
            is_used = bears(motion, side, contact.frames) or any(seat.overlaps(start, stop) for seat in seats)
            if is_used and down[contact.frames, side].sum() > _SHORTEST_FOOTHOLD * beat:
                levels[contact] = level_of(points[contact.frames, side], down[contact.frames, side])
    in_turn = sorted(levels, key=lambda contact: contact.start)
    roles = motion.skeleton.humanoid("Finding footholds")
    hips, legs = placement(motion, roles.hips).position[:, 2], roles.legs
    fixed = set[Contact]()
    orders = [(in_turn, _LEAST_RISE), *(([c for c in in_turn if c.part == part], _LEAST_STRIDE_RISE) for part in FEET)]
    for order, least_rise in orders:
        for low, high in (sorted(pair, key=levels.__getitem__) for pair in pairwise(order)):
            # By sole and ankle both: where a rig has no toes, the sole of a foot that stands on them is only a guess.
            ankles = [placement(motion, legs[FEET.index(own.part)].end).position[own.frames, 2] for own in (low, high)]
            rise = min(levels[high] - levels[low], ankles[1].min() - ankles[0].min())
            climbs = hips[high.frames].max() - np.median(hips[low.frames]) > _BODY_CLIMBS * rise
            is_footrest = any(seat.overlaps(high.start, high.stop) for seat in seats)
            if rise > least_rise * leg and (climbs or is_footrest):
                fixed.update((low, high))
    return [replace(contact, movable=contact not in fixed) for contact in found]


def _touches(motion: Motion) -> Iterator[tuple[Contact, float]]:
    """Each spell of a part on the world, with its height over the floor."""
    anchors = find_anchors(motion)
    leg, _ = _units(motion)
    for index, part in enumerate(PARTS):
        spans = runs(anchors[:, index] == WORLD)
        if not spans or SPOTS[part][0] not in (solids := thinned(motion)).body.names:
            continue
        heights = spot(solids, part)[:, 2]
        if part == "seat":
            hips = placement(motion, motion.skeleton.humanoid("Sitting").hips).position
            spans = _merged(spans, hips, _SHIFTING_ON_A_SEAT * leg)
            heights = solids.undersides()[:, solids.body.names.index(SPOTS[part][0])]
        heights = np.interp(np.arange(len(motion)), sampled_frames(motion), heights) - motion.setup.floor
        for start, stop in spans:
            contact = Contact(part, start, stop, True, "detected" if motion.touches is None else "marked")
            yield contact, float(np.median(heights[contact.frames])) / leg


def _holds_on(motion: Motion, hand: Contact) -> bool:
    """A hand that only pauses in the air, as in a slow gesture, moves about as far as its shoulder."""
    arm = motion.skeleton.humanoid("Holding on").arms[HANDS.index(hand.part)]
    shoulder, wrist = length(np.ptp(paths(motion, [arm.upper, arm.end])[:, hand.frames], axis=1))
    leg, beat = _units(motion)
    # One that was not seen to arrive may only be waiting for the clip to begin.
    lasts = hand.stop - hand.start > (_SHORTEST_USE if hand.start else 2 * _SHORTEST_USE) * beat
    return bool(lasts and shoulder > _LEAST_PULL * leg and wrist < _HOLDING_SHARE * shoulder)


def _is_on_a_seat(motion: Motion, contact: Contact, height: float) -> bool:
    spells = runs(find_anchors(motion)[contact.frames, PARTS.index("seat")] == WORLD)
    lasts = contact.origin == "marked" or any(
        stop - start > _SHORTEST_USE * _units(motion)[1] for start, stop in spells
    )
    return contact.part == "seat" and lasts and height > _LOWEST_SEAT


def _detect(motion: Motion) -> tuple[Contact, ...]:
    touches = list(_touches(motion))
    seats = [replace(own, movable=False) for own, height in touches if _is_on_a_seat(motion, own, height)]
    feet = _feet(motion, seats)
    fixed = [own for own in (*seats, *feet) if not own.movable]
    others = []
    for own, height in touches:
        if own.part == "seat":
            others += [own] * (height <= _LOWEST_SEAT)
        elif height <= _OFF_THE_FLOOR:
            others.append(own)
        elif (
            own.origin == "marked"
            or any(other.overlaps(own.start, own.stop) for other in fixed)
            or (own.part in HANDS and _holds_on(motion, own))
        ):
            others.append(replace(own, movable=False))
    return (*feet, *seats, *others)


@cached
def world_contacts(motion: Motion) -> tuple[Contact, ...]:
    """On a treadmill, nothing in the world stays to be fixed."""
    if (seam := cycles.seam(motion)) != "none":
        longer = looping.with_neighbours(motion, seam)
        return carried(world_contacts(longer), looping.own_frames(longer))
    if len(motion) < 2:
        return ()
    found = _detect(motion)
    return tuple(replace(own, movable=True) for own in found) if treadmill_velocity(motion).any() else found


@cached
def fixed_contacts(motion: Motion) -> list[Contact]:
    return [contact for contact in world_contacts(motion) if not contact.movable]


@cached
def on_open_floor(motion: Motion) -> Array:
    """From 1 to 0 as the body comes to a fixed contact, where its feet must go as they did, (frames,)."""
    fixed = during(fixed_contacts(motion), len(motion)).astype(float)
    return np.asarray(np.round(1 - envelope(fixed, _FREEING * measurements.beat(motion), motion.rate), 9))
