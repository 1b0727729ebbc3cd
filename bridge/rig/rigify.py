"""Reading a generated Rigify human as a plain body, so that effects see what the viewer sees."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.anatomy import body_parts
from ...core.clip.motion import Motion, Setup, unit_scales
from ...core.clip.skeleton import Limb, Roles, Skeleton
from ...core.maths import leaps, quat
from ...core.maths.rigid import Rigid
from ...core.maths.vectors import Array, Y
from ..data import current, keys, paths, switches
from ..data.tracks import Track, track_of
from . import evaluation

LEG = ("thigh", "shin", "foot")
ARM = ("upper_arm", "forearm", "hand")
_SWITCHES = ("IK_FK", "FK_limb_follow", "IK_parent", "pole_vector", "pole_parent")
_SWITCH_OWNERS = ("torso", *(f"{limb[0]}_parent.{side}" for limb in (LEG, ARM) for side in "LR"))
_PARTS = {
    "arm": r"shoulder|arm|hand|palm|thumb|^f_",
    "leg": r"thigh|shin|foot|toe|heel",
    "hips": r"^(root|torso|hips)$",
    "spine": r"spine|chest|breast",
}


@dataclass(frozen=True)
class RigifyLayout:
    parents: dict[str, str]  # the bones that stand for the body, parents first. "" is the object
    spine: tuple[str, ...]  # the endings that DEF-spine and spine_fk share, from the pelvis up
    needed: tuple[str, ...]  # those, the controls, and whatever the controls hang from


def controls_of(limb: tuple[str, ...], side: str) -> list[str]:
    """The three FK controls, then the upper IK control, the end's IK control and the pole."""
    upper, _, end = limb
    return [
        *(f"{bone}_fk.{side}" for bone in limb),
        f"{upper}_ik.{side}",
        f"{end}_ik.{side}",
        f"{upper}_ik_target.{side}",
    ]


def toe_controls(rig: Object, side: str) -> list[str]:
    """One for FK and one for IK, or one for both, as the rig was generated."""
    bones = current.pose_bones(rig)
    return [name for name in (f"toe_fk.{side}", f"toe_ik.{side}", f"toe.{side}") if name in bones]


def possible_parents(bone: Any) -> dict[str, str]:
    """The bones that a parent switch can be set to, by the data path of each one's weight."""
    return {
        f"{constraint.path_from_id()}.targets[{number}].weight": target.subtarget
        for constraint in bone.constraints
        if constraint.type == "ARMATURE"
        for number, target in enumerate(constraint.targets)
        if target.target == bone.id_data and target.subtarget in bone.id_data.pose.bones
    }


def _body_parents(spine: tuple[str, ...], with_root: bool) -> dict[str, str]:
    trunk = [f"DEF-spine{ending}" for ending in spine]
    pelvis, chest = trunk[0], trunk[-1]
    chains = [["", *["root"] * with_root, *trunk, "neck", "head"]]
    for side in "LR":
        leg = [f"ORG-{bone}.{side}" for bone in (*LEG, "toe")]
        arm = [f"ORG-{bone}.{side}" for bone in ("shoulder", *ARM)]
        chains += [[pelvis, *leg], [chest, *arm]]
    return {child: parent for chain in chains for parent, child in pairwise(chain)}


def _posing_bones(rig: Object, spine: tuple[str, ...]) -> list[str]:
    """The controls, and the targets that the limbs' IK reaches for."""
    names = ["torso", *(f"spine_fk{ending}" for ending in spine)]
    for side in "LR":
        names += [f"shoulder.{side}", *controls_of(LEG, side), *controls_of(ARM, side)]
        names += [f"MCH-{limb[0]}_ik_target.{side}" for limb in (LEG, ARM)]
        names += toe_controls(rig, side)
    return names


def _with_ancestors(rig: Object, names: list[str]) -> tuple[str, ...]:
    """These bones and all that they hang from, by parent or by parent switch."""
    bones = current.pose_bones(rig)
    found: dict[str, None] = {}  # a set that keeps its order
    waiting = list(names)
    while waiting:
        name = waiting.pop()
        if name in found:
            continue
        found[name] = None
        bone = bones[name]
        if bone.parent:
            waiting.append(bone.parent.name)
        waiting += possible_parents(bone).values()
    return tuple(found)


def layout_of(rig: Object, with_root: bool = False) -> RigifyLayout | None:
    """None unless the rig is a generated Rigify human. Its root is the artist's, unless it is asked for."""
    bones = current.pose_bones(rig)
    if "spine_fk" not in bones or "torso" not in bones:
        return None
    names = bones.keys()
    spine_controls = [name for name in names if re.fullmatch(r"spine_fk(\.\d+)?", name)]
    spine = tuple(sorted(name.removeprefix("spine_fk") for name in spine_controls))
    parents = _body_parents(spine, with_root and "root" in bones)
    used = [*parents, *_posing_bones(rig, spine)]
    switches = [f"{limb[0]}_parent.{side}" for limb in (LEG, ARM) for side in "LR"]
    if not all(name in bones for name in used + switches) or not bones["ORG-thigh.L"].constraints:
        return None
    return RigifyLayout(parents, spine, _with_ancestors(rig, used))


def has_uneven_switches(rig: Object, track: Track) -> bool:
    """Whether a left limb and its right one may differ in IK or FK, or in another of their switches."""
    bones = current.pose_bones(rig)

    def state(bone: Any, name: str) -> list[Any]:
        curve = track.find_curve(bone.path_from_id() + paths.of_property(name))
        return [key.co[:] for key in curve.keyframe_points] if curve else [bone.get(name)]

    pairs = [[bones[f"{limb[0]}_parent.{side}"] for side in "LR"] for limb in (LEG, ARM)]
    return any(state(left, name) != state(right, name) for left, right in pairs for name in _SWITCHES)


def throws_a_switch(rig: Object, track: Track) -> bool:
    """Whether the track switches a limb or the torso, so that the keys of their controls may leap."""
    owners = {paths.of_bone(name) for name in _SWITCH_OWNERS if name in current.pose_bones(rig)}
    return len(switches.thrown_at(curve for curve in track.curves if paths.owner_of(curve.data_path) in owners)) > 0


def part_of(bone: str) -> str:
    """The smallest body part that a control moves."""
    part = next((part for part, pattern in _PARTS.items() if re.search(pattern, bone)), "head")
    if part not in ("arm", "leg"):
        return part
    side = "right" if ".R" in bone else "left"
    return f"{side}_{part}"


def controls_in(rig: Object, part: str) -> list[str]:
    smallest_parts = body_parts.smallest(part)
    return [bone.name for bone in current.bones(rig) if part_of(bone.name) in smallest_parts]


def rest_of(rig: Object, name: str, scale: float) -> Rigid:
    matrix = np.array(current.bones(rig)[name].matrix_local) if name else np.eye(4)
    return Rigid(scale * matrix[:3, 3], quat.from_matrix(matrix[:3, :3]))


@dataclass(frozen=True, eq=False)
class Evaluated:
    """Bones as Blender evaluated them, in the world and in Blender's unit."""

    layout: RigifyLayout
    world: dict[str, Rigid]  # "" is the object
    sizes: dict[str, Array]  # each one's scale in the object, (frames, 3)
    switches: dict[str, Array]  # the properties and the weights of parents, by data path, (frames,)
    thrown_at: Array  # the frames at which a switch takes a new value at once


def _switch_paths(rig: Object, layout: RigifyLayout) -> list[str]:
    bones = current.pose_bones(rig)
    found = [
        paths.of_bone(owner) + paths.of_property(name)
        for owner in _SWITCH_OWNERS
        for name in ("IK_FK", "FK_limb_follow", "pole_vector", "neck_follow", "head_follow")
        if name in bones[owner]
    ]
    return found + [path for name in layout.needed for path in possible_parents(bones[name])]


def _thrown_at(rig: Object, frames: Array, values: Array) -> Array:
    """A switch that a driver or a strip throws has no key that says when, and counts from the sample that shows it."""
    track = track_of(rig.animation_data)
    keyed = switches.thrown_at(track.curves if track else ())
    unexplained = (np.abs(np.diff(values, axis=0)) >= 1).any(axis=1) & (np.diff(leaps.side_of(keyed, frames)) == 0)
    return np.union1d(keyed[(keyed > frames[0]) & (keyed < frames[-1] + keys.SAME_FRAME)], frames[1:][unexplained])


def evaluate(rig: Object, layout: RigifyLayout, frames: Array) -> Evaluated:
    switch_paths = _switch_paths(rig, layout)
    placed, poses, values = evaluation.matrices_and_values(rig, frames, layout.needed, switch_paths)
    matrices = np.concatenate([placed[:, None], placed[:, None] @ poses], axis=1)
    rotations, _ = quat.decompose(matrices[..., :3, :3])
    rotations = quat.continuous(rotations)
    world = {name: Rigid(matrices[:, i, :3, 3], rotations[:, i]) for i, name in enumerate(("", *layout.needed))}
    axis_lengths = np.linalg.norm(poses, axis=2)[..., :3]
    sizes = {name: axis_lengths[:, i] for i, name in enumerate(layout.needed)}
    by_path = dict(zip(switch_paths, values.T, strict=True))
    return Evaluated(layout, world, sizes, by_path, _thrown_at(rig, frames, values))


def _skeleton(rig: Object, evaluated: Evaluated, scale: float) -> Skeleton:
    parents = evaluated.layout.parents
    names = ("", *parents)
    placed = evaluated.world[""]
    rests = [Rigid(placed.position[0], placed.rotation[0])]
    lengths = [0.0]
    for name, parent in parents.items():
        rests.append(rest_of(rig, parent, scale).inverse() @ rest_of(rig, name, scale))
        lengths.append(scale * current.bones(rig)[name].length)

    def limb(bones: tuple[str, ...], side: str) -> Limb:
        return Limb(*(names.index(f"ORG-{bone}.{side}") for bone in bones))

    legs = tuple(limb((*LEG, "toe"), side) for side in "LR")
    arms = tuple(limb(ARM, side) for side in "LR")
    hips, chest = (names.index(f"DEF-spine{evaluated.layout.spine[end]}") for end in (0, -1))
    return Skeleton(
        names,
        (-1, *(names.index(parent) for parent in parents.values())),
        rest_rotations=np.array([rest.rotation for rest in rests]),
        rest_translations=np.array([rest.position for rest in rests]),
        tips=np.array(lengths)[:, None] * Y,
        roles=Roles(hips, chest, names.index("head"), legs, arms),
        fixed_build=True,
    )


def as_motion(rig: Object, evaluated: Evaluated, scale: float, rate: float, setup: Setup) -> Motion:
    """`scale` is the object's."""
    skeleton = _skeleton(rig, evaluated, scale)
    world = evaluated.world
    local = [world[""]]
    for name, parent in evaluated.layout.parents.items():
        local.append(world[parent].inverse() @ world[name])
    rotations = np.stack([joint.rotation for joint in local], axis=1)
    translations = np.stack([joint.position for joint in local], axis=1)
    scales = unit_scales(len(rotations), len(skeleton))
    return Motion(skeleton, rate, quat.continuous(rotations), translations, scales, setup)
