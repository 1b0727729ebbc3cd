"""Curves and meshes in a Blender scene, and how a character's evaluated skin stands on them."""

import bpy
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from motion_style.bridge.convert import reading
from motion_style.bridge.rig import characters

_DOWN = Vector((0, 0, -1))


def _linked(name, data):
    bpy.context.scene.collection.objects.link(obj := bpy.data.objects.new(name, data))
    return obj


def mesh(name, vertices, faces):
    obj = _linked(name, bpy.data.meshes.new(name))
    obj.data.from_pydata(np.asarray(vertices).tolist(), [], np.asarray(faces).tolist())
    return obj


def curve(name, points, kind="POLY"):
    obj = _linked(name, bpy.data.curves.new(name, "CURVE"))
    obj.data.dimensions = "3D"
    spline = obj.data.splines.new(kind)
    own = spline.bezier_points if kind == "BEZIER" else spline.points
    own.add(len(points) - 1)
    for point, place in zip(own, points, strict=True):
        point.co[:3] = place
        if kind == "BEZIER":
            point.handle_left_type = point.handle_right_type = "AUTO"
        else:
            point.co[3] = 1
    spline.use_endpoint_u = True
    return obj


def empty(name, place, degrees=0):
    obj = _linked(name, None)
    obj.location, obj.rotation_euler.z = place, np.radians(degrees)
    return obj


def frames(rig):
    first, last = rig.animation_data.action.frame_range
    return range(round(first), round(last) + 1)


def vertices_of(obj):
    shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    flat = np.empty(3 * len(shown.data.vertices), np.float32)
    shown.data.vertices.foreach_get("co", flat)
    matrix = np.array(shown.matrix_world)
    return flat.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]


def _on_feet(rig, obj):
    """For each side, which vertices go mostly with its foot."""
    skeleton = reading.read(rig).motion.skeleton
    heaviest = [
        obj.vertex_groups[max(own.groups, key=lambda link: link.weight).group].name if own.groups else obj.parent_bone
        for own in obj.data.vertices
    ]
    return [
        np.isin(heaviest, [skeleton.names[joint] for joint in skeleton.subtree(leg.end)]) for leg in skeleton.roles.legs
    ]


def foot_gaps(rig, ground):
    """Metres of each foot's lowest vertex over the ground, and the speed of its stillest. Both are (frames, 2).

    A vertex that is inside counts by its shortest way out, which in a stair may be through the riser.
    """
    tree = BVHTree.FromPolygons(vertices_of(ground).tolist(), [face.vertices[:] for face in ground.data.polygons])

    def gap(point):
        height = tree.ray_cast(Vector((*point[:2], point[2] + 0.3)), _DOWN)[3]
        over = 1.0 if height is None else height - 0.3
        return over if over > 0 else -min(-over, tree.find_nearest(Vector(point))[3])

    chosen = {obj: _on_feet(rig, obj) for obj in characters.skins(rig)}
    points = []
    for frame in frames(rig):
        bpy.context.scene.frame_set(frame)
        shown = {obj: vertices_of(obj) for obj in chosen}
        points.append([np.vstack([shown[obj][own[side]] for obj, own in chosen.items()]) for side in range(2)])
    gaps = np.array([[min(map(gap, foot[:: 1 + len(foot) // 300])) for foot in both] for both in points])
    speeds = [
        np.linalg.norm(np.gradient([both[side] for both in points], axis=0), axis=2).min(axis=1) for side in range(2)
    ]
    return gaps, np.transpose(speeds) * bpy.context.scene.render.fps


def hover_and_depth(rig, ground):
    """The widest gap under a foot that stands still, and how deep any foot goes in."""
    gaps, speeds = foot_gaps(rig, ground)
    still = speeds < 0.1
    standing = still[1:-1] & still[2:] & still[:-2]
    return gaps[1:-1][standing].max(), max(-gaps.min(), 0)
