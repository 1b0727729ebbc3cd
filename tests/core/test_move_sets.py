"""Clips that met still meet, as three.js plays them, and each can have rules of its own."""

import json
from itertools import permutations

import numpy as np
import pytest

from motion_style.core.anatomy.recognition import Corrections
from motion_style.core.formats import asset_files, files

from support import acts, clips, documents, geometry, made_assets, move_set, other_rigs, outside
from support.geometry import norm
from support.stored import read_csv, read_json
from support.terminal import apply, printed, run

BONES = acts.standing().skeleton.names
PAIRS = [*permutations(move_set.MEETING, 2), ("Idle", "Bow_Down"), ("Bow_Down", "Bow_Hold"), ("Bow_Down", "Bow_Pose")]


@pytest.fixture
def hero(tmp_path):
    return move_set.glb(tmp_path / "hero.glb")


def played(file, clip=None, shares=(0, 1)):
    """(moments, bones, 3)"""
    paths = outside.played(file, np.multiply(shares, outside.duration(file, clip) - 1e-5), clip)
    return np.stack([paths[bone] for bone in BONES], axis=1)


def gap(file, first, second):
    return norm(played(file, first)[1] - played(file, second)[0]).max()


def motions(file):
    character = asset_files.character_in(file, Corrections())
    return {clip.name: character.motion(clip) for clip in character.clips}


def keys(file):
    document, _ = documents.gltf(file)
    return sum(document["accessors"][own["output"]]["count"] for own in document["animations"][-1]["samplers"])


def recipe(folder, *rules, steps=({"effect": "preset", "name": "Sad"},)):
    (folder / "recipe.json").write_text(json.dumps({"version": 1, "steps": steps, "rules": rules}))
    return folder / "recipe.json"


@pytest.mark.parametrize("preset", ["Child", "Sad", "Old", "Limp", "Cartoon"])
def test_clips_that_met_still_meet(hero, preset):
    result = hero.with_stem("result")
    said = printed("apply", hero, "-o", result, "--preset", preset)
    assert max(gap(result, *pair) for pair in PAIRS) < 0.003
    count = said.split("Of ")[-1].split()[0]
    assert f"Of {count} pairs of clips that met, {count} still do." in said and int(count) >= len(PAIRS)


def test_the_style_is_as_strong_at_a_shared_pose_and_in_the_middle_as_on_a_clip_alone(hero):
    together = apply(hero, hero.with_stem("together"), "--preset", "Old")
    alone = {
        name: apply(hero, hero.with_stem(name), "--preset", "Old", "--action", name) for name in ("Idle", "Attack")
    }
    assert norm(played(together, "Attack")[0] - played(alone["Idle"], "Idle")[0]).max() < 0.002
    source, ours, own = (played(file, "Attack", [0.5]) for file in (hero, together, alone["Attack"]))
    assert norm(ours - source).mean() == pytest.approx(norm(own - source).mean(), rel=0.1)
    assert norm(played(together, "Attack")[0] - played(hero, "Attack")[0]).max() > 0.1


def test_feet_stand_still_while_a_clip_eases_into_a_shared_pose(hero):
    steps = [{"effect": "posture", "knee_bend": 10}]
    rules = recipe(hero.parent, {"actions": "Bow", "knee_bend": 40, "stance_width": 0.1}, steps=steps)
    result = apply(hero, hero.with_stem("result"), "--recipe", rules)
    bow = played(result, "Bow", np.linspace(0, 1, 37))
    assert gap(result, "Idle", "Bow") < 0.002
    assert np.ptp(bow[:, [BONES.index("Toe.L"), BONES.index("Toe.R")]], axis=0).max() < 0.003
    assert bow[0, 0, 2] - bow[18, 0, 2] > 0.02  # it still bends its knees more in its middle


def test_an_aim_pose_takes_the_change_of_its_base(hero):
    before, after = motions(hero), motions(apply(hero, hero.with_stem("old"), "--preset", "Old"))
    for name in ("Aim", "Idle"):
        assert geometry.lean(after[name])[0] - geometry.lean(before[name])[0] > 5
    assert geometry.lean(after["Aim"])[0] == pytest.approx(geometry.lean(after["Idle"])[0], abs=0.1)
    raised = [geometry.arm_swing(own["Aim"])[0] - geometry.arm_swing(own["Idle"])[0] for own in (before, after)]
    assert raised[1] == pytest.approx(raised[0], abs=3)


def test_actions_are_chosen_by_several_patterns_and_some_are_skipped(hero):
    options = "--preset", "Old", "--action", "Idle", "--action", "bow*", "--skip", "Bow_H*"
    result = apply(hero, hero.with_stem("result"), *options)
    changed = {name for name in motions(hero) if np.abs(played(result, name) - played(hero, name)).max() > 1e-5}
    assert changed == {"Idle", "Bow", "Bow_Down", "Bow_Pose"}


@pytest.mark.parametrize("option", ["--action", "--skip", "--additive"])
def test_a_pattern_that_matches_nothing_is_refused(hero, option):
    status, said = run("apply", hero, "-o", hero.with_stem("result"), "--preset", "Sad", option, "Atack*")
    assert status and "Atack*" in said and not hero.with_stem("result").exists()


def test_an_additive_clip_keeps_its_deltas(hero):
    result = apply(hero, hero.with_stem("result"), "--preset", "Old", "--additive", "Nod")
    before, after = (motions(file)["Nod"] for file in (hero, result))
    deltas = [geometry.pose_change(own, own.take(np.zeros(len(own), int))) for own in (before, after)]
    assert len(after) == len(before) and np.abs(deltas[1] - deltas[0]).max() < 0.1 < 15 < deltas[0].max()
    assert gap(result, "Idle", "Nod") < 0.002


def test_a_rule_keeps_the_timing_of_attacks_and_adds_a_step_to_the_walk(hero):
    rules = (
        {"actions": "*attack*", "keep_timing": True},
        {"actions": "Walk", "steps": [{"effect": "set_speed", "speed": 1.1}]},
    )
    result = apply(hero, hero.with_stem("result"), "--recipe", recipe(hero.parent, *rules), "--events")
    assert outside.duration(result, "Attack") == pytest.approx(outside.duration(hero, "Attack"))
    assert outside.duration(result, "Bow") > 1.05 * outside.duration(hero, "Bow")
    assert gap(result, "Attack", "Bow") < 0.002
    listed = {clip["name"]: clip for clip in read_json(result.with_suffix(".events.json"))["clips"]}
    assert listed["Walk"]["speed"] == pytest.approx(1.1, rel=0.02)
    assert [listed[name]["loop"] for name in ("Walk", "Idle", "Attack")] == [True, True, False]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"keep_timing": True}, "A rule looks like"),
        ({"actions": "*", "keep_timng": True}, "keep_timing"),
        ({"actions": "Bow", "steps": [{"effect": "scale", "factor": 0.5}]}, "changes the body"),
    ],
)
def test_a_wrong_rule_is_named(hero, rule, message):
    assert message in printed("apply", hero, "-o", hero.with_stem("a"), "--recipe", recipe(hero.parent, rule), status=2)


@pytest.mark.parametrize("kind", ["glb", "bvh"])
def test_clip_files_of_one_character_still_meet(tmp_path, hero, kind):
    for name in move_set.MEETING:
        path = tmp_path / "clips" / f"{name}.{kind}"
        move_set.glb(path, [name]) if kind == "glb" else clips.bvh(path, move_set.motions()[name])
    options = "--preset", "Cartoon", "--character", hero, "--format", "glb"
    said = printed("apply", tmp_path / "clips", "-o", tmp_path / "out", *options)
    ends = {name: played(tmp_path / "out" / f"{name}.glb") for name in move_set.MEETING}
    assert max(norm(ends[a][1] - ends[b][0]).max() for a, b in permutations(ends, 2)) < 0.003
    assert "Of 6 pairs of clips that met, 6 still do." in said


@pytest.mark.parametrize("kind", ["glb", "fbx"])
def test_many_captures_go_into_one_file(tmp_path, hero, kind):
    character = hero if kind == "glb" else made_assets.fbx(tmp_path / "hero.fbx", acts.walk())
    for name in move_set.MEETING:
        clips.bvh(tmp_path / "clips" / f"{name}.bvh", move_set.motions()[name])
    result = apply(tmp_path / "clips", tmp_path / f"all.{kind}", "--preset", "Cartoon", "--character", character)
    assert sorted(motions(result)) == sorted(move_set.MEETING)
    assert motions(result)["Idle"].skeleton.names == next(iter(motions(character).values())).skeleton.names
    assert geometry.distance(*(motions(result)[name].take([end]) for name, end in (("Attack", -1), ("Bow", 0)))) < 0.003


def test_cycles_that_shared_a_speed_and_a_phase_still_do(tmp_path):
    walk = move_set.motions()["Walk"]
    cycles = {"Walk": walk, "Walk_Carrying": acts.with_arms_forward(acts.turned(walk, "Spine", acts.LEFT, 10), 60)}
    source = move_set.glb(tmp_path / "set.glb", cycles)
    result = apply(source, source.with_stem("result"), "--preset", "Limp", "--events")
    one, other = read_json(result.with_suffix(".events.json"))["clips"]
    assert one["duration"] == other["duration"] and one["speed"] == pytest.approx(other["speed"], rel=0.02)
    steps = [[event["frame"] for event in clip["events"] if event["type"] == "footstep"] for clip in (one, other)]
    assert len(steps[0]) == 2 and np.abs(np.subtract(*steps)).max() <= 1


def test_own_events_come_out_at_their_moments(hero):
    mine = [{"type": "hit", "time": 0.3, "damage": 5}, {"type": "cancel", "frame": 18, "end_frame": 30}]
    hero.with_name("mine.json").write_text(json.dumps({"version": 1, "clips": [{"name": "Att*", "events": mine}]}))
    options = "--step", "retime speed=0.5", "--own-events", hero.with_name("mine.json")
    result = apply(hero, hero.with_stem("result"), *options)
    listed = {clip["name"]: clip["events"] for clip in read_json(result.with_suffix(".events.json"))["clips"]}
    assert [event for event in listed["Attack"] if "part" not in event] == [
        {"type": "hit", "time": 0.6, "frame": 18, "damage": 5},
        {"type": "cancel", "time": 1.2, "end": 2.0, "frame": 36, "end_frame": 60},
    ]
    assert all("part" in event for event in listed["Bow"])

    again = apply(result, hero.with_stem("again"), "--step", "retime speed=2", "--events")  # they lie beside it now
    attack = next(clip for clip in read_json(again.with_suffix(".events.json"))["clips"] if clip["name"] == "Attack")
    assert [event["time"] for event in attack["events"] if event["type"] == "hit"] == [0.3]


@pytest.mark.parametrize(
    ("clip", "message"),
    [
        ({"name": "Attack", "events": [{"type": "hit", "time": 12}]}, "its clip ends at 1.20 s"),
        ({"name": "Attack", "events": [{"type": "hit"}]}, "These are no events"),
    ],
)
def test_wrong_events_are_named(hero, clip, message):
    hero.with_name("mine.json").write_text(json.dumps({"clips": [clip]}))
    status, said = run("apply", hero, "-o", hero.with_stem("result"), "--own-events", hero.with_name("mine.json"))
    assert status and message in said and not hero.with_stem("result").exists()


def test_a_rule_or_an_event_for_no_clip_is_named(hero):
    hero.with_name("mine.json").write_text('{"clips": [{"name": "Atack", "events": [{"type": "hit", "time": 0}]}]}')
    rules = recipe(hero.parent, {"actions": "Run*", "skip": True}, steps=[])
    said = printed(
        "apply", hero, "-o", hero.with_stem("a"), "--recipe", rules, "--own-events", hero.with_name("mine.json")
    )
    assert "matches 'Run*'" in said and "matches 'Atack'" in said


def test_a_fault_of_the_source_does_not_count_in_a_summary(tmp_path):
    source = clips.bvh(tmp_path / "skating.bvh", acts.with_travel(acts.one_off_walk(), 1.5))
    assert json.loads(printed("inspect", source, "--json"))["quality"]["verdict"] == "bad"
    apply(source, tmp_path / "out.bvh", "--step", "mirror", "--summary", tmp_path / "summary.csv")
    assert read_csv(tmp_path / "summary.csv")[0]["quality"] == "good"


def test_processes_give_the_same_file_and_a_note_of_many_clips_is_printed_once(hero):
    options = "--preset", "Child"
    (_, said), _ = (run("apply", hero, "-o", hero.with_stem(jobs), *options, "--jobs", jobs) for jobs in "21")
    assert hero.with_stem("1").read_bytes() == hero.with_stem("2").read_bytes()
    assert said.count(" m tall") <= 1 and len(said.splitlines()) < 8


def test_tolerance_reduces_keys_in_a_file_that_keeps_its_format(hero):
    full, thin = (
        apply(hero, hero.with_stem(name), "--step", f"posture lean=10 tolerance={tolerance}")
        for name, tolerance in (("full", 0.001), ("thin", 0.5))
    )
    moments = np.linspace(0, 1, 37)
    assert keys(thin) < 0.8 * keys(full) and not outside.errors(thin) - outside.errors(hero)
    assert 0 < np.abs(played(thin, "Walk", moments) - played(full, "Walk", moments)).max() < 0.02


def test_a_clip_with_a_rule_of_its_own_does_not_lead(hero):
    plain = apply(hero, hero.with_stem("plain"), "--preset", "Sad")
    ruled = apply(hero, hero.with_stem("ruled"), "--recipe", recipe(hero.parent, {"actions": "Idle", "amount": 0}))
    assert norm(played(ruled, "Bow")[0] - played(plain, "Bow")[0]).max() < 0.03


def turning_pieces():
    """Two halves of a walk that turns about, and the pose between them."""
    straight = clips.clip().take(slice(0, 110))
    whole = clips.facing(straight, np.radians(150) * acts.ramp(straight, 0.2, 1.8))
    return {"a": whole.take(slice(0, 61)), "b": whole.take(slice(60, 110)), "pose": whole.take([60])}


def test_an_ease_does_not_take_back_the_turn_of_a_retarget(tmp_path):
    character = clips.bvh(tmp_path / "hero.bvh", other_rigs.booted(acts.standing()))
    for name, motion in turning_pieces().items():
        clips.bvh(tmp_path / "in" / f"{name}.bvh", motion)
    said = printed("apply", tmp_path / "in", "-o", tmp_path / "out", "--character", character, "--preset", "Sad")
    assert "Of 3 pairs of clips that met, 3 still do." in said
    for name in "ab":
        assert geometry.slide(files.read(tmp_path / "out" / f"{name}.bvh").motion) < 0.1


def test_root_motion_leaves_each_body_of_a_set_where_it_was(tmp_path):
    source = move_set.glb(tmp_path / "set.glb", {name: turning_pieces()[name] for name in "ab"})
    result = apply(source, source.with_stem("rooted"), "--step", "root_motion add_root=true")
    for name in "ab":
        assert np.abs(played(result, name, [0, 0.1, 0.9, 1]) - played(source, name, [0, 0.1, 0.9, 1])).max() < 0.01
