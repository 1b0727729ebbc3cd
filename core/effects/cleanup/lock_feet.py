"""Locking sliding feet."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...analysis.foot_slip import fitted_treadmill
from ...analysis.glides import find_glides
from ...clip.motion import Motion
from ...clip.skeleton import SIDES
from ...contact.drift import on_level_ground
from ...contact.feet import find_contacts
from ...contact.soles import soles
from ...maths.vectors import Array, length
from ...notes import Note
from ...settings import setting
from ...solve.constraints import EASE, FootLock
from ..base import Context
from ..proposal import Proposal
from .floor_tilt import levelled
from .hips_lock import plant_by_hips


@dataclass(frozen=True)
class LockFeet:
    """Stop planted feet from sliding, and keep them above the floor"""

    method: str = setting(
        "legs",
        tip="What gives way so that the feet can stay",
        choices={
            "legs": "Bend the legs, and lower the hips where they cannot reach. The path stays",
            "hips": "Keep every pose and move the whole body. The path changes",
        },
    )
    level: bool = setting(
        True,
        label="Level Floor",
        tip="Take out a camera's tilt, a slow drift in height, or a slight slope of the floor",
    )
    ease: float = setting(EASE, limits=(0.05, 1), unit="s", tip="How long a lifted foot takes to rejoin its path")
    keep_glides: bool = setting(True, tip="Let a foot go on sliding where it seems meant to, as in a lunge")


def lock_feet(motion: Motion, settings: LockFeet, context: Context) -> Proposal:
    motion.skeleton.humanoid("Lock Feet")
    contacts = find_contacts(motion)
    if not contacts.any():
        warning = Note.warning("No foot touches the ground in this clip. Mark the contacts by hand if one does.")
        return Proposal(motion, notes=(warning,))
    gliding = find_glides(motion) & settings.keep_glides
    notes = (*_notes(motion, contacts), *_glide_notes(gliding))
    if settings.method == "hips":
        return Proposal(plant_by_hips(motion, contacts & ~gliding[..., None]), notes=notes, finished=True)
    lock = FootLock(settings.ease, keeps_glides=settings.keep_glides)
    if not settings.level:
        return Proposal(motion, notes=notes, lock=lock)
    level, about_level = on_level_ground(motion)
    return Proposal(level if about_level else levelled(motion, contacts), notes=(*notes, *about_level), lock=lock)


def _notes(motion: Motion, contacts: Array) -> Iterator[Note]:
    is_marked = motion.contacts is not None
    yield Note.done("Locked the feet to the contacts that you marked." if is_marked else "Locked the feet.")
    if speed := length(fitted_treadmill(motion, soles(motion), contacts)):
        yield Note.assumed(f"This is a treadmill clip: planted feet move with the belt, at {speed:.2f} m/s.")


def _glide_notes(gliding: Array) -> Iterator[Note]:
    sides = [side for side, glides in zip(SIDES, np.any(gliding, axis=0), strict=True) if glides]
    if sides:
        which = "Each" if len(sides) == 2 else f"The {sides[0]}"
        yield Note.assumed(f"{which} foot has a glide that seems meant, and keeps it. Turn off Keep Glides to lock it.")
