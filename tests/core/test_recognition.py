from dataclasses import replace

import numpy as np
import pytest

from motion_style.core.anatomy import units
from motion_style.core.anatomy.bone_names import meaning
from motion_style.core.anatomy.recognition import Corrections, recognise
from motion_style.core.anatomy.roles import find_roles
from motion_style.core.anatomy.standard_pose import t_pose
from motion_style.core.clip.kinematics import orientations, positions
from motion_style.core.clip.motion import unit_scales
from motion_style.core.errors import MotionError
from motion_style.core.maths import quat

from support import acts, clips, resting

WALK = clips.clip()


@pytest.mark.parametrize(
    ("name", "side", "part"),
    [
        ("mixamorig1:LeftUpLeg", "left", "thigh"),
        ("mixamorig_RightForeArm", "right", "forearm"),
        ("Bip01 L Calf", "left", "shin"),
        ("J_Bip_R_LowerArm", "right", "forearm"),
        ("lfemur", "left", "thigh"),
        ("rShldrBend", "right", "upper_arm"),
        ("DEF-upper_arm.L.001", "left", "upper_arm"),
        ("AnkleRight", "right", "foot"),
        ("Héro's foot.R", "right", "foot"),
        ("左足首", "left", "foot"),
        ("lowerback", None, None),
    ],
)
def test_names(name, side, part):
    assert (meaning(name).side, meaning(name).part) == (side, part)


@pytest.mark.parametrize(
    "pattern", ["mixamorig:{}", "mixamorig_{}", "Hero:{}", 'Lé "R" x.y:{}', "Head_{}", "{} End", "骨{1}"]
)
@pytest.mark.parametrize("action", ["walk", "wave"])
def test_roles_whatever_the_names(pattern, action):
    motion = clips.clip(action)
    names = [pattern.replace("{}", name).replace("{1}", str(j)) for j, name in enumerate(motion.skeleton.names)]
    assert find_roles(clips.unrecognised(motion, names)) == motion.skeleton.roles


def test_sides_follow_the_body_when_names_say_nothing():
    mirrored = replace(WALK, rotations=WALK.rotations * [1, 1, -1, -1], translations=WALK.translations * [-1, 1, 1])
    found = find_roles(clips.unrecognised(mirrored, map(str, range(21))))
    assert found.legs == WALK.skeleton.roles.legs[::-1]
    assert found.arms == WALK.skeleton.roles.arms[::-1]


def test_twist_bones_inside_a_limb_are_passed_over():
    old = WALK.skeleton
    names, parents, keep, offsets = [], [], [], []
    new_index = {-1: -1}
    for j, name in enumerate(old.names):
        parent, halves = new_index[old.parents[j]], 1 + name.startswith(("Shin", "Foot", "Forearm", "Hand"))
        for half in range(halves):
            twist = half < halves - 1
            names.append(f"{old.names[old.parents[j]]}.001" if twist else name)
            parents.append(parent)
            keep.append((j, twist))
            offsets.append(1 / halves)
            parent = new_index[j] = len(names) - 1
    source, twist = map(np.array, zip(*keep, strict=True))
    share = np.array(offsets)[:, None]
    skeleton = replace(
        old,
        names=tuple(names),
        parents=tuple(parents),
        rest_rotations=quat.identity(len(names)),
        rest_translations=old.rest_translations[source] * share,
        tips=old.tips[source],
    )
    turns = np.where(twist[:, None], quat.IDENTITY, WALK.rotations[:, source])
    motion = type(WALK)(skeleton, 30, turns, WALK.translations[:, source] * share, unit_scales(len(WALK), len(names)))
    expected = {role: new_index[j] for role, j in old.roles.by_name().items()}
    assert find_roles(clips.unrecognised(motion)).by_name() == expected
    assert find_roles(clips.unrecognised(motion, map(str, range(len(names))))).by_name() == expected


def test_corrections_win_and_nonsense_is_refused():
    assert find_roles(WALK, {"head": "Neck"}).head == WALK.skeleton.index("Neck")
    with pytest.raises(MotionError, match="Did you mean 'Neck'"):
        find_roles(WALK, {"head": "Nek"})
    with pytest.raises(MotionError, match="do not form a limb"):
        find_roles(WALK, {"left_thigh": "Shin.L", "left_shin": "Thigh.L", "left_foot": "Foot.L"})


@pytest.mark.parametrize("name", [*units.UNITS, units.ASSUMED])
def test_unit_is_inferred(name):
    raw = WALK.in_unit(1 / units.UNITS.get(name, 0.2), "").with_setup(unit=1.0)
    found = recognise(raw, Corrections())
    assert found.setup.unit_name == name
    assert np.allclose(positions(found), positions(WALK), atol=5e-3)


def test_height_does_not_depend_on_the_pose():
    crouch = clips.clip("jump").take(slice(20, 24))
    assert recognise(crouch, Corrections()).skeleton.stature == pytest.approx(1.75, abs=0.01)


@pytest.mark.parametrize("level", [-0.85, 0, 2])
def test_floor(level):
    raised = clips.with_hips(clips.clip("jump"), lambda path: path + np.array([0, 0, level]))
    assert recognise(raised, Corrections()).setup.floor == pytest.approx(level, abs=0.005)


@pytest.mark.parametrize("frames", [1, 5])
def test_calibration_pose_is_left_out(frames):
    share = np.minimum(np.arange(len(WALK)) / frames, 1)[:, None]
    posed = replace(WALK, rotations=quat.slerp(quat.IDENTITY, WALK.rotations, share))
    found = recognise(clips.with_hips(posed, lambda path: path * share), Corrections())
    assert found.setup.calibration_frames == frames
    assert (found.setup.floor, found.skeleton.stature) == pytest.approx((0, 1.75), abs=0.005)
    slowed, expected = (positions(clips.run(clip.take(slice(0, 50)), "retime speed=0.25")) for clip in (found, WALK))
    assert np.abs(slowed - expected)[4 * frames :].max() < 0.004  # no ringing


@pytest.mark.parametrize("action", ["walk", "jump", "wave", "kick"])
def test_a_clip_cut_anywhere_has_no_calibration_pose(action):
    motion = clips.clip(action)
    assert not any(
        recognise(motion.take(slice(start, None)), Corrections()).setup.calibration_frames for start in range(0, 60, 3)
    )


def test_stance_is_found_when_the_rest_pose_does_not_stand():
    """Every bone is laid along X, as in rigs from MotionBuilder."""
    old = WALK.skeleton
    lines = [old.rest_translations[(old.children(j) or [j])[0]] for j in range(len(old))]
    frames = quat.between(np.array([1.0, 0, 0]), np.array(lines))
    above = np.vstack([frames, quat.IDENTITY])[list(old.parents)]
    skeleton = replace(old, rest_translations=quat.unrotate(above, old.rest_translations))
    turns = quat.relative(above, quat.multiply(WALK.rotations, frames))
    odd = replace(WALK, skeleton=skeleton, rotations=turns, translations=quat.unrotate(above, WALK.translations))
    changes = [quat.multiply(orientations(m), quat.inverse(t_pose(m).rotations)) for m in (WALK, odd)]
    assert np.degrees(quat.angle(*changes)[:, list(old.roles.by_name().values())]).max() < 8


def test_a_body_that_lies_with_its_feet_off_the_floor_has_the_floor_that_it_was_built_on():
    assert recognise(acts.moved(resting.lying(), np.array([0, 0, 1]), 0.03), Corrections()).setup.floor == 0
