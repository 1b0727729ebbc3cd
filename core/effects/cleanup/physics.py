"""Making a clip physically possible: the job of Reitsma's tracker."""

from dataclasses import dataclass, replace

import numpy as np

from ...clip.motion import Motion
from ...clip.posing import shifted
from ...contact.feet import find_contacts
from ...contact.foot_targets import FootTargets
from ...maths.filters import envelope
from ...maths.vectors import Array, length
from ...notes import Note
from ...settings import setting
from ..base import Context
from ..proposal import Proposal
from . import balance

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


def fix_physics(motion: Motion, settings: FixPhysics, context: Context) -> Proposal:
    motion.skeleton.humanoid("Fix Physics")
    if len(motion) < 5 or not settings.amount:
        return Proposal(motion)
    down = find_contacts(motion)
    standing = down.any(axis=2)
    feet = replace(FootTargets.of(motion), fixed_hips=True)
    held = np.column_stack([envelope(foot.astype(float), _FOOT_FADE, motion.rate) for foot in standing.T])

    def moved_by(shift: Array) -> tuple[Motion, FootTargets]:
        return shifted(motion, shift), feet.moved((1 - held[..., None]) * shift[:, None])

    shift = balance.correction(motion, down, settings.force, settings.balance)
    # Planted legs stay behind, so the centre of mass moves less than the hips, and that is made up.
    tried = context.solver.place_legs(motion, *moved_by(shift), down)
    shift = shift + balance.correction(tried, down, settings.force, settings.balance)
    most = float(length(shift).max())
    if most < _LEAST_SHIFT:
        return Proposal(motion, notes=(Note.done("The clip is physically possible as it is."),))
    result, targets = moved_by(shift * settings.amount)
    note = Note.done(f"Moved the hips by up to {100 * most * settings.amount:.1f} cm.")
    return Proposal(result, notes=(note,), feet=targets)
