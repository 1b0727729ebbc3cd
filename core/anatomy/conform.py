"""Bringing a clip to another skeleton: roles, rest pose, size and floor."""

from dataclasses import dataclass, replace

import numpy as np

from ..clip.kinematics import orientations, place, positions
from ..clip.motion import Motion
from ..clip.posing import carrier, with_world
from ..clip.skeleton import ROLE_NAMES, Roles, Skeleton
from ..errors import MotionError
from ..maths import rotations
from ..maths.vectors import Array, Z, length, unit
from . import measurements
from .standard_pose import Stance, stance

Sources = dict[int, dict[int, float]]  # target joint: the clip's joints that it follows, with weights


@dataclass(frozen=True, eq=False)
class Conformed:
    motion: Motion  # on the target's skeleton, at the clip's own rate
    known: Array  # (joints,): which of them the clip says anything about


def _shared_names(source: Skeleton, target: Skeleton) -> dict[int, int]:
    own = {name.rpartition(":")[2]: j for j, name in enumerate(source.names) if name}
    return {j: own[key] for j, name in enumerate(target.names) if (key := name.rpartition(":")[2]) in own}


def _as_twin(clip: Motion, target: Motion) -> tuple[dict[int, int], Array, float] | None:
    """If both are one skeleton, whatever its size, axes and bone rolls: the joint map, the turn and the scale."""
    shared = _shared_names(clip.skeleton, target.skeleton)
    if len(shared) < max(sum(map(bool, target.skeleton.names)), 2):
        return None
    # A root that only stands on the floor is placed differently by each importer.
    hips = target.skeleton.roles.hips if target.skeleton.roles else min(shared)
    body_joints = [j for j in shared if j in target.skeleton.subtree(hips)]
    ours, theirs = (
        positions(target.at_rest(), body_joints)[0],
        positions(clip.at_rest(), map(shared.__getitem__, body_joints))[0],
    )
    ours, theirs = ours - ours.mean(axis=0), theirs - theirs.mean(axis=0)
    if not (spread := np.linalg.norm(ours)) or not theirs.any():
        return None
    u, _, vt = np.linalg.svd(ours.T @ theirs)
    turn, scale = u @ np.diag([1, 1, np.linalg.det(u @ vt)]) @ vt, float(spread / np.linalg.norm(theirs))
    close = np.linalg.norm(scale * theirs @ turn.T - ours) < 0.01 * spread
    return (shared, rotations.from_matrix(turn), scale) if close else None


def _spans(pose: Stance, chain: list[int], bottom: float, top: float) -> Array:
    """Where each joint's segment starts and ends, as shares of the height from bottom to top."""
    edges = np.maximum.accumulate(np.clip((pose.positions[chain, 2] - bottom) / max(top - bottom, 1e-9), 0, 1))
    return np.column_stack([np.append(0, edges[1:]), np.append(edges[1:], 1)])


def _trunk_sources(clip: Motion, target: Motion, poses: tuple[Stance, Stance]) -> Sources:
    """Spines differ in their number of bones, so each follows the stretch of the other at its own height."""
    sides = []
    for motion, pose in zip((clip, target), poses, strict=True):
        skeleton, roles = motion.skeleton, motion.skeleton.humanoid("Mapping a clip")
        head = roles.chest if roles.head is None else roles.head
        seat, collar = (
            pose.positions[[limb.upper for limb in pair], 2].mean() for pair in (roles.legs, roles.arms or roles.legs)
        )
        spine = [roles.hips, *skeleton.between(roles.hips, roles.chest)]
        neck = skeleton.between(roles.chest, head)[:-1] or [roles.chest]
        sides.append(
            [(spine, _spans(pose, spine, seat, collar)), (neck, _spans(pose, neck, collar, pose.positions[head, 2]))]
        )
    sources: Sources = {}
    for (theirs, their_spans), (ours, our_spans) in zip(*sides, strict=True):
        for index, (joint, (low, high)) in enumerate(zip(ours, our_spans, strict=True)):
            overlap = np.minimum(their_spans[:, 1], high + 1e-3) - np.maximum(their_spans[:, 0], low - 1e-3)
            weights = np.eye(len(theirs))[index] if len(theirs) == len(ours) else np.maximum(overlap, 0)
            sources.setdefault(joint, dict(zip(theirs, weights / weights.sum(), strict=True)))
    return sources


def _role_sources(clip: Motion, target: Motion, poses: tuple[Stance, Stance]) -> Sources:
    theirs, ours = clip.skeleton.humanoid("Mapping a clip"), target.skeleton.humanoid("Mapping a clip")
    named = theirs.by_name()
    same = {joint: named[role] for role, joint in ours.by_name().items() if role in named}
    pelvis = [
        s.common_ancestor(*(leg.upper for leg in r.legs)) for s, r in ((target.skeleton, ours), (clip.skeleton, theirs))
    ]
    same |= dict.fromkeys((ours.hips, pelvis[0]), pelvis[1])
    shared = _shared_names(clip.skeleton, target.skeleton)
    for our_arm, their_arm in zip(ours.arms, theirs.arms, strict=False):
        if collarbones := target.skeleton.between(ours.chest, our_arm.upper)[:-1]:
            same[collarbones[-1]] = clip.skeleton.parents[their_arm.upper]
        fingers = target.skeleton.subtree(our_arm.end)[1:]
        same |= {j: shared[j] for j in fingers if shared.get(j) in clip.skeleton.subtree(their_arm.end)}
    return _trunk_sources(clip, target, poses) | {joint: {source: 1.0} for joint, source in same.items()}


def _posed(clip: Motion, target: Motion, changes: Array, sources: Sources, neutral: Array) -> Motion:
    """The target with each joint turned from its neutral world rotation as its sources are from theirs."""
    skeleton, frames = target.skeleton, len(clip)
    world, local = np.empty((frames, len(skeleton), 4)), np.empty((frames, len(skeleton), 4))
    opening = target.rotations[target.setup.lead]
    above_body = set(skeleton.lineage(min(sources))[:-1])
    for joint, parent in enumerate(skeleton.parents):
        above = world[:, parent] if parent >= 0 else rotations.identity(frames)
        if joint in sources:
            turns = changes[:, list(sources[joint])]
            change = np.einsum("fji,j->fi", rotations.nearest_sign(turns, turns[:, :1]), list(sources[joint].values()))
            world[:, joint] = rotations.multiply(rotations.normalized(change), neutral[joint])
        elif joint in above_body or parent < 0:
            world[:, joint] = rotations.multiply(above, opening[joint])
        else:
            world[:, joint] = rotations.multiply(above, rotations.relative(neutral[parent], neutral[joint]))
        local[:, joint] = rotations.relative(above, world[:, joint])
    usual = target.performance(at_most=50)
    translations, scales = (
        np.tile(np.median(values, axis=0), (frames, 1, 1)) for values in (usual.translations, usual.scales)
    )
    translations[:, sorted(above_body)] = usual.translations[0, sorted(above_body)]
    setup = replace(target.setup, lead=0, frame_time=clip.setup.frame_time)
    return Motion(
        skeleton,
        clip.rate,
        rotations.continuous(local),
        translations,
        scales,
        setup,
        clip.contacts,
        target.scaling,
        target.loop_view,
    )


def _with_same_lean(result: Motion, clip: Motion, poses: tuple[Stance, Stance]) -> Motion:
    """A long pelvis cannot follow the bend of another rig's lower back, so the spine above it makes that up."""
    theirs, ours = clip.skeleton.humanoid("Mapping a clip"), result.skeleton.humanoid("Mapping a clip")
    spine = result.skeleton.between(ours.hips, ours.chest)
    if not (spine and ours.arms and theirs.arms):
        return result

    def collar(at: Array, roles: Roles) -> Array:
        return np.asarray(at[..., [arm.upper for arm in roles.arms], :].mean(axis=-2))

    def trunk(at: Array, roles: Roles) -> Array:
        seat = at[..., [leg.upper for leg in roles.legs], :].mean(axis=-2)
        return np.asarray(collar(at, roles) - (seat + at[..., roles.hips, :]) / 2)

    at, world = positions(result), orientations(result)

    # The two trunks differ a little even when upright, and that difference turns with the chest.
    upright = [unit(trunk(pose.positions, roles)) for pose, roles in zip(poses, (theirs, ours), strict=True)]
    chest = rotations.multiply(world[:, ours.chest], rotations.inverse(poses[1].rotations[ours.chest]))
    wanted = unit(trunk(positions(clip), theirs)) + rotations.rotate(chest, upright[1] - upright[0])
    missing = rotations.to_vector(rotations.between(trunk(at, ours), wanted))
    leverage = length(trunk(at, ours)) / np.maximum(length(collar(at, ours) - at[:, spine[0]]), 1e-9)
    bend = rotations.from_vector(missing * np.minimum(leverage, 2.5)[:, None])
    result = with_world(result, spine[0], rotations.multiply(bend, world[:, spine[0]]))
    for joint in result.skeleton.children(ours.chest):  # head and arms point as they did
        result = with_world(result, joint, world[:, joint])
    return result


def _on_target_floor(points: Array, clip: Motion, target: Motion, scale: float) -> Array:
    return np.asarray(target.pivot + scale * (points - clip.pivot))


def _twin(clip: Motion, target: Motion, shared: dict[int, int], turn: Array, scale: float) -> Conformed:
    their_rest = rotations.multiply(turn, orientations(clip.at_rest())[0])
    changes = rotations.multiply(orientations(clip), rotations.inverse(their_rest))
    result = _posed(
        clip, target, changes, {j: {source: 1.0} for j, source in shared.items()}, orientations(target.at_rest())[0]
    )
    seen, theirs = _on_target_floor(positions(clip), clip, target, scale), clip.translations
    slides = np.ptp(theirs, axis=0).max(axis=1) > 1e-7
    top = (
        target.skeleton.lineage(target.skeleton.roles.hips)
        if target.skeleton.roles
        else target.skeleton.lineage(min(shared))
    )
    for joint, source in shared.items():
        if (slides[source] or joint in top) and joint not in target.skeleton.connected:
            result = with_world(result, joint, position=seen[:, source])
    return Conformed(result, np.ones(len(target.skeleton), bool))


def _check_roles(clip: Motion, target: Motion, name: str) -> None:
    for motion, whose in ((clip, f"'{name}'"), (target, "this rig")):
        if motion.skeleton.roles is None:
            needed = ", ".join(role for role in ROLE_NAMES if role.endswith(("hips", "thigh", "shin", "foot")))
            raise MotionError(
                f"The two skeletons differ, and these roles were not found on {whose}: {needed}. "
                "Name them with Correct Rig, or use a clip made for the same skeleton."
            )


def conform(clip: Motion, target: Motion, name: str) -> Conformed:
    """The clip's performance on the target's skeleton. `name` is what the user calls the clip."""
    clip = clip.performance()
    if twin := _as_twin(clip, target):
        return _twin(clip, target, *twin)
    _check_roles(clip, target, name)
    theirs, ours = clip.skeleton.humanoid("Mapping a clip"), target.skeleton.humanoid("Mapping a clip")
    poses = stance(clip), stance(target)
    sources = _role_sources(clip, target, poses)
    changes = rotations.multiply(orientations(clip), rotations.inverse(poses[0].rotations))
    result = _with_same_lean(_posed(clip, target, changes, sources, poses[1].rotations), clip, poses)

    # The point between the hip joints moves as the clip's does, scaled by the legs, above ankles of its own height.
    scale = measurements.leg_length(target) / measurements.leg_length(clip)
    their_seat, our_seat = (
        positions(m, [leg.upper for leg in r.legs]).mean(axis=1) for m, r in ((clip, theirs), (result, ours))
    )
    ankles = poses[1].positions[ours.legs[0].end, 2] - scale * poses[0].positions[theirs.legs[0].end, 2]
    shift, hips = _on_target_floor(their_seat, clip, target, scale) + ankles * Z - our_seat, carrier(result)
    result = with_world(result, hips, position=place(result, [hips])[hips].position + shift)
    for leg in ours.legs:
        if leg.lower not in target.skeleton.lineage(leg.end):  # a foot that hangs from the root
            shin = place(result, [leg.lower])[leg.lower]
            result = with_world(
                result, leg.end, position=shin.point(poses[1].local(leg.lower, poses[1].positions[leg.end]))
            )
    return Conformed(result, np.isin(range(len(target.skeleton)), list(sources)))
