"""Keeping separate props at their size while the character that holds them changes its own.

The factor goes into the delta transform of the object on the hand, so its own transform stays the artist's.
"""

from typing import Any, TypeAlias

import bpy
import numpy as np
from bpy.types import Object

from ...core.anatomy.hand.props import placed, prop_growth, props_of
from ...core.clip.kinematics import positions
from ...core.clip.motion import Motion
from ...core.maths.vectors import Array, length
from ...core.notes import Note
from ..data import current, stored
from ..rig import characters, placement

_ENTRY = "enlarged"
Saved: TypeAlias = dict[Object, tuple[tuple[float, ...], tuple[float, ...], Any]]


def _enlarged(rig: Object) -> list[Object]:
    return [obj for obj in (*characters.parts(rig), *placement.constrained_to(rig)) if stored.get(obj, _ENTRY)]


def _carrier(obj: Object, rig: Object) -> Object:
    """The object that is enlarged for a mesh: the one that hangs from the bone, or the mesh if it is skinned."""
    return placement.top(obj, rig) if placement.bone_above(obj, rig) else obj


def growth_of(obj: Object, rig: Object) -> float:
    return _factor_of(_carrier(obj, rig))


def _factor_of(top: Object) -> float:
    return float(stored.get(top, _ENTRY, {}).get("factor", 1.0))


def _set_deltas(top: Object, scale: Any, location: Any, entry: Any) -> None:
    attached = stored.get(top, "attached")  # which must not take this for a move by the artist
    is_as_attached = attached and list(attached["basis"]) == np.array(top.matrix_basis).ravel().tolist()
    top.delta_scale, top.delta_location = scale, location
    stored.put(top, _ENTRY, entry)
    if is_as_attached:
        stored.put(top, "attached", attached | {"basis": np.array(top.matrix_basis).ravel().tolist()})


def _set_factor(top: Object, factor: float, pivot: Array | None = None) -> None:
    """`pivot` is in the object's own space. One that was used before stays."""
    if abs((ratio := factor / _factor_of(top)) - 1) < 1e-6:
        return
    first = {"scale": top.delta_scale[:], "location": top.delta_location[:]}
    entry = stored.get(top, _ENTRY) or first | {"pivot": np.asarray(pivot).tolist()}
    scale = ratio * np.array(top.delta_scale)
    location = np.array(top.delta_location) + (1 - ratio) * np.array(top.matrix_basis.to_3x3()) @ entry["pivot"]
    if factor == 1 and np.allclose([*scale, *location], [*entry["scale"], *entry["location"]], atol=1e-4):
        scale, location = entry["scale"], entry["location"]
    _set_deltas(top, scale, location, None if factor == 1 else entry | {"factor": factor})


def restore(rig: Object) -> None:
    for top in _enlarged(rig):
        _set_factor(top, 1.0)


def forget(rig: Object) -> None:
    """The size that they have becomes their own."""
    for top in _enlarged(rig):
        stored.put(top, _ENTRY, None)


def _units_in_a_metre(rig: Object, motion: Motion) -> float:
    """Of the armature, by an upper arm."""
    arm, rest = motion.skeleton.humanoid("Props").arms[0], motion.at_rest()
    shoulder, elbow = (current.bones(rig)[motion.skeleton.names[joint]].head_local for joint in arm.joints[:2])
    return float((elbow - shoulder).length / length(np.diff(positions(rest, arm.joints[:2])[0], axis=0))[0])


def show(rig: Object, motion: Motion) -> None:
    """Give the props the size against the hands that they have in this result. The rig has its build already."""
    restore(rig)
    for prop in props_of(motion) if motion.scaling.props else ():
        if not (prop.is_separate and (obj := bpy.data.objects.get(prop.name))):
            continue
        if (top := _carrier(obj, rig)).library:
            continue
        held = placed(motion, prop)
        bone = np.array(current.bones(rig)[motion.skeleton.names[held.joint]].matrix_local)
        grip = bone @ np.append(held.grip * _units_in_a_metre(rig, motion), 1)
        # What is parented or skinned has grown with the hand's skin, and what is constrained has not.
        factor = motion.scaling.props if top in placement.constrained_to(rig) else prop_growth(motion)
        _set_factor(top, factor, (np.linalg.pinv(placement.at_rest_in(top, rig)) @ grip)[:3])


def undoing(obj: Object, rig: Object) -> Array:
    """The map, (4, 4) in a mesh's own space, that takes it back to the size that it has with the hand."""
    top, shrink = _carrier(obj, rig), np.eye(4)
    if entry := stored.get(top, _ENTRY):
        shrink[:3] = np.column_stack(
            [np.eye(3) / entry["factor"], (1 - 1 / entry["factor"]) * np.array(entry["pivot"])]
        )
        below = placement.below_top(obj, top)
        return np.asarray(np.linalg.pinv(below) @ shrink @ below)
    return shrink


def saved(rig: Object) -> Saved:
    return {top: (top.delta_scale[:], top.delta_location[:], stored.get(top, _ENTRY)) for top in _enlarged(rig)}


def put_back(rig: Object, state: Saved) -> None:
    restore(rig)
    for top, own in state.items():
        _set_deltas(top, *own)


def not_kept(rig: Object, motion: Motion) -> list[Note]:
    """A warning for each thing that another kind of constraint has in a hand."""
    skeleton = motion.skeleton
    arms = skeleton.roles.arms if skeleton.roles and motion.scaling.props else ()
    hands = {skeleton.names[joint] for arm in arms for joint in skeleton.subtree(arm.end)}
    objects: Any = bpy.data.objects if hands else ()
    return [
        Note.warning(f"'{obj.name}' does not keep its size or place. Parent it to the bone, or use Child Of.")
        for obj in objects
        for own in obj.constraints
        if own.type in ("COPY_TRANSFORMS", "ARMATURE") and obj.type != "ARMATURE"
        if any(link.target == rig and link.subtarget in hands for link in getattr(own, "targets", [own]))
    ]
