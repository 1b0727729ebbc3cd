"""The volume that is fitted to a character's skin."""

from dataclasses import astuple

import numpy as np
import pytest

from motion_style import api
from motion_style.bridge.convert import reading, shape_fitting
from motion_style.core.anatomy.solids import collision_shapes

from support import rigify, scenes, skins

CENTIMETRE = 0.01


@pytest.fixture
def rig():
    return scenes.rig_for(scenes.short_walk())


def numbers(motion):
    return {shape.name: np.hstack(astuple(shape)[2:]) for shape in motion.skeleton.fitted_shapes.shapes}


def assert_is_the_stout_body(rig, within=CENTIMETRE):
    found = skins.bounds(rig)
    for name in ("pelvis", "waist", "chest"):
        assert found[name][:, :2] == pytest.approx(np.outer([-1, 1], [skins.HALF_WIDTH, skins.HALF_DEPTH]), abs=within)
    assert found["head"] == pytest.approx(np.array([[-0.1, -0.1, 1.53], [0.1, 0.1, 1.75]]), abs=within)
    radii = {"upper_arm": 0.06, "forearm": 0.05, "hand": 0.04, "thigh": 0.085, "shin": 0.06}
    for side in ("left", "right"):
        for segment, radius in radii.items():
            assert found[f"{side}_{segment}"][:, 1] == pytest.approx([-radius, radius], abs=within), segment


def test_shapes_have_the_measures_of_the_skin(rig):
    skins.skinned(rig, skins.body(rig))
    assert_is_the_stout_body(rig)


def test_a_part_without_skin_keeps_the_manikins_shape(rig):
    bare = skins.bounds(rig)
    skins.skinned(rig, skins.body(rig, sides="L"))
    found = skins.bounds(rig)
    assert found["right_forearm"] == pytest.approx(bare["right_forearm"], abs=0.002)
    assert np.ptp(found["left_forearm"][:, 1]) > 1.3 * np.ptp(bare["left_forearm"][:, 1])


def test_previews_are_no_skin(rig):
    api.preview("manikin", rig)
    assert reading.read(rig).motion.skeleton.fitted_shapes is None


def test_a_preview_that_hides_the_skin_changes_nothing(rig):
    skins.skinned(rig, skins.body(rig))
    api.preview("points", rig)
    assert_is_the_stout_body(rig)


def test_pieces_that_hang_from_bones_are_skin(rig):
    for part in skins.body(rig):
        skins.hung(rig, *part)
    scenes.go_to(9)
    assert_is_the_stout_body(rig)


def test_a_mirror_modifier_gives_the_other_half(rig):
    skins.skinned(rig, skins.body(rig, sides="L")).modifiers.new("Mirror", "MIRROR")
    assert_is_the_stout_body(rig)


def test_a_dense_mesh_gives_the_same(rig):
    skin = skins.skinned(rig, skins.body(rig))
    skins.subdivide(skin, cuts=14)
    assert len(skin.data.polygons) > 50_000
    assert_is_the_stout_body(rig)


EXTRAS = {
    "sword": ("Hand.R", *skins.tube((-0.8, -1.0, 1.42), (-0.8, 0.15, 1.42), 0.02)),
    "shield": ("Forearm.L", *skins.tube((0.6, -0.11, 1.42), (0.6, -0.13, 1.42), 0.16)),
    "cape": ("Chest", *skins.sheet((-0.3, 0.3, 1.45), (0.3, 0.3, 1.45), (0.4, 0.4, 0.4), (-0.4, 0.4, 0.4))),
    "plait": ("Head", *skins.tube((0, 0.22, 1.6), (0, 0.3, 0.9), 0.03)),
    "stray vertex": ("Spine", *skins.sheet((0.2, 0, 1.12), (0.2, 0, 1.13), (40, 0, 1.2))),
}


@pytest.mark.parametrize("extra", EXTRAS)
def test_what_is_held_worn_or_astray_in_the_same_mesh_is_left_out(rig, extra):
    skins.skinned(rig, [*skins.body(rig), EXTRAS[extra]])
    assert_is_the_stout_body(rig, within=(4 if extra == "sword" else 1) * CENTIMETRE)


def test_a_prop_that_hangs_from_a_hand_is_left_out(rig):
    skins.skinned(rig, skins.body(rig))
    skins.hung(rig, "Hand.L", *skins.tube((0.8, -0.06, 1.42), (0.8, -0.08, 1.42), 0.4))
    assert_is_the_stout_body(rig)


def test_a_twist_bone_belongs_to_the_segment_that_it_lies_on(rig):
    def add_twist(bones):
        twist = bones.new("Twist")
        twist.head, twist.tail = bones["Forearm.L"].head, bones["Hand.L"].head
        twist.parent = bones["UpperArm.L"]

    scenes.edit_bones(rig, add_twist)
    skins.skinned(rig, [("Twist" if bone == "Forearm.L" else bone, *rest) for bone, *rest in skins.body(rig)])
    assert_is_the_stout_body(rig)


def test_rigifys_deforming_bones_count_for_its_body():
    rig = rigify.human(scenes.short_walk().take(slice(0, 5)))
    radii = {"DEF-forearm.L.001": 0.07, "DEF-shin.R": 0.09, "DEF-spine.006": 0.13, "DEF-spine.003": 0.22}
    ends = {name: (rig.data.bones[name].head_local, rig.data.bones[name].tail_local) for name in radii}
    skins.skinned(rig, [(name, *skins.tube(*ends[name], radius)) for name, radius in radii.items()])
    body = collision_shapes(reading.read(rig).motion)
    found = dict(zip(body.names, body.radii + body.half[:, 1], strict=True))
    measured = [found[name] for name in ("left_forearm", "right_shin", "head", "chest")]
    assert measured == pytest.approx(list(radii.values()), abs=CENTIMETRE)


@pytest.mark.parametrize("edit", ["vertices", "weights", "scale"])
def test_the_flesh_follows_an_edit_of_the_mesh(rig, edit):
    skin = skins.skinned(rig, skins.body(rig))
    before = np.ptp(skins.bounds(rig)["left_forearm"][:, 1])
    if edit == "vertices":
        for vertex in skin.data.vertices:
            vertex.co.y /= 2
    elif edit == "weights":
        skin.vertex_groups["Forearm.L"].remove(range(len(skin.data.vertices)))
    else:
        skin.scale.y = 0.5
    assert np.ptp(skins.bounds(rig)["left_forearm"][:, 1]) < 0.8 * before


@pytest.mark.parametrize("effect", ["child", "scale"])
@pytest.mark.parametrize("rigid", [False, True])
def test_a_reshaped_or_resized_character_gives_the_adults_flesh(rig, effect, rigid):
    for part in skins.body(rig) if rigid else ():
        skins.hung(rig, *part)
    if not rigid:
        skins.skinned(rig, skins.body(rig))
    adult = numbers(reading.read(rig).motion)
    api.apply(effect, rig)
    for read in (
        lambda: reading.read_original(rig, scenes.track(rig), as_adult=True),
        lambda: reading.read_original(rig, scenes.track(rig), as_adult=False),
        lambda: reading.read(rig),
    ):
        shape_fitting._kept.clear()  # as in a new session
        again = numbers(read().motion)
        assert again.keys() == adult.keys()
        assert max(np.abs(again[name] - adult[name]).max() for name in adult) < 5e-6
