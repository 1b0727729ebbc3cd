"""Follow, Adapt, Look At and Hold Hands in a scene, as Blender evaluates the result."""

import bpy
import numpy as np
import pytest
from mathutils import Vector

from motion_style import api
from motion_style.core.errors import MotionError

from support import acts, artist, clips, rigify, scene_sets, scenes, sets, stages
from support.geometry import norm
from support.scenes import ops

CURVE = stages.s_curve(6, 0.7)
THIGHS, TOES = ["Thigh.L", "Thigh.R"], ["Toe.L", "Toe.R"]


def select(*objects):
    """The last is the active one."""
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[-1]


def hips(rig, names=THIGHS):
    return scenes.heads(rig, scene_sets.frames(rig), names).mean(axis=1)


def off(rig, curve, names=THIGHS):
    """The furthest from the curve, and from its end at the end."""
    path = hips(rig, names)[:, :2]
    return norm(path[:, None] - curve[:, :2]).min(axis=1).max(), norm(path[-1] - curve[-1, :2])


def over_the_hill(rig, names=TOES):
    """The lower toe's usual height."""
    toes = scenes.heads(rig, scene_sets.frames(rig), names)
    return (toes[..., 2] - stages.hill_height(toes[..., 0], toes[..., 1])).min(axis=1)


def walker():
    return scenes.rig_for(sets.open_floor(8))


@pytest.mark.parametrize("build", scenes.BUILDS.values(), ids=scenes.BUILDS)
def test_a_click_sends_a_rig_along_the_selected_curve_and_restore_brings_it_back(build):
    rig = scenes.rekey(walker(), build)
    select(scene_sets.curve("Way", CURVE), rig)
    scenes.go_to(1)
    before = scenes.snapshot(rig)
    ops.follow()
    api.apply_preset("Old", rig)
    assert max(off(rig, CURVE)) < 0.1 and not api.out_of_date(rig)
    ops.restore()
    scenes.go_to(1)
    assert scenes.snapshot(rig) == before


@pytest.mark.parametrize("kind", ["BEZIER", "NURBS"])
def test_a_curve_counts_where_it_is_in_the_scene_and_so_does_the_rig(kind):
    rig, curve = walker(), scene_sets.curve("Way", CURVE[::57], kind)
    rig.location, rig.rotation_mode, rig.rotation_euler = (3, 1, 0), "XYZ", (0, 0, 2)
    curve.location, curve.rotation_euler.z, curve.scale = (-2, 5, 0), 1, (1.2, 1.2, 1.2)
    curve.data.bevel_depth = 0.1  # drawn as a tube
    api.apply("follow", rig, path="Way")
    placed = np.array([curve.matrix_world @ Vector(point) for point in CURVE])
    assert off(rig, placed)[0] < 0.3 and off(rig, placed)[1] < 0.03


def test_it_arrives_on_time_and_faces_as_a_turned_mark_does():
    rig = scenes.rig_for(sets.open_floor(8), start=101)
    select(scene_sets.empty("Mark", (2, -5, 0), 90), rig)
    ops.follow()
    api.adjust(0, rig, arrive=7.0)
    walking = norm(np.diff(hips(rig), axis=0)) * 30 > 0.15
    assert abs(np.flatnonzero(walking)[-1] - 7 * 30) < 12 and scene_sets.frames(rig)[0] == 101
    left, right = scenes.heads(rig, scene_sets.frames(rig)[-1:], THIGHS)[0]
    assert norm((left + right)[:2] / 2 - [2, -5]) < 0.05 and (left - right)[1] / norm(left - right) > 0.98


@pytest.mark.parametrize("later", ["", "Sad", "Child"])
@pytest.mark.parametrize("ground", ["hill", "up", "down"])
def test_the_skin_stands_on_the_ground_and_never_goes_in(ground, later):
    rig = artist.short_sample(frames=170)
    shapes = {"hill": stages.terrain(), "up": stages.stairs(), "down": stages.stairs(-stages.RISE)}
    select(obj := scene_sets.mesh("Ground", *shapes[ground]), rig)
    ops.adapt()
    if later:
        api.apply_preset(later, rig)
    hover, depth = scene_sets.hover_and_depth(rig, obj)
    assert hover < 0.015 and depth < 0.01


def test_a_set_may_be_a_collection_with_modifiers_and_instances():
    rig, collection, part = walker(), bpy.data.collections.new("Set"), bpy.data.collections.new("Part")
    bpy.context.scene.collection.children.link(collection)
    slab = scene_sets.mesh("Slab", *stages.box((-2, -1, -0.2), (2, 1, 0)))
    slab.modifiers.new("More", "ARRAY").relative_offset_displace = (0, -1, 0)  # it ends at y = -3
    podium = scene_sets.mesh("Podium", *stages.box((-2, -9, -0.2), (2, 0, 0)))
    bpy.context.scene.collection.objects.unlink(podium)
    part.objects.link(podium)
    instance = scene_sets.empty("Instance", (0, -3, 0.15))
    instance.instance_type, instance.instance_collection = "COLLECTION", part
    for obj in (slab, instance):
        collection.objects.link(obj)
    result = api.apply("adapt", rig, to=["Set"])
    assert "on air" not in " ".join(result.notes) and hips(rig)[-1, 2] - hips(rig)[0, 2] == pytest.approx(
        0.15, abs=0.02
    )


def stretch(obj):
    obj.data.splines[0].points[-1].co.x += 0.02


CHANGES = {
    "the curve is moved": lambda way, ground, rig: setattr(way.location, "x", 0.5),
    "the curve is edited": lambda way, ground, rig: stretch(way),
    "the ground is raised": lambda way, ground, rig: setattr(ground.location, "z", 0.2),
    "the ground gets a modifier": lambda way, ground, rig: setattr(
        ground.modifiers.new("", "DISPLACE"), "strength", 0.2
    ),
    "the rig is moved": lambda way, ground, rig: setattr(rig, "location", (1, 2, 0)),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_step_goes_out_of_date_with_its_object_and_refresh_meets_it_again(change):
    rig, way, ground = walker(), scene_sets.curve("Way", CURVE), scene_sets.mesh("Ground", *stages.floor())
    api.apply("follow", rig, path="Way")
    api.apply("adapt", rig, to=["Ground"])
    way.name, ground.name = "Lane", "Lawn"
    assert not api.out_of_date(rig)
    change(way, ground, rig)
    bpy.context.view_layer.update()
    assert api.out_of_date(rig)
    api.refresh(rig)
    end = way.matrix_world @ way.data.splines[0].points[-1].co.xyz
    assert not api.out_of_date(rig) and norm((hips(rig)[-1] - end)[:2]) < 0.03
    level = scene_sets.vertices_of(ground)[0, 2]
    assert scenes.heads(rig, [1], TOES)[0, :, 2] - level == pytest.approx([0.025] * 2, abs=0.02)


def test_it_is_saved_and_replays_without_its_objects(tmp_path):
    rig = scenes.rig_for(sets.open_floor(8), name="Sample")
    api.apply("follow", rig, path=scene_sets.curve("Way", CURVE).name)
    api.apply("adapt", rig, to=[scene_sets.mesh("Ground", *stages.terrain()).name])
    api.apply("look_at", rig, target=scene_sets.empty("Bird", (4, -9, 3)).name)
    api.apply_preset("Sad", rig)
    before = scenes.throughout(rig)
    bpy.data.batch_remove([bpy.data.objects[name] for name in ("Way", "Ground", "Bird")])
    rig = artist.save_and_reopen(tmp_path / "shot.blend")
    with api.dragging(rig) as drag:
        drag.adjust(3, amount=0.3)
    assert max(off(rig, CURVE)) < 0.1 and np.abs(over_the_hill(rig) - 0.03).max() < 0.05
    api.adjust(3, rig, amount=1)
    assert np.abs(scenes.throughout(rig) - before).max() < 1e-3


def test_the_head_follows_an_animated_object():
    rig, bird = scenes.rig_for(acts.standing(3), start=11), scene_sets.empty("Bird", (-2, -3, 2.5))
    bird.keyframe_insert("location", frame=11)
    bird.location.x = 2
    bird.keyframe_insert("location", frame=100)
    select(bird, rig)
    ops.look_at()
    head = rig.pose.bones["Head"]
    for frame in (20, 55, 90):
        scenes.go_to(frame)
        ahead = head.matrix.to_3x3() @ head.bone.matrix_local.to_3x3().inverted() @ Vector((0, -1, 0))
        assert np.degrees(ahead.angle(bird.location - head.head)) < 4


@pytest.mark.parametrize("fk", [False, True])
def test_a_rigify_human_walks_the_curve_over_the_hill(fk):
    rig = rigify.human(sets.open_floor(8), fk=fk)
    api.apply("follow", rig, path=scene_sets.curve("Way", CURVE).name)
    api.apply("adapt", rig, to=[scene_sets.mesh("Ground", *stages.terrain()).name])
    api.apply_preset("Sad", rig)
    assert max(off(rig, CURVE, ["DEF-thigh.L", "DEF-thigh.R"])) < 0.1
    assert np.abs(over_the_hill(rig, ["DEF-toe.L", "DEF-toe.R"]) - 0.03).max() < 0.05


@pytest.mark.parametrize("later", ["Old", "Child"])
def test_feet_under_a_follow_path_constraint_stay_planted_after_a_mood(later):
    walk = acts.walk(6)
    rig, way = scenes.rig_for(clips.in_place(walk)), scene_sets.curve("Way", stages.arc(6, 120))
    constraint = rig.constraints.new("FOLLOW_PATH")
    constraint.target, constraint.use_fixed_location, constraint.use_curve_follow = way, True, True
    constraint.forward_axis = "TRACK_NEGATIVE_Y"
    share = norm(np.diff(stages.hips(walk)[[0, -1]], axis=0))[0] / (6 * np.radians(120))
    for frame, constraint.offset_factor in ((1, 0), (len(walk), share)):
        constraint.keyframe_insert("offset_factor", frame=frame)
    for key in scenes.curve(rig, 'constraints["Follow Path"].offset_factor').keyframe_points:
        key.interpolation = "LINEAR"
    api.apply("lock_feet", rig)
    api.apply_preset(later, rig)
    joints = scenes.heads(rig, range(1, len(walk)), [*TOES, "Foot.L", "Foot.R"])
    stillest = 30 * norm(np.diff(joints[..., :2], axis=0)).min(axis=1)
    assert np.median(stillest) < 0.02 and np.percentile(stillest, 85) < 0.1


def test_one_click_joins_both_hands_and_a_refusal_changes_neither():
    one, other = walker(), scenes.rig_for(sets.open_floor(8), name="Other")
    other.location.x = 0.7
    select(other, one)
    ops.hold_hands()
    frames = scene_sets.frames(one)
    assert norm(scenes.heads(one, frames, ["Hand.L"]) - scenes.heads(other, frames, ["Hand.R"])).max() < 0.13
    assert not api.out_of_date(one) and not api.out_of_date(other)
    api.apply_preset("Sad", other, keep_timing=True)
    assert api.out_of_date(one)
    ops.remove_step(index=0)
    assert not any(step["effect"] == "hold_hands" for rig in (one, other) for step in api.steps(rig)["steps"])


def test_characters_that_are_varied_together_are_out_of_step():
    rigs = [scenes.rig_for(acts.walk(1), name=f"Extra{number}") for number in range(6)]
    api.vary_each(rigs)
    strides = [np.diff(scenes.heads(rig, [1], TOES)[0, :, 1])[0] for rig in rigs]
    assert np.ptp(strides) > 0.6 and np.ptp([scenes.heads(rig, [1], ["Head"])[0, 0, 2] for rig in rigs]) > 0.05


@pytest.mark.parametrize(
    ("effect", "setting", "thing", "words"),
    [
        ("follow", "path", lambda: bpy.data.objects.new("It", bpy.data.curves.new("It", "CURVE")), "no line"),
        ("adapt", "to", lambda: bpy.data.objects.new("It", bpy.data.meshes.new("It")), "no faces"),
        ("hold_hands", "partner", lambda: bpy.data.objects.new("It", None), "character"),
        ("follow", "to", lambda: bpy.data.objects.new("Else", None), "It"),
    ],
)
def test_what_cannot_be_used_gets_a_sentence_and_changes_nothing(effect, setting, thing, words):
    rig = walker()
    bpy.context.scene.collection.objects.link(thing())
    before = scenes.snapshot(rig), len(bpy.data.actions)
    with pytest.raises(MotionError, match=words):
        api.apply(effect, rig, **{setting: ["It"] if effect == "adapt" else "It"})
    assert (scenes.snapshot(rig), len(bpy.data.actions)) == before
