"""The artist goes on working after a step. Nothing made by hand is lost, and Restore gives the first pose."""

import bpy
import numpy as np
import pytest

from motion_style import api
from motion_style.bridge.data.tracks import play, tracks_in

from support import artist, clips, scenes
from support.scenes import ops

FRAMES = [1, 9, 17, 30, 40]
RESTORED = "Restored the original."
STEPS = {
    "posture": lambda: ops.posture(lean=15, tempo=0.8),
    "child": lambda: ops.child(),
    "scale": lambda: ops.scale(),
}


def replay():
    ops.mute_step(index=0, mute=True)
    ops.mute_step(index=0, mute=False)


def pose(rig, names=None):
    return scenes.heads(rig, FRAMES, names)


def kept_actions():
    return [action for action in bpy.data.actions if "(edited)" in action.name]


def mesh(rig):
    return artist.skin_of(rig).data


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
    api.change_step(0, age=4)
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


def one_renamed(rig):
    artist.rename(rig, "Thigh.L", "Oberschenkel")
    return {"Thigh.L": "Oberschenkel"}


def all_renamed(rig):
    names = {name: f'rig:"{name}' for name in rig.data.bones.keys()}  # noqa: SIM118
    for old, new in names.items():
        artist.rename(rig, old, new)
    return names


def renamed_and_added(rig):
    artist.add_bone(rig, "Holster", "Hips")
    return one_renamed(rig)


def renamed_and_moved(rig):
    def lengthen(bones):
        bones["Hand.L"].length *= 1.5

    scenes.edit_bones(rig, lengthen)
    artist.rename(rig, "Forearm.R", "Lower Arm.R")
    scenes.edit_bones(rig, lambda bones: setattr(bones["Lower Arm.R"], "length", 0.1))
    return {"Forearm.R": "Lower Arm.R"}


def deleted_and_added(rig):
    scenes.edit_bones(rig, lambda bones: bones.remove(bones["Hand.L"]))
    artist.add_bone(rig, "Holster", "Hips")
    return {"Hand.L": None}


def sides_swapped(rig):
    stems = [name[:-2] for name in rig.data.bones.keys() if name.endswith(".L")]  # noqa: SIM118
    for stem in stems:
        artist.swap_names(rig, f"{stem}.L", f"{stem}.R")
    return {f"{stem}.{a}": f"{stem}.{b}" for stem in stems for a, b in ("LR", "RL")}


@pytest.mark.parametrize("step", ["posture", "child"])
@pytest.mark.parametrize(
    "edit", [one_renamed, all_renamed, renamed_and_added, renamed_and_moved, deleted_and_added, sides_swapped]
)
def test_restore_gives_the_first_pose_on_the_bones_as_they_are_now(step, edit):
    rig = artist.short_sample()
    names = rig.pose.bones.keys()
    first = dict(zip(names, np.moveaxis(pose(rig), 1, 0), strict=True))
    STEPS[step]()
    renamed = edit(rig)
    bones = set(rig.pose.bones.keys())
    api.change_step(0, muted=False, discard_edits=edit is deleted_and_added)
    assert api.restore().notes[0] == RESTORED
    assert set(rig.pose.bones.keys()) == bones
    for name in names:
        if now := renamed.get(name, name):
            assert np.abs(pose(rig, [now])[:, 0] - first[name]).max() < 1e-4, name
    assert edit is deleted_and_added or not kept_actions()


def test_restore_says_which_bone_is_gone():
    rig = artist.short_sample()
    STEPS["posture"]()
    deleted_and_added(rig)
    assert "'Hand.L' is gone, so its keys play nothing." in api.restore().notes


def test_restore_says_when_another_rotation_mode_silences_the_keys():
    rig = artist.short_sample()
    STEPS["posture"]()
    rig.pose.bones["Spine"].rotation_mode = "XYZ"
    assert "'Spine' has another rotation mode" in api.restore().notes[1]


def test_an_action_that_was_not_playing_follows_renamed_bones_too():
    rig = scenes.sample("wave")
    wave, first = scenes.track(rig), pose(rig)
    STEPS["posture"]()
    play(rig, tracks_in(bpy.data.actions["Kick"])[0])
    artist.rename(rig, "UpperArm.R", "Oberarm")
    api.restore(all_actions=True)
    play(rig, wave)
    assert np.abs(pose(rig) - first).max() < 1e-5


def test_keys_that_were_moved_to_the_other_side_by_hand_are_no_rename():
    rig = artist.short_sample()
    first = pose(rig)
    STEPS["posture"]()
    for curve in scenes.track(rig).curves:
        if "Thigh" in curve.data_path:
            curve.data_path = curve.data_path.translate(str.maketrans("LR", "RL"))
    ops.restore()
    assert np.array_equal(pose(rig), first) and kept_actions()


def test_a_step_on_named_bones_follows_their_names():
    rig = artist.short_sample()
    ops.denoise(cutoff=0.5, bones="Forearm.L")
    smoothed = pose(rig)
    artist.rename(rig, "Forearm.L", "Unterarm")
    replay()
    assert np.abs(pose(rig) - smoothed).max() < 1e-5


@pytest.mark.parametrize("step", ["posture", "child"])
@pytest.mark.parametrize("also_edited", [False, True])
def test_a_renamed_shape_key_keeps_its_animation(step, also_edited):
    rig = artist.short_sample()
    artist.add_shape_key(rig)
    first = artist.skin_at(rig, 20)
    STEPS[step]()
    mesh(rig).shape_keys.key_blocks["Smile"].name = "Grin"
    if also_edited:
        scenes.track(mesh(rig).shape_keys).curves[0].keyframe_points[1].co.y = 0.5
    ops.restore()
    assert [curve.data_path for curve in scenes.track(mesh(rig).shape_keys).curves] == ['key_blocks["Grin"].value']
    assert np.abs(artist.skin_at(rig, 20) - first).max() < 1e-5
    assert bool(kept_actions()) == also_edited


def test_a_step_that_changes_nothing_for_now_stays_in_the_list():
    rig = artist.short_sample()
    ops.retime(speed=2)
    ops.retime(duration=39 / 30)
    ops.emphasize()
    emphasized, steps = pose(rig), api.steps()
    replay()
    api.change_step(2, strength=0)
    assert [step["effect"] for step in api.steps()["steps"]] == ["retime", "retime", "emphasize"]
    api.change_step(2, strength=1)
    assert api.steps() == steps and np.abs(pose(rig) - emphasized).max() < 1e-5


def strips_of(nla):
    names = ("frame_start", "frame_end", "action_frame_start", "action_frame_end", "blend_in", "blend_out", "scale")
    return [[getattr(strip, name) for name in names] for strip in nla.strips]


def walk_then_jump():
    rig = scenes.sample()
    walk = scenes.track(rig)
    strip = artist.push_down(rig)
    strip.blend_in, strip.blend_out = 20, 25
    nla = rig.animation_data.nla_tracks[0]
    nla.strips.new("Jump", 140, bpy.data.actions["Jump"]).blend_in = 5
    play(rig, walk)
    return nla


@pytest.mark.parametrize(("effect", "settings"), [("retime", {"speed": 0.5}), ("trim", {"end": 0.5})])
def test_strips_follow_the_action_and_are_put_back(effect, settings, tmp_path):
    nla = walk_then_jump()
    before = strips_of(nla)
    api.apply(effect, **settings)
    walk, jump = nla.strips
    assert (walk.action_frame_start, walk.action_frame_end) == walk.action.frame_range[:]
    assert walk.frame_end <= jump.frame_start and walk.blend_in > 0 < walk.blend_out
    stepped = strips_of(nla)
    replay()
    assert strips_of(nla) == stepped
    rig = artist.save_and_reopen(tmp_path / "a.blend")
    ops.restore()
    assert strips_of(rig.animation_data.nla_tracks[0]) == before


def test_a_strip_that_the_artist_has_moved_since_stays_there():
    nla = walk_then_jump()
    before = strips_of(nla)
    ops.retime(speed=0.5)
    nla.strips[1].frame_start_ui = 500
    nla.strips[0].blend_in = 3
    ops.restore()
    assert strips_of(nla)[0] == [*before[0][:4], 3, *before[0][5:]]
    assert nla.strips[1].frame_start == 500


def set_interpolation(curve):
    curve.keyframe_points[150].interpolation = "CONSTANT"


def set_key_type(curve):
    curve.keyframe_points[150].type = "BREAKDOWN"


CURVE_EDITS = {
    "interpolation": (set_interpolation, lambda curve: curve.keyframe_points[150].interpolation == "CONSTANT"),
    "key type": (set_key_type, lambda curve: curve.keyframe_points[150].type == "BREAKDOWN"),
    "noise": (lambda curve: curve.modifiers.new("NOISE"), lambda curve: len(curve.modifiers) == 1),
    "extrapolation": (lambda c: setattr(c, "extrapolation", "LINEAR"), lambda c: c.extrapolation == "LINEAR"),
    "mute": (lambda curve: setattr(curve, "mute", True), lambda curve: curve.mute),
}


@pytest.mark.parametrize("made_by_the_step", [False, True])
@pytest.mark.parametrize("edit", CURVE_EDITS)
def test_any_change_to_a_long_curve_counts_as_an_edit(edit, made_by_the_step):
    make, is_there = CURVE_EDITS[edit]
    rig = scenes.rig_for(clips.run(scenes.short_walk(), "retime duration=7"))
    path = 'pose.bones["Neck"].rotation_quaternion'
    for curve in scenes.track(rig).curves if made_by_the_step else ():
        if curve.data_path == path:
            scenes.track(rig).remove_curve(curve)
    before = scenes.snapshot(rig)
    ops.posture(head_pitch=20, keep_feet=False)
    make(scenes.curve(rig, path, 1))
    with pytest.raises(api.MotionError, match="edited by hand"):
        api.change_step(0, head_pitch=10)
    assert is_there(scenes.curve(rig, path, 1))
    api.change_step(0, head_pitch=10, discard_edits=True)
    (kept,) = kept_actions()
    assert is_there(tracks_in(kept)[0].find_curve(path, 1)) and not is_there(scenes.curve(rig, path, 1))
    bpy.data.actions.remove(kept)
    ops.restore()
    assert scenes.snapshot(rig) == before


def test_a_modifier_that_was_there_comes_back_with_its_settings():
    rig = artist.short_sample()
    curve = scenes.curve(rig, 'pose.bones["Spine"].rotation_quaternion', 1)
    curve.modifiers.new("NOISE").strength = 0.1
    generator = curve.modifiers.new("GENERATOR")
    generator.use_additive, generator.poly_order = True, 2
    generator.coefficients = (0.01, 0.001, 0.0001)
    first = pose(rig)
    STEPS["posture"]()
    while curve.modifiers:
        curve.modifiers.remove(curve.modifiers[0])
    ops.restore()
    assert np.array_equal(pose(rig), first)


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("with_skin", [False, True])
@pytest.mark.parametrize("centimetres", [False, True])
def test_restore_after_apply_scale(step, with_skin, centimetres):
    rig = artist.short_sample()
    if centimetres:
        scenes.rekey(rig, scenes.like_mixamo)
        artist.skin_of(rig).data.transform(rig.matrix_basis.inverted())
    first, skin = pose(rig), artist.skin_at(rig, 17)
    STEPS[step]()
    stepped = pose(rig)
    artist.apply_scale(rig, with_skin, rotation=centimetres)
    replay()
    assert np.abs(pose(rig) - stepped).max() < 1e-3
    assert api.restore().notes == (RESTORED,)
    assert np.abs(pose(rig) - first).max() < 1e-4
    assert np.abs(artist.skin_at(rig, 17) - skin).max() < 1e-4
    assert api.inspect()["height"] == pytest.approx(1.75, abs=0.005)


@pytest.mark.parametrize("step", ["child", "scale"])
def test_a_scale_that_was_applied_stays_applied_and_the_other_actions_fit_again(step):
    rig = scenes.sample("jump")
    jump, first = scenes.track(rig), pose(rig)
    play(rig, tracks_in(bpy.data.actions["Wave"])[0])
    STEPS[step]()
    artist.apply_scale(rig)
    ops.restore()
    play(rig, jump)
    assert rig.scale[:] == pytest.approx((1, 1, 1))
    assert np.abs(pose(rig, ["Hips", "Foot.L"]) - first[:, [0, rig.pose.bones.find("Foot.L")]]).max() < 1e-4


def set_origin(rig):
    bpy.context.scene.cursor.location = (0.3, 0, 1)
    bpy.ops.object.origin_set(type="ORIGIN_CURSOR")


@pytest.mark.parametrize("step", ["child", "scale"])
@pytest.mark.parametrize("edit", [set_origin, lambda rig: bpy.ops.object.transform_apply(properties=False)])
@pytest.mark.parametrize("then", [lambda: None, replay])
def test_restore_after_moving_the_origin(step, edit, then):
    rig = artist.short_sample()
    rig.location, rig.rotation_euler.z = (2, 1, 0.5), 0.7
    first, skin = pose(rig), artist.skin_at(rig, 17)
    STEPS[step]()
    rig.select_set(True)
    artist.skin_of(rig).select_set(edit is not set_origin)
    edit(rig)
    then()
    ops.restore()
    assert np.abs(pose(rig) - first).max() < 1e-4
    assert np.abs(artist.skin_at(rig, 17) - skin).max() < 1e-4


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


def test_restore_names_an_object_that_stays_where_later_keys_put_it():
    rig = artist.short_sample()
    ops.scale()
    rig.keyframe_insert("location")
    assert any("got its first keys from you" in note for note in api.restore().notes)


def test_restore_after_clear_scale():
    rig = artist.short_sample()
    ops.scale()
    rig.scale = (1, 1, 1)
    ops.restore()
    assert rig.scale[:] == (1, 1, 1)


def with_ik(rig):
    rig.pose.bones["Hand.L"].constraints.new("LIMIT_ROTATION")


@pytest.mark.parametrize("prepare", [lambda rig: None, with_ik], ids=["plain", "constrained"])
@pytest.mark.parametrize("skinned", [False, True])
def test_replaying_the_same_settings_changes_neither_a_later_prop_nor_a_hat(prepare, skinned):
    rig = artist.short_sample()
    prepare(rig)
    ops.child(manner=0)
    prop, hat = artist.add_prop(rig), artist.add_hat(rig, skinned)
    keys, stepped, corners = artist.keys_of(prop), pose(rig), artist.corners_of(hat)
    api.change_step(0, age=7)
    assert artist.keys_of(prop) == keys
    assert np.abs(pose(rig) - stepped).max() < 1e-5
    assert np.abs(artist.corners_of(hat) - corners).max() < 1e-5
    replay()
    assert artist.keys_of(prop) == keys
    assert np.abs(pose(rig) - stepped).max() < 1e-4
    assert np.abs(artist.corners_of(hat) - corners).max() < 1e-4


@pytest.mark.parametrize("skinned", [False, True])
def test_a_hat_that_was_made_for_the_child_sits_on_the_adult(skinned):
    rig = artist.short_sample()
    ops.child(manner=0)
    hat = artist.add_hat(rig, skinned)
    ops.restore()
    brim = artist.corners_of(hat)[::2].mean(axis=0)
    assert np.linalg.norm(brim - rig.matrix_world @ rig.pose.bones["Head"].tail) < 1e-4


def test_a_later_prop_keeps_time_when_the_timing_changes_and_can_be_keyed_on():
    rig = artist.short_sample()
    ops.retime(duration=2)
    prop = artist.add_prop(rig, (1, 31))
    api.change_step(0, duration=4)
    assert scenes.track(prop).key_range() == (1, 61)
    prop.keyframe_insert("location", frame=121)
    api.change_step(0, duration=1)
    assert [frame for frame, _ in artist.keys_of(prop)[0]] == [1, 16, 31]
    assert "was keyed after the steps" in api.restore().notes[1]
    assert [frame for frame, _ in artist.keys_of(prop)[0]] == [1, 61, 121]


def test_restore_after_push_down():
    rig = artist.short_sample()
    first = pose(rig)
    ops.child()
    strip = artist.push_down(rig)
    assert ops.restore() == {"FINISHED"}
    assert (strip.frame_start, strip.frame_end, rig.animation_data.action) == (1, 40, None)
    assert np.abs(pose(rig) - first).max() < 1e-5


def test_restore_does_not_claim_an_action_that_it_left():
    rig = scenes.sample()
    ops.scale()
    play(rig, tracks_in(bpy.data.actions["Jump"])[0])
    notes = api.restore().notes
    assert RESTORED not in notes and "'Walk' is still timed" in notes[1]


@pytest.mark.parametrize("prepare", [lambda rig: None, with_ik], ids=["plain", "constrained"])
def test_rest_position_is_named_as_the_reason_why_nothing_shows(prepare):
    rig = artist.short_sample()
    prepare(rig)
    rig.data.pose_position = "REST"
    assert "Rest Position" in api.apply("retime", speed=2).notes[-1]
    assert "Rest Position" in api.restore().notes[-1]
    assert rig.data.pose_position == "REST"
