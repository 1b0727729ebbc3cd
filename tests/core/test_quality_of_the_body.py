"""Limbs inside the body, joints that bend backwards, and parts that slide on what they rest on."""

import json
from dataclasses import replace

import numpy as np
import pytest

from motion_style import cli
from motion_style.core.analysis.quality import Judge, worsening
from motion_style.core.anatomy import body_shapes
from motion_style.core.clip.collision_shape import FittedShapes
from motion_style.core.clip.kinematics import positions
from motion_style.core.contact.touches import PARTS
from motion_style.core.maths import quat
from motion_style.core.maths.vectors import X, Y, Z

from support import acts, clips
from support.resting import holding_a_rail, lying, with_left_wrist_at

NEW = ("self_intersection", "joint_limits", "contact_slide")


def metric(name, motion, *sources):
    return Judge(sources)(motion).report()["metrics"][name]


def path_of(motion, bone):
    return positions(motion, [motion.skeleton.index(bone)])[:, 0]


def with_bend(motion, bone, axis, degrees):
    """A knee or elbow set to these angles from straight, (frames,)."""
    turns = np.array(motion.rotations)
    turns[:, motion.skeleton.index(bone)] = quat.about(axis, np.radians(degrees))
    return replace(motion, rotations=turns)


def spell(motion):
    """0, and 1 between 1.3 and 1.7 s."""
    return acts.ramp(motion, 0.7, 1.3) - acts.ramp(motion, 1.7, 2.3)


def hand_in_the_belly():
    still = acts.standing()
    wrist = path_of(still, "Hand.L")
    return with_left_wrist_at(still, wrist + spell(still)[:, None] * (path_of(still, "Spine") - wrist))


@pytest.mark.parametrize("name", ["walk", "jump", "wave", "kick"])
def test_the_samples_keep_well_clear_of_the_limits(name):
    found = Judge()(clips.clip(name)).findings
    assert max(found[name].excess for name in NEW if name in found) < 0.6


@pytest.mark.parametrize("size", [1, 0.3])
def test_a_hand_in_the_belly_is_found_at_any_size(size):
    found = metric("self_intersection", hand_in_the_belly().resized(size))
    assert found["grade"] == "bad" and 1 < found["time"] < 2


def test_a_pass_through_the_body_in_one_frame_does_not_count():
    still, inside = acts.standing(), hand_in_the_belly()
    for frames, grade in ((1, "good"), (2, "bad")):
        for start in (20, 21):
            chosen = np.zeros(len(still), int)
            chosen[start : start + frames] = 45
            assert metric("self_intersection", inside.take(chosen))["grade"] == grade


@pytest.mark.parametrize(("forearm", "grade"), [(None, "good"), (0.13, "bad"), (0.3, "good")])
def test_the_skin_is_judged_unless_it_is_a_cartoons(forearm, grade):
    """Arms hang beside a trunk as wide as a barrel. Radii are in leg lengths."""
    still = acts.standing()
    if forearm:
        shapes = body_shapes.shapes(still)
        stout = (replace(shapes["waist"], radius=0.3), replace(shapes["left_forearm"], radius=forearm))
        still = replace(still, skeleton=replace(still.skeleton, fitted_shapes=FittedShapes(stout)))
    assert metric("self_intersection", still)["grade"] == grade


@pytest.mark.parametrize(("bone", "backwards"), [("Forearm.L", Z), ("Forearm.R", -Z), ("Shin.L", -X)])
@pytest.mark.parametrize(("degrees", "grade"), [(8, "good"), (20, "mediocre"), (40, "bad")])
def test_a_joint_that_bends_backwards_is_measured_in_degrees(bone, backwards, degrees, grade):
    still = acts.standing()
    found = metric("joint_limits", with_bend(still, bone, backwards, (degrees + 40) * spell(still) - 40))
    assert found["value"] == pytest.approx(degrees, abs=1) and found["grade"] == grade and 1.2 < found["time"] < 1.8


def test_a_knee_that_is_backwards_throughout_is_not_excused():
    still = acts.standing()
    found = metric("joint_limits", with_bend(still, "Shin.L", -X, np.full(len(still), 35)))
    assert found["value"] == pytest.approx(35, abs=1)


def test_a_body_dragged_on_its_back_slides_at_that_speed():
    rest = lying()
    dragged = acts.moved(rest, Y, 0.6 * np.clip(rest.times - 1, 0, 1.5))
    assert metric("contact_slide", rest)["value"] < 1
    found = metric("contact_slide", dragged)
    assert found["grade"] == "bad" and found["value"] == pytest.approx(60, rel=0.1) and 1 < found["time"] < 2.5


def test_slide_does_not_apply_where_only_the_feet_touch():
    assert metric("contact_slide", clips.clip("kick")) is None


def test_a_hand_slides_off_what_it_held_in_the_source():
    held, loose = holding_a_rail(0), holding_a_rail(1.5)
    assert metric("contact_slide", held, held)["grade"] == "good"
    assert metric("contact_slide", loose, held)["grade"] == "bad"
    assert metric("contact_slide", acts.slowed(loose, 0.9), held)["grade"] == "bad"


def test_a_hand_slides_where_it_is_marked_as_resting():
    marks = np.zeros((len(acts.standing(4)), len(PARTS)), bool)
    marks[:, PARTS.index("left_hand")] = True
    grades = [metric("contact_slide", replace(holding_a_rail(drift), touches=marks))["grade"] for drift in (0, 1.5)]
    assert grades == ["good", "bad"]


def test_a_warning_names_a_limb_inside_the_body_unless_it_was_there_before():
    spoilt = hand_in_the_belly()
    (note,) = worsening([acts.standing()], spoilt)
    assert f"inside body is now bad (at {metric('self_intersection', spoilt)['time']:.2f} s)" in note.text
    assert worsening([spoilt], spoilt) == []


def test_inspect_shows_all_three_as_text_json_and_a_page(tmp_path, capsys):
    rest = lying()
    wrist = path_of(rest, "Hand.L")
    broken = with_left_wrist_at(rest, wrist + spell(rest)[:, None] * (path_of(rest, "Spine") - wrist))
    broken = with_bend(broken, "Forearm.R", -Z, 80 * spell(rest) - 40)
    dragged = acts.moved(broken, Y, 0.6 * rest.times)
    path = str(clips.bvh(tmp_path / "broken.bvh", dragged))
    assert cli.main(["inspect", path, "--json", "--report", str(tmp_path / "page.html")]) == 0
    metrics = json.loads(capsys.readouterr().out)["quality"]["metrics"]
    assert [metrics[name]["grade"] for name in NEW] == ["bad"] * 3
    page = (tmp_path / "page.html").read_text()
    assert all(f'{label}<td class="bad">' in page for label in ("Inside Body", "Backward Bend", "Contact Slide"))
    assert cli.main(["inspect", path]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert all(any(line.startswith(f"{name.replace('_', ' ')}: bad") for line in lines) for name in NEW)
