"""Playing a part of one clip's body over another clip (Reitsma 2001)."""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis import signals
from ...analysis.gait import find_gait
from ...anatomy import body_parts
from ...anatomy.retargeting import retarget_clip
from ...clip import cycles, timing
from ...clip.kinematics import placement, positions
from ...clip.motion import Motion
from ...clip.posing import mix
from ...clip.skeleton import SIDES, ends
from ...errors import MotionError
from ...maths import quat
from ...maths.vectors import Array, smoothstep
from ...notes import Note
from ...settings import setting
from ..base import Context
from ..proposal import Proposal

_HANGING_WRIST = 0.08  # statures above the hips
_IDLE_SHARE = 0.4  # of the other arm's movement
_FADE = 0.25  # seconds, or a quarter of a shorter clip
_NOTABLE_EXCESS = 0.5  # seconds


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


def _idle_arms(other: Motion, joints: Array) -> list[str]:
    """The body part of an arm that hangs and hardly moves, if both are among the joints, (joints,)."""
    roles = other.skeleton.roles
    if roles is None or not roles.arms or not all(joints[arm.upper] for arm in roles.arms):
        return []
    activity = []
    for arm in roles.arms:
        rotations = other.rotations[:, [arm.upper, arm.lower]]
        activity.append(quat.angle(rotations, quat.mean(rotations)).mean())
    highest_wrists = positions(other, ends(roles.arms))[..., 2].max(axis=0)
    highest_hips = placement(other, roles.hips).position[:, 2].max()
    hanging = highest_wrists < highest_hips + _HANGING_WRIST * other.skeleton.stature
    idle = np.array(activity) < _IDLE_SHARE * np.array(activity[::-1])
    return [f"{SIDES[side]}_arm" for side in np.flatnonzero(hanging & idle)]


def overlay(motion: Motion, settings: Overlay, context: Context) -> Proposal:
    if not settings.amount:
        return Proposal(motion)
    found = retarget_clip(context.references[settings.source], motion, settings.source)
    other = found.motion
    joints = context.joints & found.known
    joints[motion.skeleton.lineage(signals.free_joints(motion)[0])] = False  # this clip carries the other
    notes = []
    if settings.keep_idle:
        for arm in _idle_arms(other, joints):
            joints &= ~body_parts.mask(motion.skeleton, arm)
            name = arm.replace("_", " ")
            notes.append(Note.assumed(f"The {name} is idle in the other clip, and keeps its own motion."))
    if not joints.any():
        raise MotionError("The other clip has none of these bones, or they carry the body. Choose another body part.")

    first_frame = np.argmax(context.frames > 0)
    times = motion.times - motion.times[first_frame]
    weights = settings.amount * context.frames
    fade = min(_FADE, motion.duration / 4)
    seam = cycles.seam(other)
    if seam != "none" and find_gait(other):
        other = cycles.continued(other, seam, 0, 1 if seam == "leads_on" else 0)
        moments = np.maximum(times, 0) % other.duration
    else:
        moments = np.clip(times, 0, other.duration)
        excess = other.duration - times[-1]
        if excess < 0:
            weights = weights * smoothstep((other.duration - times) / min(fade, other.duration / 4 + 1e-6))
        elif excess > _NOTABLE_EXCESS:
            warning = f"The other clip's last {excess / motion.frame_time:.0f} frames do not fit. Loop this one first."
            notes.append(Note.warning(warning))
    if cycles.seam(motion) != "none":
        weights = weights * smoothstep(np.minimum(motion.times, motion.duration - motion.times) / fade)

    rotations = timing.sample(other, moments, motion.rate).rotations
    if settings.mode == "add":
        rotations = quat.multiply(quat.difference(rotations, other.rotations[0]), motion.rotations)
    overlaid = replace(motion, rotations=quat.slerp(motion.rotations, rotations, weights[:, None]))
    result = mix(motion, overlaid, np.outer(weights > 0, joints).astype(float))
    return Proposal(result, notes=tuple(notes), borrows=True)
