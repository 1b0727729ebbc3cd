"""Showing the steps of a replay the character's tilt and proportions, and its switches, as they first saw them."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object
from mathutils import Matrix, Quaternion, Vector

from ....core.maths import quat
from ....core.maths.vectors import Array, Z
from ....core.recipes import seen
from ....core.recipes.seen import ObjectAxes, Pose, RigAxes, Switches
from ....core.recipes.step import Step
from ...convert import reading
from ...data import current, paths
from ...history import object_scale
from ...history.history import History
from ...io import stands
from ...rig import characters, suspending
from ...rig.binding import rotation_property
from ...rig.suspending import Additions
from . import curve_settings

_SAME_POSE = 1e-5


class Unseen(NamedTuple):
    """What the rig has got since a step, and how what has changed was then."""

    additions: Additions
    rig_axes: RigAxes | None = None
    switches: Switches = ()
    roots: Pose = ()


NOTHING = Unseen(Additions())


def _holder(rig: Object, bone: str) -> Any:
    return current.pose_bones(rig).get(bone, {}) if bone else rig


def _value(rig: Object, bone: str, name: str) -> float | None:
    value = _holder(rig, bone).get(name)
    return value if isinstance(value, int | float) else None


def switches_of(history: History) -> Switches:
    """The rig's own properties that its drivers read, and that have no keys."""
    rig, found = history.rig, []
    drivers: Any = rig.animation_data.drivers if rig.animation_data else ()
    targets = (target for curve in drivers for variable in curve.driver.variables for target in variable.targets)
    for path in sorted({own.data_path for own in targets if own.id == rig and own.data_path.endswith('"]')}):
        bone, name = paths.name_in(paths.owner_of(path)), paths.name_in(path)
        if (value := _value(rig, bone, name)) is not None and not history.track.find_curve(path):
            found.append((bone, name, value))
    return tuple(found)


def _roots(history: History) -> Pose:
    """As `Seen.roots`, on the original."""
    keyed = {path for path, _ in history.original_of(history.track).by_address()}
    at_first = reading.unkeyed_at_first(history.rig, history.track)
    return tuple(
        (bone.name, name, tuple(at_first.get((bone.name, name)) or getattr(bone, name)))
        for bone in current.pose_bones(history.rig)
        for name in (() if bone.parent else (rotation_property(bone), "scale"))
        if paths.of_channel(bone.name, name) not in keyed
    )


def _rig_axes(history: History) -> RigAxes:
    rig, track = history.rig, history.track
    parent_turn, parent_scale = quat.decompose(stands.of_parent(rig)[:3, :3])
    _, turn, scale = stands.own_transform(rig, track)
    return RigAxes(
        ObjectAxes.of(quat.multiply(parent_turn, turn), parent_scale * scale), ObjectAxes.of(parent_turn, parent_scale)
    )


def noted(history: History, step: Step) -> Step:
    """What the step does not remember of these yet, it takes from the scene."""
    made = seen.by(step)
    if step.skipped or made.rig_axes:
        return step
    return seen.changed(
        step,
        rig_axes=_rig_axes(history),
        switches=made.switches or switches_of(history),
        roots=made.roots or _roots(history),
        repeats=made.repeats if made.release else bool(curve_settings.repeating(history)),
    )


def unseen_by(history: History, step: Step, now: Additions) -> Unseen:
    made, rig = seen.by(step), history.rig

    def differs(bone: str, name: str, value: float) -> bool:
        path = (paths.of_bone(bone) if bone else "") + paths.of_property(name)
        return (present := _value(rig, bone, name)) is not None and bool(
            present != value or history.track.find_curve(path)
        )

    stands_otherwise = made.rig_axes and not made.rig_axes.whole.is_like(_rig_axes(history).whole)
    switches = tuple(own for own in made.switches if differs(*own))
    posed = {own[:2]: own[2] for own in _roots(history)}
    roots = tuple(own for own in made.roots if not np.allclose(posed.get(own[:2], own[2]), own[2], atol=_SAME_POSE))
    return Unseen(suspending.added_since(now, made), made.rig_axes if stands_otherwise else None, switches, roots)


def set_unkeyed(rig: Object, unseen: Unseen) -> None:
    """Its switches and roots."""
    characters.set_pose(rig, list(unseen.roots))
    for bone, name, value in unseen.switches:
        holder = _holder(rig, bone)
        holder[name] = type(holder[name])(value)


def _levelling(turn: Array, as_made: ObjectAxes) -> Quaternion:
    """The shortest turn in the world that gives it the tilt that it had."""
    return Vector(quat.rotate(turn, np.array(as_made.up)).tolist()).rotation_difference(Z.tolist())


def _set(obj: Object, name: str, value: Any, undo: ExitStack) -> None:
    undo.callback(setattr, obj, name, getattr(obj, name).copy())
    setattr(obj, name, value)


def _level_parent(rig: Object, as_made: ObjectAxes, undo: ExitStack) -> None:
    frame = stands.of_parent(rig)
    turn, scale = quat.decompose(frame[:3, :3])
    if rig.parent is None or ObjectAxes.of(turn, scale).is_like(as_made):
        return
    wanted = frame.copy()
    sizes = np.cbrt(abs(scale.prod())) * np.array(as_made.proportions)
    wanted[:3, :3] = np.array(_levelling(turn, as_made).to_matrix()) @ quat.to_matrix(turn) * sizes
    within = rig.matrix_parent_inverse
    change = within @ Matrix((np.linalg.pinv(frame) @ wanted).tolist()) @ within.inverted_safe()
    for obj in (obj for obj in (rig, *characters.loose_parts(rig)) if obj.parent == rig.parent):
        _set(obj, "matrix_parent_inverse", change @ obj.matrix_parent_inverse, undo)


def _turn_shift(history: History, place: Vector, turn: Matrix) -> None:
    """Resizing may have moved the levelled object from this place, along axes that it no longer has."""
    if not any(history.track.find_curve("location", axis) for axis in range(3)):
        history.rig.location = place + turn @ (history.rig.location - place)


def _level_object(history: History, as_made: ObjectAxes, undo: ExitStack) -> None:
    """By its delta transform, which no step writes. An axis and angle has none, and loose parts would stay behind."""
    rig, now = history.rig, _rig_axes(history).whole
    if now.is_like(as_made) or characters.loose_parts(rig) or not all(now.proportions):
        return
    place, axes = rig.location.copy(), rig.matrix_basis.to_3x3()
    afterwards = undo.enter_context(ExitStack())
    _set(rig, "delta_scale", np.multiply(rig.delta_scale[:], as_made.proportions) / now.proportions, undo)
    above = Quaternion(quat.decompose(stands.of_parent(rig)[:3, :3])[0].tolist())
    whole = quat.multiply(np.array(above), stands.own_transform(rig, history.track)[1])
    back = above.inverted() @ _levelling(whole, as_made) @ above
    if (mode := rig.rotation_mode) == "QUATERNION":
        _set(rig, "delta_rotation_quaternion", back @ rig.delta_rotation_quaternion, undo)
    elif mode != "AXIS_ANGLE":
        delta: Any = rig.delta_rotation_euler.copy()
        delta.order = mode
        delta.rotate(back)
        _set(rig, "delta_rotation_euler", delta[:], undo)
    afterwards.callback(_turn_shift, history, place, axes @ rig.matrix_basis.to_3x3().inverted_safe())


@contextmanager
def without(history: History, unseen: Unseen) -> Iterator[None]:
    rig = history.rig
    with suspending.without(rig, unseen.additions), ExitStack() as undo:
        if unseen != Unseen(unseen.additions):
            switches = tuple((bone, name, _holder(rig, bone)[name]) for bone, name, _ in unseen.switches)
            roots = tuple(own for own in _roots(history) if own[:2] in {other[:2] for other in unseen.roots})
            undo.callback(characters.refresh, rig)
            undo.callback(set_unkeyed, rig, unseen._replace(switches=switches, roots=roots))
            set_unkeyed(rig, unseen)
            if unseen.rig_axes:
                undo.callback(object_scale.follow_turn, rig)
                _level_parent(rig, unseen.rig_axes.parent, undo)
                _level_object(history, unseen.rig_axes.whole, undo)
                object_scale.follow_turn(rig)
            characters.refresh(rig)
        yield


def stays_tilted(history: History, step: Step) -> bool:
    """Whether the step would see the object stand otherwise than it did, all the same."""
    with without(history, Unseen(Additions(), rig_axes := seen.by(step).rig_axes)):
        return bool(rig_axes and not rig_axes.whole.is_like(_rig_axes(history).whole))
