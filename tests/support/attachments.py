"""Things that are parented to a bone as an artist does it, and skin to measure them against."""

import bpy
import numpy as np
from mathutils import Vector

from . import scenes


def select(*objects):
    """The last one is active."""
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[-1]


def parent(obj, to, bone=None, kind="BONE"):
    """Ctrl+P."""
    select(obj, to)
    if bone:
        to.data.bones.active = to.data.bones[bone]
    bpy.ops.object.parent_set(type=kind if bone else "OBJECT")


def _added(operator, place, **options):
    operator(location=place, rotation=(0.3, 0.5, 0.7), **options)
    return bpy.context.object


def _vertices(obj):
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return [evaluated.matrix_world @ vertex.co for vertex in evaluated.data.vertices]


class Worn:
    """A mesh with a light on it, an empty with a mesh on it, and a camera, all put on in the middle of the action.

    `skin` has a vertex on each of their points, with all its weight on the bone.
    """

    def __init__(self, rig, bone, kind="BONE"):
        scenes.go_to(12)
        posed = rig.matrix_world @ rig.pose.bones[bone].matrix
        places = [posed.translation + Vector((0.03 * n, 0.1 - 0.04 * n, 0.08)) for n in range(5)]
        self.objects = self.hat, lamp, self.socket, feather, camera = [
            _added(bpy.ops.mesh.primitive_cube_add, places[0], size=0.1),
            _added(bpy.ops.object.light_add, places[1]),
            _added(bpy.ops.object.empty_add, places[2]),
            _added(bpy.ops.mesh.primitive_cube_add, places[3], size=0.05),
            _added(bpy.ops.object.camera_add, places[4]),
        ]
        parent(lamp, self.hat)
        parent(feather, self.socket)
        for obj in (self.hat, self.socket, camera):
            parent(obj, rig, bone, kind)
        to_rest = rig.data.bones[bone].matrix_local @ posed.inverted()
        mesh = bpy.data.meshes.new("Skin")
        mesh.from_pydata([to_rest @ Vector(point) for point in self.points()], [], [])
        self.skin = bpy.data.objects.new("Skin", mesh)
        bpy.context.scene.collection.objects.link(self.skin)
        self.skin.parent = rig
        self.skin.vertex_groups.new(name=bone).add(range(len(mesh.vertices)), 1, "REPLACE")
        self.skin.modifiers.new("Armature", "ARMATURE").object = rig
        select(rig)

    def points(self):
        bpy.context.view_layer.update()
        return np.array(
            [
                p
                for obj in self.objects
                for p in (_vertices(obj) if obj.type == "MESH" else [obj.matrix_world.translation])
            ]
        )

    def miss(self):
        """The largest distance from the skin on two frames, as Blender evaluates both."""
        misses = []
        for frame in (3, 14):
            scenes.go_to(frame)
            misses.append(np.linalg.norm(self.points() - _vertices(self.skin), axis=1).max())
        return max(misses)

    def transforms(self):
        return [
            (obj.data, np.array([obj.matrix_parent_inverse, obj.matrix_basis]).tolist(), list(obj.keys()))
            for obj in self.objects
        ]
