"""Pins, as Blender shows them."""

import json

import bpy
import pytest

from motion_style import api, cli
from motion_style.bridge.history import records
from motion_style.core.formats import files

from support import acts, artist, clips, dope_sheet, geometry, pinning, scenes
from support.pinning import empty, frames_of, gliding, hand, off, seen_from
from support.scenes import ops

HELD = 0.005  # metres
RANGE = 0.3, 1.2  # seconds


def pin_left_hand(rig, **settings):
    return api.apply("pin", rig, part="left_hand", start=RANGE[0], end=RANGE[1], **settings)


def hand_path(rig, *anchor):
    return seen_from(rig, hand(rig), frames_of(rig, *RANGE), *anchor)


def cup_at_the_hand(rig):
    return empty("Cup", hand_path(rig)[0] + [0, -0.05, 0])


@pytest.mark.parametrize("kind", pinning.RIGS)
def test_a_hand_stays_in_the_world_under_the_presets(kind):
    rig = pinning.character(kind)
    assert off(hand_path(rig)) > 0.02
    pin_left_hand(rig)
    place = hand_path(rig)[0]
    # Rigify is slow to play, so it gets one preset of each kind. benchmarks/pins.py gives it all.
    some = {"plain": (), "rigify ik": ("Sad", "Giant"), "rigify fk": ("Cartoon", "Child")}
    for name, notes in pinning.under_each_preset(rig, some[kind]):
        is_too_small = name == "Toddler"
        assert (off(hand_path(rig), place) < HELD) != is_too_small, name
        assert ("is beyond a body" in str(notes)) == is_too_small, name


@pytest.mark.parametrize("kind", ["plain", "rigify ik"])
def test_a_hand_stays_on_a_moving_object_that_keeps_its_own_time_and_size(kind):
    rig = pinning.character(kind)
    cup = gliding(cup_at_the_hand(rig), [0.08, -0.08, 0.05])
    keys = artist.keys_of(cup)
    ops.pin(part="LEFT_HAND", on="Cup", start=RANGE[0], end=RANGE[1])
    grip = hand_path(rig, cup)[0]
    for step in ("posture slouch=20 tempo=0.8", "emphasize", "scale factor=0.85", "retime speed=1.3"):
        name, *pairs = step.split()
        api.apply(name, rig, **dict(pair.split("=") for pair in pairs))
        assert off(hand_path(rig, cup), grip) < HELD, step
    assert artist.keys_of(cup) == keys


def test_a_toddler_is_told_how_far_the_object_is():
    rig = pinning.character()
    cup = cup_at_the_hand(rig)
    pin_left_hand(rig, on="Cup")
    grip = hand_path(rig, cup)[0]
    notes = api.apply("scale", rig, factor=0.4).notes
    assert f"its pin on 'Cup': it is {100 * off(hand_path(rig, cup), grip):.1f} cm short" in " ".join(notes)


@pytest.mark.parametrize("bone", ["Hand.R", "right_hand", None])
def test_a_hand_stays_on_another_character(bone):
    rig = pinning.character()
    rocking = acts.moved(acts.standing(), geometry.UP, 0.04 * acts.sine(acts.standing(), 0.7))
    other = scenes.rig_for(rocking, name="Other")
    other.location = 0.52, -0.3, 0.15
    assert f"'{bone or 'Hand.R'}' of 'Other'" in pin_left_hand(rig, on="Other", bone=bone).notes[0]
    api.apply_preset("Tired", rig)
    assert off(hand_path(rig)) > 0.04 and off(hand_path(rig, other, "Hand.R")) < HELD


@pytest.mark.parametrize(
    "kind, bone, on_a_prop", [("plain", "Chest", False), ("plain", "Chest", True), ("rigify fk", "DEF-spine.003", True)]
)
def test_a_hand_stays_on_its_own_body_and_on_what_that_carries(kind, bone, on_a_prop):
    rig = pinning.character(kind)
    prop = cup_at_the_hand(rig)
    placed = prop.matrix_world.copy()
    prop.parent, prop.parent_type, prop.parent_bone = rig, "BONE", bone
    prop.matrix_world = placed
    pin_left_hand(rig, **({"on": "Cup"} if on_a_prop else {"bone": bone}))
    grip = hand_path(rig, prop)[0]
    api.apply_preset("Giant", rig)
    api.apply_preset("Old", rig)
    assert off(hand_path(rig, prop), 2 * grip) < HELD


def test_a_prop_of_the_character_takes_the_hand_along_through_changes_of_time():
    rig = pinning.character()
    prop = gliding(cup_at_the_hand(rig), [0, -0.1, 0.1])
    prop.parent = rig
    pin_left_hand(rig, on="Cup")
    grip = hand_path(rig, prop)[0]
    for name in ("Sad", "Giant", "Happy"):
        api.apply_preset(name, rig)
        assert off(hand_path(rig, prop), rig.scale.x * grip) < HELD, name


def test_a_pin_outlasts_hand_edits_and_saving_and_goes_with_its_step(tmp_path):
    rig = pinning.character()
    before = scenes.snapshot(rig)
    pin_left_hand(rig)
    place = hand_path(rig)[0]
    scenes.curve(rig, 'pose.bones["Hips"].location', 0).keyframe_points[20].co.y += 0.02
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "pinned.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "pinned.blend"))
    rig = bpy.data.objects["Rig"]
    api.apply_preset("Old", rig)
    assert off(hand_path(rig), place) < HELD
    api.remove_step(0, rig)
    assert off(hand_path(rig), place) > 0.05 and not records.record_of(scenes.track(rig)).pins
    pin_left_hand(rig)
    api.restore(rig)
    bpy.data.actions.remove(bpy.data.actions["RigAction (edited)"])
    assert scenes.snapshot(rig) == before


def test_a_pin_that_changes_no_key_is_kept_all_the_same():
    rig = pinning.character(motion=acts.held(pinning.at_a_counter(), 0, 1.5))
    place = hand_path(rig)[0]
    pin_left_hand(rig)
    api.apply("posture", rig, elbow_bend=40)
    assert off(hand_path(rig), place) < HELD


@pytest.mark.parametrize("kind", ["plain", "rigify ik"])
def test_a_pin_in_the_world_goes_along_when_the_character_is_placed_elsewhere(kind):
    rig = pinning.character(kind)
    pin_left_hand(rig)
    scenes.track(rig).curves[0].keyframe_points[2].co.y += 0.001  # so that the next step builds on these keys
    rig.location, rig.rotation_euler = (3, 1, 0), (0, 0, 1)
    place = hand_path(rig)[0]
    api.apply_preset("Sad", rig)
    assert off(hand_path(rig), place) < HELD


def test_a_pin_is_up_to_date_while_its_object_is_slid_along_with_the_action():
    rig = pinning.character()
    cup = cup_at_the_hand(rig)
    for frame in (1, 30):
        cup.keyframe_insert("location", frame=frame)
        cup.location.z += 0.05
    pin_left_hand(rig, on="Cup")
    dope_sheet.slide(rig, 20)
    assert api.out_of_date(rig)[0].startswith("The action starts at another moment of the motion of 'Cup'")
    dope_sheet.slide(cup, 20)
    assert not api.out_of_date(rig)
    dope_sheet.slide(cup, 5)
    assert api.out_of_date(rig) == {0: "'Cup' has changed since this step read it."}


def test_the_hand_stays_until_a_refresh_when_its_object_is_moved_and_for_good_when_that_is_gone():
    rig = pinning.character()
    cup = cup_at_the_hand(rig)
    pin_left_hand(rig, on="Cup")
    place = hand_path(rig)[0]
    cup.location.z += 0.08
    assert api.out_of_date(rig) == {0: "'Cup' has changed since this step read it."}
    api.apply_preset("Proud", rig)
    api.adjust(1, rig, amount=0.5)
    assert off(hand_path(rig), place) < HELD
    api.adjust(0, rig, snap=True)
    api.refresh(rig)
    assert off(hand_path(rig, cup), 0) < HELD and not api.out_of_date(rig)
    place = hand_path(rig)[0]
    bpy.data.objects.remove(cup)
    api.apply_preset("Sad", rig)
    api.refresh(rig)
    assert off(hand_path(rig), place) < HELD and not api.out_of_date(rig)


@pytest.mark.parametrize("kind", ["plain", "rigify ik"])
def test_a_pin_on_a_moving_object_goes_along_with_the_character_until_a_refresh(kind):
    rig = pinning.character(kind)
    gliding(cup_at_the_hand(rig), [0.08, -0.08, 0.05])
    pin_left_hand(rig, on="Cup", snap=True)
    api.apply("posture", rig, lean=5)
    path = hand_path(rig)
    assert not api.out_of_date(rig)
    rig.location.x += 0.05
    api.adjust(1, rig, lean=10)
    assert abs(hand_path(rig) - path - [0.05, 0, 0]).max() < HELD and list(api.out_of_date(rig)) == [0]
    api.refresh(rig, index=0)
    assert abs(hand_path(rig) - path).max() < HELD


@pytest.mark.parametrize("on, bone", [("Cup", None), ("Other", "Hand.R"), ("Other", None), (None, "Chest")])
def test_a_pin_follows_an_object_and_a_bone_that_were_renamed(on, bone):
    rig = pinning.character()
    cup_at_the_hand(rig)
    scenes.rig_for(acts.standing(), name="Other").location = 0.52, -0.3, 0.15
    pin_left_hand(rig, on=on, bone=bone)
    anchor = bpy.data.objects[on or "Rig"]
    anchor.name = "Renamed"
    if anchor.pose:
        anchor.pose.bones[bone or "Hand.R"].name = "Grip"
    place = anchor, "Grip" if anchor.pose else None
    grip = hand_path(rig, *place)[0]
    api.apply_preset("Old", rig)
    assert off(hand_path(rig, *place), grip) < HELD
    api.remove_step(1, rig)  # which runs the pin again
    assert off(hand_path(rig, *place), grip) < HELD


@pytest.mark.parametrize(
    "settings, cause",
    [
        ({"on": "Cpu"}, "no object or file 'Cpu'"),
        ({"on": "Cup", "bone": "Handle"}, "no armature"),
        ({"on": "Rig", "bone": "Nose"}, "no bone 'Nose'"),
        ({"on": "Rig", "bone": "Hand.L"}, "moves with the left hand"),
    ],
)
def test_a_refusal_changes_nothing(settings, cause):
    rig = pinning.character()
    cup_at_the_hand(rig)
    before = scenes.snapshot(rig)
    with pytest.raises(api.MotionError, match=cause):
        pin_left_hand(rig, **settings)
    assert scenes.snapshot(rig) == before


def test_pins_of_a_newer_version_are_refused():
    rig = pinning.character("rigify ik")
    pin_left_hand(rig)
    (record,) = scenes.track(rig).action["motion_style"]["history"].values()
    record["pins"] = json.dumps(json.loads(record["pins"]) | {"version": 2})
    with pytest.raises(api.MotionError, match="newer Motion Style"):
        api.apply_preset("Sad", rig)


def test_the_command_line_pins_on_an_object_of_a_blend_file(tmp_path):
    cup_at_the_hand(pinning.character())
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "in.blend"))
    steps = ["--step", "pin part=left_hand on=Cup snap=true", "--step", "posture slouch=20 tempo=0.8"]
    assert cli.main(["apply", str(tmp_path / "in.blend"), "-o", str(tmp_path / "out.blend"), *steps]) == 0
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "out.blend"))
    assert off(hand_path(bpy.data.objects["Rig"], bpy.data.objects["Cup"]), 0) < HELD


def test_the_command_line_pins_on_a_character_in_another_file(tmp_path):
    beside = acts.moved(acts.held(pinning.at_a_counter(), 0, 1.5), geometry.LEFT, 0.55)
    own, other = clips.bvh(tmp_path / "own.bvh", pinning.at_a_counter()), clips.bvh(tmp_path / "other.bvh", beside)
    step = f"pin part=left_hand on='{other}' bone=right_hand snap=true"
    assert cli.main(["apply", str(own), "-o", str(tmp_path / "out.bvh"), "--step", step]) == 0
    result = files.read(tmp_path / "out.bvh").motion
    assert off(geometry.at(result, "Hand.L"), geometry.at(beside, "Hand.R")) < HELD


def test_a_replay_names_the_pin_whose_prop_is_gone():
    rig = pinning.character()
    cup = cup_at_the_hand(rig)
    cup.parent = rig
    pin_left_hand(rig, on="Cup")
    api.apply("posture", rig, lean=5)
    bpy.data.objects.remove(cup)
    with pytest.raises(api.MotionError, match="Pin step of the left hand"):
        api.adjust(1, rig, lean=10)


def test_a_standing_body_reaches_for_an_object_that_was_moved_a_little():
    rig = pinning.character()
    cup = cup_at_the_hand(rig)
    cup.parent = rig
    pin_left_hand(rig, on="Cup")
    foot = seen_from(rig, "Foot.L", [1])
    cup.location.y -= 0.12
    api.apply("posture", rig, slouch=1)
    assert off(seen_from(rig, "Foot.L", [1]), foot[0]) < HELD
