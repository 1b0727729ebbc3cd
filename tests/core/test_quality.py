import json
import re
from dataclasses import replace

import numpy as np
import pytest

from motion_style import cli
from motion_style.core.analysis.dynamics import Dynamics
from motion_style.core.analysis.quality import GRADES, Judge, Judging, worsening
from motion_style.core.clip.kinematics import positions
from motion_style.core.effects.cleanup import balance
from motion_style.core.formats.quality_page import write_page
from motion_style.core.formats.source import Source
from motion_style.core.maths import quat
from motion_style.core.recipes import runner
from motion_style.core.recipes.step import Step

from support import acts, clips, geometry, joins


def grades(motion, sources=(), **settings):
    report = Judge(sources, Judging(**settings))(motion).report()
    return {name: metric and metric["grade"] for name, metric in report["metrics"].items()} | report


@pytest.fixture(scope="module")
def still():
    return clips.clip("wave").take(np.zeros(120, int))


def test_standing_still_is_one_body_weight_under_the_centre_of_mass(still):
    found = Dynamics.of(still)
    assert found.force == pytest.approx(np.tile([0, 0, 1], (120, 1)), abs=1e-9)
    assert found.pressure[:, :2] == pytest.approx(found.centre[:, :2])
    assert 0.54 < found.centre[0, 2] / 1.75 < 0.58  # the textbook 56% of stature


def test_a_bobbing_and_swaying_body_matches_the_case_worked_by_hand(still):
    wave = 0.02 * np.sin(2 * np.pi * still.times)
    found = Dynamics.of(clips.with_hips(still, lambda path: path + np.outer(wave, [1, 0, 1])))
    push, middle = -((2 * np.pi) ** 2) * wave / 9.81, slice(20, -20)
    assert found.force[middle, 2] == pytest.approx(1 + push[middle], abs=0.002)
    lever = found.centre[:, 2] * push / (1 + push)
    assert found.pressure[middle, 0] == pytest.approx((found.centre[:, 0] - lever)[middle], abs=0.002)


def test_a_childs_centre_of_mass_lies_higher(still):
    assert Dynamics.of(still.resized(2 / 3)).centre[0, 2] > 1.03 * 2 / 3 * Dynamics.of(still).centre[0, 2]


@pytest.mark.parametrize("name", ["walk", "jump", "wave", "kick"])
def test_the_samples_are_good_at_any_size(name):
    assert grades(clips.clip(name))["verdict"] == grades(clips.run(clips.clip(name), "scale"))["verdict"] == "good"


def test_each_fault_is_found_by_its_own_metric():
    walk, random = clips.clip(), np.random.default_rng(0)
    cut, when = joins.with_cut(walk, 0.5)
    assert grades(cut)["pops"] == "bad" and grades(cut)["worst_time"] == pytest.approx(when, abs=0.05)
    assert grades(joins.overtravelling(walk))["foot_skate"] == "bad"
    assert grades(clips.with_hips(walk, lambda path: path - [0, 0, 0.2]))["floor_penetration"] == "bad"
    shake = quat.from_vector(random.normal(0, 0.02, (*walk.rotations.shape[:2], 3)))
    assert grades(replace(walk, rotations=quat.multiply(walk.rotations, shake)))["jitter"] == "bad"
    assert grades(clips.run(clips.clip("jump"), "retime speed=0.5"))["flight"] == "bad"
    part = walk.take(slice(0, 48))
    assert grades(part, loop=True)["loop_seam"] == "bad" and grades(part)["loop_seam"] is None


def test_a_treadmill_does_not_skate():
    assert grades(clips.in_place(clips.clip()))["foot_skate"] == "good"


def test_reitsmas_limits_fail_a_walks_speed_and_strictness_fails_anything():
    assert grades(clips.clip(), profile="reitsma")["com_speed"] == "bad"
    assert grades(clips.clip(), strictness=10)["verdict"] == "bad"


def test_kicks_are_counted_against_the_sources_or_not_at_all():
    kick, walk = clips.clip("kick"), clips.clip()
    assert grades(kick)["kick_counter"] is grades(walk, [walk])["kick_counter"] is None
    assert grades(kick, [kick])["kick_counter"] == "good"
    assert grades(kick, [kick, kick])["kick_counter"] == "bad"


def test_an_effect_says_when_it_made_the_clip_worse():
    assert "flight is now bad" in clips.edit(clips.clip("jump"), "retime speed=0.5").notes[-1].text
    assert "worse" not in str(clips.edit(clips.clip(), "lock_feet").notes)


def warnings(motion, *steps):
    result = runner.run_on_file(Source(motion), [Step.parse(step) for step in steps])
    return [note.text for note in result.notes if note.spoilt], grades(result.motion)


def test_a_warning_gives_the_grade_and_time_of_the_final_clip():
    said, found = warnings(clips.clip("jump"), "retime speed=0.7", "retime speed=0.7")
    assert said == [f"Quality got worse: flight is now bad (at {found['metrics']['flight']['time']:.2f} s)."]


def test_what_a_later_step_mends_is_not_warned_of():
    said, found = warnings(clips.clip("jump"), "retime speed=0.6", "fix_physics")
    assert not said and found["verdict"] == "good"


def test_a_walk_on_higher_ground_is_not_taken_for_flight():
    walk = clips.clip()
    uphill = clips.with_hips(walk, lambda path: path + np.outer(walk.times, [0, 0, 0.08]))
    assert grades(uphill)["flight"] is None
    assert worsening([walk], uphill) == []


def slid(motion, metres, start, stop):
    """The whole body carried sideways at an even speed between two times."""
    shift = np.interp(motion.times, [start, stop], [0, metres])
    return clips.with_hips(motion, lambda path: path + np.outer(shift, [1, 0, 0]))


def test_a_slide_is_measured_and_located_however_long_the_rest_is(still):
    long = still.take(np.zeros(round(30 * still.rate), int))
    skate = grades(slid(long, 0.3, 20, 21))["metrics"]["foot_skate"]
    assert skate["grade"] == "bad" and skate["value"] == pytest.approx(30, rel=0.15) and 20 < skate["time"] < 21


def test_feet_that_skim_the_floor_with_no_weight_on_them_do_not_skate(still):
    """Hops of 0.2 s rise 5 cm. With the same steps and no hop, the weight stays on the feet."""
    standing = replace(still.take(np.zeros(480, int)), rate=120)
    hops, since = np.divmod(standing.times, 0.3)
    aloft = np.minimum(since, 0.2)
    ahead = np.outer(0.1 * (hops + aloft / 0.2), [0, 1, 0])
    rise = np.outer(9.81 / 2 * aloft * (0.2 - aloft), [0, 0, 1])
    assert grades(clips.with_hips(standing, lambda path: path + ahead + rise))["foot_skate"] == "good"
    assert grades(clips.with_hips(standing, lambda path: path + ahead))["foot_skate"] == "bad"


def test_the_page_draws_each_curve_up_to_the_line_of_its_grade(still, tmp_path):
    long = still.take(np.zeros(round(20 * still.rate), int))
    burst = (np.abs(long.times - 5) < 0.3)[:, None] * np.random.default_rng(0).normal(0, 0.02, (len(long), 3))
    damaged = [slid(long, 0.3, 9, 10), clips.with_hips(long, lambda path: path + burst), clips.clip("jump")]
    write_page(tmp_path / "page.html", [("clip", Judge()(clip)) for clip in damaged])
    rows = re.findall(r'<td class="(\w+)">.*?<svg(.*?)points="(.*?)"', (tmp_path / "page.html").read_text())
    assert {"good", "bad"} <= {grade for grade, _, _ in rows}
    for grade, lines, points in rows:
        peak = min(float(point.split(",")[1]) for point in points.split())  # y runs downwards
        crossed = sum(peak < float(level) for level in re.findall(r'd="M0 ([\d.]+)H', lines))
        assert GRADES[crossed] == grade


def test_the_page_and_the_report_name_each_faults_part_and_frame(still, tmp_path):
    kink = acts.turned(still, "Forearm.R", geometry.UP, 40.0 * (np.arange(len(still)) == 9))
    quality = Judge()(clips.styled(kink, Shin_L=[-50, 0, 0]))
    metrics = quality.report()["metrics"]
    assert (metrics["pops"]["part"], metrics["joint_limits"]["part"]) == ("right_hand", "left_knee")
    write_page(tmp_path / "page.html", [("clip", quality)])
    faults = re.findall(r"<li>.*?</b>: (.*?), frame (\d+)", (tmp_path / "page.html").read_text())
    assert (
        len(faults) == len(quality.faults) and "left knee" in dict(faults) and dict(faults)["right hand"] in ("9", "10")
    )
    assert re.findall(r">(\d+)</text></g>", (tmp_path / "page.html").read_text().partition("<th>Pops")[2])[:2] == [
        "4",
        "7",
    ]


def test_the_stencil_solver_agrees_with_least_squares():
    random = np.random.default_rng(2)
    keep, (weight, own, bend, goal) = random.uniform(1, 2, 12), random.uniform(0.1, 3, (4, 12))
    rows = own[1:-1, None] * np.eye(12)[1:-1] + bend[1:-1, None] * np.diff(np.eye(12), 2, axis=0)
    matrix = np.vstack([np.diag(np.sqrt(keep)), np.sqrt(weight[1:-1, None]) * rows])
    wanted = np.linalg.lstsq(matrix, np.append(np.zeros(12), (np.sqrt(weight) * goal)[1:-1]), rcond=None)[0]
    assert balance.solve_stencils(keep, [(weight, own, bend, goal)]) == pytest.approx(wanted)


def test_fix_physics_makes_a_floating_jump_fall():
    floating = clips.run(clips.clip("jump"), "retime speed=0.6")
    fixed = clips.run(floating, "fix_physics")
    assert (grades(floating)["flight"], grades(fixed)["flight"]) == ("bad", "good")
    height = Dynamics.of(fixed).centre[:, 2]
    top = np.argmax(height)
    assert 2 * np.polyfit(fixed.times[top - 6 : top + 7], height[top - 6 : top + 7], 2)[0] == pytest.approx(
        -9.81, rel=0.05
    )
    toes = [leg.toe for leg in fixed.skeleton.roles.legs]
    assert np.abs(positions(fixed, toes) - positions(floating, toes))[:25].max() < 0.003


def test_fix_physics_caps_the_force():
    hurried = clips.run(clips.clip("jump"), "retime speed=1.5")
    assert Dynamics.of(hurried).force[:, 2].max() > 3
    assert Dynamics.of(clips.run(hurried, "fix_physics force=2")).force[:, 2].max() < 2.25


def test_fix_physics_brings_the_weight_over_the_feet(still):
    leaning = clips.styled(still, Hips=[25, 0, 0])
    toe = positions(leaning, [leaning.skeleton.index("Toe.L")])[0, 0, 1]
    before, after = (toe - Dynamics.of(m).pressure[60, 1] for m in (leaning, clips.run(leaning, "fix_physics")))
    assert before > 0.25 and after < 0.17


def test_inspect_gives_the_verdict_and_a_page_in_which_names_stay_text(tmp_path, capsys):
    path = clips.bvh(tmp_path / "<img src=x onerror=y>.bvh", joins.with_cut(clips.clip(), 0.5)[0])
    assert cli.main(["inspect", str(path), "--json", "--report", str(tmp_path / "page.html")]) == 0
    assert json.loads(capsys.readouterr().out)["quality"]["verdict"] == "bad"
    page = (tmp_path / "page.html").read_text()
    assert "<img" not in page and "&lt;img" in page and "<polyline" in page and "http" not in page


def test_a_dead_stop_is_seen(still):
    """From 3 m/s to nothing between two frames, which over 0.2 s is 15 m/s² before smoothing."""
    gliding = clips.with_hips(still, lambda path: path - np.outer(3 * np.minimum(still.times, 2), [0, 1, 0]))
    found = Judge()(gliding).report()["metrics"]["braking"]
    assert (found["grade"], found["time"]) == ("bad", pytest.approx(2, abs=0.1))
    assert grades(clips.clip())["braking"] == "good"


def test_effort_is_shown_and_not_counted(still):
    assert grades(still)["metrics"]["joint_effort"]["value"] < 50
    strict = Judge((), Judging(strictness=10))(clips.clip("jump"))
    assert strict.findings["joint_effort"].grade == 2
    assert "joint_effort" not in strict.faults


def test_the_tracker_gives_the_graded_metrics_of_the_simulated_clip():
    jump = clips.clip("jump")
    given, tracked = (grades(jump, profile="reitsma", tracker=on)["metrics"] for on in (False, True))
    simulated = grades(clips.run(jump, "simulate"))["metrics"]
    for name in ("contact_force", "com_speed"):
        wanted = simulated[name]["value"]
        assert abs(tracked[name]["value"] - wanted) < 0.5 * abs(given[name]["value"] - wanted)
    assert tracked["pops"] == given["pops"]
