"""Skins of known measures for the sample skeleton, and how deep Blender's evaluated arms are in them."""

import bmesh
import bpy
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from motion_style.bridge.convert import reading
from motion_style.core.anatomy.solids import collision_shapes

# Metres. The trunk is an elliptical column.
HALF_WIDTH, HALF_DEPTH = 0.2, 0.16
RADII = {"UpperArm": 0.06, "Forearm": 0.05, "Thigh": 0.085, "Shin": 0.06}
_CHILDREN = {"UpperArm": "Forearm", "Forearm": "Hand", "Thigh": "Shin", "Shin": "Foot"}
_TRUNK = {"Hips": (0.85, 1.07), "Spine": (1.07, 1.23), "Chest": (1.23, 1.42)}
_FAR = 1.5  # metres: outside any body
_WAYS_OUT = [
    *(Vector((np.cos(angle), np.sin(angle), 0)) for angle in np.radians(range(0, 360, 30))),
    *(Vector((x, y, z)).normalized() for x, y in ((1, 0), (0, 1), (-1, 0), (0, -1)) for z in (-1, 1)),
]


def tube(start, end, radius, other_radius=None, sides=24):
    """Vertices and faces of a closed column with vertices only at its ends. An upright one has `radius` along X."""
    start, end = np.array(start), np.array(end)
    along = (end - start) / np.linalg.norm(end - start)
    first = np.cross([0, 1, 0] if abs(along[1]) < 0.9 else [0, 0, 1], along)
    first /= np.linalg.norm(first)
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)[:, None]
    ring = radius * np.cos(angles) * first + (other_radius or radius) * np.sin(angles) * np.cross(along, first)
    walls = [[i, (i + 1) % sides, sides + (i + 1) % sides, sides + i] for i in range(sides)]
    return np.concatenate([start + ring, end + ring]), [*walls, list(range(sides))[::-1], list(range(sides, 2 * sides))]


def sheet(*corners):
    return np.array(corners, float), [list(range(len(corners)))]


def body(rig, half_width=HALF_WIDTH, sides="LR"):
    """(bone, vertices, faces) for each part of a stout body that has no feet."""
    heads = {bone.name: np.array(bone.head_local) for bone in rig.data.bones}
    parts = [(bone, *tube((0, 0, low), (0, 0, high), half_width, HALF_DEPTH)) for bone, (low, high) in _TRUNK.items()]
    parts.append(("Head", *tube((0, 0, 1.53), (0, 0, 1.75), 0.1)))
    for side in sides:
        for bone, child in _CHILDREN.items():
            parts.append((f"{bone}.{side}", *tube(heads[f"{bone}.{side}"], heads[f"{child}.{side}"], RADII[bone])))
        wrist = heads[f"Hand.{side}"]
        parts.append((f"Hand.{side}", *tube(wrist, np.add(wrist, [0.16 * np.sign(wrist[0]), 0, 0]), 0.04)))
    return parts


def _mesh_object(name, vertices, faces):
    obj = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    obj.data.from_pydata(np.asarray(vertices).tolist(), [], faces)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def skinned(rig, parts):
    starts = np.cumsum([0, *(len(vertices) for _, vertices, _ in parts)]).tolist()
    faces = [[start + i for i in face] for (_, _, own), start in zip(parts, starts, strict=False) for face in own]
    obj = _mesh_object("Skin", np.concatenate([vertices for _, vertices, _ in parts]), faces)
    for (bone, vertices, _), start in zip(parts, starts, strict=False):
        group = obj.vertex_groups.get(bone) or obj.vertex_groups.new(name=bone)
        group.add(range(start, start + len(vertices)), 1, "REPLACE")
    obj.parent = rig
    obj.modifiers.new("Armature", "ARMATURE").object = rig
    return obj


def hung(rig, bone, vertices, faces):
    """An object with a bone for its parent."""
    obj = _mesh_object(bone, vertices, faces)
    obj.parent, obj.parent_type, obj.parent_bone = rig, "BONE", bone
    own = rig.data.bones[bone]
    tail = own.matrix_local.copy()
    tail.translation = own.tail_local
    obj.matrix_parent_inverse = tail.inverted()
    return obj


def bounds(rig):
    """Each shape's lowest and highest corner at rest, (2, 3), from the rig's origin."""
    motion = reading.read(rig).motion
    solids = collision_shapes(motion).on(motion.at_rest())
    signs = np.array(np.meshgrid(*[[-1, 1]] * 3)).reshape(3, -1).T
    found = {}
    for index, name in enumerate(solids.body.names):
        corners = np.concatenate([solids.point(index, sign * solids.body.half[index]) for sign in signs])
        radius = solids.body.radii[index]
        found[name] = np.array([corners.min(axis=0) - radius, corners.max(axis=0) + radius]) - motion.setup.origin
    return found


def subdivide(obj, cuts):
    mesh = bmesh.new()
    mesh.from_mesh(obj.data)
    bmesh.ops.subdivide_edges(mesh, edges=mesh.edges, cuts=cuts, use_grid_fill=True)
    mesh.to_mesh(obj.data)
    mesh.free()


def _follows(obj, words):
    """For each vertex, whether its heaviest group has one of the words in its name."""
    heaviest = (max(vertex.groups, key=lambda link: link.weight).group for vertex in obj.data.vertices)
    return np.array([any(word in obj.vertex_groups[group].name.lower() for word in words) for group in heaviest])


def _depth(tree, point):
    """The shortest way out past the outermost layer, which needs no closed mesh. Outside, minus the gap."""
    shortest = _FAR
    for way in _WAYS_OUT:
        from_outside = tree.ray_cast(point + _FAR * way, -way, _FAR)[3]
        if from_outside is None:
            return -tree.find_nearest(point)[3]
        shortest = min(shortest, _FAR - from_outside)
    return shortest


def arm_depths(obj, rig, count=16):
    """Metres by which a vertex of a forearm or hand is deepest in trunk or thighs, at so many moments of the action."""
    arms = np.flatnonzero(_follows(obj, ["forearm", "hand"]))
    in_the_way = _follows(obj, ["hips", "spine", "chest", "thigh", "upleg"])
    faces = [face.vertices[:] for face in obj.data.polygons if in_the_way[list(face.vertices)].any()]
    depths = []
    for frame in np.linspace(*rig.animation_data.action.frame_range, count, endpoint=False):
        bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
        shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
        points = [shown.matrix_world @ vertex.co for vertex in shown.data.vertices]
        tree = BVHTree.FromPolygons(points, faces)
        depths.append(max(_depth(tree, points[vertex]) for vertex in arms))
    return np.array(depths)
