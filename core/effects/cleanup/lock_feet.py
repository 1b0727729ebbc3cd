"""Locking sliding feet."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...analysis.contacts import find_contacts
from ...clip.edit import Edit
from ...clip.motion import Motion
from ...maths.vectors import length
from ...notes import Note
from ...settings import setting
from ...solve import foot_lock
from ...solve.floor_tilt import levelled
from ...solve.foot_slip import Planted
from ...solve.hips_lock import plant_by_hips
from ..base import Context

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


def lock_feet(motion: Motion, settings: LockFeet, context: Context) -> Edit:
    motion.skeleton.humanoid("Lock Feet")
    contacts = find_contacts(motion)
    if not contacts.any():
        warning = Note.warning("No foot touches the ground in this clip. Mark the contacts by hand if one does.")
        return Edit(motion, notes=(warning,))
    if settings.method == "hips":
        planted = plant_by_hips(motion, contacts)
    else:
        on_level_floor = levelled(motion, contacts) if settings.level else motion
        planted = foot_lock.plant(on_level_floor, contacts, settings.ease)
    notes = tuple(_notes(planted, marked=motion.contacts is not None))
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
