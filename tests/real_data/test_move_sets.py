"""Real move sets stay sets. benchmarks/sets.py has all presets on all of them."""

from itertools import pairwise

import numpy as np
import pytest

from motion_style.core.anatomy.recognition import Corrections
from motion_style.core.clip.kinematics import positions
from motion_style.core.formats import asset_files

from support import armed, godot, seams
from support.stored import read_json
from support.terminal import apply

CHAIN = [
    "Idle",
    "Jump_Start",
    "Jump_Idle",
    "Jump_Land",
    "Sit_Chair_Down",
    "Sit_Chair_Idle",
    "Sit_Chair_StandUp",
    "Dodge_Forward",
]


def events(result):
    return {clip["name"]: clip for clip in read_json(result.with_suffix(".events.json"))["clips"]}


def chosen(*names):
    return [word for name in names for word in ("--action", name)]


@pytest.mark.parametrize(("name", "preset"), [("mannequiny", "Cartoon"), ("quaternius-Knight", "Old")])
def test_the_pairs_that_met_still_meet(data, tmp_path, name, preset):
    source = data / f"game-assets/{name}.glb"
    share, count = seams.share_kept(
        *map(seams.clip_paths, (source, apply(source, tmp_path / "a.glb", "--preset", preset)))
    )
    assert share >= 0.95 and count > 1


def test_the_sad_knight_jumps_sits_and_dodges_in_godot(data, tmp_path):
    source = data / "game-assets/kaykit-Knight.glb"
    result = apply(source, tmp_path / "sad.glb", "--preset", "Sad", *chosen(*CHAIN, "Death_A*"), "--events")
    before, after = seams.clip_paths(source), seams.clip_paths(result)
    pairs = [*pairwise(CHAIN), ("Death_A", "Death_A_Pose")]
    assert max(seams.gap(after, *pair) - seams.gap(before, *pair) for pair in pairs) < 0.02
    states = godot.state_machine(result, CHAIN, ["hips", "head", "hand.l", "hand.r", "foot.l", "foot.r"])
    assert all(jump < seams.gap(before, *pair) + 0.03 for jump, pair in zip(godot.jumps(states), pairs, strict=False))
    assert states[-1][1] == pytest.approx(events(result)["Dodge_Forward"]["travel"], abs=0.02)


def test_only_real_steps_are_footsteps_and_only_cycles_are_loops(data, tmp_path):
    names = "Running_A", "Jump_Idle", "1H_Melee_Attack_Chop"
    options = "--preset", "Child", "--events", "--animation-only", *chosen(*names)
    listed = events(apply(data / "game-assets/kaykit-Knight.glb", tmp_path / "child.glb", *options))
    assert [sum(event["type"] == "footstep" for event in listed[name]["events"]) for name in names[:2]] == [2, 0]
    assert [listed[name]["loop"] for name in names] == [True, True, False]


def test_a_cycle_whose_wrist_is_open_stays_a_cycle(data, tmp_path):
    source = data / "more-assets/ue5_manny_jog.glb"
    paths = [seams.clip_paths(file) for file in (source, apply(source, tmp_path / "sad.glb", "--preset", "Sad"))]
    (name,) = paths[0]
    before, after = (
        np.linalg.norm((own[name][-1] - own[name][-1, 0]) - (own[name][0] - own[name][0, 0]), axis=1).max()
        for own in paths
    )
    assert after < before + 0.02


def test_an_old_run_is_no_row_of_squat_jumps(data, tmp_path):
    result = apply(data / "game-assets/mannequiny.glb", tmp_path / "old.glb", "--preset", "Old", "--action", "run")
    character = asset_files.character_in(result, Corrections())
    run = character.motion(*character.chosen("run"))
    assert np.ptp(positions(run, [run.skeleton.roles.hips])[:, 0, 2]) < 0.12


def test_a_robot_whose_sides_are_misnamed_stoops_forward(data):
    walk = asset_files.clip_in(data / "game-assets/godot-player.glb", "walk")
    assert walk.skeleton.names[walk.skeleton.roles.legs[0].upper] == "r-thigh"


def test_a_skin_that_was_bound_elsewhere_and_unkeyed_bones_come_back_from_blender(data, tmp_path, blender):
    from motion_style import api

    source = data / "rigs/threejs/RobotExpressive.glb"
    api.import_motion(source)
    api.export_motion(tmp_path / "back.glb", all_actions=True, into_original=True)
    before, after = seams.clip_paths(source), seams.clip_paths(tmp_path / "back.glb")
    assert max(np.abs(after[name][[0, -1]] - before[name][[0, -1]]).max() for name in before) < 0.005


def test_only_walks_and_runs_get_a_speed(data, tmp_path):
    source = data / "game-assets/gdquest-gobot.glb"
    before, after = (
        events(apply(source, tmp_path / f"{len(steps)}.glb", *steps, "--events"))
        for steps in ((), ("--step", "set_speed speed=1.4"))
    )
    assert {name for name in before if before[name]["duration"] != after[name]["duration"]} == {"Walk", "Run"}
    assert [after[name]["speed"] for name in ("Walk", "Run")] == pytest.approx([1.4, 1.4], rel=0.02)


def test_an_ease_keeps_the_sword_out_of_the_helmet(data, tmp_path):
    options = "--preset", "Old", "--hold", "1H_Sword", *chosen("Idle", "Dodge_Forward")
    result = apply(data / armed.KNIGHT, tmp_path / "old.glb", *options)
    was, now = (armed.depths(path, only="Dodge_Forward")["Dodge_Forward"] for path in (data / armed.KNIGHT, result))
    assert (now - was)[0] < 0.05
