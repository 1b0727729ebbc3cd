"""Any humanoid clip as a VRM animation: a T-pose with unrotated joints, facing +Z, and a map of its bones."""

from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from ...anatomy import joint_map
from ...anatomy.hand.digits import Hand, hands
from ...anatomy.retargeting import neutral_rotations
from ...anatomy.standard_pose import t_pose
from ...clip.kinematics import orientations, positions
from ...clip.motion import Motion
from ...clip.skeleton import SIDES
from ...errors import MotionError
from ...maths import quat
from ...maths.vectors import Array, X, length
from ...notes import Note
from ..axes import y_up
from . import container, packing, vrm
from .accessors import Accessors

_FINGERS = ("Index", "Middle", "Ring", "Little")
_VISIBLE_TURN = np.radians(2)
_Bones = dict[str, tuple[int, str | None]]  # a VRM bone's joint and its parent's name. Parents come first


def _chain(names: list[str], joints: list[int], parent: str) -> _Bones:
    """As many links as there are joints for."""
    return dict(zip(names, zip(joints, [parent, *names], strict=False), strict=False))


def _fingers(side: str, hand: Hand) -> _Bones:
    bones: _Bones = {}
    for finger in hand.fingers:
        names = [side + _FINGERS[round(finger.place)] + part for part in ("Proximal", "Intermediate", "Distal")]
        bones |= _chain(names, finger.joints, f"{side}Hand")
    if hand.thumb:
        names = [f"{side}Thumb{part}" for part in ("Metacarpal", "Proximal", "Distal")]
        bones |= _chain(names, hand.thumb.joints, f"{side}Hand")
    return bones


def _bones(motion: Motion) -> _Bones:
    skeleton = motion.skeleton
    roles = skeleton.humanoid("A .vrma file")
    if roles.head is None or not roles.arms:
        raise MotionError("A .vrma file needs a head and two arms. Name them with --role, or end the output in .glb.")
    spine = skeleton.spine() or [roles.chest]
    spine = [spine[0], spine[len(spine) // 2], spine[-1]] if len(spine) > 3 else spine
    bones: _Bones = {"hips": (skeleton.fork(roles.legs), None)}
    bones |= _chain(["spine", "chest", "upperChest"], spine, "hips")
    chest = list(bones)[-1]
    neck = skeleton.between(roles.chest, roles.head)[:-1][:1]
    bones |= _chain(["neck", "head"][1 - len(neck) :], [*neck, roles.head], chest)
    bones |= {f"{side}Eye": (joint, "head") for side, joint in joint_map.eyes(skeleton).items()}
    for side, leg, arm, hand in zip(SIDES, roles.legs, roles.arms, hands(motion), strict=True):
        toe = [] if leg.toe is None else [leg.toe]
        bones |= _chain([side + part for part in ("UpperLeg", "LowerLeg", "Foot", "Toes")], leg.joints + toe, "hips")
        collar = [joint for joint in [skeleton.collarbone(arm)] if joint is not None]
        names = [side + part for part in ("Shoulder", "UpperArm", "LowerArm", "Hand")]
        bones |= _chain(names[1 - len(collar) :], collar + arm.joints, chest) | _fingers(side, hand)
    return bones


def _vrm_t_pose(motion: Motion) -> tuple[Array, Array]:
    """World rotations, (joints, 4), and places with Y up, (joints, 3). Its fingers are straight."""
    pose, rotations = t_pose(motion), neutral_rotations(motion)
    points = np.array(pose.positions)
    for hand, outwards in zip(hands(motion), (X, -X), strict=True):
        for finger in hand.fingers:
            swing = quat.IDENTITY
            for joint, child in zip_longest(finger.joints, finger.joints[1:]):
                if child is not None:  # the last bone goes on as the one before it
                    bone = quat.rotate(rotations[joint], pose.local(joint, pose.positions[child]) * pose.scales[joint])
                    swing, points[child] = quat.between(bone, outwards), points[joint] + length(bone) * outwards
                rotations[joint] = quat.multiply(swing, rotations[joint])
    return rotations, y_up(points)


def _left_out(motion: Motion, bones: _Bones) -> list[Note]:
    """Of the bones that move, those that carry a mapped one show in that."""
    skeleton = motion.skeleton
    shown = {above for joint, _ in bones.values() for above in skeleton.lineage(joint)}
    turning = quat.angle(motion.rotations, motion.rotations[:1]).max(axis=0) > _VISIBLE_TURN
    names = [skeleton.names[joint] for joint in skeleton.bones() if turning[joint] and joint not in shown]
    notes = [Note.warning(f"A .vrma has no place for {len(names)} bone(s), such as '{name}'.") for name in names[:1]]
    if np.ptp(motion.scales, axis=0).max() > 0.02:
        notes.append(Note.warning("A .vrma cannot scale its bones, so their stretch was left out."))
    return notes


def write_vrma(path: Path, motion: Motion) -> list[Note]:
    clip, bones = motion.performance(), _bones(motion)
    number = {name: place for place, name in enumerate(bones)}
    neutral, rest = _vrm_t_pose(motion)
    turns = quat.difference(orientations(clip), neutral)
    nodes: list[dict[str, Any]] = [{"name": name} for name in bones]
    humanoid = {"humanBones": {name: {"node": node} for name, node in number.items()}}
    animation: dict[str, Any] = {"name": path.stem, "channels": [], "samplers": []}
    document = {
        "asset": {"version": "2.0", "generator": "Motion Style"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": nodes,
        "animations": [animation],
        "extensionsUsed": [vrm.ANIMATION],
        "extensions": {vrm.ANIMATION: {"specVersion": "1.0", "humanoid": humanoid}},
    }
    arrays = Accessors(document, [])
    times = arrays.add(clip.times[:, None], with_bounds=True)

    def key(node: int, part: str, values: Any) -> None:
        animation["channels"].append({"sampler": len(animation["samplers"]), "target": {"node": node, "path": part}})
        animation["samplers"].append({"input": times, "output": arrays.add(values)})

    for node, (joint, parent) in enumerate(bones.values()):
        offset, turn = rest[joint], turns[:, joint]
        if parent:
            nodes[number[parent]].setdefault("children", []).append(node)
            offset, turn = offset - rest[bones[parent][0]], quat.relative(turns[:, bones[parent][0]], turn)
        else:
            key(node, "translation", y_up(positions(clip, [joint])[:, 0] - motion.pivot))
        nodes[node]["translation"] = offset.tolist()
        turn = quat.continuous(quat.normalized(turn))
        key(node, "rotation", np.column_stack([y_up(turn[:, 1:]), turn[:, 0]]))
    container.write(path, document, packing.packed(arrays, set(), set()), False, path.parent)
    return _left_out(clip, bones)
