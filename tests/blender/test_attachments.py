"""Objects that are parented to a bone keep their place on the flesh of a child."""

import bpy
import numpy as np
import pytest

from motion_style import api

from support import attachments, scenes


def far_tails(bones):
    """As Blender's glTF importer makes them for a rig in centimetres."""
    for bone in bones:
        bone.use_connect = False
    for bone in bones:
        bone.length *= 100


def character(build="plain"):
    rig = scenes.rig_for(scenes.short_walk())
    if build == "far tails":
        scenes.edit_bones(rig, far_tails)
    if build == "centimetres":
        scenes.rekey(rig, scenes.like_mixamo)
    return rig


@pytest.mark.parametrize("build", ["plain", "far tails", "centimetres"])
@pytest.mark.parametrize("kind", ["BONE", "BONE_RELATIVE"])
@pytest.mark.parametrize("when", ["before", "after"])
def test_they_stay_with_skin_that_lies_in_the_same_place(build, kind, when):
    rig = character(build)
    if when == "after":
        api.apply("child", rig, age=7, manner=0)
    worn = [attachments.Worn(rig, bone, kind) for bone in ("Head", "Forearm.L", "Shin.R")]
    first = [each.transforms() for each in worn]
    if when == "before":
        api.apply("child", rig, age=7, manner=0)
        assert max(each.miss() for each in worn) < 1e-4
    api.adjust(0, rig, age=3)
    assert max(each.miss() for each in worn) < 1e-4
    api.restore(rig)
    assert max(each.miss() for each in worn) < 1e-4
    assert when == "after" or [each.transforms() for each in worn] == first


def test_what_is_moved_on_the_child_stays_there_through_a_replay():
    rig = character("far tails")
    worn = attachments.Worn(rig, "Head")
    api.apply("child", rig, age=4, manner=0)
    worn.hat.location.x += 0.2
    worn.socket.location.z += 0.2
    before = worn.points()
    api.adjust(0, rig, age=12)
    api.adjust(0, rig, age=4)
    assert worn.points() == pytest.approx(before, abs=1e-4)


def test_an_origin_that_is_set_on_the_child_changes_nothing():
    rig = character()
    worn = attachments.Worn(rig, "Head")
    api.apply("child", rig, age=3, manner=0)
    attachments.select(worn.hat)
    bpy.ops.object.origin_set(type="ORIGIN_CURSOR")
    api.restore(rig)
    assert worn.miss() < 1e-4


def test_a_curve_grows_with_the_head_as_a_mesh_does():
    rig = character()
    worn = attachments.Worn(rig, "Head")
    bpy.ops.curve.primitive_bezier_circle_add(radius=0.1, location=worn.hat.matrix_world.translation)
    attachments.parent(halo := bpy.context.object, rig, "Head")
    before = np.array([halo.dimensions.x, worn.hat.dimensions.x])
    api.apply("child", rig, age=3, manner=0)
    halo_growth, hat_growth = np.array([halo.dimensions.x, worn.hat.dimensions.x]) / before
    assert halo_growth == pytest.approx(hat_growth, rel=1e-4) and hat_growth > 1.2 * rig.scale.x
