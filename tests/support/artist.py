"""What an artist does to the sample character between steps, in plain bpy, and what can be seen of it."""

import bpy
import numpy as np
from mathutils import Matrix

from . import scenes


def skin_of(rig):
    return next(obj for obj in rig.children if obj.name.startswith("Sample Manikin"))


def short_sample(clip="walk", frames=40):
    """The sample with only the first frames of one action, so that many steps stay quick."""
    rig = scenes.sample(clip)
    bpy.data.batch_remove([action for action in bpy.data.actions if action != rig.animation_data.action])
    for curve in scenes.track(rig).curves:
        while len(curve.keyframe_points) > frames:
            curve.keyframe_points.remove(curve.keyframe_points[-1], fast=True)
        curve.update()
    return rig


def skin_at(rig, frame):
    scenes.go_to(frame)
    skin = skin_of(rig).evaluated_get(bpy.context.evaluated_depsgraph_get())
    points = np.empty(3 * len(skin.data.vertices), np.float32)
    skin.data.vertices.foreach_get("co", points)
    matrix = np.array(skin.matrix_world)
    return points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]


def paint(rig, name="Paint"):
    skin_of(rig).data.color_attributes.new(name, "FLOAT_COLOR", "POINT").data[5].color = (1, 0.5, 0, 1)


def is_painted(rig, name="Paint"):
    found = skin_of(rig).data.color_attributes.get(name)
    return bool(found) and found.data[5].color[:] == (1, 0.5, 0, 1)


def weighted_to(rig, bone):
    group = skin_of(rig).vertex_groups[bone].index
    return [v.index for v in skin_of(rig).data.vertices if any(g.group == group for g in v.groups)]


def move_weights(rig, vertices, source, target):
    groups = skin_of(rig).vertex_groups
    groups[source].remove(vertices)
    (groups.get(target) or groups.new(name=target)).add(vertices, 1, "REPLACE")


def edit_mesh(rig, change):
    import bmesh  # which exists only once bpy is loaded

    mesh = bmesh.new()
    mesh.from_mesh(skin_of(rig).data)
    mesh.verts.ensure_lookup_table()
    change(mesh, bmesh.ops)
    mesh.to_mesh(skin_of(rig).data)
    mesh.free()


def rename(rig, old, new):
    rig.data.bones[old].name = new


def swap_names(rig, a, b):
    for old, new in ((a, "Swapping"), (b, a), ("Swapping", b)):
        rename(rig, old, new)


def add_bone(rig, name, parent):
    def add(bones):
        bone = bones.new(name)
        bone.head, bone.parent = bones[parent].head, bones[parent]
        bone.tail = bone.head + bones[parent].x_axis * bones[parent].length * 0.77

    scenes.edit_bones(rig, add)


def apply_scale(rig, with_skin=False, rotation=False):
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj == rig or (with_skin and obj == skin_of(rig)))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.transform_apply(location=False, rotation=rotation, scale=True, properties=False)


def push_down(rig):
    animation = rig.animation_data
    track = scenes.track(rig)
    strip = animation.nla_tracks.new().strips.new(track.action.name, 1, track.action)
    if track.slot:
        strip.action_slot = track.slot
    strip.action_frame_start, strip.action_frame_end = track.key_range()
    animation.action = None
    return strip


def add_shape_key(rig, name="Smile", frames=(1, 30)):
    skin = skin_of(rig)
    if not skin.data.shape_keys:
        skin.shape_key_add(name="Basis")
    key = skin.shape_key_add(name=name, from_mix=False)
    top = max(range(len(key.data)), key=lambda index: key.data[index].co.z)
    key.data[top].co.z += 0.1
    for frame, value in zip(frames, (0, 1), strict=True):
        key.value = value
        key.keyframe_insert("value", frame=frame)


def add_prop(rig, frames=(5, 20), name="Prop"):
    prop = bpy.data.objects.new(name, None)
    bpy.context.scene.collection.objects.link(prop)
    prop.parent = rig
    for frame in frames:
        prop.location = (frame / 10, 0, 1)
        prop.keyframe_insert("location", frame=frame)
    return prop


def add_hat(rig, skinned):
    """A box on top of the head as it rests."""
    crown = np.array(rig.data.bones["Head"].tail_local)
    corners = [crown + np.array([x, y, z]) for x in (-0.1, 0.1) for y in (-0.1, 0.1) for z in (0, 0.3)]
    hat = bpy.data.objects.new("Hat", bpy.data.meshes.new("Hat"))
    hat.data.from_pydata(corners, [], [])
    bpy.context.scene.collection.objects.link(hat)
    hat.parent = rig
    if skinned:
        hat.vertex_groups.new(name="Head").add(range(8), 1, "REPLACE")
        hat.modifiers.new("Armature", "ARMATURE").object = rig
    else:
        hat.parent_type, hat.parent_bone = "BONE", "Head"
        head = rig.data.bones["Head"]
        hat.matrix_parent_inverse = (head.matrix_local @ Matrix.Translation((0, head.length, 0))).inverted()
    return hat


def corners_of(obj):
    bpy.context.view_layer.update()
    shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([shown.matrix_world @ vertex.co for vertex in shown.data.vertices])


def keys_of(owner):
    return [[key.co[:] for key in curve.keyframe_points] for curve in scenes.track(owner).curves]


def save_and_reopen(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return bpy.data.objects["Sample"]
