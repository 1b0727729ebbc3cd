"""The step that makes one clip agree with the others of its move set. `recipes/sets` works out its numbers."""

import json
from collections.abc import Collection
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from ...analysis import signals
from ...analysis.prop_overlap import prop_depths
from ...analysis.repeating import main_joints
from ...analysis.speed import ground_velocity, surge, travel_speed
from ...anatomy import root_bone
from ...clip import cycles, timing
from ...clip.edit import Edit
from ...clip.kinematics import placement, positions
from ...clip.motion import Motion
from ...clip.performance import Performance
from ...clip.posing import mix, shifted, with_world
from ...clip.skeleton import ends, joints_of
from ...clip.stored_pose import StoredPose, check_pose, with_stored_pose
from ...clip.stretch import on_whole_frames
from ...contact.feet import find_contacts
from ...contact.hands.uses import GRIP, find_uses, no_uses
from ...contact.touches import NOTHING, find_anchors
from ...errors import UsageError
from ...maths import quat
from ...maths.floor_fit import move_onto
from ...maths.rigid import Rigid
from ...maths.vectors import HORIZONTAL, Array, Z, length, ramp
from ...settings import setting
from ...solve.constraints import Constraints
from ..base import Context
from .easing import Targets, eased_into, with_offsets
from .set_speed import striding_at

VERSION = 1
_SAME_SPEED = 0.01
_ROOT_MOVES = 0.002  # statures
_DEEPER = 0.008  # statures
_LEAVING_AN_END = 0.1  # seconds
_ELSEWHERE = 0.04  # statures
_OTHER_HEADING = np.radians(5)


@dataclass(frozen=True)
class SharedPose:
    bones: StoredPose
    # None for a pose that belongs over the root. Otherwise it goes where the clip's feet are, turned by these radians.
    turn: float | None = None


@dataclass(frozen=True)
class Match:
    start: SharedPose | None = None
    end: SharedPose | None = None
    is_cycle: bool = False
    throughout: bool = False  # every frame takes the first one's change, as a pose or an additive clip must
    clock: list[float] | None = None  # the new seconds of evenly spaced moments
    speed: float | None = None  # statures a second

    def as_text(self) -> str:
        return json.dumps({"version": VERSION, **asdict(self)}, separators=(",", ":"))


@lru_cache(maxsize=8)
def parsed(text: str) -> Match:
    try:
        data: dict[str, Any] = json.loads(text) if text else {"version": VERSION}
        if data.pop("version") > VERSION:
            raise UsageError("Match Set was made by a newer Motion Style. Update Motion Style.")
        poses = {name: SharedPose(**data[name]) for name in ("start", "end") if data.get(name)}
        for pose in poses.values():
            check_pose(pose.bones)
        data.update(poses)
        return Match(**data)
    except (ValueError, TypeError, KeyError, AttributeError):
        raise UsageError("Match Set is damaged. Remove the step, and apply the steps to the set again.") from None


@dataclass(frozen=True)
class MatchSet:
    """The poses, timing and speed that this clip shares with others. Apply to Actions finds them by itself"""

    match: str = setting("", learnt=True, tip="What is shared")


def _footing(pose: Motion) -> Array:
    """The middle of the feet, or of a creature."""
    roles = pose.skeleton.roles
    return np.asarray(positions(pose, ends(roles.legs) if roles else main_joints(pose))[0].mean(axis=0) * HORIZONTAL)


def _target(clip: Motion, end: int, shared: SharedPose, may_move_root: bool) -> Motion:
    own = clip.take(np.array([end]))
    target, root = with_stored_pose(own, shared.bones), root_bone.root_of(clip)
    if shared.turn is not None:
        at_origin = with_stored_pose(root_bone.at_rest_above_body(clip).take(np.array([end])), shared.bones)
        turn = quat.about(Z, np.array(shared.turn))
        move = Rigid(_footing(own) - quat.rotate(turn, _footing(at_origin)), turn)
        body = root_bone.in_world(at_origin, root_bone.free_joints(at_origin))
        return root_bone.placed(target, {joint: move @ place for joint, place in body.items()})
    if root is None or not may_move_root:
        return target
    own_root = placement(clip, root)
    if length(np.ptp(own_root.position, axis=0)) < _ROOT_MOVES * clip.skeleton.stature:
        return target
    # The root comes to where the feet are, so that they need not slide to it. A start that is near stays in its place.
    shift, joints = _footing(own) - _footing(target), main_joints(own)
    angle = move_onto(positions(target, joints)[0], positions(own, joints)[0])[1]
    if abs(angle) > _OTHER_HEADING and quat.angle(own_root.rotation, own_root.rotation[0]).max() > _OTHER_HEADING:
        target = with_world(
            target, root, quat.multiply(quat.about(Z, np.array(angle)), placement(target, root).rotation)
        )
        shift = _footing(own) - _footing(target)
    elif not end and length(shift) < _ELSEWHERE * clip.skeleton.stature:
        return target
    return with_world(target, root, position=own_root.position[end] + shift)


def _with_root_towards(clip: Motion, targets: Targets) -> Motion:
    """The root makes up its own difference evenly, under a body that stays where it is."""
    if (root := root_bone.root_of(clip)) is None:
        return clip
    own, shift, turn = placement(clip, root), np.zeros((len(clip), 3)), np.zeros((len(clip), 3))
    for end, target in targets.items():
        goal, shares = placement(target, root), np.linspace(1 + end, -end, len(clip))
        shift += np.outer(shares, goal.position[0] - own.position[end])
        turn += np.outer(shares, quat.to_vector(quat.difference(goal.rotation[0], own.rotation[end])))
    if max(np.abs(shift).max(), np.abs(turn).max()) < 1e-6:
        return clip
    body = root_bone.in_world(clip, root_bone.free_joints(clip))
    return root_bone.placed(clip, {root: Rigid(own.position + shift, quat.turned_by(turn, own.rotation)), **body})


def _with_props_clear(clip: Motion, eased: Motion, fixed: Collection[int], context: Context) -> Motion:
    """Between two poses that are clear, a sword may pass through the head. The arms make room, but not at the ends."""
    if not signals.has_body(clip) or (now := prop_depths(eased)) is None or (was := prop_depths(clip)) is None:
        return eased
    if now.max() < was.max() + _DEEPER * clip.skeleton.stature:
        return eased
    from_ends = np.min([np.abs(clip.times - clip.times[end]) for end in fixed], axis=0)
    grips = no_uses(len(clip))
    grips[:, GRIP] = find_uses(clip)[:, GRIP]
    arms = clip.skeleton.mask(joints_of(clip.skeleton.humanoid("Props").arms))
    nothing = np.full_like(find_anchors(clip), NOTHING)
    constraints = Constraints(
        find_contacts(clip), anchors=nothing, hand_uses=grips, frames=ramp(from_ends, 0, _LEAVING_AN_END), joints=arms
    )
    solved = context.solver.solve(clip, eased, constraints).motion
    return mix(eased, solved, np.outer(ramp(from_ends, 0, _LEAVING_AN_END / 2), arms))


def _on_clock(clip: Motion, clock: list[float] | None) -> Edit:
    if not clock:
        return Edit(clip)
    seconds = np.interp(clip.times, np.linspace(0, clip.duration, len(clock)), clock)
    moments, rate, time_map = on_whole_frames(clip, seconds)
    if not time_map:
        return Edit(clip)
    result = timing.sample(clip.with_setup(frame_time=clip.frame_time), moments, rate)
    shift = surge(ground_velocity(clip), moments, loops=True)
    return Edit(shifted(result, shift) if shift.any() else result, time_map)


def _at_speed(clip: Motion, match: Match, context: Context) -> Motion:
    if not (match.speed and signals.has_body(clip) and (now := travel_speed(clip))):
        return clip
    speed = match.speed * clip.skeleton.stature
    if abs(speed / now - 1) < _SAME_SPEED:
        return clip
    steps = striding_at(clip, speed)
    assert steps.contacts is not None
    legs = Constraints(steps.contacts, steps.feet, steps.lock, whole=False)
    return context.solver.solve(clip, steps.motion, legs, cycles.seam(clip)).motion


def match_set(motion: Motion, settings: MatchSet, context: Context) -> Edit:
    match = parsed(settings.match)
    if match.start and (match.throughout or len(motion) < 2):
        return Edit(with_offsets(motion, {0: _target(motion, 0, match.start, False)}, {0: np.ones(len(motion))}))
    if len(motion) < 2:
        return Edit(motion)
    performance = Performance.of(motion)
    timed = _on_clock(performance.clip, match.clock)
    clip = _at_speed(timed.motion, match, context)
    poses = {0: match.start, -1: match.start if performance.seam == "leads_on" else match.end}
    targets = {end: _target(clip, end, pose, not match.is_cycle) for end, pose in poses.items() if pose}
    result = eased_into(_with_root_towards(clip, targets), targets, match.is_cycle) if targets else clip
    result = _with_props_clear(clip, result, targets, context) if targets else result
    return Edit(motion) if result is performance.clip else performance.restored(replace(timed, motion=result))
