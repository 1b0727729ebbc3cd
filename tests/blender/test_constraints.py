"""A constraint costs only the bones that it moves."""

import bpy
import numpy as np
import pytest

from motion_style import api
from motion_style.core.formats import files

from support import clips, geometry, loose, other_rigs, outside, scenes, skins
from support.pinning import empty, frames_of, seen_from, with_ik
from support.terminal import apply

WALK = clips.clip().take(slice(0, 61))
BODY = ["Hips", "Chest", "Hand.L", "Foot.L", "Foot.R"]


def add_bone(rig, name, head, parent=None):
    def add(bones):
        bone = bones.new(name)
        bone.head, bone.tail, bone.use_deform = head, np.add(head, [0, 0.1, 0]), False
        bone.parent = parent and bones[parent]

    scenes.edit_bones(rig, add)


def hair_with_ik(rig):
    add_bone(rig, "HairIK", rig.data.bones["Hair_end"].head_local, "Head")
    with_ik(rig, "Hair3", rig, 4, "HairIK")


def tracking_head(rig):
    rig.pose.bones["Head"].constraints.new("DAMPED_TRACK").target = empty("Star", (0, -3, 30))


def limited_knee(rig):
    rig.pose.bones["Shin.L"].constraints.new("LIMIT_ROTATION").owner_space = "LOCAL"


def unscaled_spine(rig):
    rig.data.bones["Spine"].inherit_scale = "NONE"


def legs_with_ik(rig):
    frames = frames_of(rig)
    for side in "LR":
        path, home = seen_from(rig, f"Foot.{side}", frames), np.array(rig.data.bones[f"Foot.{side}"].head_local)
        add_bone(rig, f"FootIK.{side}", home)
        target = rig.pose.bones[f"FootIK.{side}"]
        for frame, place in zip(frames, path, strict=True):
            target.location = place - home
            target.keyframe_insert("location", frame=frame)
        with_ik(rig, f"Shin.{side}", rig, 2, target.name)


@pytest.mark.parametrize("preset", ["Sad", "Child", "Cartoon"])
@pytest.mark.parametrize("constrain", [hair_with_ik, tracking_head])
def test_the_body_is_styled_as_it_is_without_the_constraint(constrain, preset):
    plain, rig = (scenes.rig_for(loose.with_hair(WALK)) for _ in range(2))
    constrain(plain), constrain(rig)
    for bone in plain.pose.bones:
        for constraint in bone.constraints:
            bone.constraints.remove(constraint)
    before = scenes.snapshot(rig)
    for own in (plain, rig):
        api.apply_preset(preset, own)
    assert scenes.throughout(rig, names=BODY) == pytest.approx(scenes.throughout(plain, names=BODY), abs=0.02)
    api.restore(rig), api.restore(plain)
    assert scenes.snapshot(rig) == before


@pytest.mark.parametrize("constrain", [limited_knee, unscaled_spine])
def test_a_bone_that_still_follows_its_keys_is_styled(constrain):
    plain, rig = scenes.rig_for(WALK), scenes.rig_for(WALK)
    constrain(rig)
    for own in (plain, rig):
        api.apply_preset("Old", own)
    assert scenes.throughout(rig, names=BODY) == pytest.approx(scenes.throughout(plain, names=BODY), abs=0.02)


def test_a_note_names_the_part_that_stays_with_its_constraint():
    tracking_head(rig := scenes.rig_for(WALK))
    assert "Constraints pose 'Head'" in " ".join(api.apply_preset("Sad", rig).notes)


@pytest.mark.parametrize("clip", ["walk", "jump"])
def test_cartoon_keeps_feet_with_ik_on_the_floor(clip):
    rig = scenes.rig_for(loose.with_hair(clips.clip(clip)))
    hair_with_ik(rig), legs_with_ik(rig)
    feet = ["Foot.L", "Foot.R", "Toe.L", "Toe.R"]
    lowest, hand = scenes.throughout(rig, 90, feet)[..., 2].min(axis=0), scenes.throughout(rig, names=["Hand.L"])
    api.apply_preset("Cartoon", rig)
    assert scenes.throughout(rig, 90, feet)[..., 2].min(axis=0) == pytest.approx(lowest, abs=0.012)
    assert np.abs(scenes.throughout(rig, names=["Hand.L"]) - hand).max() > 0.02


def control_rig():
    """Each skinned bone copies a control, and hangs from its parent's control."""
    rig = scenes.rig_for(other_rigs.booted(WALK).at_rest(), name="Hero")
    rig.animation_data_clear()
    skins.skinned(rig, skins.body(rig))
    names = rig.data.bones.keys()

    def add(bones):
        for name in names:
            own = bones.new(f"CTRL_{name}")
            own.head, own.tail, own.roll, own.use_deform = bones[name].head, bones[name].tail, bones[name].roll, False
        for name in names:
            above = bones[name].parent and bones[f"CTRL_{bones[name].parent.name}"]
            bones[name].use_connect = False
            bones[name].parent = bones[f"CTRL_{name}"].parent = above

    scenes.edit_bones(rig, add)
    for name in names:
        constraint = rig.pose.bones[name].constraints.new("COPY_TRANSFORMS")
        constraint.target, constraint.subtarget = rig, f"CTRL_{name}"
    legs_target = empty("Target", rig.data.bones["Foot.L"].head_local)
    with_ik(rig, "CTRL_Shin.L", legs_target)
    return rig


@pytest.mark.parametrize("options", [[], ["--bake"], ["--role", "head=Head"]])
def test_an_unknown_control_rig_is_a_character_through_its_fk_copy(tmp_path, options):
    control_rig()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "hero.blend"), copy=True)
    source = clips.bvh(tmp_path / "walk.bvh", WALK)
    result = files.read(apply(source, tmp_path / "out.bvh", "--character", tmp_path / "hero.blend", *options)).motion
    for ends in (("Thigh.L", "Foot.L"), ("UpperArm.R", "Hand.R")):
        assert geometry.line(result, *ends) == pytest.approx(geometry.line(WALK, *ends), abs=0.09)


def test_the_copys_skin_walks_and_the_control_rig_stays():
    hero, walker = control_rig(), scenes.rig_for(WALK)
    result = api.apply("retarget", walker, character=hero.name)
    assert result.rig.name == "Hero FK" and "FK copy" in " ".join(result.notes) and hero.animation_data is None
    scenes.go_to(1)
    start = scenes.skin_points(result.rig)
    scenes.go_to(61)
    assert (start - scenes.skin_points(result.rig))[:, 1].min() > 1.5


def winking():
    rig = scenes.rig_for(WALK)
    skin = skins.skinned(rig, skins.body(rig))
    for name in ("Basis", "Blink.L", "Blink.R"):
        skin.shape_key_add(name=name).data[0].co.x += 0.01 * len(skin.data.shape_keys.key_blocks)
    left, right = skin.data.shape_keys.key_blocks[1:]
    right.value = 0
    for frame, left.value in ((1, 0), (31, 1), (61, 1)):
        left.keyframe_insert("value", frame=frame)
    return rig


def test_a_mirror_in_the_scene_names_the_shape_keys_that_stay():
    assert "'Blink.L'" in " ".join(api.apply("mirror", winking()).notes)


def test_a_mirror_swaps_the_shape_keys_of_an_fbx(tmp_path):
    api.export_motion(tmp_path / "in.fbx", winking())
    played = outside.shape_keys(apply(tmp_path / "in.fbx", tmp_path / "out.fbx", "--step", "mirror"), [1.5])
    assert played == {"Blink.L": [0], "Blink.R": [pytest.approx(1)]}


def test_a_loaded_motion_gives_the_copy_where_the_rig_stood_and_names_what_it_left():
    hero, source = control_rig(), winking()
    result = api.load_motion(source, hero)
    assert result.rig.name == "Hero FK" and hero.hide_get() and "shape keys were left out" in " ".join(result.notes)
    assert seen_from(result.rig, "Hips", [1])[0, :2] == pytest.approx([0, 0], abs=0.03)
