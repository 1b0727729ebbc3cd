"""Rigs for the Blender tests, and Blender's own evaluation of them."""

import bpy
import numpy as np
from mathutils import Matrix

from motion_style import api
from motion_style.bridge.convert import armatures
from motion_style.bridge.data.tracks import new_track, play, track_of

from . import clips

ops = bpy.ops.motion_style


def rig_for(motion=None, start=1, name="Rig"):
    """A bare armature that plays the clip."""
    motion = motion or clips.clip()
    rig, bones = armatures.build_rig(motion, name)
    armatures.add_action(rig, bones, motion, f"{name}Action", start)
    bpy.context.view_layer.update()
    return rig


def track(owner):
    return track_of(owner.animation_data)


def curve(owner, path, index=0):
    return next(c for c in track(owner).curves if (c.data_path, c.array_index) == (path, index))


def go_to(frame):
    bpy.context.scene.frame_set(int(frame // 1), subframe=float(frame % 1))


def heads(rig, frames, names=None):
    """World positions of the bones as Blender evaluates them, (frames, bones, 3)."""
    found = []
    for frame in frames:
        go_to(frame)
        found.append([rig.matrix_world @ rig.pose.bones[name].head for name in names or rig.pose.bones.keys()])
    return np.array(found)


def throughout(rig, count=23, names=None):
    """Positions at evenly spaced moments from the first key to the last."""
    return heads(rig, np.linspace(*track(rig).key_range(), count), names)


def skin_points(rig):
    graph = bpy.context.evaluated_depsgraph_get()
    meshes = [o for o in bpy.context.scene.objects if any(getattr(m, "object", None) == rig for m in o.modifiers)]
    return np.array([o.matrix_world @ v.co for o in meshes for v in o.evaluated_get(graph).data.vertices])


def snapshot(rig):
    """All that an edit could change, in a form that compares exactly."""
    action = rig.animation_data.action if rig.animation_data else None
    curves = {
        (c.data_path, c.array_index): (
            [(*k.co, *k.handle_left, *k.handle_right, k.interpolation, k.handle_left_type) for k in c.keyframe_points],
            (c.mute, c.lock, [m.mute for m in c.modifiers]),
        )
        for c in (track(rig).curves if track(rig) else ())
    }
    markers = [(m.name, m.frame) for m in action.pose_markers] if action else None
    blocks = sorted(block.name for kind in (bpy.data.actions, bpy.data.objects) for block in kind)
    own = action and (action.name, action.frame_range[:], list(action.keys()))
    return repr((sorted(curves.items()), markers, own, rig.scale[:], rig.location[:], list(rig.keys()), blocks))


def rekey(rig, change, start=1):
    """Key the rig afresh to look as it did, after `change(rig)` has altered its build.

    `change` may return a function of the frame's world matrices that places the object and added bones.
    """
    names = rig.pose.bones.keys()
    first, last = map(round, track(rig).key_range())
    poses = []
    for frame in range(first, last + 1):
        go_to(frame)
        poses.append({name: rig.matrix_world @ rig.pose.bones[name].matrix for name in names})
    bpy.data.actions.remove(rig.animation_data.action)
    rest = {bone.name: bone.matrix_local.to_quaternion() for bone in rig.data.bones}
    place = change(rig)
    for name in names:  # the bones' axes may have turned
        turn = rest[name].inverted() @ (rig.matrix_basis @ rig.data.bones[name].matrix_local).to_quaternion()
        for pose in poses:
            pose[name] = pose[name] @ turn.to_matrix().to_4x4()
    play(rig, new_track("Rekeyed", rig))
    for frame, pose in enumerate(poses, start):
        extra = place(pose) if place else {}
        if "" in extra:
            rig.matrix_basis = extra[""]
            for path in ("location", "rotation_euler"):
                rig.keyframe_insert(path, frame=frame)
        into_rig, placed = rig.matrix_basis.inverted(), {}
        for bone in sorted(rig.pose.bones, key=lambda bone: len(bone.parent_recursive)):
            location, rotation, _ = (into_rig @ (pose | extra)[bone.name]).decompose()
            matrix = placed[bone.name] = Matrix.LocRotScale(location, rotation, None)
            above = (
                {"parent_matrix": placed[bone.parent.name], "parent_matrix_local": bone.parent.bone.matrix_local}
                if bone.parent
                else {}
            )
            bone.matrix_basis = bone.bone.convert_local_to_pose(matrix, bone.bone.matrix_local, invert=True, **above)
            mode = {"QUATERNION": "quaternion", "AXIS_ANGLE": "axis_angle"}.get(bone.rotation_mode, "euler")
            for path in ("location", f"rotation_{mode}"):
                bone.keyframe_insert(path, frame=frame)
    for item in track(rig).curves:
        for key in item.keyframe_points:
            key.interpolation = "LINEAR"
    go_to(start)
    return rig


def edit_bones(rig, change):
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    change(rig.data.edit_bones)
    bpy.ops.object.mode_set(mode="OBJECT")


def like_mixamo(rig):
    placement = Matrix.Rotation(np.pi / 2, 4, "X") @ Matrix.Scale(0.01, 4)
    rig.data.transform(placement.inverted())
    rig.matrix_basis = placement


def mixed_rotation_modes(rig):
    modes = ["QUATERNION", "AXIS_ANGLE", "XYZ", "ZXY", "YZX", "XZY", "YXZ", "ZYX"]
    for index, bone in enumerate(rig.pose.bones):
        bone.rotation_mode = modes[index % len(modes)]


def rolled_bones(rig):
    def roll(bones):
        for index, bone in enumerate(bones):
            bone.roll += 0.7 * index

    edit_bones(rig, roll)


def travel_on_object(rig):
    return lambda pose: {"": Matrix.Translation((*pose["Hips"].translation.xy, 0))}


def travel_on_root(share):
    def change(rig):
        def add_root(bones):
            root = bones.new("Root")
            root.tail = (0, 0.2, 0)
            bones["Hips"].parent = root

        edit_bones(rig, add_root)
        return lambda pose: {"Root": Matrix.Translation((*(share * pose["Hips"].translation.xy), 0))}

    return change


BUILDS = {
    "centimetres, turned": like_mixamo,
    "mixed rotation modes": mixed_rotation_modes,
    "rolled bones": rolled_bones,
    "travel on the object": travel_on_object,
    "travel on a root": travel_on_root(1),
    "travel on root and hips": travel_on_root(0.5),
}


def short_walk():
    return clips.clip().take(slice(0, 45))


def sample(clip="walk"):
    return api.add_sample(clip)
