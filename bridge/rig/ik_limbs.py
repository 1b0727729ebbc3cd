"""Arms and legs that have an IK constraint of their own. Blender poses them, so effects treat them as pinned."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.clip.motion import Motion
from ...core.clip.pins import Pin
from ...core.clip.skeleton import SIDES, Limb, Skeleton
from ...core.maths.filters import runs
from ...core.maths.vectors import Array
from ..data import current
from ..data.tracks import track_of
from . import evaluation
from .binding import ancestors_in_ik_chains

_FADE = 0.3  # seconds around the frames on which the constraint rules
_RULES_FROM = 0.5  # influence


@dataclass(frozen=True, eq=False)
class IkLimb:
    part: str  # the role of its end
    constraint: Any
    joints: frozenset[int]  # whose keys are left as they are
    leads: bool  # its hand or foot is itself the target, and may be posed like any bone

    def targets(self, skeleton: Skeleton) -> list[int]:
        """Its target and pole, if they are controls of the same rig. Their keys say where the limb is pinned."""
        own = self.constraint
        aims = [] if self.leads else [(own.target, own.subtarget), (own.pole_target, own.pole_subtarget)]
        return [skeleton.index(bone) for obj, bone in aims if obj == own.id_data and bone]

    def pins(self, motion: Motion) -> list[Pin]:
        """One for each stretch in which the constraint rules."""
        if self.leads:
            return []
        target = self.constraint.target
        bone = self.constraint.subtarget if target.type == "ARMATURE" else ""
        found = []
        for first, stop in runs(_influence(self.constraint, len(motion)) >= _RULES_FROM):
            start, end = first / motion.rate, (stop - 1) / motion.rate
            found.append(Pin(self.part, (start - _FADE, start, end, end + _FADE), target.name, bone, by_ik=True))
        return found


def _is_animated(constraint: Any) -> bool:
    animation, path = constraint.id_data.animation_data, constraint.path_from_id("influence")
    track = track_of(animation)
    return bool(track and track.find_curve(path, 0)) or bool(animation and animation.drivers.find(path))


def _influence(constraint: Any, samples: int) -> Array:
    """From the action's first key to its last, (samples,)."""
    rig = constraint.id_data
    track = track_of(rig.animation_data)
    key_range = track.key_range() if track else None
    if not (key_range and _is_animated(constraint)):
        return np.full(samples, constraint.influence)
    path = constraint.path_from_id("influence")
    with evaluation.playing(rig) as graph_at:
        frames = np.linspace(*key_range, samples)
        return np.array([rig.evaluated_get(graph_at(frame)).path_resolve(path) for frame in frames])


def _with_ik(rig: Object, skeleton: Skeleton, part: str, limb: Limb, top: int) -> IkLimb | None:
    """`top` is the highest joint that its chain may turn."""
    own = {*skeleton.subtree(top), *skeleton.subtree(limb.end)}
    for joint in sorted(own & skeleton.driven):
        bone = current.pose_bones(rig)[skeleton.names[joint]]
        chain = {joint, *(skeleton.index(above.name) for above in ancestors_in_ik_chains(bone))}
        solvers: list[Any] = [item for item in bone.constraints if item.type == "IK" and item.enabled and item.is_valid]
        if not (solvers and solvers[0].target and limb.lower in chain and chain <= own):
            continue
        constraint = solvers[0]
        if constraint.influence == 0 and not _is_animated(constraint):
            return None
        leads = constraint.target == rig and constraint.subtarget == skeleton.names[limb.end]
        left = chain | (own & skeleton.driven) | {limb.upper}
        is_posed = leads or part.endswith("foot")  # a foot must stay flat when its shin leans another way
        return IkLimb(part, constraint, frozenset(left if is_posed else left | {limb.end}), leads)
    return None


def find(rig: Object, skeleton: Skeleton) -> list[IkLimb]:
    """`skeleton` was read from the rig's own bones."""
    roles = skeleton.roles
    if roles is None or not skeleton.driven:
        return []
    found = []
    for side, arm in zip(SIDES, roles.arms, strict=False):
        found.append(_with_ik(rig, skeleton, f"{side}_hand", arm, skeleton.collarbone(arm) or arm.upper))
    for side, leg in zip(SIDES, roles.legs, strict=True):
        found.append(_with_ik(rig, skeleton, f"{side}_foot", leg, leg.upper))
    return [limb for limb in found if limb]
