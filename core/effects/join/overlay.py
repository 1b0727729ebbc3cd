"""Playing a part of one clip's body over another clip (Reitsma 2001)."""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis import signals
from ...analysis.gait import find_gait
from ...anatomy import body_parts
from ...anatomy.conform import conform
from ...clip import cycles, timing
from ...clip.edit import Edit
from ...clip.kinematics import positions
from ...clip.motion import Motion
from ...errors import MotionError
from ...maths import rotations
from ...maths.vectors import Array, smoothstep
from ...notes import Note
from ...settings import setting
from .. import scope
from ..base import Context


@dataclass(frozen=True)
class Overlay:
    """Play a part of another clip's body over this clip, such as a wave on a walk"""

    source: str = setting("", clip=True, tip="The clip to take the part from. It begins at the range's start")
    mode: str = setting(
        "replace",
        tip="How the two are combined",
        choices={"replace": "The part moves as in the other clip", "add": "Its change from its first pose is added"},
    )
    amount: float = setting(1.0, limits=(0, 2), usual=(0, 1), neutral=0, tip="How much of the other clip shows")
    keep_idle: bool = setting(
        True, label="Keep Idle Arm", tip="An arm that the other clip hardly moves keeps this clip's swing"
    )


def _idle_arm(other: Motion, joints: Array) -> list[str]:
    roles = other.skeleton.roles
    if roles is None or not roles.arms or not all(joints[arm.upper] for arm in roles.arms):
        return []
    turns = [other.rotations[:, [arm.upper, arm.lower]] for arm in roles.arms]
    activity = [float(rotations.angle(own, rotations.mean(own)).mean()) for own in turns]
    wrists, hips = (positions(other, js)[..., 2].max(axis=0) for js in ([arm.end for arm in roles.arms], [roles.hips]))
    hanging = wrists < hips + 0.08 * other.skeleton.stature
    return [
        side for i, side in enumerate(("left_arm", "right_arm")) if hanging[i] and activity[i] < 0.4 * activity[1 - i]
    ]


def overlay(motion: Motion, settings: Overlay, context: Context) -> Edit:
    if not settings.amount:
        return Edit(motion)
    found = conform(context.references[settings.source], motion, settings.source)
    other, joints, notes = found.motion, context.joints & found.known, []
    joints[motion.skeleton.lineage(signals.free_joints(motion)[0])] = False  # this clip carries the other
    for arm in _idle_arm(other, joints) if settings.keep_idle else ():
        joints &= ~body_parts.mask(motion.skeleton, arm)
        notes.append(Note.assumed(f"The {arm.replace('_', ' ')} is idle in the other clip, and keeps its own motion."))
    if not joints.any():
        raise MotionError("The other clip has none of these bones, or they carry the body. Choose another body part.")
    times, weights = motion.times - motion.times[np.argmax(context.frames > 0)], settings.amount * context.frames
    fade, seam, loops = min(0.25, motion.duration / 4), cycles.seam(other), cycles.seam(motion) != "none"
    if seam != "none" and find_gait(other):
        other = cycles.continued(other, seam, 0, int(seam == "leads_on"))
        moments = np.maximum(times, 0) % other.duration
    else:
        moments = np.clip(times, 0, other.duration)
        if other.duration < times[-1]:
            weights = weights * smoothstep((other.duration - times) / min(fade, other.duration / 4 + 1e-6))
        elif other.duration > times[-1] + 0.5:
            notes.append(
                Note.warning(
                    f"The other clip's last {other.duration - times[-1]:.1f} s do not fit. "
                    "Loop can repeat this one first."
                )
            )
    if loops:
        weights = weights * smoothstep(np.minimum(motion.times, motion.duration - motion.times) / fade)
    turns = timing.sample(other, moments, motion.rate).rotations
    if settings.mode == "add":
        turns = rotations.multiply(rotations.multiply(turns, rotations.inverse(other.rotations[0])), motion.rotations)
    laid = rotations.slerp(motion.rotations, turns, weights[:, None])
    return Edit(
        scope.mix(motion, replace(motion, rotations=laid), np.outer(weights > 0, joints).astype(float)),
        notes=tuple(notes),
    )
