"""Asking Blender where bones are, frame by frame. It is slow, and only for rigs whose channels do not tell."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Depsgraph, Object

from ...core.maths.vectors import Array
from ..data import current
from . import characters


@contextmanager
def _without_skinning(rig: Object) -> Iterator[None]:
    """Deforming a dense mesh costs several times as much as posing its rig."""
    bound = {getattr(c, "target", None) for bone in current.pose_bones(rig) for c in bone.constraints}
    modifiers = [
        m
        for skin in characters.skins(rig)
        if not skin.library and skin not in bound
        for m in skin.modifiers
        if m.show_viewport
    ]
    for modifier in modifiers:
        modifier.show_viewport = False
    try:
        yield
    finally:
        for modifier in modifiers:
            modifier.show_viewport = True


@contextmanager
def _posed(rig: Object) -> Iterator[None]:
    armature: Any = rig.data
    if armature.pose_position == "POSE":
        yield
        return
    armature.pose_position = "POSE"
    try:
        yield
    finally:
        armature.pose_position = "REST"


@contextmanager
def playing(rig: Object) -> Iterator[Callable[[float], Depsgraph]]:
    """Gives a function that evaluates the scene at a frame. Afterwards the scene is on the frame that it showed."""
    scene = current.scene()

    def graph_at(frame: float) -> Depsgraph:
        scene.frame_set(int(frame // 1), subframe=float(frame % 1))
        return bpy.context.evaluated_depsgraph_get()

    shown = scene.frame_current, scene.frame_subframe
    try:
        with _without_skinning(rig), _posed(rig):
            yield graph_at
    finally:
        scene.frame_set(shown[0], subframe=shown[1])


def matrices(rig: Object, frames: Array, names: Sequence[str]) -> tuple[Array, Array]:
    """The object in the world, (frames, 4, 4), and these bones in the object, (frames, bones, 4, 4)."""
    return matrices_and_values(rig, frames, names, ())[:2]


def matrices_and_values(
    rig: Object, frames: Array, names: Sequence[str], paths: Sequence[str]
) -> tuple[Array, Array, Array]:
    """The `matrices`, and the rig's numbers at these data paths, (frames, paths)."""
    values = np.empty((len(frames), len(paths)))
    order = {bone.name: i for i, bone in enumerate(current.pose_bones(rig))}
    wanted, everything = [order[name] for name in names], np.empty((len(order), 4, 4), np.float32)
    world, poses = np.empty((len(frames), 4, 4)), np.empty((len(frames), len(names), 4, 4), np.float32)
    with playing(rig) as graph_at:
        for i, frame in enumerate(frames):
            evaluated = rig.evaluated_get(graph_at(frame))
            current.pose_bones(evaluated).foreach_get("matrix", everything.ravel())
            world[i], poses[i] = evaluated.matrix_world, everything[wanted]
            values[i] = [rig.path_resolve(path) for path in paths]
    return world, poses.swapaxes(-1, -2), values


def deforming(rig: Object, frames: Array) -> Array:
    """The deforming bones in the world, (frames, bones, 4, 4), to tell whether an edit shows."""
    bones = current.bones(rig)
    world, poses = matrices(rig, frames, [bone.name for bone in bones if bone.use_deform] or bones.keys())
    return np.asarray(world[:, None] @ poses)
