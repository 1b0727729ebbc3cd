"""Whatever the artist has done since, the same settings change nothing, and others move only what they would have.

What a setting would have moved is shown by a twin: it gets the new setting first, and then the same edit by hand.
"""

import bpy
import numpy as np
import pytest

from motion_style import api
from motion_style.operators import status

from support import acts, artist, dope_sheet, rigify, scenes
from support.dope_sheet import apart, ends, on_screen
from support.going_on import RESTORED, kept_actions
from support.scenes import ops

MILLIMETRE = 1e-3
ARM = "UpperArm.L"


def fix_and_hold(rig):
    dope_sheet.turn(rig, ARM, [20])
    dope_sheet.hold_after(rig)


def slide_stretch_fix_and_hold(rig):
    dope_sheet.slide(rig, 50)
    dope_sheet.stretch(rig, 2)
    dope_sheet.turn(rig, ARM, range(60, 66))
    dope_sheet.hold_after(rig, 7)
    dope_sheet.cycles(rig)


def key_the_object(rig):
    for frame, aside in ((1, 0), (30, 0.5)):
        rig.location.x = aside
        for name in ("location", "rotation_euler", "scale"):
            rig.keyframe_insert(name, frame=frame)


def offset_an_arm(rig):
    dope_sheet.offset(rig, ARM)


KEY_EDITS = {
    "a fix and a hold": fix_and_hold,
    "slide": dope_sheet.slide,
    "slide by half a frame": lambda rig: dope_sheet.slide(rig, -10.5),
    "stretch": dope_sheet.stretch,
    "squeeze about the playhead": lambda rig: dope_sheet.stretch(rig, 0.7, about=20),
    "stretch and snap": dope_sheet.stretch_and_snap,
    "squeeze and snap": lambda rig: dope_sheet.stretch_and_snap(rig, 0.6),
    "pause": dope_sheet.pause,
    "cycles": dope_sheet.cycles,
    "noise": lambda rig: dope_sheet.noise(rig, ARM),
    "a bone after the end": lambda rig: dope_sheet.turn(rig, ARM, [round(ends(rig)[1]) + 15]),
    "a bone before the start": lambda rig: dope_sheet.turn(rig, ARM, [-9]),
    "hold before": dope_sheet.hold_before,
    "cut the start": dope_sheet.cut_start,
    "cut the end": dope_sheet.cut_end,
    "delete an arm's curves": lambda rig: dope_sheet.delete_curves(rig, ARM),
    "offset an arm": offset_an_arm,
    "key the object": key_the_object,
    "all at once": slide_stretch_fix_and_hold,
}
# These are on a frame, and not on a moment of the action, so a twin of another tempo has them elsewhere.
ON_A_FRAME = ["a fix and a hold", "squeeze about the playhead", "stretch and snap", "squeeze and snap", "pause"]
ON_A_FRAME += ["cut the start", "cut the end", "key the object", "offset an arm", "all at once"]


def walker(name="Rig"):
    return scenes.rig_for(scenes.short_walk(), name=name)


def keys_and_placement(rig):
    return (
        sorted(artist.keys_of(rig)),
        rig.scale[:],
        rig.rotation_euler[:],
        [len(c.modifiers) for c in scenes.track(rig).curves],
    )


def assert_the_same_settings_change_nothing(rig, index=0, names=None, **there):
    """Neither at once, nor after a cancelled drag, nor by way of other settings."""
    shown, keys = on_screen(rig, names), keys_and_placement(rig)
    step = api.steps(rig)["steps"][index]
    back = {name: step.get("preset", step).get(name, False) for name in there}
    api.adjust(index, rig, **back)
    assert keys_and_placement(rig) == keys
    with api.dragging(rig) as drag:
        drag.adjust(index, **there)
        drag.adjust(index, **back)
    assert keys_and_placement(rig) == keys
    for change in (there, back, {"muted": True}, {"muted": False}):
        api.adjust(index, rig, **change)
    assert apart(shown, on_screen(rig, names)) < MILLIMETRE
    assert not kept_actions()


@pytest.mark.parametrize("fps", [30, 24])
@pytest.mark.parametrize("edit", KEY_EDITS)
def test_edits_of_the_keys_outlast_a_replay(edit, fps):
    bpy.context.scene.render.fps = fps
    rig = walker()
    first = on_screen(rig)
    api.apply_preset("Sad")
    KEY_EDITS[edit](rig)
    assert_the_same_settings_change_nothing(rig, amount=0.4)
    assert api.restore().notes[0] == RESTORED and len(kept_actions()) == 1
    assert apart(first, on_screen(rig)) < 1e-4


@pytest.mark.parametrize("edit", KEY_EDITS)
def test_a_setting_moves_what_it_would_have_moved_before_the_edit(edit):
    old = {"lean": 5, "head_pitch": 10, "tempo": 0.8}
    new = {"lean": 20, "head_pitch": -10, "tempo": 0.8 if edit in ON_A_FRAME else 1.1}
    rig, twin = walker(), walker("Twin")
    for own, settings in ((rig, old), (twin, new)):
        api.apply("posture", own, **settings)
        KEY_EDITS[edit](own)
    api.adjust(0, rig, **new)
    # A key on the arm is a turn from where it was, and the twin's arm hangs from another lean.
    names = [name for name in rig.pose.bones.keys() if name not in ("Forearm.L", "Hand.L")]  # noqa: SIM118
    assert apart(on_screen(rig, names), on_screen(twin, names)) < MILLIMETRE
    assert apart(on_screen(rig), on_screen(twin)) < 0.03


@pytest.mark.parametrize("edit", ["a fix and a hold", "stretch and snap", "cycles", "hold before", "all at once"])
def test_a_step_that_was_added_after_the_edit_is_replayed_on_it(edit):
    bpy.context.scene.render.fps = 24
    rig = walker()
    api.apply_preset("Sad")
    KEY_EDITS[edit](rig)
    ops.child(age=6)
    ops.lock_feet()
    assert_the_same_settings_change_nothing(rig, amount=0.4)


@pytest.mark.parametrize("edit", ["slide", "cycles", "stretch", "a fix and a hold"])
def test_removing_the_only_step_leaves_the_artists_work_on_the_original(edit):
    rig, twin = walker(), walker("Twin")
    api.apply("posture", rig, head_pitch=20)
    for own in (rig, twin):
        KEY_EDITS[edit](own)
    api.remove_step(0, rig)
    assert apart(on_screen(rig), on_screen(twin)) < MILLIMETRE


@pytest.mark.parametrize("edit", ["hold before", "cut the start", "a bone before the start", "stretch", "pause"])
def test_muting_hand_edits_puts_the_clip_and_its_prop_back_on_their_frames(edit):
    rig = artist.short_sample()
    prop = artist.add_prop(rig)
    ops.retime(speed=0.8)
    plain, keys = on_screen(rig), artist.keys_of(prop)
    KEY_EDITS[edit](rig)
    edited = on_screen(rig)
    api.adjust(1, muted=True)
    assert apart(plain, on_screen(rig)) < MILLIMETRE
    api.adjust(1, muted=False)
    assert apart(edited, on_screen(rig)) < MILLIMETRE
    assert np.allclose(artist.keys_of(prop), keys, atol=1e-3)
    assert api.restore().notes[0] == RESTORED
    assert artist.keys_of(prop)[0] == [(5, 0.5), (20, 2)]


def test_a_prop_a_marker_and_influence_keys_that_were_slid_along_keep_time():
    rig = artist.short_sample()
    prop = artist.add_prop(rig, (1, 21))
    ops.retime(speed=0.5)
    ops.posture(lean=20, influence="0:0,1:1")
    dope_sheet.slide(rig)
    dope_sheet.move_keys(scenes.track(prop).curves, lambda frames: frames + 100)
    scenes.track(rig).action.pose_markers.new("Step").frame = 141
    api.adjust(0, speed=1)
    assert ends(rig) == (101, 140) and scenes.track(prop).key_range() == pytest.approx((101, 121))
    assert scenes.track(rig).action.pose_markers[0].frame == 121
    assert [key.co.x for key in scenes.track(rig).influence_curves[0].keyframe_points] == [101, 116]


def test_an_edit_inside_a_hold_stays_as_far_from_the_clips_end():
    rig = walker()
    ops.retime(speed=0.5)
    dope_sheet.hold_after(rig)
    api.adjust(0, speed=0.6)
    dope_sheet.key_all(rig, ends(rig)[1] - 6)
    dope_sheet.key_all(rig, ends(rig)[1] - 4)
    dope_sheet.turn(rig, "Neck", [ends(rig)[1] - 5])
    api.adjust(0, speed=2)
    heads = scenes.heads(rig, ends(rig)[1] - np.arange(20), ["Head"])[:, 0]
    assert np.flatnonzero(np.linalg.norm(heads - heads[0], axis=1) > MILLIMETRE).tolist() == [5]


def test_curves_that_a_setting_does_not_reach_keep_the_artists_own_keys():
    rig = walker()
    ops.posture(head_pitch=10)
    hand = dope_sheet.curves_of_bone(rig, "Hand.L")
    dope_sheet.delete_keys(hand, lambda frame: frame not in (1, 45))
    dope_sheet.turn(rig, "Hand.L", [20])
    scenes.curve(rig, 'pose.bones["Head"].rotation_quaternion').keyframe_points[7].type = "BREAKDOWN"
    api.adjust(0, head_pitch=30)
    assert {len(curve.keyframe_points) for curve in dope_sheet.curves_of_bone(rig, "Hand.L")} == {3}
    assert scenes.curve(rig, 'pose.bones["Head"].rotation_quaternion').keyframe_points[7].type == "BREAKDOWN"


def ranges(rig, name):
    return {tuple(np.round(curve.range(), 2)) for curve in dope_sheet.curves_of_bone(rig, name)}


def shorten_an_arm(rig):
    dope_sheet.delete_keys(dope_sheet.curves_of_bone(rig, ARM), lambda frame: not 5 <= frame <= 30)


def offset_and_fix_both_arms(rig):
    offset_an_arm(rig)
    api.adjust(0, amount=0.9)
    api.adjust(0, amount=1)
    for name in (ARM, "UpperArm.R"):
        dope_sheet.turn(rig, name, [20])


OFFSETS = [offset_an_arm, lambda rig: dope_sheet.offset(rig, ARM, -4), offset_and_fix_both_arms]


@pytest.mark.parametrize("edit", [*OFFSETS, shorten_an_arm])
def test_a_curve_that_cycles_keeps_its_own_range(edit):
    rig = walker()
    api.apply_preset("Sad")
    dope_sheet.cycles(rig)
    edit(rig)
    shown = on_screen(rig, margin=120, every=3)
    api.adjust(0, amount=0.4)
    if edit in OFFSETS:
        assert len({np.ptp(own) for name in (ARM, "UpperArm.R", "Thigh.L") for own in ranges(rig, name)}) == 1
    api.adjust(0, amount=1)
    assert apart(shown, on_screen(rig, margin=120, every=3)) < MILLIMETRE


def test_a_later_step_leaves_curves_that_cycle_their_ranges():
    rig = walker()
    api.apply_preset("Sad")
    dope_sheet.cycles(rig)
    offset_an_arm(rig)
    before = ranges(rig, ARM), ranges(rig, "Spine")
    ops.posture(lean=10)
    assert (ranges(rig, ARM), ranges(rig, "Spine")) == before
    assert_the_same_settings_change_nothing(rig, amount=0.4)


@pytest.mark.parametrize(
    ("edit", "fps"), [(dope_sheet.step_a_part, 30), (dope_sheet.step_a_part, 24), (dope_sheet.stepped_hold, 30)]
)
def test_a_stepped_part_stays_on_its_moments(edit, fps):
    bpy.context.scene.render.fps = fps
    rig = walker()
    ops.posture(lean=10)
    edit(rig)
    frames = np.arange(1, 30, 0.5) + 0.1
    shown = scenes.heads(rig, frames)
    api.adjust(0, tempo=0.5)
    held = [
        key.co.x for key in dope_sheet.curves_of_bone(rig, ARM)[-1].keyframe_points if key.interpolation == "CONSTANT"
    ]
    assert (held[0], held[-1]) == pytest.approx((21, 40), abs=1.5)
    api.adjust(0, tempo=1)
    assert np.abs(scenes.heads(rig, frames) - shown).max() < MILLIMETRE


def test_few_keys_that_the_artist_set_stay_few():
    rig = walker()
    ops.posture(lean=10)
    dope_sheet.cycles(rig)

    def key_the_place(frame, ahead):
        rig.location.y = ahead
        rig.keyframe_insert("location", frame=frame)

    key_the_place(1, 0)
    key_the_place(100, -3)
    api.adjust(0, tempo=0.8)
    assert [key.co.y for key in scenes.curve(rig, "location", 1).keyframe_points] == pytest.approx([0, -3])
    key_the_place(30, -2)
    shown = on_screen(rig)
    api.adjust(0, tempo=1.1)
    assert [key.co.y for key in scenes.curve(rig, "location", 1).keyframe_points] == pytest.approx([0, -2, -3])
    api.adjust(0, tempo=0.8)
    assert apart(shown, on_screen(rig)) < MILLIMETRE


def test_an_arm_that_is_keyed_between_a_captures_samples_leaves_the_feet_alone():
    bpy.context.scene.render.fps = 24
    rig, twin = walker(), walker("Twin")
    api.apply_preset("Sad", rig)
    api.apply_preset("Sad", twin, amount=0.5)
    dope_sheet.turn(rig, ARM, [20])
    api.adjust(0, rig, amount=0.5)
    feet = ["Foot.L", "Toe.L", "Foot.R", "Toe.R"]
    assert np.abs(scenes.throughout(rig, 99, feet) - scenes.throughout(twin, 99, feet)).max() < 1e-6


def scale_by_hand(rig):
    rig.scale *= 1.2


def place_elsewhere(rig):
    rig.location, rig.rotation_euler.z = (3, -1, 0.4), 2


def origin_then_place(rig):
    dope_sheet.set_origin(rig, (2, 0, 1))
    place_elsewhere(rig)
    scale_by_hand(rig)


def ride_on_an_empty(rig):
    rig.parent = carrier = bpy.data.objects.new("Carrier", None)
    bpy.context.scene.collection.objects.link(carrier)
    for frame, turn in ((1, 0), (30, 0.6)):
        carrier.location.x, carrier.rotation_euler.x = 3 * turn, turn
        carrier.keyframe_insert("location", frame=frame)
        carrier.keyframe_insert("rotation_euler", frame=frame)


def look_at_something(rig):
    target = bpy.data.objects.new("Target", None)
    bpy.context.scene.collection.objects.link(target)
    target.location = 2, -3, 1
    rig.pose.bones["Neck"].constraints.new("DAMPED_TRACK").target = target


def change_rate(rig):
    bpy.context.scene.render.fps = 24


def widen_the_body(rig):
    for vertex in artist.skin_of(rig).data.vertices:
        vertex.co.y *= 1.8


def tilt(rig):
    rig.rotation_euler = 0.3, -0.1, 1


def stretch_unevenly(rig):
    rig.scale.z *= 1.1


def mirror(rig):
    rig.scale.y *= -1


def stand_on_a_slope(rig):
    rig.parent = slope = bpy.data.objects.new("Slope", None)
    bpy.context.scene.collection.objects.link(slope)
    slope.location, slope.rotation_euler.x, slope.scale.x = (1, 2, 0.5), 0.3, 1.2


def tilt_and_apply(rig):
    tilt(rig)
    bpy.ops.object.transform_apply(location=False, rotation=True, scale=False, properties=False)


def origin_then_tilt(rig):
    dope_sheet.set_origin(rig, (2, 0, 1))
    tilt(rig)


STANCES = [tilt, stretch_unevenly, mirror, stand_on_a_slope, tilt_and_apply, origin_then_tilt]
SCENE_EDITS = {
    **{edit.__name__: edit for edit in STANCES},
    "scale": scale_by_hand,
    "set origin": dope_sheet.set_origin,
    "place": place_elsewhere,
    "set origin, place and scale": origin_then_place,
    "ride on an empty": ride_on_an_empty,
    "a constraint": look_at_something,
    "another rate": change_rate,
    "model": widen_the_body,
}


@pytest.mark.parametrize("edit", SCENE_EDITS)
def test_edits_of_the_character_and_the_scene_outlast_a_replay(edit):
    rig = artist.short_sample()
    ops.child(age=7)
    ops.apply_preset(name="Sad")
    SCENE_EDITS[edit](rig)
    assert_the_same_settings_change_nothing(rig, age=4)


@pytest.mark.parametrize(
    "edit", [scale_by_hand, dope_sheet.set_origin, ride_on_an_empty, look_at_something, change_rate, *STANCES]
)
def test_another_age_gives_what_that_age_and_then_the_edit_give(edit):
    shown = []
    for first_age in (7, 4):
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.context.scene.render.fps = 30
        rig = artist.short_sample()
        ops.child(age=first_age)
        edit(rig)
        api.adjust(0, age=4)
        shown.append(on_screen(rig))
    assert apart(*shown) < MILLIMETRE


def test_each_step_sees_the_tilt_that_it_was_made_on():
    rig = artist.short_sample()
    ops.apply_preset(name="Sad")
    rig.rotation_euler.x = 0.2
    dope_sheet.turn(rig, ARM, [20])
    ops.posture(lean=10)
    rig.rotation_euler.x = -0.1
    assert_the_same_settings_change_nothing(rig, amount=0.4)


def test_a_step_that_is_added_after_a_scale_by_hand_goes_by_the_size_on_show():
    rig = artist.short_sample()
    ops.child(age=7)
    scale_by_hand(rig)
    ops.scale(height=1)
    assert api.inspect()["height"] == pytest.approx(1, abs=0.005)
    assert_the_same_settings_change_nothing(rig, age=5)


def test_a_range_a_pin_and_hand_edits_keep_their_frames_at_another_rate():
    bpy.context.scene.render.fps = 24
    rig = scenes.rig_for(acts.sample("wave"))
    ops.posture(lean=20, tempo=0.8, start_frame=21, end_frame=45, influence="0:0.5,2:1")
    ops.pin(part="LEFT_HAND", start_frame=30, end_frame=40)
    dope_sheet.turn(rig, "Neck", range(50, 55))
    api.adjust(0, lean=15)
    bpy.context.scene.render.fps = 30
    assert api.steps()["steps"][0]["start"] == pytest.approx(20 / 30)
    assert_the_same_settings_change_nothing(rig, lean=30)
    first, _ = ends(rig)
    ops.retime(duration=2)
    assert ends(rig) == (first, first + 60)
    assert_the_same_settings_change_nothing(rig, lean=30)


def two_ages():
    rig = scenes.sample("walk")
    ops.child(age=7)
    ops.apply_preset(name="Sad")
    api.play_action("Wave")
    ops.child(age=4)
    api.play_action("Walk")
    return rig


def test_a_mood_leaves_the_body_that_another_action_gave():
    rig = two_ages()
    body = rig.scale[:], artist.skin_at(rig, 1).tobytes()
    assert status.survey(rig)["height"] == pytest.approx(1.03, abs=0.01), "The panel shows the four-year-old's"
    with api.dragging() as drag:
        drag.adjust(1, amount=0.3)
        assert rig.scale[:] == body[0]
        drag.adjust(1, amount=1)
    assert (rig.scale[:], artist.skin_at(rig, 1).tobytes()) == body
    head = rig.data.bones["Head"].length
    api.adjust(1, amount=0.3)
    assert (rig.scale[:], rig.data.bones["Head"].length) == (body[0], head)
    api.adjust(0, age=8)
    assert api.inspect()["height"] == pytest.approx(1.27, abs=0.02) and rig.scale.x > 1.2 * body[0][0]


@pytest.mark.parametrize("edit", [dope_sheet.slide, dope_sheet.stretch, dope_sheet.hold_after, dope_sheet.cycles])
def test_edits_on_rigify_outlast_a_replay(edit):
    rig = rigify.human(scenes.short_walk())
    ops.apply_preset(name="Sad")
    ops.lock_feet()
    edit(rig)
    shown = on_screen(rig, rigify.SEEN, every=3)
    api.adjust(0, amount=0.4)
    api.adjust(0, amount=1)
    assert apart(shown, on_screen(rig, rigify.SEEN, every=3)) < MILLIMETRE


@pytest.mark.parametrize("then_keyed", [False, True])
def test_rigify_switches_and_a_root_that_were_set_after_a_step_stay_on_top_of_it(then_keyed):
    rig = rigify.human(scenes.short_walk())
    ops.apply_preset(name="Sad")
    switches = {
        "torso": {"head_follow": 1.0},
        "thigh_parent.L": {"IK_FK": 1.0},
        "thigh_parent.R": {"pole_vector": True},
    }
    for bone, own in switches.items():
        for name, value in own.items():
            rig.pose.bones[bone][name] = value
            if then_keyed:
                rig.pose.bones[bone].keyframe_insert(f'["{name}"]', frame=10)
    rig.pose.bones["root"].rotation_quaternion = 0.995, 0.1, 0, 0
    rig.update_tag()
    shown = on_screen(rig, rigify.SEEN, every=3)
    api.adjust(0, amount=0.4)
    api.adjust(0, amount=1)
    assert apart(shown, on_screen(rig, rigify.SEEN, every=3)) < MILLIMETRE
    assert rig.pose.bones["torso"]["head_follow"] == 1
