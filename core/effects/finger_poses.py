"""Choosing finger poses by what a hand does, and putting them on a clip."""

from dataclasses import replace

import numpy as np

from ..anatomy import measurements
from ..anatomy.hand import digits
from ..anatomy.hand.poses import finger_rotations
from ..clip.kinematics import paths
from ..clip.motion import Motion
from ..clip.skeleton import ends, uppers
from ..contact.contact import HANDS, during, world_contacts
from ..contact.hands.uses import AT_FACE, GRIP, STRIKE, find_uses
from ..maths import quat
from ..maths.filters import envelope, runs, widened
from ..maths.vectors import Array, dot, length, unit

_BOX_WIDTH = 0.65  # arm lengths
_SIDE_BY_SIDE = 0.95  # cosine from the line of the shoulders
_CLOSING = 0.4  # beats
_FIST_AROUND_A_PUNCH = 2.5  # beats
_FIGHTING = 15.0  # beats before and after a punch, in which raised hands are a guard


def _on_a_box(clip: Motion, grips: Array) -> Array:
    """The grips, (frames,), with the hands side by side and too far apart for a handle."""
    arms, found = clip.skeleton.humanoid("Hands").arms, np.array(grips)
    across, between = (np.subtract(*paths(clip, joints(arms))) for joints in (uppers, ends))
    is_wide = length(between) > _BOX_WIDTH * measurements.limb_length(clip, arms[0])
    for start, stop in runs(grips):
        found[start:stop] = (is_wide & (dot(unit(across), unit(between)) > _SIDE_BY_SIDE))[start:stop].mean() > 0.5
    return found


def poses_by_use(clip: Motion, side: int, holds_a_prop: bool) -> dict[str, Array]:
    """The weight of each pose, (frames,). A later one goes over those before it."""
    uses, beat = find_uses(clip), measurements.beat(clip) * clip.rate
    punches = uses[:, STRIKE] & ~uses[:, [GRIP]]
    fights = widened(punches.any(axis=1), round(_FIGHTING * beat))
    at_face = uses[:, AT_FACE][:, side]
    contacts = [own for own in world_contacts(clip) if own.part == HANDS[side]]
    on_handhold = during((own for own in contacts if not own.movable), len(clip))
    _, elbow, wrist = paths(clip, clip.skeleton.humanoid("Hands").arms[side].joints)
    is_up = wrist[:, 2] > elbow[:, 2]
    frames = {
        "relaxed": np.ones(len(clip), bool),
        "fist": widened(punches[:, side], round(_FIST_AROUND_A_PUNCH * beat)) | (fights & (at_face | is_up)),
        "open": during((own for own in contacts if own.movable), len(clip)),
        "grip": (uses[:, GRIP] | (at_face & ~fights) | on_handhold | holds_a_prop) & ~_on_a_box(clip, uses[:, GRIP]),
    }
    return {name: envelope(own.astype(float), _CLOSING, beat) for name, own in frames.items()}


def with_finger_poses(motion: Motion, side: int, weights: dict[str, Array], share: Array | float = 1.0) -> Motion:
    """`weights` are as `poses_by_use` gives them. `share` is how much of the result counts, at each frame or always."""
    joints = [joint for digit in digits.hands(motion)[side].digits for joint in digit.joints]
    if not joints:
        return motion
    own = posed = motion.rotations[:, joints]
    for name, weight in weights.items():
        wanted = finger_rotations(motion, side, name)
        posed = quat.slerp(posed, np.array([wanted[joint] for joint in joints]), weight[:, None])
    shares = np.broadcast_to(share, len(motion))[:, None]
    rotations = np.array(motion.rotations)
    rotations[:, joints] = np.where(shares[..., None] > 0, quat.slerp(own, posed, shares), own)
    return replace(motion, rotations=quat.continuous(rotations))
