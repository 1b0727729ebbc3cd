"""The same move on the other side."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...anatomy import root_bone
from ...anatomy.constrained import is_control_rig
from ...anatomy.hand.props import held_props
from ...anatomy.standard_pose import carried_axis
from ...clip.edit import Edit
from ...clip.kinematics import placement
from ...clip.motion import Motion
from ...contact.hands.uses import USES
from ...contact.touches import PARTS
from ...errors import MotionError
from ...maths import quat
from ...maths.rigid import Rigid
from ...maths.vectors import HORIZONTAL, Array, X, Z, unit
from ...notes import Note
from ...settings import setting
from ..base import Context
from . import symmetry
from .symmetry import Symmetry, reflected


def _sides_swapped(marks: Array | None, parts: Sequence[str]) -> Array | None:
    others = [part.replace("left", "right") if "left" in part else part.replace("right", "left") for part in parts]
    return None if marks is None else marks[:, [parts.index(other) for other in others]]


@dataclass(frozen=True)
class Mirror:
    """Swap left and right, with fingers, travel and contacts"""

    about: str = setting(
        "origin",
        tip="Where the mirror stands",
        choices={
            "origin": "Through the middle of the rig's rest pose, as a game's clips need it",
            "start": "Through the body where the clip starts, which then keeps its place and facing",
        },
    )


def _swapped(motion: Motion, found: Symmetry) -> Motion:
    """Each joint as its partner is against its own parent. Bones keep their own lengths."""
    skeleton = motion.skeleton
    rotations, translations, scales = (
        np.array(part) for part in (motion.rotations, motion.translations, motion.scales)
    )
    for joint, partner in found.partners.items():
        back = quat.inverse(found.axes.get(skeleton.parents[joint], found.plane))
        rotations[:, joint] = quat.multiply(quat.multiply(back, motion.rotations[:, partner]), found.axes[joint])
        moved = motion.translations[:, partner] - skeleton.rest_translations[partner]
        translations[:, joint] = skeleton.rest_translations[joint] + reflected(back, moved)
        scales[:, joint] = 1 + (motion.scales[:, partner] - 1) @ quat.to_matrix(found.axes[joint]) ** 2
    rotations[0] = quat.nearest_sign(rotations[0], motion.rotations[0])
    return replace(
        motion,
        rotations=quat.continuous(rotations),
        translations=translations,
        scales=motion.scales if (motion.scales == 1).all() else scales,
        contacts=None if motion.contacts is None else motion.contacts[:, ::-1],
        touches=_sides_swapped(motion.touches, PARTS),
        hand_uses=_sides_swapped(motion.hand_uses, USES),
    )


def _plane_at_start(motion: Motion) -> tuple[Array, Array]:
    """Its reflection, (4,), and a point on it, (3,)."""
    hips, first = motion.skeleton.humanoid("Mirror").hips, motion.setup.calibration_frames
    left, up = (carried_axis(motion, hips, axis)[first] for axis in (X, Z))
    level = left * HORIZONTAL
    normal = unit(level if np.abs(level).max() > 0.1 else np.cross(Z, up))
    return np.append(0.0, normal), placement(motion, hips).position[first]


def mirror(motion: Motion, settings: Mirror, context: Context) -> Edit:
    found = symmetry.find(motion)
    result = _swapped(motion, found)
    if is_control_rig(motion.skeleton):  # its channels are controls, which do not say where the body is
        if settings.about == "start":
            raise MotionError("A rig with constraints is mirrored about its origin. Bake to FK Copy for the start.")
        return Edit(result, ends_pins=True)
    plane, centre = (found.plane, motion.pivot) if settings.about == "origin" else _plane_at_start(motion)
    free = {joint for own in root_bone.free_joints(motion) for joint in (own, found.partners.get(own, own))}
    root = root_bone.root_of(motion)
    if root is not None and root_bone.carries_travel(motion, root):
        free.add(root)
    world = root_bone.in_world(motion, sorted(free))
    wanted = {
        joint: Rigid(
            centre + reflected(plane, world[partner].position - centre),
            quat.multiply(quat.multiply(plane, world[partner].rotation), found.axes[joint]),
        )
        for joint in free
        if (partner := found.partners.get(joint)) is not None
    }
    names = ", ".join(prop.name for prop in held_props(motion))
    stay = Note.warning(
        f"The hands have changed sides, and what they hold has not. Move it to the other hand: {names}."
    )
    return Edit(root_bone.placed(result, wanted), notes=(stay,) if names else (), ends_pins=True)
