"""Feet, floor, facing and fingers, between rigs that are built differently."""

import numpy as np
import pytest

from motion_style.core.anatomy.recognition import Corrections, recognise
from motion_style.core.anatomy.retargeting import retarget_clip
from motion_style.core.clip import cycles

from support import acts, clips, geometry, other_rigs
from support.acts import after, standing, walk
from support.geometry import AHEAD, LEFT, UP
from support.other_rigs import booted, captured, with_fingers

MIXAMO = ["LeftHandThumb", "LeftHandIndex", "LeftHandMiddle", "LeftHandRing", "LeftHandPinky"]
UNREAL = ["thumb_l_", "index_l_", "middle_l_", "ring_l_", "pinky_l_"]
JAPANESE = ["左親指", "左人指", "左中指", "左薬指", "左小指"]
NAMELESS = ["q", "b", "x", "a", "m"]
CURLS = [25, 5, 70, 40, 55]


def onto(character, clip, settings=""):
    return after(clip, f"retarget character=other {settings}", other=character)


def pitch(motion, bone="Foot.L"):
    return geometry.angle(geometry.pointing(motion, bone, AHEAD), AHEAD, -UP)


def boot_sole(motion):
    """Heights of the left boot's heel, ball and tip, (frames, 3)."""
    heel = geometry.at(motion, "Foot.L") + geometry.pointing(motion, "Foot.L", [0, 0.07, -0.14])
    toes = [geometry.at(motion, "Toe.L") + geometry.pointing(motion, "Toe.L", [0, y, -0.02]) for y in (0, -0.08)]
    return np.array([heel, *toes])[..., 2].T


def left_is_down(motion):
    heel = geometry.at(motion, "Foot.L") + geometry.pointing(motion, "Foot.L", [0, 0.055, -0.075])
    return np.minimum(heel[:, 2], geometry.at(motion, "Toe.L")[:, 2] - 0.02) < 0.001


@pytest.mark.parametrize("foot_pitch", [-22, 40])
def test_feet_are_flat_whatever_the_clips_rest_pose(foot_pitch):
    result = retarget_clip(captured(walk(), foot_pitch), booted(standing(1)), "").motion
    assert np.abs(pitch(result) - pitch(walk())).max() < 2


@pytest.mark.parametrize("foot_pitch", [-22, 40])
def test_feet_are_flat_whatever_the_characters_rest_pose(foot_pitch):
    result = retarget_clip(walk(), captured(booted(standing(1)), foot_pitch), "").motion
    assert np.abs(pitch(result) + foot_pitch - pitch(walk())).max() < 2


@pytest.mark.parametrize("rig", [captured, lambda motion: motion])
def test_a_real_tiptoe_stays(rig):
    bends = {"Foot_L": [20, 0, 0], "Foot_R": [20, 0, 0], "Toe_L": [-20, 0, 0], "Toe_R": [-20, 0, 0]}
    raised = acts.moved(clips.styled(standing(1), **bends), UP, 0.043)
    result = onto(booted(standing(1)), rig(raised))
    assert pitch(result) == pytest.approx(20, abs=1.5)
    assert boot_sole(result)[:, 1] == pytest.approx(0, abs=0.005)


def test_a_larger_boot_rolls_on_the_floor_from_heel_to_toe():
    result = onto(booted(standing(1)), walk())
    lowest = boot_sole(result).min(axis=1)
    assert np.abs(lowest[left_is_down(walk())]).max() < 0.01
    assert lowest.min() > -0.01
    assert lowest.max() > 0.02
    assert cycles.seam(result) == "repeats"


def test_toes_bend_where_the_clips_do_not():
    stiff = acts.turned(walk(), "Toe.L", LEFT, pitch(walk()) - pitch(walk(), "Toe.L"))
    assert boot_sole(onto(booted(standing(1)), stiff)).min() > -0.01


@pytest.mark.parametrize("keep_feet", ["true", "false"])
def test_the_floor_is_the_characters_own_whatever_it_is_doing(keep_feet):
    hanging = recognise(acts.moved(booted(standing(1)), UP, 0.4), Corrections())
    result = onto(hanging, standing(1), f"keep_feet={keep_feet}")
    assert boot_sole(result) == pytest.approx(0, abs=0.004)


def test_a_floor_that_the_user_named_is_kept():
    on_a_stage = recognise(booted(standing(1)), Corrections(floor=0.5))
    assert boot_sole(onto(on_a_stage, standing(1))) == pytest.approx(0.5, abs=0.004)


def test_a_jump_leaves_the_floor_as_far():
    jump = acts.sample("jump")
    rise = geometry.at(jump, "Toe.L")[:, 2].max() - 0.02
    assert boot_sole(onto(booted(standing(1)), jump))[:, 1].max() == pytest.approx(rise, abs=0.06)


@pytest.mark.parametrize("heading", [0, np.pi / 2, np.pi])
def test_a_capture_faces_as_the_character_whichever_way_it_went_in_its_room(heading):
    result = onto(other_rigs.facing_back(booted(standing(1))), clips.facing(walk(), heading))
    hips = geometry.at(result, "Hips")
    assert hips[-1] - hips[0] == pytest.approx([0, geometry.travel(walk()), 0], abs=0.03)


def test_a_guard_that_is_turned_aside_stays_so():
    result = onto(booted(standing(1)), clips.facing(standing(1), np.radians(50)))
    assert geometry.twist(result) == pytest.approx(50 + geometry.twist(standing(1)), abs=1)


def test_on_its_own_skeleton_a_clip_keeps_its_heading():
    sideways = clips.facing(walk(), np.pi / 2)
    assert geometry.distance(onto(standing(1), sideways, "keep_feet=false"), sideways) < 1e-6


def bones(motion, digit):
    """The directions of a digit's bones in the first frame, (bones, 3)."""
    names = [name for name in motion.skeleton.names if name.startswith(digit) and name[len(digit)] in "1239"]
    lines = np.diff([geometry.at(motion, name)[0] for name in names], axis=0)
    return lines / geometry.norm(lines)[:, None]


def degrees_between(first, second):
    return np.degrees(np.arccos(np.clip((first * second).sum(axis=-1), -1, 1)))


@pytest.mark.parametrize("names", [UNREAL, JAPANESE, NAMELESS])
@pytest.mark.parametrize("build", [{}, {"at_rest": 20, "rolled": True}, {"metacarpals": True}])
def test_each_finger_points_as_its_counterpart(names, build):
    clip = with_fingers(standing(1), MIXAMO, at_rest=-8, curls=CURLS, rolled=True)
    result = onto(with_fingers(booted(standing(1)), names, **build), clip)
    for theirs, ours in zip(MIXAMO, names, strict=True):
        assert degrees_between(bones(clip, theirs), bones(result, ours)).max() < 1


def test_fingers_that_the_clip_lacks_follow_their_neighbours():
    clip = with_fingers(standing(1), NAMELESS[:3], curls=[0, 10, 60])
    result = onto(with_fingers(booted(standing(1)), UNREAL), clip)
    bends = [degrees_between(*bones(result, name)[:2]) for name in UNREAL[1:]]
    assert bends == pytest.approx([10, 10, 60, 60], abs=1)


def test_a_fist_closes_with_more_joints_and_with_fewer():
    short, long = (with_fingers(standing(1), MIXAMO, joints=count, curls=[60] * 5) for count in (2, 3))
    longer = bones(onto(with_fingers(booted(standing(1)), UNREAL), short), UNREAL[1])
    assert degrees_between(longer[:-1], longer[1:]) == pytest.approx([60, 40], abs=2)
    shorter = bones(onto(with_fingers(booted(standing(1)), UNREAL, joints=2), long), UNREAL[1])
    assert 70 < degrees_between(*shorter) < 90


def test_a_clip_without_fingers_gives_relaxed_ones():
    result = onto(with_fingers(booted(standing(1)), UNREAL, at_rest=20), walk())
    assert degrees_between(*bones(result, UNREAL[2])[:2]) == pytest.approx(30, abs=5)


def test_a_control_that_is_called_head_is_not_the_head():
    character = other_rigs.with_root_and_control(booted(standing(1)), "HEAD")
    nodding = acts.turned(walk(), "Head", LEFT, 20)
    result = onto(character, nodding)
    assert geometry.head_pitch(result) == pytest.approx(geometry.head_pitch(nodding), abs=1)
    assert geometry.pointing(result, "Root", UP) == pytest.approx(np.tile(UP, (len(result), 1)))


def test_toes_that_dip_into_the_clips_floor_stay_above_the_characters():
    dipping = acts.turned(standing(1), "Foot.L", LEFT, 60)
    assert geometry.at(dipping, "Toe.L")[:, 2].max() < -0.05
    assert boot_sole(onto(booted(standing(1)), dipping)).min() > -0.01
