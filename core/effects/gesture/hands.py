"""Giving fingers a pose, which most captures leave flat."""

from dataclasses import dataclass

import numpy as np

from ...anatomy.hand import digits
from ...anatomy.hand.fingers import has_finger_animation
from ...anatomy.hand.props import held_props
from ...clip.motion import Motion
from ...clip.skeleton import SIDES
from ...errors import MotionError
from ...notes import Note
from ...settings import setting
from ..base import Context
from ..finger_poses import poses_by_use, with_finger_poses
from ..proposal import Proposal


@dataclass(frozen=True)
class Hands:
    """Pose the fingers: relaxed, open, as a fist, around a handle or pointing"""

    pose: str = setting(
        "auto",
        tip="What the fingers do",
        choices={
            "auto": "A fist for a punch, a grip for a hold, and otherwise relaxed. Fingers with animation keep it",
            "relaxed": "Slightly curled",
            "open": "Flat and spread",
            "fist": "Clenched",
            "grip": "Closed around a handle",
            "point": "With the index finger out",
        },
    )
    side: str = setting("both", tip="Which hand", choices={"both": "Both", "left": "The left", "right": "The right"})
    amount: float = setting(1.0, limits=(0, 1), neutral=0, tip="How far the fingers go to the pose")


def hands(motion: Motion, settings: Hands, context: Context) -> Proposal:
    found = digits.hands(motion)
    sides = [side for side, hand in enumerate(found) if hand.digits and settings.side in ("both", SIDES[side])]
    if not sides:
        raise MotionError(
            "No fingers were found on that hand. It needs finger bones, and a control rig needs Bake to FK Copy first."
        )
    result, notes = motion, []
    for side in sides:
        weights = {settings.pose: np.ones(len(motion))}
        if settings.pose == "auto" and has_finger_animation(motion, side):
            notes.append(
                Note.done(f"The {SIDES[side]} fingers have animation, and keep it. Choose a pose to replace it.")
            )
            continue
        if settings.pose == "auto":
            weights = poses_by_use(motion, side, any(prop.side == side for prop in held_props(motion)))
        result = with_finger_poses(result, side, weights, settings.amount)
    return Proposal(result, notes=tuple(notes), same_footsteps=True, finished=True)
