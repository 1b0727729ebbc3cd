"""Locking sliding feet."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...analysis.foot_slip import Planted, glide_leeway
from ...analysis.glides import find_glides
from ...clip.edit import Edit
from ...clip.motion import Motion
from ...clip.skeleton import SIDES
from ...contact.feet import find_contacts
from ...maths.vectors import Array, length
from ...notes import Note
from ...settings import setting
from ...solve import foot_lock
from ..base import Context
from .floor_tilt import levelled
from .hips_lock import plant_by_hips

_NOTABLE_DROP = 0.005  # metres
_NOTABLE_MISS = 0.01  # metres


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
    level: bool = setting(True, label="Level Floor", tip="Take out a capture floor's tilt of under 2°")
    ease: float = setting(
        foot_lock.EASE, limits=(0.05, 1), unit="s", tip="How long a lifted foot takes to rejoin its path"
    )
    keep_glides: bool = setting(True, tip="Let a foot go on sliding where it seems meant to, as in a lunge")


def lock_feet(motion: Motion, settings: LockFeet, context: Context) -> Edit:
    motion.skeleton.humanoid("Lock Feet")
    contacts = find_contacts(motion)
    if not contacts.any():
        warning = Note.warning("No foot touches the ground in this clip. Mark the contacts by hand if one does.")
        return Edit(motion, notes=(warning,))
    gliding = find_glides(motion) & settings.keep_glides
    if settings.method == "hips":
        planted = plant_by_hips(motion, contacts & ~gliding[..., None])
    else:
        on_level_floor = levelled(motion, contacts) if settings.level else motion
        leeway = glide_leeway(motion) if settings.keep_glides else None
        planted = foot_lock.plant(on_level_floor, contacts, settings.ease, leeway=leeway)
    notes = (*_notes(planted, marked=motion.contacts is not None), *_glide_notes(gliding))
    return Edit(planted.motion, notes=notes, finished=settings.method == "hips")


def _notes(planted: Planted, marked: bool) -> Iterator[Note]:
    yield Note.done("Locked the feet to the contacts that you marked." if marked else "Locked the feet.")
    if planted.belt.any():
        speed = length(planted.belt)
        yield Note.assumed(f"This is a treadmill clip: planted feet move with the belt, at {speed:.2f} m/s.")
    if planted.drop > _NOTABLE_DROP:
        yield Note.done(f"The hips sink by up to {100 * planted.drop:.1f} cm so that the legs reach.")
    if planted.miss > _NOTABLE_MISS:
        short = 100 * planted.miss
        yield Note.warning(f"A foot still falls {short:.0f} cm short. Check the contacts, or use the Hips method.")


def _glide_notes(gliding: Array) -> Iterator[Note]:
    sides = [side for side, glides in zip(SIDES, np.any(gliding, axis=0), strict=True) if glides]
    if sides:
        which = "Each" if len(sides) == 2 else f"The {sides[0]}"
        yield Note.assumed(f"{which} foot has a glide that seems meant, and keeps it. Turn off Keep Glides to lock it.")
