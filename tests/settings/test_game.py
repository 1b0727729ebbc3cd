"""Mirror and Root Motion, and the helper bones of game rigs."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from motion_style.core.anatomy.recognition import Corrections, recognise
from motion_style.core.clip import cycles
from motion_style.core.clip.kinematics import positions
from motion_style.core.clip.posing import with_world
from motion_style.core.errors import MotionError
from motion_style.core.maths import quat

from support import clips, geometry, other_rigs
from support.acts import after, sample, walk
from support.covering import covers
from support.geometry import at

FLIP = np.array([-1, 1, 1])


def curve():
    """A walk that turns a quarter to its left."""
    straight = sample("walk")
    return clips.facing(straight, np.linspace(0, np.pi / 2, len(straight)))


def rooted(motion, settings=""):
    return clips.run(motion, f"root_motion add_root=true {settings}")


def heading(motion, bone):
    return np.unwrap(np.arctan2(*geometry.pointing(motion, bone, [1, 0, 0])[:, 1::-1].T))


def other_side(name):
    return name.replace(".L", ".x").replace(".R", ".L").replace(".x", ".R")


def with_other_axes(motion, random):
    """The same joints in the same places, each with axes of its own."""
    old = motion.skeleton
    axes = Rotation.random(len(old), random_state=random).as_quat()
    above = np.vstack([axes, quat.IDENTITY])[list(old.parents)]
    skeleton = replace(
        old,
        rest_rotations=quat.relative(above, quat.multiply(old.rest_rotations, axes)),
        rest_translations=quat.unrotate(above, old.rest_translations),
        tips=quat.unrotate(axes, old.tips),
    )
    turns = quat.relative(above, quat.multiply(motion.rotations, axes))
    return replace(motion, skeleton=skeleton, rotations=turns, translations=quat.unrotate(above, motion.translations))


def with_bones(motion, **bones):
    """Each is given by its parent and its offset."""
    old = motion.skeleton
    names = [*old.names, *(name.replace("__", ".") for name in bones)]
    offsets = np.array([offset for _, offset in bones.values()], float)
    skeleton = replace(
        old,
        names=tuple(names),
        parents=(*old.parents, *(names.index(parent) for parent, _ in bones.values())),
        rest_rotations=np.vstack([old.rest_rotations, quat.identity(len(bones))]),
        rest_translations=np.vstack([old.rest_translations, offsets]),
        tips=np.vstack([old.tips, 0 * offsets]),
    )
    return replace(
        motion,
        skeleton=skeleton,
        rotations=np.hstack([motion.rotations, quat.identity(len(motion), len(bones))]),
        translations=np.hstack([motion.translations, np.tile(offsets, (len(motion), 1, 1))]),
        scales=np.ones((len(motion), len(names), 3)),
    )


def with_left_fist(motion):
    fingers = {}
    for side, sign in (("L", 1), ("R", -1)):
        fingers[f"Index1__{side}"] = f"Hand.{side}", (0.09 * sign, -0.02, 0)
        fingers[f"Index2__{side}"] = f"Index1.{side}", (0.04 * sign, 0, 0)
    return clips.styled(with_bones(motion, **fingers), Index1_L=[0, 80, 0])


@covers("mirror", "about=origin")
@pytest.mark.parametrize("rig", ["plain", "rolled", "nameless", "rooted", "posed at rest"])
def test_every_joint_goes_to_the_mirror_image_of_its_partner_and_back(rig):
    kick = with_left_fist(clips.facing(sample("kick"), 0.4))
    names = kick.skeleton.names
    if rig == "rolled":
        kick = with_other_axes(kick, 5)
    elif rig == "nameless":
        kick = recognise(clips.unrecognised(kick, [f"b{joint}" for joint in range(len(names))]), Corrections())
    elif rig == "rooted":
        kick = rooted(kick)
        names = kick.skeleton.names
    elif rig == "posed at rest":
        kick = replace(
            kick, skeleton=replace(kick.skeleton, rest_rotations=with_left_fist(sample("walk")).rotations[5])
        )
    mirrored = after(kick, "mirror")
    partners = [names.index(other_side(name)) for name in names]
    assert positions(mirrored) == pytest.approx(positions(kick)[:, partners] * FLIP, abs=1e-6)
    assert geometry.distance(after(mirrored, "mirror"), kick) < 1e-9


@covers("mirror", "about=start")
def test_about_its_start_a_turn_goes_the_other_way_from_the_same_place():
    turning = clips.with_hips(clips.facing(curve(), 1.0), lambda path: path + np.array([3, 1, 0]))
    mirrored = after(turning, "mirror about=start")
    assert at(mirrored, "Hips")[0] == pytest.approx(at(turning, "Hips")[0])
    before, now = heading(turning, "Hips"), heading(mirrored, "Hips")
    assert now - before[0] == pytest.approx(before[0] - before, abs=0.01)
    assert geometry.distance(after(mirrored, "mirror about=start"), turning) < 1e-9


def test_marks_change_sides_and_a_bone_that_only_one_side_has_stays_there():
    wave = with_bones(sample("wave"), Holster=("Hips", (0.2, 0, 0)))
    marks = (
        "mark_contacts state=lifted",
        "mark_contacts state=planted foot=left",
        "mark_contacts state=planted part=left_knee",
    )
    mirrored = clips.run(wave, *marks, "mirror")
    assert mirrored.contacts[:, 1].all() and not mirrored.contacts[:, 0].any()
    assert mirrored.touches[0].nonzero()[0].tolist() == [5]  # the right knee
    assert (at(mirrored, "Holster")[:, 0] > 0.1).all()


@covers("root_motion", "to=root", "add_root")
def test_a_root_carries_travel_and_turning_under_the_same_poses():
    with pytest.raises(MotionError, match="Add Root Bone"):
        after(curve(), "root_motion")
    result = rooted(curve())
    assert positions(result)[:, 1:] == pytest.approx(positions(curve()), abs=1e-9)
    assert np.abs(at(result, "root")[:, 2]).max() < 1e-9
    assert geometry.norm((at(result, "root") - at(result, "Hips"))[:, :2]).max() < 0.1
    assert heading(result, "root")[[0, -1]] == pytest.approx([0, np.pi / 2], abs=0.1)


@covers("root_motion", "to=hips")
def test_the_hips_take_it_back():
    result = after(rooted(curve()), "root_motion to=hips")
    assert positions(result)[:, 1:] == pytest.approx(positions(curve()), abs=1e-9)
    assert not at(result, "root").any() and np.abs(heading(result, "root")).max() < 1e-9


@covers("root_motion", "to=none")
def test_in_place_is_what_an_engine_shows_with_the_root_held():
    in_place, with_root = after(curve(), "root_motion to=none"), rooted(curve())
    assert in_place.translations[:, 0] == pytest.approx(with_root.translations[:, 1], abs=1e-9)
    assert positions(after(with_root, "root_motion to=none"))[:, 1:] == pytest.approx(positions(in_place), abs=1e-6)
    assert np.ptp(at(in_place, "Hips"), axis=0).max() < 0.1 and np.ptp(heading(in_place, "Hips")) < 0.3


@covers("root_motion", "follow=exact", "follow=smooth", "smoothing")
def test_smooth_leaves_the_sway_in_the_hips_and_exact_takes_it():
    def sway(settings):
        return np.ptp(at(rooted(walk(), settings), "root")[:, 0])

    hips = np.ptp(at(walk(), "Hips")[:, 0])
    assert sway("follow=exact") == pytest.approx(hips) and hips > 0.02
    assert sway("follow=smooth") < 0.2 * hips < 0.7 * hips < sway("smoothing=0.05")


@covers("root_motion", "turning")
def test_without_turning_the_root_only_travels():
    result = rooted(curve(), "turning=false")
    assert np.abs(heading(result, "root")).max() < 1e-9 and geometry.norm(at(result, "root")[-1]) > 1


@pytest.mark.parametrize("follow", ["smooth", "exact"])
@pytest.mark.parametrize("turn", [0, 1.0])
def test_a_loop_stays_closed(follow, turn):
    cycle = clips.facing(walk(), np.linspace(0, turn, len(walk())))
    in_place = after(cycle, f"root_motion to=none follow={follow}")
    assert positions(in_place)[-1] == pytest.approx(positions(in_place)[0], abs=1e-6)
    assert cycles.seam(in_place) == "repeats"
    steps = np.diff(at(rooted(cycle, f"follow={follow}"), "root"), axis=0)
    assert geometry.norm(steps[0]) == pytest.approx(geometry.norm(steps[-1]), rel=0.03)


def test_travel_on_a_root_bone_stays_on_the_root_through_a_retarget():
    target = rooted(other_rigs.booted(sample("wave")))
    result = after(rooted(curve()), "retarget character=target", target=target)
    assert geometry.norm((at(result, "root") - at(result, "Hips"))[:, :2]).max() < 0.1
    assert heading(result, "root")[-1] == pytest.approx(np.pi / 2, abs=0.1)


def with_ik_bones():
    """As Unreal keys them, and a pole target that stands still."""
    plain = rooted(sample("walk"), "follow=exact")
    rest = plain.at_rest()
    ends = {"ik_foot_l": "Foot.L", "ik_foot_r": "Foot.R", "ik_hand_gun": "Hand.R"}
    motion = with_bones(
        plain, **{name: ("root", at(rest, end)[0]) for name, end in ends.items()}, pole=("root", (0, -1, 0.5))
    )
    for name, end in ends.items():
        motion = with_world(motion, motion.skeleton.index(name), position=at(motion, end))
    return motion, ends


@pytest.mark.parametrize(
    "step", ["posture arm_swing=2 stride=0.7", "child", "mirror", "root_motion to=none", "retarget character=it"]
)
def test_helper_bones_keep_riding_on_their_hands_and_feet(step):
    motion, ends = with_ik_bones()
    result = after(sample("kick") if "retarget" in step else motion, step, it=motion)
    for name, end in ends.items():
        assert at(result, name) == pytest.approx(at(result, end), abs=1e-6)
    assert np.ptp(result.translations[:, -1], axis=0).max() < 1e-9
