"""Pinned characters, and how far Blender shows a part from where it belongs."""

from functools import cache

import bpy
import numpy as np

from motion_style import api
from motion_style.bridge.history import records

from . import acts, clips, rigify, scenes


@cache
def at_a_counter():
    """It waves its right hand and sways, with the left in front of its waist."""
    return clips.styled(acts.sample("wave").take(slice(0, 46)), Forearm_L=[0, 0, -55])


RIGS = {
    "plain": scenes.rig_for,
    "rigify ik": rigify.human,
    "rigify fk": lambda motion: rigify.human(motion, fk=True),
}


def character(kind="plain", motion=None):
    rig = RIGS[kind](motion or at_a_counter())
    bpy.context.view_layer.objects.active = rig
    return rig


def hand(rig, side="L"):
    return f"DEF-hand.{side}" if "torso" in rig.pose.bones else f"Hand.{side}"


def empty(name, location):
    obj = bpy.data.objects.new(name, None)
    bpy.context.scene.collection.objects.link(obj)
    obj.location = location
    bpy.context.view_layer.update()
    return obj


def gliding(obj, by, frames=(1, 46)):
    obj.keyframe_insert("location", frame=frames[0])
    obj.location = np.add(obj.location, by)
    obj.keyframe_insert("location", frame=frames[1])
    return obj


def frames_of(rig, start=None, end=None):
    """The whole frames that now show these seconds of the original, or else all of the action."""
    first, last = scenes.track(rig).key_range()
    if start is not None:
        time_map = records.record_of(scenes.track(rig)).time_map or (lambda seconds: seconds)
        first, last = first + 30 * time_map(np.array([start, end]))
    return np.arange(np.ceil(first - 1e-3), np.floor(last + 1e-3) + 1)


def seen_from(rig, bone, frames, obj=None, obj_bone=None):
    """The bone's head along the axes of the world, an object or one of its bones, in metres, (frames, 3)."""
    found = []
    for frame in frames:
        scenes.go_to(frame)
        head = rig.matrix_world @ rig.pose.bones[bone].head
        if obj:
            matrix = obj.matrix_world @ obj.pose.bones[obj_bone].matrix if obj_bone else obj.matrix_world
            head = matrix.to_quaternion().inverted() @ (head - matrix.translation)
        found.append(head)
    return np.array(found)


def off(path, place=None):
    """The furthest that a path gets from a place, or else from its start."""
    return np.linalg.norm(path - (path[0] if place is None else place), axis=1).max()


def under_each_preset(rig, names=()):
    """The notes of each preset, while it is the last step."""
    for name in names or api.preset_names():
        count = len(api.steps(rig)["steps"])
        yield name, api.apply_preset(name, rig).notes
        while len(api.steps(rig)["steps"]) > count:
            api.remove_step(len(api.steps(rig)["steps"]) - 1, rig)


def with_ik(rig, bone, target, chain=2, subtarget=""):
    constraint = rig.pose.bones[bone].constraints.new("IK")
    constraint.target, constraint.subtarget, constraint.chain_count = target, subtarget, chain
    return constraint
