"""Apply to Actions keeps a move set together."""

import json

import bpy
import numpy as np
import pytest

from motion_style import api
from motion_style.bridge.edit import move_sets
from motion_style.bridge.rig import characters

from support import clips, move_set, scenes
from support.geometry import norm
from support.stored import read_json
from support.terminal import apply

ops = bpy.ops.motion_style
PAIRS = [("Idle", "Attack"), ("Attack", "Bow"), ("Bow", "Idle"), ("Bow_Down", "Bow_Hold"), ("Bow_Down", "Bow_Pose")]


@pytest.fixture
def rig(tmp_path):
    return api.import_motion(move_set.glb(tmp_path / "hero.glb")).rig


def clip_name(name):
    """Before Blender 4.4 the glTF importer adds the rig's."""
    return name.removesuffix("_Hero")


def ends(rig):
    """Of each action, as Blender evaluates them."""
    playing = move_sets.each_playing(rig, characters.clips(rig), scenes.track(rig))
    return {clip_name(track.action.name): scenes.throughout(rig, 2) for track in playing}


def widest_gap(rig):
    found = ends(rig)
    return max(norm(found[first][1] - found[second][0]).max() for first, second in PAIRS)


@pytest.mark.parametrize("preset", ["Cartoon", "Child"])
def test_actions_that_met_still_meet_and_can_be_restored(rig, preset):
    before = ends(rig)
    assert "pairs of clips that met" in " ".join(api.apply_to_actions(preset).notes)
    assert widest_gap(rig) < 0.003
    ops.restore(all_actions=True)
    assert all(np.abs(own - before[name]).max() < 1e-5 for name, own in ends(rig).items())


def test_an_adjusted_step_goes_to_all_and_they_meet_again(rig):
    api.apply_to_actions("Old")
    api.apply("posture", lean=10)
    assert widest_gap(rig) > 0.05
    ops.apply_to_actions(source="STEPS")
    assert widest_gap(rig) < 0.003


def test_the_dialog_skips_keeps_deltas_and_follows_a_recipes_rules(rig, tmp_path):
    rules = [{"actions": "Attack", "keep_timing": True}]
    (tmp_path / "r.json").write_text(
        json.dumps({"version": 1, "steps": [{"effect": "preset", "name": "Old"}], "rules": rules})
    )
    before, lengths = ends(rig), {clip_name(action.name): action.frame_range[1] for action in bpy.data.actions}
    ops.apply_to_actions(recipe=str(tmp_path / "r.json"), skip="Walk, Aim", additive="Nod")
    assert {name for name, own in ends(rig).items() if np.abs(own - before[name]).max() < 1e-5} == {"Walk", "Aim"}
    assert [
        characters.clip_named(rig, name).action.frame_range[1] > lengths[name] for name in ("Attack", "Nod", "Bow")
    ] == [
        False,
        False,
        True,
    ]
    assert widest_gap(rig) < 0.003


def test_a_blend_file_is_a_set_on_the_command_line_and_its_markers_are_events(rig, tmp_path):
    attack = characters.clip_named(rig, "Attack").action
    for name, frame in (("hit", 9), ("cancel", 18), ("cancel end", 30)):
        attack.pose_markers.new(name).frame = round(attack.frame_range[0]) + frame
    for action in bpy.data.actions:
        action.use_fake_user = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "set.blend"))
    steps = "--step", "emphasize", "--step", "retime speed=0.5", "--action", "*", "--events"
    result = apply(tmp_path / "set.blend", tmp_path / "styled.blend", *steps)
    listed = next(
        own for own in read_json(result.with_suffix(".events.json"))["clips"] if clip_name(own["name"]) == "Attack"
    )
    own = [(event["type"], event["time"], event.get("end", 0)) for event in listed["events"] if "part" not in event]
    assert [name for name, *_ in own] == ["hit", "cancel"]
    assert [times for _, *times in own] == pytest.approx(np.array([[0.6, 0], [1.2, 2]]), abs=0.15)
    bpy.ops.wm.open_mainfile(filepath=str(result))
    assert widest_gap(next(own for own in bpy.data.objects if own.type == "ARMATURE")) < 0.003


def test_apply_to_files_puts_captures_into_one_file_with_a_review(tmp_path):
    move_set.glb(tmp_path / "hero.glb", ["Idle"])
    for name in move_set.MEETING:
        clips.bvh(tmp_path / f"{name}.bvh", move_set.motions()[name])
    ops.apply_to_files(directory=str(tmp_path), name="Sad", character="hero.glb", one_file=True, review=True)
    assert (tmp_path / "results/review.html").stat().st_size > 100_000
    found = ends(api.import_motion(tmp_path / "results/hero.glb").rig)
    assert sorted(found) == sorted(move_set.MEETING) and norm(found["Attack"][1] - found["Bow"][0]).max() < 0.003
