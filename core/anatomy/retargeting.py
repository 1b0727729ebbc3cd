"""Bringing a clip to another skeleton: roles, rest pose, size and floor."""

from dataclasses import dataclass, replace

import numpy as np

from ..clip.kinematics import orientations, placement, positions
from ..clip.motion import Motion
from ..clip.posing import root_motion_joint, with_world
from ..clip.skeleton import ROLE_NAMES, Roles, uppers
from ..errors import MotionError
from ..maths import quat
from ..maths.vectors import Array, Z, length, ramp, unit
from . import joint_map, measurements
from .footing import footing
from .hand import fingers
from .hand.digits import hands
from .joint_map import Sources
from .standard_pose import TPose, t_pose

_TWIN_TOLERANCE = 0.01  # share of the rest pose's spread by which two copies of one skeleton may differ
_OFF_THE_FLOOR = (0.15, 0.45)  # leg lengths of the seat's height, from lying to a deep squat
_MOST_LEVERAGE = 2.5  # how many times the missing lean a short spine may bend
_USUAL_POSE_SAMPLES = 50


@dataclass(frozen=True, eq=False)
class Retargeted:
    motion: Motion  # on the target's skeleton, at the clip's own rate
    known: Array  # (joints,): which of them the clip says anything about


@dataclass(frozen=True, eq=False)
class _Twin:
    """How a clip's skeleton lies on the target's, where both are one skeleton in other sizes, axes and bone rolls."""

    joints: dict[int, int]  # target joint: the clip's
    turn: Array  # (4,)
    scale: float


def _top_joint(target: Motion, joints: dict[int, int]) -> int:
    return target.skeleton.roles.hips if target.skeleton.roles else min(joints)


def _as_twin(clip: Motion, target: Motion) -> _Twin | None:
    shared = joint_map.by_name(clip.skeleton, target.skeleton)
    if len(shared) < max(len(target.skeleton.bones()), 2):
        return None
    # A root that only stands on the floor is placed differently by each importer.
    body = [joint for joint in target.skeleton.subtree(_top_joint(target, shared)) if joint in shared]
    target_rest = positions(target.at_rest(), body)[0]
    clip_rest = positions(clip.at_rest(), [shared[joint] for joint in body])[0]
    target_rest = target_rest - target_rest.mean(axis=0)
    clip_rest = clip_rest - clip_rest.mean(axis=0)
    spread = np.linalg.norm(target_rest)
    if not spread or not clip_rest.any():
        return None
    turn = quat.best_fit_matrix(clip_rest, target_rest)
    scale = float(spread / np.linalg.norm(clip_rest))
    misfit = np.linalg.norm(scale * clip_rest @ turn.T - target_rest)
    return _Twin(shared, quat.from_matrix(turn), scale) if misfit < _TWIN_TOLERANCE * spread else None


def _posed(clip: Motion, target: Motion, changes: Array, sources: Sources, neutral: Array) -> Motion:
    """The target with each joint turned from its neutral world rotation as its sources are from theirs.

    `changes` is (frames, the clip's joints, 4) and `neutral` is (the target's joints, 4).
    """
    skeleton = target.skeleton
    frames = len(clip)
    world = np.empty((frames, len(skeleton), 4))
    local = np.empty_like(world)
    opening = target.rotations[target.setup.calibration_frames]
    above_body = skeleton.lineage(min(sources))[:-1]
    for joint, parent in enumerate(skeleton.parents):
        above = world[:, parent] if parent >= 0 else quat.identity(frames)
        if joint in sources:
            rotations = changes[:, list(sources[joint])]
            rotations = quat.nearest_sign(rotations, rotations[:, :1])
            change = np.einsum("fji,j->fi", rotations, list(sources[joint].values()))
            world[:, joint] = quat.multiply(quat.normalized(change), neutral[joint])
        elif joint in above_body or parent < 0:
            world[:, joint] = quat.multiply(above, opening[joint])
        else:
            world[:, joint] = quat.multiply(above, quat.relative(neutral[parent], neutral[joint]))
        local[:, joint] = quat.relative(above, world[:, joint])

    usual = target.performance(at_most=_USUAL_POSE_SAMPLES)
    translations = np.tile(usual.usual_translations(), (frames, 1, 1))
    translations[:, above_body] = usual.translations[0, above_body]
    return replace(
        target,
        rate=clip.rate,
        rotations=quat.continuous(local),
        translations=translations,
        scales=np.tile(np.median(usual.scales, axis=0), (frames, 1, 1)),
        setup=replace(target.setup, calibration_frames=0, frame_time=clip.setup.frame_time),
        **clip.marks(),
    )


def _collar(points: Array, roles: Roles) -> Array:
    """The point between the shoulders, (..., 3), from all joints' positions (..., joints, 3)."""
    return np.asarray(points[..., uppers(roles.arms), :].mean(axis=-2))


def _trunk_line(points: Array, roles: Roles) -> Array:
    """From the pelvis to the collar, in the same shapes."""
    seat = points[..., uppers(roles.legs), :].mean(axis=-2)
    return np.asarray(_collar(points, roles) - (seat + points[..., roles.hips, :]) / 2)


def _with_same_lean(result: Motion, clip: Motion, pose: TPose) -> Motion:
    """A long pelvis cannot follow the bend of another rig's lower back, so the spine above it makes that up."""
    clip_roles = clip.skeleton.humanoid("Mapping a clip")
    roles = result.skeleton.humanoid("Mapping a clip")
    spine = result.skeleton.between(roles.hips, roles.chest)
    if not (spine and roles.arms and clip_roles.arms):
        return result
    points = positions(result)
    world = orientations(result)

    # The two trunks differ a little even when upright, and that difference turns with the chest.
    difference = unit(_trunk_line(pose.positions, roles)) - unit(_trunk_line(t_pose(clip).positions, clip_roles))
    chest = quat.difference(world[:, roles.chest], pose.rotations[roles.chest])
    wanted = unit(_trunk_line(positions(clip), clip_roles)) + quat.rotate(chest, difference)

    trunk = _trunk_line(points, roles)
    missing = quat.to_vector(quat.between(trunk, wanted))
    leverage = length(trunk) / np.maximum(length(_collar(points, roles) - points[:, spine[0]]), 1e-9)
    bend = missing * np.minimum(leverage, _MOST_LEVERAGE)[:, None]
    result = with_world(result, spine[0], quat.turned_by(bend, world[:, spine[0]]))
    for joint in result.skeleton.children(roles.chest):  # head and arms point as they did
        result = with_world(result, joint, world[:, joint])
    return result


def _on_target_floor(points: Array, clip: Motion, target: Motion, scale: float) -> Array:
    return np.asarray(target.pivot + scale * (points - clip.pivot))


def _retarget_twin(clip: Motion, target: Motion, twin: _Twin) -> Retargeted:
    clip_rest = quat.multiply(twin.turn, orientations(clip.at_rest())[0])
    changes = quat.difference(orientations(clip), clip_rest)
    result = _posed(clip, target, changes, joint_map.one_to_one(twin.joints), orientations(target.at_rest())[0])
    wanted = _on_target_floor(positions(clip), clip, target, twin.scale)
    slides = np.ptp(clip.translations, axis=0).max(axis=1) > 1e-7
    carries_body = target.skeleton.lineage(_top_joint(target, twin.joints))
    for joint, source in twin.joints.items():
        if (slides[source] or joint in carries_body) and joint not in target.skeleton.connected:
            result = with_world(result, joint, position=wanted[:, source])
    return Retargeted(result, np.ones(len(target.skeleton), bool))


def _check_roles(clip: Motion, target: Motion, name: str) -> None:
    for motion, whose in ((clip, f"'{name}'"), (target, "this rig")):
        if motion.skeleton.roles is None:
            needed = ", ".join(role for role in ROLE_NAMES if role.endswith(("hips", "thigh", "shin", "foot")))
            raise MotionError(
                f"The two skeletons differ, and these roles were not found on {whose}: {needed}. "
                "Name them with Correct Rig or --role, or use a clip made for the same skeleton."
            )


def _ankle_level(motion: Motion) -> float:
    """How far above the floor the ankles are when the feet stand flat."""
    stands = footing(motion)
    return float(stands.ground.mean()) + stands.ankle_height - motion.setup.floor


def _with_same_path(result: Motion, clip: Motion, target: Motion) -> Motion:
    """The point between the hip joints moves as the clip's does, scaled by the legs, above ankles of its own height."""
    clip_legs = clip.skeleton.humanoid("Mapping a clip").legs
    legs = target.skeleton.humanoid("Mapping a clip").legs
    scale = measurements.leg_length(target) / measurements.leg_length(clip)
    clip_seat = positions(clip, uppers(clip_legs)).mean(axis=1)
    seat = positions(result, uppers(legs)).mean(axis=1)
    higher_ankles = _ankle_level(target) - scale * _ankle_level(clip)
    # A body that sits or lies on the floor does not stand on its ankles.
    on_its_feet = ramp((clip_seat[:, 2] - clip.setup.floor) / measurements.leg_length(clip), *_OFF_THE_FLOOR)
    shift = _on_target_floor(clip_seat, clip, target, scale) + np.outer(higher_ankles * on_its_feet, Z) - seat
    hips = root_motion_joint(result)
    return with_world(result, hips, position=placement(result, hips).position + shift)


def neutral_rotations(motion: Motion) -> Array:
    """The T-pose's world rotations, (joints, 4), with feet and palms laid flat."""
    skeleton = motion.skeleton
    rotations = np.array(t_pose(motion).rotations)
    for joint, flat in sorted(footing(motion).rotations.items()):
        below = skeleton.subtree(joint)
        rotations[below] = quat.multiply(quat.difference(flat, rotations[joint]), rotations[below])
    for side, (arm, hand) in enumerate(zip(skeleton.humanoid("Mapping a clip").arms, hands(motion), strict=True)):
        if hand.has_wrist:
            below = skeleton.subtree(arm.end)
            rotations[below] = quat.multiply(fingers.palm_turn(motion, side), rotations[below])
    return rotations


def _retarget_humanoid(clip: Motion, target: Motion) -> Retargeted:
    changes = quat.difference(orientations(clip), neutral_rotations(clip))
    pose = t_pose(target)
    sources = joint_map.by_role(clip, target)
    result = _posed(clip, target, changes, sources, neutral_rotations(target))
    result = _with_same_lean(result, clip, pose)
    result = _with_same_path(result, clip, target)
    for leg in target.skeleton.humanoid("Mapping a clip").legs:
        if target.skeleton.is_loose(leg):
            on_shin = pose.local(leg.lower, pose.positions[leg.end])
            result = with_world(result, leg.end, position=placement(result, leg.lower).point(on_shin))
    result, finger_joints = fingers.with_fingers(result, clip, target)
    return Retargeted(result, target.skeleton.mask([*sources, *finger_joints]))


def twin_turn(clip: Motion, target: Motion) -> Array | None:
    """If both are one skeleton, the rotation, (4,), from the clip's rest pose to the target's."""
    twin = _as_twin(clip, target)
    return twin.turn if twin else None


def retarget_clip(clip: Motion, target: Motion, name: str) -> Retargeted:
    """The clip's performance on the target's skeleton. `name` is what the user calls the clip."""
    clip = clip.performance()
    if twin := _as_twin(clip, target):
        return _retarget_twin(clip, target, twin)
    _check_roles(clip, target, name)
    return _retarget_humanoid(clip, target)
