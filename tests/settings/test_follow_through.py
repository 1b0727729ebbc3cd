"""Follow-Through."""

from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pytest

from motion_style.core.anatomy import loose_chains
from motion_style.core.anatomy.solids import collision_shapes
from motion_style.core.clip import timing
from motion_style.core.errors import MotionError
from motion_style.core.maths import quat

from support import acts, clips, geometry, handling, loose
from support.acts import after
from support.covering import covers
from support.geometry import LEFT
from support.loose import angles, joints, swaying

ROPE = "stiffness=0 damping=0"


@cache
def haired(motion, links=4):
    return loose.with_hair(motion, links)


def swing(settings="", rate=30):
    return angles(after(haired(swaying(rate)), f"follow_through {settings}"))


def degrees_a_frame(motion, name):
    bones = np.diff(joints(motion, name), axis=1)
    return handling.degrees_between(bones[1:], bones[:-1])


@pytest.mark.parametrize("links", [1, 3, 6])
def test_a_rope_swings_as_scipy_has_a_pendulum_chain_swing(links):
    clip = haired(swaying(), links)
    wanted = loose.pendulum(links, 0.4, clip.times)
    assert np.abs(wanted).max() > 20
    assert np.abs(angles(after(clip, f"follow_through {ROPE}")) - wanted).max() < 3


def test_it_is_the_same_at_24_and_at_120_fps():
    assert np.abs(swing(rate=24)).max() > 5
    assert np.abs(swing(rate=24) - swing(rate=120)[::5]).max() < 0.5


def test_only_the_chain_changes():
    clip = haired(swaying())
    changed = geometry.pose_change(clip, after(clip, "follow_through")).max(axis=0) > 1e-4
    assert np.array(clip.skeleton.names)[changed].tolist() == ["Hair0", "Hair1", "Hair2", "Hair3"]


@covers("follow_through", "amount")
def test_amount_scales_the_swing_which_lags_behind_the_body():
    assert swing()[22].max() < -1
    assert np.ptp(swing("amount=2")) == pytest.approx(2 * np.ptp(swing()), rel=0.1)


@covers("follow_through", "stiffness")
def test_a_stiff_chain_swings_less():
    assert np.ptp(swing("stiffness=10")) < 0.3 * np.ptp(swing())


@covers("follow_through", "damping")
def test_a_damped_chain_settles():
    assert np.abs(swing()[-15:]).max() < 0.1
    assert np.abs(swing("damping=0")[-15:]).max() > 3


@covers("follow_through", "gravity")
def test_hair_falls_when_the_head_tilts_and_a_tail_keeps_its_modelled_shape():
    tilted = haired(acts.turned(acts.standing(), "Head", [0, -1, 0], 30))
    slopes = [angles(after(tilted, f"follow_through stiffness=0.02 gravity={gravity}")) for gravity in (0, 1)]
    assert slopes[0] == pytest.approx(angles(tilted), abs=0.1) and angles(tilted).min() > 25
    assert np.abs(slopes[1]).max() < 10
    tailed = handling.with_bones(acts.standing(), **loose.chain("Tail", "Hips", [0, 0.15, 0], [0, 0.12, 0], 4))
    assert geometry.distance(tailed, after(tailed, "follow_through")) < 0.002


def test_it_adds_to_the_chains_own_keys():
    def wagging(motion):
        return acts.turned(haired(motion), "Hair0", [0, -1, 0], 20 * acts.sine(motion, 1.7))

    still = wagging(acts.standing(4))
    assert np.abs(angles(after(still, "follow_through cyclic=no")) - angles(still)).max() < 1
    added = angles(after(wagging(swaying()), "follow_through cyclic=no")) - angles(still)
    assert np.abs(added - swing()).max() < 0.2 * np.abs(swing()).max()


@covers("follow_through", "cyclic=auto", "cyclic=no", "cyclic=yes")
@pytest.mark.parametrize("settings", ["", ROPE])
def test_a_loop_closes_in_pose_and_in_speed(settings):
    def seam(motion, cyclic):
        """In degrees: the gap, and the jolt across it against the greatest within."""
        turns = after(motion, f"follow_through {settings} cyclic={cyclic}").rotations[:, -5:-1]
        played = quat.to_vector(np.concatenate([turns[:-1], turns]))
        jolts = np.abs(np.diff(played, 2, axis=0)).max(axis=(1, 2))
        return np.degrees(quat.angle(turns[0], turns[-1])).max(), jolts[len(turns) - 2] / jolts[: len(turns) - 2].max()

    loop = haired(acts.walk())
    gap, jolt = seam(loop, "auto")
    assert gap < 0.01 and jolt < 1.2
    assert seam(loop, "no")[0] > 1
    open_arm = acts.turned(loop, "Forearm.L", LEFT, np.linspace(0, 90, len(loop)))
    assert seam(open_arm, "yes")[0] < 0.01 < 1 < seam(open_arm, "auto")[0]


def depth_in_body(motion):
    tips, body = (
        joints(motion, "Cape"),
        collision_shapes(motion).only(["pelvis", "waist", "chest", "left_thigh", "right_thigh"]),
    )
    solids = body.on(motion)
    gaps = [solids.gap(shape, solids.local(shape, tip)) for shape in range(5) for tip in tips.swapaxes(0, 1)]
    return -np.min(gaps)


@pytest.mark.parametrize("action", ["jump", "kick", "walk"])
def test_a_cape_stays_out_of_the_body(action):
    result = after(loose.with_cape(acts.sample(action)), "follow_through stiffness=0.2 amount=2")
    assert depth_in_body(result) < 0.01


def test_a_cape_that_the_body_leans_on_is_pushed_aside():
    clip = acts.standing()
    leaning = loose.with_cape(acts.turned(clip, "Spine", LEFT, -25 * acts.ramp(clip, 0.5, 1.5)))
    assert depth_in_body(leaning) > 0.04 > 0.005 > depth_in_body(after(leaning, "follow_through stiffness=5"))


@pytest.mark.parametrize("hips_at_rest", [1, 0])
def test_a_cape_comes_to_lie_on_the_floor(hips_at_rest):
    clip = acts.standing()
    sinking = loose.with_cape(acts.moved(clip, [0, 0, -1], 0.75 * acts.ramp(clip, 0.5, 1.5)))
    sinking = acts.turned(
        acts.turned(sinking, "Thigh_L", LEFT, -90 * acts.ramp(clip, 0.3, 1)),
        "Thigh_R",
        LEFT,
        -90 * acts.ramp(clip, 0.3, 1),
    )
    offsets = np.array(sinking.skeleton.rest_translations)
    offsets[0] *= hips_at_rest  # a BVH has them at the origin
    sinking = replace(sinking, skeleton=replace(sinking.skeleton, rest_translations=offsets))
    result = after(sinking.with_setup(floor=0), "follow_through")
    assert joints(sinking, "Cape")[..., 2].min() < -0.2
    assert joints(result, "Cape")[..., 2].min() > -0.01
    assert degrees_a_frame(result, "Cape")[-15:].max() < 1


@pytest.mark.parametrize(("stiffness", "damping", "gravity"), list(product((0, 100), (0, 3), (0, 4))))
def test_nothing_flips_at_the_extremes(stiffness, damping, gravity):
    clip = loose.with_cape(timing.at_rate(acts.sample("jump"), 120))
    result = after(clip, f"follow_through amount=4 stiffness={stiffness} damping={damping} gravity={gravity}")
    assert degrees_a_frame(result, "CapeA").max() < 25
    assert geometry.norm(np.diff(joints(result, "CapeA"), axis=1)) == pytest.approx(0.19)


def test_a_teleport_does_not_show():
    clip = haired(acts.one_off_walk())
    plain, cut = (after(own, "follow_through") for own in (clip, loose.teleported(clip, 40, [30, 5, 0])))
    assert geometry.pose_change(plain, cut).max() < 2


@covers("follow_through", "start", "end", "fade", "influence")
def test_a_range_or_an_influence_fades_it():
    whole, middle = swing(ROPE), swing(f"{ROPE} start=1 end=3 fade=0.5")
    assert np.abs(middle[:30]).max() < 1e-4 and np.abs(middle[91:]).max() < 1e-4
    assert middle[45:75] == pytest.approx(whole[45:75], abs=1e-3)
    assert np.abs(middle[33]).max() < 0.3 * np.abs(whole[33]).max()
    assert swing(f"{ROPE} influence=0.5") == pytest.approx(whole / 2, abs=0.5)


@covers("follow_through", "part=all", "part=upper_body", "part=head", "part=lower_body", "part=hips", "part=spine")
@covers(
    "follow_through", "part=arms", "part=left_arm", "part=right_arm", "part=legs", "part=left_leg", "part=right_leg"
)
@pytest.mark.parametrize(
    ("part", "wanted"),
    [
        *{
            "all": "ABCDEFG",
            "upper_body": "ABCD",
            "head": "A",
            "spine": "B",
            "arms": "CD",
            "left_arm": "C",
            "right_arm": "D",
        }.items(),
        *{"lower_body": "EFG", "hips": "E", "legs": "FG", "left_leg": "F", "right_leg": "G"}.items(),
    ],
)
def test_a_body_part_means_the_chains_that_hang_from_it(part, wanted):
    parents = ["Head", "Chest", "Forearm.L", "Forearm.R", "Hips", "Shin.L", "Shin.R"]
    ribbons = {f"Ribbon{letter}": (parent, [0, 0.3, 0]) for letter, parent in zip("ABCDEFG", parents, strict=True)}
    clip = handling.with_bones(swaying(), **ribbons)
    changed = geometry.pose_change(clip, after(clip, f"follow_through part={part}")).max(axis=0) > 0.01
    assert "".join(name[-1] for name in np.array(clip.skeleton.names)[changed]) == wanted


@covers("follow_through", "bones", "chains=auto", "chains=found")
def test_chosen_bones_swing_whatever_they_are_called():
    clip = handling.with_bones(haired(swaying()), Lamp=("Chest", [0, 0.3, 0]), Bulb=("Lamp", [0, 0, -0.2]))
    assert np.ptp(angles(chosen := after(clip, "follow_through bones=Lamp"))) < 1e-4
    assert geometry.pose_change(clip, chosen)[:, -2].max() > 3
    assert after(clip, "follow_through bones=Lamp chains=found") is clip
    with pytest.raises(MotionError, match=r"'Thigh.L'.*Simulate"):
        after(clip, "follow_through bones=Thigh.L")
    with pytest.raises(MotionError, match="Select the loose bones"):
        after(swaying(), "follow_through")


@covers("follow_through", "chains=all")
def test_a_vrms_spring_bones_are_left_to_its_player_unless_asked():
    clip = haired(swaying())
    sprung = replace(clip.skeleton, spring_bones=frozenset(clip.skeleton.subtree(clip.skeleton.index("Hair0"))))
    clip = replace(clip, skeleton=sprung)
    left = clips.edit(clip, "follow_through")
    assert left.motion is clip and "spring bones" in left.notes[0].text
    assert angles(after(clip, "follow_through chains=all")) == pytest.approx(swing())


def test_chains_are_found_by_name_or_by_shape_and_the_face_stays_firm():
    bones = loose.chain("Bone", "Hips", [0, 0.12, 0], [0, 0.1, -0.05], 3) | loose.chain(
        "Tongue", "Head", [0, -0.03, 0.03], [0, -0.06, 0], 3
    )
    bones |= {"後髪": ("Head", [0, 0.1, 0.1]), "lEar": ("Head", [0.07, 0, 0.08]), "weapon": ("Hand.R", [0, 0.2, 0])}
    bones |= {"Skirt": ("Hips", [0, 0, 0.01]), "F": ("Skirt", [0, -0.15, 0]), "B": ("Skirt", [0, 0.15, 0])}
    clip = handling.with_bones(acts.standing(), **bones)
    found = [clip.skeleton.names[joint] for joint in loose_chains.find(clip)]
    assert found == ["Bone0", "Bone1", "Bone2", "Bone_end", "後髪", "F", "B"]


def test_cartoon_swings_a_creatures_tail():
    clip = clips.unrecognised(
        handling.with_bones(swaying(), **loose.chain("Tail", "Hips", [0, 0.15, 0], [0, 0.12, 0], 4))
    )
    result = acts.with_preset(clip, "Cartoon")
    assert np.degrees(quat.angle(result.rotations[:, -4], quat.IDENTITY)).max() > 2


def test_a_skirt_that_is_caught_between_thighs_and_trunk_comes_to_rest():
    strands = [
        loose.chain(f"Skirt{letter}", "Hips", [0.16 * x, 0.16 * y, 0.05], [0.03 * x, 0.03 * y, -0.14], 4)
        for letter, (x, y) in zip("ABCD", [(0.4, -0.9), (-0.4, -0.9), (0.6, -0.8), (0.9, -0.4)], strict=True)
    ]
    seated = acts.standing(4)
    for bone, degrees in (("Thigh_L", -100), ("Thigh_R", -100), ("Spine", 30)):
        seated = acts.turned(seated, bone, LEFT, degrees * acts.ramp(seated, 0.2, 1.2))
    result = after(handling.with_bones(seated, **{k: v for own in strands for k, v in own.items()}), "follow_through")
    assert geometry.norm(np.diff(joints(result, "Skirt")[-30:], axis=0)).max() < 0.005
