"""Making a clip physically possible: the job of Reitsma's tracker."""

from dataclasses import dataclass

import numpy as np

from ...clip.edit import Edit
from ...clip.motion import Motion
from ...clip.posing import shifted
from ...contact.feet import find_contacts
from ...maths.filters import envelope
from ...maths.vectors import Array, length
from ...notes import Note
from ...settings import setting
from ...solve import foot_placement
from ..base import Context
from . import balance

_ROUNDS = 2
_FOOT_FADE = 0.05  # seconds in which a lifted foot starts to go with the body
_LEAST_SHIFT = 1e-3  # metres


@dataclass(frozen=True)
class FixPhysics:
    """Move the hips as little as will make flight ballistic, cap the ground force and keep the balance"""

    force: float = setting(
        3.5,
        limits=(1.2, 20),
        usual=(1.5, 6),
        unit="BW",
        label="Most Force",
        tip="The greatest ground force, in body weights",
    )
    balance: bool = setting(True, tip="Keep the centre of pressure over the feet")
    amount: float = setting(1.0, limits=(0, 1), neutral=0, tip="How much of the correction to make")


def fix_physics(motion: Motion, settings: FixPhysics, context: Context) -> Edit:
    motion.skeleton.humanoid("Fix Physics")
    if len(motion) < 5 or not settings.amount:
        return Edit(motion)
    down = find_contacts(motion)
    standing = down.any(axis=2)
    ankles, turns = foot_placement.ankles(motion)
    held = np.column_stack([envelope(foot.astype(float), _FOOT_FADE, motion.rate) for foot in standing.T])

    def moved_by(shift: Array) -> Motion:
        targets = ankles + (1 - held[..., None]) * shift[:, None]
        return foot_placement.with_ankles(shifted(motion, shift), targets, turns, standing, motion, hips_give=False)

    result = motion
    shift = np.zeros((len(motion), 3))
    for _ in range(_ROUNDS):  # planted legs stay behind, so the centre of mass moves less than the hips
        shift += balance.correction(result, down, settings.force, settings.balance)
        result = moved_by(shift)
    most = float(length(shift).max())
    if most < _LEAST_SHIFT:
        return Edit(motion, notes=(Note.done("The clip is physically possible as it is."),))
    if settings.amount < 1:
        result = moved_by(shift * settings.amount)
    return Edit(result, notes=(Note.done(f"Moved the hips by up to {100 * most * settings.amount:.1f} cm."),))
