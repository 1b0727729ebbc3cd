"""The core's figures as Blender objects that follow a rig."""

from collections import defaultdict
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Collection, Material, Object
from mathutils import Matrix

from ...core.display import trails
from ...core.display.figures import LOOKS, Piece
from ...core.errors import MotionError
from ..convert.reading import Take
from ..data import stored

COLOURS = {
    "wood": (0.80, 0.52, 0.25),
    "joint": (0.46, 0.24, 0.10),
    "light": (1.0, 1.0, 1.0),
    "tile": (0.86, 0.9, 0.95),
    "other tile": (0.96, 0.98, 1.0),
}


COLOURS |= {f"speed {index}": colour for index, colour in enumerate(trails.COLOURS)}


def material(finish: str) -> Material:
    name = f"Motion Style {finish.title()}"
    if found := bpy.data.materials.get(name):
        return found
    made: Any = bpy.data.materials.new(name)
    made.diffuse_color, made.roughness = (*COLOURS[finish], 1), 0.5
    if bpy.app.version < (5, 0, 0):
        made.use_nodes = True
    shader: Any = next(node for node in made.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = made.diffuse_color
    if finish == "light":
        shader.inputs["Emission Color"].default_value = made.diffuse_color
        shader.inputs["Emission Strength"].default_value = 1
    return cast(Material, made)


def _mesh_object(name: str, pieces: list[Piece], vertices: list[Any], collection: Collection) -> Object:
    starts = np.cumsum([0, *map(len, vertices)])
    faces = [
        [int(start) + v for v in face] for piece, start in zip(pieces, starts, strict=False) for face in piece.faces
    ]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(np.concatenate(vertices).tolist(), [], faces)
    finishes = list(dict.fromkeys(piece.finish for piece in pieces))
    for finish in finishes:
        mesh.materials.append(material(finish))
    mesh.polygons.foreach_set("material_index", [finishes.index(piece.finish) for piece in pieces for _ in piece.faces])
    mesh.shade_smooth()
    obj = bpy.data.objects.new(name, mesh)
    collection.objects.link(obj)
    return obj


def build_trails(take: Take, collection: Collection) -> Object:
    """The paths stay where they are in the world, so they are no children of the rig."""
    found, name = trails.trails(take.motion), f"{take.rig.name[:40]} Trails"
    if not found:
        raise MotionError(f"'{take.rig.name}' has no movement to draw. Give it an action of three frames or more.")
    starts = np.cumsum([0, *(len(trail.vertices) for trail in found)])
    faces = np.concatenate([trail.faces + start for trail, start in zip(found, starts, strict=False)])
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(np.concatenate([trail.vertices for trail in found]).tolist(), [], faces.tolist())
    for index in range(len(trails.COLOURS)):
        mesh.materials.append(material(f"speed {index}"))
    mesh.polygons.foreach_set("material_index", np.concatenate([trail.colours for trail in found]).tolist())
    mesh.shade_smooth()
    obj = bpy.data.objects.new(name, mesh)
    collection.objects.link(obj)
    return obj


def build(take: Take, look: str, collection: Collection, preview: bool = True) -> list[Object]:
    """One skinned mesh; or, where skinning would skip or bend a bone, one rigid object for each."""
    rig, pieces = take.rig, LOOKS[look](take.motion)
    name = f"{rig.name[:40]} {look.title()}"
    to_bone_units = 1 / (take.motion.setup.unit * take.scale)
    to_bone_units /= float(take.body.sizes["torso"].mean()) if take.body else 1
    by_joint = defaultdict(list)
    for piece in pieces:
        by_joint[piece.joint].append(piece)
    bones = {j: take.joints[j].owner.bone for j in by_joint if j}
    if 0 not in by_joint and all(bone.use_deform and bone.bbone_segments == 1 for bone in bones.values()):
        rests = [np.array(bones[piece.joint].matrix_local) for piece in pieces]
        vertices = [to_bone_units * p.vertices @ m[:3, :3].T + m[:3, 3] for p, m in zip(pieces, rests, strict=True)]
        objects = [skin := _mesh_object(name, pieces, vertices, collection)]
        groups, start = {j: skin.vertex_groups.new(name=bone.name) for j, bone in bones.items()}, 0
        for piece in pieces:
            groups[piece.joint].add(range(start, start := start + len(piece.vertices)), 1, "REPLACE")
        skin.parent = rig
        modifier: Any = skin.modifiers.new("Armature", "ARMATURE")
        modifier.object = rig
    else:
        objects = []
        for j, own in by_joint.items():
            objects.append(
                obj := _mesh_object(name, own, [to_bone_units * piece.vertices for piece in own], collection)
            )
            obj.parent = rig
            if j:
                obj.parent_type, obj.parent_bone = "BONE", bones[j].name
                obj.matrix_parent_inverse = Matrix.Translation((0, -bones[j].length, 0))  # children hang from the tail
    for obj in objects if preview else ():
        stored.put(obj, "preview", {"look": look, "head": take.motion.skeleton.build.head})
    return objects
