"""Whether a step keeps the world at its size, and which of the clip's contacts with it count."""

from collections.abc import Sequence

import numpy as np

from ..analysis import signals
from ..anatomy import measurements
from ..clip.kinematics import placement
from ..clip.performance import Performance
from ..clip.pins import Pin
from ..contact.contact import FEET, Contact, without_overlaps, world_contacts
from ..contact.hands.reaches import find_reaches
from ..contact.hands.uses import reach_contacts
from ..effects.proposal import Proposal
from ..maths.filters import runs
from ..maths.vectors import length
from ..notes import Note

_STILL_PIN = 0.1  # leg lengths. One that moves further is no part of the set
_MOST_RESIZED = 3.0  # times, beyond which no body can use the same set


def _pinned(performance: Performance, proposal: Proposal, pins: Sequence[Pin]) -> list[Contact]:
    """The pins that hold a part still, as contacts on the frames of the source."""
    source, sizing, found = proposal.source or performance.clip, proposal.sizing, []
    for pin in filter(None, (pin.retimed(sizing.time_map if sizing else None) for pin in pins)):
        joint = source.skeleton.humanoid("A pin").by_name().get(pin.part)
        for start, stop in runs(pin.is_full(performance.start + source.times)) if joint is not None else ():
            path = placement(source, joint or 0).position[start:stop]
            if length(np.ptp(path, axis=0)) < _STILL_PIN * measurements.leg_length(source):
                found.append(Contact(pin.part, start, stop, movable=False, origin="pinned"))
    return found


def contacts_to_keep(
    performance: Performance, proposal: Proposal, world: str, pins: Sequence[Pin]
) -> tuple[Contact, ...] | None:
    """The source's contacts with the world, or None if the world is to go with the body."""
    source = proposal.source or performance.clip
    if world == "scale" or not (signals.has_body(source) and signals.has_body(proposal.motion)):
        return None
    pinned = _pinned(performance, proposal, pins)
    contacts = [*pinned, *world_contacts(source)]
    is_of_another_world = proposal.sizing and not 1 / _MOST_RESIZED < proposal.sizing.scale < _MOST_RESIZED
    reaches = reach_contacts(source)
    # A reach that is only detected may be a gesture, which is no reason to put a child on tiptoe.
    fixes_world = any(own.origin == "marked" or not proposal.sizing for own in reaches) and not proposal.borrows
    if world == "auto" and (is_of_another_world or not (fixes_world or any(not own.movable for own in contacts))):
        return None
    reaches = find_reaches(source, has_a_set=True) if source.hand_uses is None else reaches
    return tuple(without_overlaps([*contacts, *reaches]))


def why_kept(contacts: Sequence[Contact]) -> Note:
    fixed = next(own for own in contacts if not own.movable)
    thing = (
        "a pin"
        if fixed.origin == "pinned"
        else {"seat": "a seat", **dict.fromkeys(FEET, "stairs or raised ground")}.get(fixed.part, "a handhold")
    )
    return Note.assumed(f"The clip uses {thing}, so the world keeps its size. Set World to Scale if it should not.")
