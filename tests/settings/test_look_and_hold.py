"""Look At and Hold Hands, and what later steps leave of them."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from motion_style.core.errors import MotionError

from support import acts, clips, geometry, resting, sets, stages
from support.covering import covers
from support.geometry import AHEAD, LEFT, UP, at, norm, pointing
from support.stages import bvh_file, staged, warnings


def face(motion):
    return at(motion, "Head") + pointing(motion, "Head", 0.035 * motion.skeleton.stature * UP)


def off_target(motion, target, bone="Head"):
    """Degrees, (frames,)."""
    line = target - (face(motion) if bone == "Head" else at(motion, bone))
    return np.degrees(np.arccos(((pointing(motion, bone, AHEAD) * line).sum(axis=1) / norm(line)).clip(-1, 1)))


def turn(motion, bone):
    return geometry.angle(pointing(motion, bone, AHEAD), AHEAD, LEFT)


@covers("look_at", "target")
@pytest.mark.parametrize("later", ["", "preset name=Sad", "child age=6", "preset name=Cartoon", "preset name=Old"])
def test_the_head_stays_on_its_target_whatever_comes_later(later):
    result = staged(sets.open_floor(), "look_at target=4,-9,2", later).motion
    assert off_target(result, [4, -9, 2]).max() < 3 < off_target(sets.open_floor(), [4, -9, 2]).min()
    assert np.abs(pointing(result, "Head", LEFT)[:, 2]).max() < 0.2


@covers("look_at", "chest")
def test_head_neck_and_chest_share_the_turn():
    still = acts.standing(1)
    chest, neck, head = (
        turn(staged(still, "look_at target=5,-3,1.65").motion, bone)[-1] for bone in ("Chest", "Neck", "Head")
    )
    assert 6 < chest < 20 and 10 < neck - chest < 28 and head == pytest.approx(59, abs=2)
    assert abs(turn(staged(still, "look_at target=5,-3,1.65 chest=0").motion, "Chest")[-1]) < 0.01


def test_a_target_that_passes_behind_is_let_go_without_a_whip():
    result = staged(sets.open_floor(), "look_at target=0.8,-2.5,1.6").motion
    turned = turn(result, "Head")
    assert 75 < turned.max() < 97 and abs(turned[-1]) < 1 and np.abs(np.diff(turned)).max() * result.rate < 400
    assert np.abs(turned - turn(result, "Chest")).max() < 82


def test_a_keyed_influence_eases_and_stays_on_its_moment_of_the_action():
    plain = sets.open_floor()
    result = staged(plain, "look_at target=30,-30,1.6 influence=2:0,2.01:1,5:1,5.01:0", "retime speed=0.5").motion
    turned = turn(result, "Head")
    assert (
        np.abs(turned[: 4 * 30 - 2]).max() < 0.5
        and turned[6 * 30 : 9 * 30].min() > 40
        and abs(turned[10 * 30 + 3]) < 0.5
    )
    assert np.abs(np.diff(turned)).max() < 10


@covers("look_at", "bone")
def test_it_looks_at_a_bone_of_its_own_or_of_another():
    waving = clips.clip("wave")
    raised = slice(35, 70)
    own = staged(waving, "look_at bone=right_hand").motion
    assert (
        off_target(own, at(own, "Hand.R"))[raised].max() < 25 < off_target(waving, at(waving, "Hand.R"))[raised].min()
    )
    other = acts.moved(waving, AHEAD, 2)
    for bone, target in (("", face(other)), ("bone=Foot.L", at(other, "Foot.L"))):
        assert off_target(staged(waving, f"look_at target={bvh_file(other)} {bone}").motion, target).max() < 3


def test_eyes_lead_where_the_rig_has_them():
    still = acts.standing(1)
    old, head = still.skeleton, still.skeleton.index("Head")
    offsets = np.array([(0.03, -0.08, 0.06), (-0.03, -0.08, 0.06)])
    skeleton = replace(
        old,
        names=(*old.names, "LeftEye", "RightEye"),
        parents=(*old.parents, head, head),
        rest_rotations=np.vstack([old.rest_rotations, old.rest_rotations[:2]]),
        rest_translations=np.vstack([old.rest_translations, offsets]),
        tips=np.vstack([old.tips, 0 * offsets]),
    )
    more = {"rotations": [1.0, 0, 0, 0], "translations": offsets, "scales": [1.0, 1, 1]}
    longer = {
        name: np.hstack([getattr(still, name), np.broadcast_to(own, (len(still), 2, np.shape(own)[-1]))])
        for name, own in more.items()
    }
    result = staged(replace(still, skeleton=skeleton, **longer), "look_at target=2,-2,1.6").motion
    assert off_target(result, [2, -2, 1.6], "LeftEye").max() < 1 and 5 < off_target(result, [2, -2, 1.6]).min() < 15


def test_a_resting_hand_stays_while_the_chest_turns():
    seated = resting.seated_with_hands_on_thighs()
    result = staged(seated, "look_at target=5,-2,1").motion
    assert turn(result, "Chest")[-1] > 8 and norm(at(result, "Hand.L") - at(seated, "Hand.L")).max() < 0.01


@cache
def side_by_side():
    parent = staged(sets.open_floor(), f"follow path={stages.curve_file(stages.s_curve())}").motion
    child = staged(acts.moved(sets.open_floor(), LEFT, 1), "child age=6", f"follow beside={bvh_file(parent)}").motion
    return parent, child


def holding(a, b, *later):
    return staged(a, f"hold_hands partner={bvh_file(b)}", *later).motion


@covers("hold_hands", "partner")
def test_two_that_are_solved_apart_meet_palm_to_palm():
    parent, child = side_by_side()
    adult, small = holding(parent, child), holding(child, parent, f"look_at target={bvh_file(parent)}")
    count = min(len(adult), len(small))
    assert norm(resting.palm(adult, "L")[:count] - resting.palm(small, "R")[:count]).max() < 0.05
    facing = pointing(adult, "Hand.L", -UP)[:count] * pointing(small, "Hand.R", -UP)[:count]
    assert facing.sum(axis=1).max() < -0.98
    sideways = [
        norm((at(a, hand) - at(b, hand))[:, :2]).mean()
        for a, b, hand in ((adult, parent, "Hand.L"), (small, child, "Hand.R"))
    ]
    assert sideways[0] > sideways[1] > 0.05 and geometry.elbow_bend(adult).min() > 5
    assert norm(at(adult, "Hand.R") - at(parent, "Hand.R")).max() < 1e-6


@pytest.mark.parametrize("lean", [0, 25])
def test_the_shorter_ones_elbow_stays_beside_its_ribs(lean):
    tall = staged(acts.moved(sets.open_floor(), LEFT, 0.75), "scale factor=1.2").motion
    short = staged(sets.open_floor(), f"posture lean={lean}", f"follow beside={bvh_file(tall)} side=right").motion
    result = holding(short, tall).take(slice(30, 120))
    assert norm(at(result, "Hand.L") - at(short, "Hand.L")[30:120]).mean() > 0.1
    out, up = ((at(result, "Forearm.L") - at(result, "UpperArm.L")) @ axis for axis in (LEFT, UP))
    assert out.min() > 0 and up.max() < -0.12


def test_the_hand_is_still_there_after_a_mood():
    parent, child = side_by_side()
    sad = holding(parent, child, "preset name=Sad keep_timing=true")
    small = holding(child, sad)
    assert norm(resting.palm(sad, "L")[: len(small)] - resting.palm(small, "R")[: len(sad)]).max() < 0.05


def test_hands_let_go_when_the_two_part_and_say_so_if_they_never_meet():
    walk = sets.open_floor()
    leaving = acts.moved(walk, LEFT, 0.65 + 2 * acts.ramp(walk, 3, 7))
    moved = norm(at(holding(walk, leaving), "Hand.L") - at(walk, "Hand.L"))
    assert moved[:80].min() > 0.04 and moved[170:].max() < 1e-6 and np.abs(np.diff(moved)).max() < 0.05
    assert "never side by side" in warnings(staged(walk, f"hold_hands partner={bvh_file(acts.moved(walk, LEFT, 3))}"))


@pytest.mark.parametrize(
    ("step", "words"),
    [("look_at", "needs a 'target'"), ("look_at bone=Head", "turns with the head"), ("hold_hands", "needs another")],
)
def test_refusals(step, words):
    with pytest.raises(MotionError, match=words):
        staged(clips.clip(), step)
