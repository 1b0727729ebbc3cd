"""The bones of a rig on which keys would not show, since its constraints or drivers pose them."""

from ...core.anatomy.constrained import standing_joints
from ...core.notes import Note
from ..convert.reading import Take
from ..rig import ik_limbs
from ..rig.binding import follows_its_keys


def joints(take: Take) -> set[int]:
    return {joint for joint in take.motion.skeleton.driven if not follows_its_keys(take.rig, take.joints[joint])}


def under_the_body(take: Take) -> set[int]:
    """Those without which it cannot be posed. A leg with IK is none: its foot is pinned to the target."""
    skeleton = take.motion.skeleton
    with_ik = {joint for limb in ik_limbs.find(take.rig, skeleton) for joint in limb.joints}
    return (joints(take) & standing_joints(skeleton)) - with_ik


def notes(take: Take, left: set[int]) -> list[Note]:
    """On the parts of the body among these joints. Hair and helper bones are meant to follow their constraints."""
    skeleton = take.motion.skeleton
    roles = skeleton.roles.by_name().values() if skeleton.roles else ()
    body = {above for joint in roles for above in skeleton.lineage(joint)} - {0}
    names = ", ".join(f"'{skeleton.names[joint]}'" for joint in sorted(left & body))
    return [Note.assumed(f"Constraints pose {names}, so those bones go on following them.")] if names else []
