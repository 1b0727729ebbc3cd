"""What the hands hold, touch and hit stays so through every effect."""

from dataclasses import replace

import numpy as np
import pytest

from motion_style.core.analysis.quality import Judge
from motion_style.core.anatomy.hand.props import holding
from motion_style.core.contact.hands.uses import USES, find_uses
from motion_style.core.errors import UsageError

from support import acts, clips, handling, other_rigs, sets
from support.geometry import AHEAD, LEFT, UP, at, line, norm, pointing
from support.handling import degrees_between, grip, palm, seen_from
from support.stages import staged

MOODS = ["preset name=Old", "preset name=Sad", "preset name=Angry", "preset name=Cartoon"]
STOOP = "posture lean=20 slouch=15 head_pitch=25 elbow_bend=35 arm_spread=12"


def used(motion):
    return {name for name, frames in zip(USES, find_uses(motion).T, strict=True) if frames.any()}


@pytest.mark.parametrize(
    ("clip", "uses"),
    [
        (handling.rifle, {"grip"}),
        (handling.mop, {"grip"}),
        (handling.drinking, {"right_at_face"}),
        (handling.aiming, {"right_aim"}),
        (sets.shelf, {"left_reach"}),
    ],
)
def test_each_use_is_found(clip, uses):
    assert uses <= used(clip()) <= uses | {"left_aim"}


@pytest.mark.parametrize("clip", [acts.walk, acts.standing, handling.clapping, handling.guard, handling.punch])
def test_a_walk_a_clap_and_a_guard_are_no_grip(clip):
    assert "grip" not in used(clip())


@pytest.mark.parametrize("step", [*MOODS, STOOP, "vary seed=3", "expressivity spatial=0.8"])
@pytest.mark.parametrize("clip", [handling.rifle, handling.mop])
def test_both_hands_stay_on_their_thing_also_where_one_slides(clip, step):
    result = staged(clip(), step).motion
    assert norm(grip(result)[:, None] - grip(clip())).min(axis=1).max() < 0.01
    assert np.ptp(norm(grip(result))) == pytest.approx(np.ptp(norm(grip(clip()))), abs=0.01)


def test_the_thing_still_goes_where_the_style_takes_it():
    result = staged(handling.rifle(), STOOP).motion
    assert norm(line(result, "Hips", "Hand.R") - line(handling.rifle(), "Hips", "Hand.R")).mean() > 0.08


@pytest.mark.parametrize(("world", "size"), [("auto", 1), ("scale", 0.74)])
def test_a_childs_thing_keeps_its_size_unless_the_world_is_scaled(world, size):
    result = staged(handling.rifle(), f"child age=7 world={world}").motion
    assert norm(grip(result)) == pytest.approx(size * norm(grip(handling.rifle())).mean(), abs=0.02)


def test_a_child_holds_a_wide_box_at_its_sides():
    assert norm(grip(staged(handling.box(), "child age=7").motion)) == pytest.approx(0.44, abs=0.02)


@pytest.mark.parametrize("step", ["preset name=Proud", "preset name=Strong", "preset name=Cartoon"])
def test_a_rifle_in_both_hands_points_where_it_pointed(step):
    source = handling.aiming_a_rifle()
    was, now = (pointing(own, "Hand.R", -LEFT) for own in (source, staged(source, step).motion))
    assert degrees_between(now[:, None], was).min(axis=1).max() < 1.5


def test_broader_shoulders_do_not_widen_a_grip():
    broad = other_rigs.rebuilt(acts.standing(), UpperArm=[0.26, 0, 0])
    result = clips.edit(handling.rifle(), "retarget character=other", other=broad).motion
    assert norm(grip(result) - grip(handling.rifle())).max() < 0.015


def test_a_pinned_hand_takes_the_other_along_on_the_thing():
    still = acts.held(handling.rifle(), 0, 2)
    result = staged(still, "pin part=right_hand", "posture lean=15").motion
    assert norm(at(result, "Hand.R") - at(still, "Hand.R")).max() < 0.005
    assert norm(grip(result) - grip(still)).max() < 0.01


@pytest.mark.parametrize("step", [*MOODS, STOOP, "look_at target=3,-3,1.6"])
def test_a_cup_stays_at_the_mouth(step):
    def cup(motion):
        return seen_from(motion, "Head", palm(motion, "R"))

    result = staged(handling.drinking(), step).motion
    sipping = slice(round(0.32 * len(result)), round(0.68 * len(result)))
    assert norm(cup(result) - cup(handling.drinking())[60])[sipping].max() < 0.015


@pytest.mark.parametrize("step", [*MOODS, STOOP, "child age=6"])
def test_a_punch_ends_along_its_line(step):
    lines = line(staged(handling.punch(), step).motion, "UpperArm.L", "Hand.L")
    assert degrees_between(lines[norm(lines).argmax()], line(handling.punch(), "UpperArm.L", "Hand.L")[36]) < 4


@pytest.mark.parametrize("step", ["preset name=Drunk", "vary seed=2 amount=2", "simulate stiffness=0.3", "child age=5"])
def test_a_pistol_points_where_it_pointed(step):
    result = staged(handling.aiming(), step).motion
    assert degrees_between(pointing(result, "Hand.R", -LEFT), pointing(handling.aiming(), "Hand.R", -LEFT)[0]).max() < 1


@pytest.mark.parametrize("step", ["preset name=Old", "preset name=Sad"])
def test_a_reach_ends_at_its_point_also_after_shorter_steps(step):
    source = sets.shelf()
    thing = at(source, "Hand.L")[round((source.duration - 1.75) * source.rate)]
    assert np.sort(norm(at(staged(source, step).motion, "Hand.L") - thing))[8] < 0.015


def test_painting_makes_and_ends_a_grip():
    lifted = staged(handling.rifle(), "mark_contacts part=grip state=lifted", STOOP).motion
    assert norm(grip(lifted) - grip(handling.rifle())).max() > 0.08
    planted = staged(handling.clapping(), "mark_contacts part=grip state=planted", STOOP).motion
    assert norm(grip(planted) - grip(handling.clapping())).max() < 0.02


def test_a_mirror_swaps_the_marks():
    assert used(staged(handling.drinking(), "mark_contacts", "mirror").motion) == {"left_at_face"}


def stick(motion, metres):
    """Points along what `right=METRES` stands for, (frames, points, 3)."""
    along = np.linspace(0.1, 0.88, 30)[:, None] * metres
    return palm(motion, "R")[:, None] + along * pointing(motion, "Hand.R", AHEAD)[:, None]


def test_a_held_thing_stays_out_of_the_head():
    def from_the_head(motion):
        return norm(stick(motion, 1.0) - handling.on_bone(motion, "Head", 0.06 * UP)[:, None]).min()

    source, step = handling.saluting(), "posture head_pitch=80"
    assert from_the_head(staged(source, step).motion) < 0.07
    assert from_the_head(staged(holding(source, ["right=1"]), step).motion) > 0.085


def test_a_held_thing_stays_out_of_the_floor():
    source = acts.turned(acts.standing(1), "Hand.R", UP, np.full(31, -60.0))
    metres = 0.88 * at(source, "Hand.R")[0, 2] / -pointing(source, "Hand.R", AHEAD)[0, 2]
    assert stick(staged(source, "posture knee_bend=80").motion, metres)[..., 2].min() < -0.04
    assert (
        stick(staged(holding(source, [f"right={metres:.2f}"]), "posture knee_bend=80").motion, metres)[..., 2].min()
        > -0.015
    )


@pytest.mark.parametrize("text", ["right=", "right=long", "left=0", "right=1x1x1", "right=nan", "right=99", "Sword"])
def test_what_cannot_be_held_gets_a_sentence(text):
    with pytest.raises(UsageError, match=r"right=1\.2"):
        holding(acts.walk(), [text])


def test_check_quality_sees_a_thing_in_the_body():
    bowed = acts.turned(handling.saluting(), "Neck", LEFT, np.full(31, 55.0))
    grades = [
        Judge()(holding(own, ["right=1"])).findings["prop_intersection"].grade for own in (handling.saluting(), bowed)
    ]
    assert grades[0] == 0 < grades[1]
    assert "prop_intersection" not in Judge()(bowed).findings


def test_check_quality_sees_a_grip_that_opens():
    source = handling.rifle()
    away = acts.ramp(source, 1.3, 1.6) - acts.ramp(source, 1.7, 2.0)

    def opened(metres):
        return handling.with_wrist_at(source, "L", at(source, "Hand.L") + np.outer(metres * away, LEFT))

    assert (
        Judge()(source).findings["grip"].grade
        == Judge([source])(staged(source, STOOP).motion).findings["grip"].grade
        == 0
    )
    against_source = Judge([source])(opened(0.12))
    assert against_source.findings["grip"].grade > 0 and against_source.seconds("grip") == pytest.approx(1.65, abs=0.1)
    assert Judge()(opened(0.3)).findings["grip"].grade > 0
    assert Judge()(replace(opened(0.3), hand_uses=find_uses(source))).findings["grip"].grade > 0
