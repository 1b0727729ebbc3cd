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
from ...core.maths import rotations
from ...core.maths.rigid import Rigid
from ...core.maths.vectors import Array, Y
from ..data import current
from . import evaluation

LEG, ARM = ("thigh", "shin", "foot"), ("upper_arm", "forearm", "hand")
_PARTS = {
    "arm": r"shoulder|arm|hand|palm|thumb|^f_",
    "leg": r"thigh|shin|foot|toe|heel",
    "hips": r"^(root|torso|hips)$",
    "spine": r"spine|chest|breast",
}


@dataclass(frozen=True)
class Layout:
    parents: dict[str, str]  # the bones that stand for the body, parents first. "" is the object
    spine: tuple[str, ...]  # the endings that DEF-spine and spine_fk share, from the pelvis up
    needed: tuple[str, ...]  # those, the controls, and whatever the controls hang from


def controls_of(limb: tuple[str, ...], side: str) -> list[str]:
    upper, _, end = limb
    return [
        *(f"{bone}_fk.{side}" for bone in limb),
        f"{upper}_ik.{side}",
        f"{end}_ik.{side}",
        f"{upper}_ik_target.{side}",
    ]


def switched_parent(bone: Any) -> str | None:
    """The bone that a parent switch is set to."""
    targets = [
        target for constraint in bone.constraints if constraint.type == "ARMATURE" for target in constraint.targets
    ]
    return next((target.subtarget for target in targets if target.weight > 0.5 and target.target == bone.id_data), None)


def layout_of(rig: Object) -> Layout | None:
    bones = current.pose_bones(rig)
    if "spine_fk" not in bones or "torso" not in bones:
        return None
    names = bones.keys()
    spine = tuple(sorted(name.removeprefix("spine_fk") for name in names if re.fullmatch(r"spine_fk(\.\d+)?", name)))
    trunk = ["", *(f"DEF-spine{ending}" for ending in spine)]
    chains, used = [[*trunk, "neck", "head"]], ["torso", *(f"spine_fk{ending}" for ending in spine)]
    for side in "LR":
        chains += [[trunk[1], *(f"ORG-{bone}.{side}" for bone in (*LEG, "toe"))]]
        chains += [[trunk[-1], *(f"ORG-{bone}.{side}" for bone in ("shoulder", *ARM))]]
        used += [f"shoulder.{side}", *controls_of(LEG, side), *controls_of(ARM, side)]
        used += [f"MCH-{limb[0]}_ik_target.{side}" for limb in (LEG, ARM)]
        used += [name for name in (f"toe_fk.{side}", f"toe_ik.{side}", f"toe.{side}") if name in bones]
    parents = {child: parent for chain in chains for parent, child in pairwise(chain)}
    switches = [f"{limb[0]}_parent.{side}" for limb in (LEG, ARM) for side in "LR"]
    if not all(name in bones for name in (*parents, *used, *switches)) or not bones["ORG-thigh.L"].constraints:
        return None
    needed, waiting = dict[str, None](), [*parents, *used]
    while waiting:
        if (name := waiting.pop()) not in needed:
            needed[name], bone = None, bones[name]
            waiting += filter(None, (bone.parent and bone.parent.name, switched_parent(bone)))
    return Layout(parents, spine, tuple(needed))


def part_of(bone: str) -> str:
    """The smallest body part that a control moves."""
    part = next((part for part, pattern in _PARTS.items() if re.search(pattern, bone)), "head")
    return ("right_" if ".R" in bone else "left_") + part if part in ("arm", "leg") else part


def controls_in(rig: Object, part: str) -> list[str]:
    return [name for name in (bone.name for bone in current.bones(rig)) if part_of(name) in body_parts.smallest(part)]


def rest_of(rig: Object, name: str, scale: float) -> Rigid:
    matrix = np.array(current.bones(rig)[name].matrix_local) if name else np.eye(4)
    return Rigid(scale * matrix[:3, 3], rotations.from_matrix(matrix[:3, :3]))


@dataclass(frozen=True, eq=False)
class Evaluated:
    """Bones as Blender evaluated them, in the world and in Blender's unit."""

    layout: Layout
    world: dict[str, Rigid]  # "" is the object
    sizes: dict[str, Array]  # each one's scale in the object, (frames, 3)


def evaluate(rig: Object, layout: Layout, frames: Array) -> Evaluated:
    placed, poses = evaluation.matrices(rig, frames, layout.needed)
    matrices = np.concatenate([placed[:, None], placed[:, None] @ poses], axis=1)
    turns = rotations.continuous(rotations.decompose(matrices[..., :3, :3])[0])
    return Evaluated(
        layout,
        {name: Rigid(matrices[:, i, :3, 3], turns[:, i]) for i, name in enumerate(("", *layout.needed))},
        dict(zip(layout.needed, np.linalg.norm(poses, axis=2)[..., :3].swapaxes(0, 1), strict=True)),
    )


def as_motion(rig: Object, evaluated: Evaluated, scale: float, rate: float, setup: Setup) -> Motion:
    """`scale` is the object's."""
    parents, world = evaluated.layout.parents, evaluated.world
    names = ("", *parents)
    local = [world[""], *(world[parent].inverse() @ world[name] for name, parent in parents.items())]
    rests = [Rigid(world[""].position[0], world[""].rotation[0])]
    rests += [rest_of(rig, parent, scale).inverse() @ rest_of(rig, name, scale) for name, parent in parents.items()]
    legs, arms = (
        tuple(Limb(*(names.index(f"ORG-{bone}.{side}") for bone in limb)) for side in "LR")
        for limb in ((*LEG, "toe"), ARM)
    )
    skeleton = Skeleton(
        names,
        (-1, *map(names.index, parents.values())),
        np.array([rest.rotation for rest in rests]),
        np.array([rest.position for rest in rests]),
        np.array([0, *(scale * current.bones(rig)[name].length for name in parents)])[:, None] * Y,
        Roles(1, len(evaluated.layout.spine), names.index("head"), legs, arms),
        fixed_build=True,
    )
    turns, offsets = (
        np.stack(values, axis=1) for values in zip(*((each.rotation, each.position) for each in local), strict=True)
    )
    return Motion(skeleton, rate, rotations.continuous(turns), offsets, unit_scales(len(turns), len(names)), setup)
