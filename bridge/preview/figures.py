"""The core's figures as Blender objects that follow a rig."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import ArmatureModifier, Bone, Collection, Material, Object
from mathutils import Matrix

from ...core.display import trails
from ...core.display.figures import LOOKS, Piece, on_real_joint
from ...core.errors import MotionError
from ...core.maths.vectors import Array
from ..convert.reading import Take
from ..data import stored

COLOURS = {
    "wood": (0.80, 0.52, 0.25),
    "joint": (0.46, 0.24, 0.10),
    "light": (1.0, 1.0, 1.0),
    "tile": (0.86, 0.9, 0.95),
    "other tile": (0.96, 0.98, 1.0),
}
_TRAIL_FINISHES = [f"speed {index}" for index in range(len(trails.COLOURS))]
COLOURS.update(zip(_TRAIL_FINISHES, trails.COLOURS, strict=True))
RIG_NAME_LETTERS = 40  # leaves room for an ending within Blender's 63


def material(finish: str) -> Material:
    name = f"Motion Style {finish.title()}"
    if found := bpy.data.materials.get(name):
        return found
    made: Any = bpy.data.materials.new(name)
    made.diffuse_color = (*COLOURS[finish], 1)
    made.roughness = 0.5
    if bpy.app.version < (5, 0, 0):
        made.use_nodes = True
    shader: Any = next(node for node in made.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = made.diffuse_color
    if finish == "light":
        shader.inputs["Emission Color"].default_value = made.diffuse_color
        shader.inputs["Emission Strength"].default_value = 1
    return cast(Material, made)


def _mesh_object(
    name: str,
    vertices: Array,
    faces: list[list[int]],
    finishes: Iterable[str],
    finish_of_face: list[int],
    collection: Collection,
) -> Object:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(vertices.tolist(), [], faces)
    for finish in finishes:
        mesh.materials.append(material(finish))
    mesh.polygons.foreach_set("material_index", finish_of_face)
    mesh.shade_smooth()
    obj = bpy.data.objects.new(name, mesh)
    collection.objects.link(obj)
    return obj


def _join_pieces(name: str, pieces: list[Piece], vertices: list[Array], collection: Collection) -> Object:
    """`vertices` holds each piece's own in the object's space, (vertices, 3)."""
    finishes = list(dict.fromkeys(piece.finish for piece in pieces))
    faces = []
    finish_of_face = []
    start = 0
    for piece in pieces:
        for face in piece.faces:
            faces.append([start + corner for corner in face])
        finish_of_face += [finishes.index(piece.finish)] * len(piece.faces)
        start += len(piece.vertices)
    return _mesh_object(name, np.concatenate(vertices), faces, finishes, finish_of_face, collection)


def build_trails(take: Take, collection: Collection) -> Object:
    """The paths stay where they are in the world, so they are no children of the rig."""
    found = trails.trails(take.motion)
    if not found:
        raise MotionError(f"'{take.rig.name}' has no movement to draw. Give it an action of three frames or more.")
    faces = []
    start = 0
    for trail in found:
        faces += (trail.faces + start).tolist()
        start += len(trail.vertices)
    vertices = np.concatenate([trail.vertices for trail in found])
    finish_of_face = np.concatenate([trail.colours for trail in found]).tolist()
    name = f"{take.rig.name[:RIG_NAME_LETTERS]} Trails"
    return _mesh_object(name, vertices, faces, _TRAIL_FINISHES, finish_of_face, collection)


def _bone_units_per_metre(take: Take) -> float:
    units = 1 / (take.motion.setup.unit * take.scale)
    if take.body:
        units /= float(take.body.sizes["torso"].mean())
    return units


def _skinned_mesh(take: Take, name: str, pieces: list[Piece], bones: dict[int, Bone], collection: Collection) -> Object:
    units = _bone_units_per_metre(take)
    vertices = []
    for piece in pieces:
        rest = np.array(bones[piece.joint].matrix_local)
        vertices.append(units * piece.vertices @ rest[:3, :3].T + rest[:3, 3])
    skin = _join_pieces(name, pieces, vertices, collection)
    groups = {joint: skin.vertex_groups.new(name=bone.name) for joint, bone in bones.items()}
    start = 0
    for piece in pieces:
        stop = start + len(piece.vertices)
        groups[piece.joint].add(range(start, stop), 1, "REPLACE")
        start = stop
    skin.parent = take.rig
    modifier = cast(ArmatureModifier, skin.modifiers.new("Armature", "ARMATURE"))
    modifier.object = take.rig
    return skin


def _rigid_part(take: Take, name: str, pieces: list[Piece], bone: Bone | None, collection: Collection) -> Object:
    """An object that hangs from the bone, or without one from the rig's object."""
    units = _bone_units_per_metre(take)
    obj = _join_pieces(name, pieces, [units * piece.vertices for piece in pieces], collection)
    obj.parent = take.rig
    if bone:
        obj.parent_type = "BONE"
        obj.parent_bone = bone.name
        obj.matrix_parent_inverse = Matrix.Translation((0, -bone.length, 0))  # children hang from the tail
    return obj


def build(take: Take, look: str, collection: Collection, preview: bool = True) -> list[Object]:
    """One skinned mesh; or, where skinning would skip or bend a bone, one rigid object for each."""
    pieces = [on_real_joint(piece, take.motion.skeleton) for piece in LOOKS[look](take.motion)]
    name = f"{take.rig.name[:RIG_NAME_LETTERS]} {look.title()}"
    by_joint = defaultdict(list)
    for piece in pieces:
        by_joint[piece.joint].append(piece)
    bones = {joint: take.joints[joint].owner.bone for joint in by_joint if joint != 0}
    all_on_bones = 0 not in by_joint
    if all_on_bones and all(bone.use_deform and bone.bbone_segments == 1 for bone in bones.values()):
        objects = [_skinned_mesh(take, name, pieces, bones, collection)]
    else:
        objects = [_rigid_part(take, name, own, bones.get(joint), collection) for joint, own in by_joint.items()]
    if preview:
        for obj in objects:
            stored.put(obj, "preview", {"look": look, "head": take.motion.skeleton.build.head})
    return objects
