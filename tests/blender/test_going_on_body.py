"""The artist works on a child's mesh and armature. All of it stays on the character."""

import bpy
import numpy as np
import pytest

from motion_style import api

from support import artist
from support.going_on import RESTORED, mesh, pose, replay
from support.scenes import ops


def add_seam(rig):
    mesh(rig).edges[7].use_seam = True


def swap_material(rig):
    mesh(rig).materials[0] = bpy.data.materials.new("Red")


def tag_bone(rig):
    rig.data.bones["Head"]["note"] = "mine"


BODY_EDITS = {
    "paint": (artist.paint, artist.is_painted),
    "seam": (add_seam, lambda rig: mesh(rig).edges[7].use_seam),
    "material": (swap_material, lambda rig: mesh(rig).materials[0].name == "Red"),
    "uv map": (lambda rig: mesh(rig).uv_layers.new(name="Mine"), lambda rig: "Mine" in mesh(rig).uv_layers),
    "flat shading": (lambda rig: mesh(rig).shade_flat(), lambda rig: not mesh(rig).polygons[0].use_smooth),
    "weights": (
        lambda rig: artist.move_weights(rig, artist.weighted_to(rig, "Head"), "Head", "Chest"),
        lambda rig: not artist.weighted_to(rig, "Head"),
    ),
    "group's name": (
        lambda rig: setattr(artist.skin_of(rig).vertex_groups["Toe.L"], "name", "Mine"),
        lambda rig: "Mine" in artist.skin_of(rig).vertex_groups,
    ),
    "bone collection": (lambda rig: rig.data.collections.new("Mine"), lambda rig: "Mine" in rig.data.collections),
    "bone's property": (tag_bone, lambda rig: rig.data.bones["Head"].get("note") == "mine"),
}


@pytest.mark.parametrize("edit", BODY_EDITS)
def test_work_on_the_childs_body_stays_on_the_character(edit):
    make, is_there = BODY_EDITS[edit]
    rig = artist.short_sample()
    first, names = pose(rig), (rig.data.name, mesh(rig).name)
    rest = np.array([vertex.co for vertex in mesh(rig).vertices])
    ops.child(manner=0)
    make(rig)
    api.adjust(0, age=4)
    assert is_there(rig)
    assert api.restore().notes == (RESTORED,)
    assert is_there(rig)
    assert np.abs(pose(rig) - first).max() < 1e-5
    assert np.abs([vertex.co for vertex in mesh(rig).vertices] - rest).max() < 1e-6
    assert (rig.data.name, mesh(rig).name, len(bpy.data.meshes), len(bpy.data.armatures)) == (*names, 1, 1)


def test_modelling_on_the_child_is_carried_back_to_the_adult():
    rig = artist.short_sample()
    first = artist.skin_at(rig, 1)
    nose = artist.weighted_to(rig, "Head")[-1]
    ops.child(manner=0)

    def model(edited, tools):
        edited.verts[nose].co.y -= 0.1
        tools.subdivide_edges(edited, edges=edited.edges[:], cuts=1)

    artist.edit_mesh(rig, model)
    ops.restore()
    now = artist.skin_at(rig, 1)
    moved = np.linalg.norm(now[: len(first)] - first, axis=1)
    assert len(now) > 2 * len(first)
    assert np.flatnonzero(moved > 1e-5).tolist() == [nose]
    assert 0.06 < moved[nose] < 0.09  # the child's head was enlarged, and the dent shrinks with it
    assert np.ptp(now[:, 2]) == pytest.approx(np.ptp(first[:, 2]), abs=1e-4)


def test_a_mesh_that_another_character_shares_is_shared_again():
    rig = artist.short_sample()
    other = artist.skin_of(rig).copy()
    other.parent = None
    other.modifiers.clear()
    ops.child(manner=0)
    assert mesh(rig) != other.data
    ops.restore()
    assert mesh(rig) == other.data


def test_a_hidden_rig_is_made_a_child_and_restored():
    rig = artist.short_sample()
    data = rig.data
    rig.hide_set(True)
    api.apply("child", rig, manner=0)
    assert rig.data.bones["Head"].length > 1.2 * data.bones["Head"].length
    api.restore(rig)
    assert rig.data == data and rig.hide_get()


def test_comparing_a_mesh_with_many_uv_maps_adds_nothing_to_it():
    rig = artist.short_sample()
    for _ in range(5):
        mesh(rig).uv_layers.new()
    original, attributes = mesh(rig), mesh(rig).attributes.keys()
    ops.child(manner=0)
    ops.restore()
    assert (mesh(rig), mesh(rig).attributes.keys()) == (original, attributes)


@pytest.mark.parametrize("painted", [False, True])
@pytest.mark.parametrize("made_on_the_child", [False, True])
def test_a_driver_keeps_reading_the_characters_shape_key(made_on_the_child, painted):
    rig = artist.short_sample()
    for name in ("Basis", "Smile"):
        artist.skin_of(rig).shape_key_add(name=name)
    if made_on_the_child:
        ops.child(manner=0)
    teeth = bpy.data.objects.new("Teeth", None)
    bpy.context.scene.collection.objects.link(teeth)
    driver = teeth.driver_add("location", 0).driver
    driver.type = "SUM"
    target = driver.variables.new().targets[0]
    target.id_type, target.id, target.data_path = "KEY", mesh(rig).shape_keys, 'key_blocks["Smile"].value'

    def shown_at(value):
        mesh(rig).shape_keys.key_blocks["Smile"].value = value
        bpy.context.view_layer.update()
        return teeth.location.x

    if not made_on_the_child:
        ops.child(manner=0)
    assert shown_at(0.25) == pytest.approx(0.25, abs=1e-4)
    if painted:
        artist.paint(rig)
    replay()
    assert shown_at(0.5) == pytest.approx(0.5, abs=1e-4)
    ops.restore()
    assert shown_at(0.75) == pytest.approx(0.75, abs=1e-4)


def test_a_name_and_an_asset_mark_on_the_childs_data_stay():
    rig = artist.short_sample()
    ops.child(manner=0)
    mesh(rig).name = "Mine"
    rig.data.asset_mark()
    ops.restore()
    assert (mesh(rig).name, len(bpy.data.meshes)) == ("Mine", 1)
    assert rig.data.asset_data
