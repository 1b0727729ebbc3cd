"""Locking sliding feet."""

from dataclasses import dataclass

from ...analysis.contacts import find_contacts
from ...clip.edit import Edit
from ...clip.motion import Motion
from ...maths.vectors import length
from ...notes import Note
from ...settings import setting
from ...solve import foot_lock
from ..base import Context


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
        return Edit(
            motion,
            notes=(Note.warning("No foot touches the ground in this clip. Mark the contacts by hand if one does."),),
        )
    if settings.method == "hips":
        planted = foot_lock.plant_by_hips(motion, contacts)
    else:
        planted = foot_lock.plant(
            foot_lock.levelled(motion, contacts) if settings.level else motion, contacts, settings.ease
        )
    notes = [
        Note.done("Locked the feet to the contacts that you marked.")
        if motion.contacts is not None
        else Note.done("Locked the feet.")
    ]
    if planted.belt.any():
        notes.append(
            Note.assumed(
                f"This is a treadmill clip: planted feet move with the belt, at {length(planted.belt):.2f} m/s."
            )
        )
    if planted.drop > 0.005:
        notes.append(Note.done(f"The hips sink by up to {100 * planted.drop:.1f} cm so that the legs reach."))
    if planted.miss > 0.01:
        notes.append(
            Note.warning(
                f"A foot still falls {100 * planted.miss:.0f} cm short. Check the contacts, or use the Hips method."
            )
        )
    return Edit(planted.motion, notes=tuple(notes))
