import re

import numpy as np
import pytest

from motion_style.core.analysis.quality import Judge, consensus
from motion_style.core.anatomy.retargeting import retarget_clip
from motion_style.core.clip.kinematics import positions
from motion_style.core.formats import files
from motion_style.core.recipes import runner
from motion_style.core.recipes.step import Step

from support import chains, clips, joins


def test_the_vote_gives_the_figures_that_follow_from_reitsmas_tables(data):
    text = (data.parent / "papers/reitsma-2001-metrics-for-motion-editing.txt").read_text()
    rows = [["GMB-".index(cell) for cell in row.split()] for row in re.findall(r"^\d\d((?:\t[GMB-]){5})$", text, re.M)]
    viewers, (force, kicks, knee, torque, speed) = np.array(rows[:30]), np.array(rows[30:]).T
    vote = np.array([consensus(three) for three in zip(force, torque, speed, strict=True)])

    def agreed_and_opposed(grades):
        return (viewers == grades[:, None]).sum(), (np.abs(viewers - grades[:, None]) == 2).sum()

    def let_through(mask):
        return mask.sum(), (viewers[mask] == 0).sum(), (viewers[mask] == 2).sum()

    assert [agreed_and_opposed(g) for g in (force, torque, speed, vote)] == [(82, 7), (75, 9), (89, 6), (87, 7)]
    no_bad_kick = (kicks != 2) & (knee != 2)
    assert let_through(no_bad_kick & ((kicks == 0) | (knee == 0))) == (13, 30, 19)
    assert let_through(no_bad_kick & (force != 2)) == (14, 43, 11)
    assert let_through(vote == 0) == (11, 40, 3)
    assert np.mean([viewers[:, a] == viewers[:, b] for a in range(5) for b in range(a)]) == pytest.approx(0.6)


def test_the_ground_force_matches_the_force_plates(data, tmp_path):
    assert joins.force_plate_error(data, tmp_path) < 0.06


def test_real_walks_are_good_and_damaged_ones_bad(data):
    walks, judge = [files.read(path).motion for path in joins.walks(data)], Judge()
    verdicts = np.array([judge(walk).verdict for walk in walks])
    assert (verdicts == 0).mean() >= 0.9 and verdicts.max() < 2
    assert np.mean([judge(joins.overtravelling(walk)).verdict == 2 for walk in walks]) >= 0.95
    for cut, when in (joins.with_cut(walk, 0.4) for walk in walks):
        found = judge(cut).report()
        assert found["verdict"] == "bad" and abs(found["worst_time"] - when) <= 0.1


def test_real_runs_are_good_unless_their_travel_is_scaled(data):
    runs, judge = [files.read(path).motion for path in joins.runs(data)], Judge()
    assert np.mean([judge(run).verdict == 0 for run in runs]) >= 0.85
    for factor in (0.7, 1.25, 1.6):
        skates = [judge(joins.overtravelling(run, factor)).findings["foot_skate"].grade for run in runs]
        assert np.mean(np.equal(skates, 2)) >= 0.9


def test_real_actions_keep_their_limbs_joints_and_touches(data):
    body = ("self_intersection", "joint_limits", "contact_slide")
    actions = [files.read(path).motion for path in sorted(data.glob("actions/*.amc"))]
    grades = [found.grade for action in actions for found in Judge().findings(action, only=body).values()]
    assert len(grades) > 2 * len(actions) and sum(grades) <= 1


def test_a_walk_joined_to_a_jump_is_not_warned_of_flight(data):
    walk, jump = (files.read(data / name).motion for name in ("cmu/bvh/02_01.bvh", "xia/neutral_16_000.bvh"))
    joined = clips.edit(walk, "transition to=jump", jump=jump)
    assert Judge()(joined.motion).findings["flight"].grade == 0
    assert not any(note.spoilt for note in joined.notes)


def test_double_kicks_keep_both_without_skate_or_jolt(data, measure, tmp_path):
    kicks = joins.kicks(data)
    for a, b in ((kicks[i].motion, kicks[j].motion) for i, j in joins.pairs()[:4]):
        double = clips.edit(a, "transition to=b", b=b).motion
        read = [measure.read(clips.bvh(tmp_path / "clip.bvh", motion)) for motion in (a, b, double)]
        figures = np.array([[measure.skate(clip), measure.jolt(clip)] for clip in read])
        assert (figures[2] <= figures[:2].max(axis=0) * [1.1, 1.25]).all()
        assert joins.high_kicks(double) == 2


@pytest.mark.parametrize(
    "name", ["cmu/bvh/02_01.bvh", "xia/proud_01_000.bvh", "bandai-namco/dataset-1_walk_sad_001.bvh"]
)
def test_a_looped_walk_has_no_seam(data, name):
    walk = files.read(data / name).motion
    looped = clips.run(walk, "loop in_place=true")
    at = positions(looped)
    assert np.abs(at[-1] - at[0]).max() < 1e-4 and 0.8 < looped.duration < 4
    assert Judge()(looped).verdict == 0


@pytest.mark.parametrize("clicks", [["b,c"], ["b", "c"]])
def test_a_chain_keeps_its_middle_clip(data, clicks):
    names = "cmu/bvh/02_01.bvh", "xia/neutral_16_000.bvh", "bandai-namco/dataset-1_bye_normal_001.bvh"
    walk, jump, wave = (chains.clip(data / name) for name in names)
    steps = [Step.parse(f"transition to={others}") for others in clicks]
    result = runner.run(steps, walk, {"b": jump, "c": wave}).motion
    in_the_air, raised = (chains.signature(result, kind) for kind in ("jump", "wave"))
    assert in_the_air.max() > 0.85 * chains.signature(jump, "jump").max()
    waving = slice(np.argmax(in_the_air) + round(1.5 * result.rate), None)
    assert raised[waving].max() > 0.9 * chains.signature(retarget_clip(wave, walk, "wave").motion, "wave").max()


@pytest.mark.parametrize("order", [1, -1])
def test_a_run_brakes_for_a_wave_and_gathers_speed_after_one(data, order):
    names = "xia/neutral_13_000.bvh", "bandai-namco/dataset-1_bye_normal_001.bvh"
    first, second = (chains.clip(data / name) for name in names[::order])
    joined = clips.edit(first, "transition to=other", other=second)
    assert chains.at_joins(joined, chains.hips_acceleration(joined.motion), 1.5) < 6
    assert Judge()(joined.motion).findings["braking"].grade == 0


def test_a_travelling_kick_is_not_repeated_to_make_room_for_braking(data):
    kicks = joins.kicks(data)
    assert joins.high_kicks(clips.edit(kicks[5].motion, "transition to=b", b=kicks[2].motion).motion) == 2


def test_a_run_that_still_gathers_speed_reaches_it_before_braking(data):
    run = chains.clip(min(data.glob("forger-2013/k_run_fast*")))
    wave = chains.clip(data / "bandai-namco/dataset-1_bye_normal_001.bvh")
    speeds = chains.signature(clips.edit(run, "transition to=b", b=wave).motion, "run")
    assert speeds.max() > 0.95 * chains.signature(run, "run").max()


def test_a_walk_goes_on_from_a_stair_but_not_from_a_sitters_rung(data):
    walk = chains.clip(data / "xia/neutral_01_000.bvh")

    def last_height(name):
        joined = clips.edit(chains.clip(data / "actions" / name).take(slice(0, 540)), "transition to=b", b=walk).motion
        return chains.signature(joined, "jump")[-1]

    assert last_height("14_21_stairs.amc") > 0.4
    assert last_height("14_27_sit-high-stool.amc") < 0.15


def test_a_body_that_lies_down_stays_above_the_floor_of_a_rig_with_low_ankles(data):
    lying = chains.clip(data / "actions/HDM_bd_lieDownFloor_001_120.amc")
    joined = clips.edit(chains.clip(data / "xia/proud_01_000.bvh"), "transition to=b", b=lying).motion
    assert positions(joined, [joined.skeleton.roles.hips])[-1, 0, 2] - joined.setup.floor > 0.04
