"""Real swords, cups and punches stay, as the outside tool deeds.py measures them, and real rigs keep their props."""

import importlib

import numpy as np
import pytest

from motion_style.core.anatomy.recognition import Corrections
from motion_style.core.contact.hands.uses import GRIP, find_uses
from motion_style.core.formats import asset_files, files
from motion_style.core.maths import quat

from support import acts, armed, clips, terminal
from support.geometry import LEFT, at, norm
from support.stages import staged


@pytest.mark.parametrize(
    ("take", "preset"),
    [
        ("props/79_34*", "Old"),
        ("props/64_01*", "Cartoon"),
        ("actions/14_04*", "Sad"),
        ("xia/neutral_18*", "Child"),
        ("bandai-namco/*punch*", "Cartoon"),
    ],
)
def test_the_outside_judge_finds_no_grip_cup_or_punch_lost(data, tmp_path, monkeypatch, take, preset):
    monkeypatch.syspath_prepend(data.parent / "tools")
    deeds = importlib.import_module("deeds")
    before = terminal.apply(next(data.glob(take)), tmp_path / "before.bvh")
    after = terminal.apply(before, tmp_path / "after.bvh", "--preset", preset)
    assert not [fault for fault in deeds.faults(before, after, deeds.HANDS) if fault.startswith(tuple(deeds.HANDS))]


@pytest.mark.parametrize(("take", "grips"), [("props/14_13*", 1), ("props/17_10*", 0), ("turns/16_35*", 0)])
def test_a_mop_is_a_grip_and_a_guard_or_a_jog_is_none(data, take, grips):
    assert find_uses(files.read(next(data.glob(take))).motion)[:, GRIP].mean() == pytest.approx(grips, abs=0.05 * grips)


def test_old_reaches_the_same_point_of_a_shelf(data):
    source = files.read(next(data.glob("actions/HDM_bd_grabHigh*"))).motion
    was, now = at(source, "rwrist"), at(staged(source, "preset name=Old").motion, "rwrist")
    assert norm(now - was[was[:, 2].argmax()]).min() < 0.02


@pytest.mark.parametrize("preset", ["Old", "Cartoon"])
def test_the_knight_walks_with_his_sword_out_of_his_helmet(data, tmp_path, preset):
    options = "--action", "Walking_A", "--preset", preset
    result = terminal.apply(data / armed.KNIGHT, tmp_path / "knight.glb", *options)
    was, now = (armed.depths(path, only="Walking_A")["Walking_A"] for path in (data / armed.KNIGHT, result))
    assert (now - was).max() < 0.05


def test_the_knights_hands_stay_together_as_he_spins(data):
    source = asset_files.clip_in(data / armed.KNIGHT, "2H_Melee_Attack_Spinning")
    was, now = (
        norm(at(own, "hand.l") - at(own, "hand.r")) for own in (source, staged(source, "preset name=Sad").motion)
    )
    assert now.max() == pytest.approx(was.max(), abs=0.05)  # his bowed helmet comes between them


@pytest.mark.parametrize("step", ["preset name=Sad", "mirror"])
def test_unreals_loose_helpers_stay_with_their_hands(data, step):
    result = staged(asset_files.clip_in(data / "more-assets/ue5_manny_jog.glb", None), step).motion
    for helper, hand in (("ik_hand_l", "hand_l"), ("ik_hand_r", "hand_r"), ("ik_hand_gun", "hand_r")):
        assert norm(at(result, helper) - at(result, hand)).max() < 0.07


def test_unreals_forearm_twists_with_its_wrist(data):
    body = asset_files.character_in(data / "more-assets/ue5_body.glb", Corrections()).standing()
    still = acts.standing(2)
    clip = acts.turned(still, "Hand.L", LEFT, 110 * acts.ramp(still, 0.3, 1.5))
    result = clips.edit(clip, "retarget character=other", other=body).motion
    bones = [result.skeleton.index(f"lowerarm_twist_0{number}_l") for number in (2, 1)]  # from the wrist
    assert np.degrees(quat.angle(*result.rotations[[0, -1]][:, bones])) == pytest.approx([73, 37], abs=6)


@pytest.mark.parametrize("preset", ["Sad", "Angry"])
def test_a_huge_head_makes_way_for_a_punch(data, preset):
    source = asset_files.clip_in(data / "rigs/threejs/RobotExpressive.glb", "Punch")
    shoulder, _, wrist = (source.skeleton.names[joint] for joint in source.skeleton.roles.arms[1].joints)
    results = source, staged(source, f"preset name={preset} keep_timing=true").motion
    was, now = ((at(own, wrist) - at(own, shoulder))[6] for own in results)
    assert np.degrees(np.arccos(was @ now / norm(was) / norm(now))) < 10
