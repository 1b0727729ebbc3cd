"""What goes with a body that is not like the sample's: its face, its hair, and its odd pivots."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from motion_style.core.analysis.quality import Judge
from motion_style.core.anatomy.recognition import Corrections, recognise
from motion_style.core.formats import files

from support import acts, clips, geometry, handling, loose, made_assets, other_rigs, outside
from support.terminal import apply, printed

WALK = clips.clip()


def with_eyes(motion, left, right):
    return handling.with_bones(motion, **{left: ("Head", [0.03, -0.08, 0.08]), right: ("Head", [-0.03, -0.08, 0.08])})


def test_a_mirror_swaps_sided_shape_keys(tmp_path):
    made = made_assets.hero()
    (mesh,) = made.document["meshes"]
    mesh["primitives"][0]["targets"] *= 3
    mesh["extras"]["targetNames"] = ["Blink.L", "Smile", "Blink.R"]
    made.document["animations"][0]["samplers"][-1]["output"] = made.array(np.tile([1, 0.5, 0], 3))
    result = apply(made.save(tmp_path / "in.glb"), tmp_path / "out.glb", "--step", "mirror")
    assert outside.shape_keys(result, [1]) == {"Blink.L": [0], "Smile": [0.5], "Blink.R": [1]}
    assert not outside.errors(result)


def test_eyes_follow_a_retarget_or_are_named():
    glancing = with_eyes(WALK, "LeftEye", "RightEye")
    glancing = acts.turned(glancing, "LeftEye", geometry.UP, 20 * acts.ramp(glancing, 0, 1))
    hero = with_eyes(other_rigs.booted(WALK), "J_Adj_L_FaceEye", "J_Adj_R_FaceEye")
    result = clips.edit(glancing, "retarget character=hero", hero=hero).motion
    ahead = geometry.pointing(result, "J_Adj_L_FaceEye", [0, -1, 0])
    assert ahead == pytest.approx(geometry.pointing(glancing, "LeftEye", [0, -1, 0]), abs=0.02)
    notes = clips.edit(glancing, "retarget character=hero", hero=other_rigs.booted(WALK)).notes
    assert any("no eye bones" in note.text for note in notes)


def test_a_retarget_says_that_stretch_stays_behind():
    stretched = acts.with_preset(clips.clip("jump"), "Cartoon")
    assert any("stretch" in note.text for note in clips.edit(stretched, "retarget character=hero", hero=WALK).notes)


@pytest.mark.parametrize(("name", "links"), [("Hair", 8), ("Bone", 3)])
def test_long_hair_stays_above_the_floor_on_a_child(name, links):
    adult = handling.with_bones(
        acts.standing(1), **loose.chain(name, "Head", [0, 0.2, 0.1], [0, 0, -1.55 / links], links)
    )
    child = clips.run(adult, "child age=4 manner=0")
    assert 0.03 < geometry.at(adult, f"{name}_end")[0, 2] < 0.2
    assert 0.02 < geometry.at(child, f"{name}_end")[0, 2] < 0.2
    grown = [
        geometry.norm(geometry.line(own, "Head", f"{name}0"))[0] / geometry.leg_length(own) for own in (adult, child)
    ]
    assert grown[1] > 1.4 * grown[0]  # its root stays outside the larger skull


def test_a_childs_capture_is_not_sped_up_again():
    child = clips.run(WALK, "child age=6")
    captured = recognise(replace(clips.unrecognised(child), scaling=WALK.scaling), Corrections())
    assert clips.run(captured, "child age=6 manner=0").duration == pytest.approx(child.duration, abs=0.02)


def test_arms_of_blocks_point_as_the_clips_do():
    """As on Roblox's R15, the arms hang, and each shoulder is at the inner corner of its block."""
    blocks = other_rigs.rebuilt(WALK.at_rest(), Forearm=(0.17, 0, -0.25), Hand=(0, 0, -0.26))
    tips = np.array(blocks.skeleton.tips)
    tips[[blocks.skeleton.index(f"Hand.{side}") for side in "LR"]] = [0, 0, -0.1]
    blocks = recognise(clips.unrecognised(replace(blocks, skeleton=replace(blocks.skeleton, tips=tips))), Corrections())
    for clip in (WALK, clips.clip("wave")):
        result = clips.edit(clip, "retarget character=blocks", blocks=blocks).motion
        for bone in ("UpperArm.R", "Forearm.R"):
            for ours, theirs in (([0, 0, -1], [-1, 0, 0]), ([0, -1, 0], [0, -1, 0])):
                cosines = (geometry.pointing(result, bone, ours) * geometry.pointing(clip, bone, theirs)).sum(axis=1)
                assert np.degrees(np.arccos(cosines.clip(max=1))).max() < 12


def test_a_role_corrects_the_character_that_has_the_bone(tmp_path):
    names = [name.replace("Head", "Lamp").replace("Neck", "Head") for name in WALK.skeleton.names]
    hero = clips.bvh(tmp_path / "hero.bvh", clips.unrecognised(other_rigs.booted(WALK), names))
    nod = clips.bvh(tmp_path / "nod.bvh", acts.turned(acts.standing(1), "Head", geometry.LEFT, 30))

    def bend_at_the_lamp(*options):
        result = files.read(apply(nod, tmp_path / "out.bvh", "--character", hero, *options)).motion
        return np.degrees(geometry.turn_between(result.rotations[0, result.skeleton.index("Lamp")], [1, 0, 0, 0]))

    assert bend_at_the_lamp() < 5 and bend_at_the_lamp("--role", "head=Lamp") > 25
    assert "no bone" in printed(
        "apply", nod, "-o", tmp_path / "out.bvh", "--character", hero, "--role", "head=X", status=1
    )


def pitched(motion, degrees):
    turn = Rotation.from_euler("x", degrees, degrees=True)
    hips = geometry.at(motion, "Hips")
    leaning = acts.turned(motion, "Hips", geometry.LEFT, degrees)
    return clips.with_hips(leaning, lambda _: turn.apply(hips))


@pytest.mark.parametrize("degrees", [10, -12])
@pytest.mark.parametrize("name", ["walk", "wave"])
def test_lock_feet_takes_out_a_cameras_pitch(name, degrees):
    clip = clips.clip(name)
    level = clips.run(recognise(clips.unrecognised(pitched(clip, degrees)), Corrections()), "lock_feet")
    assert geometry.line(level, "Hips", "Head") == pytest.approx(geometry.line(clip, "Hips", "Head"), abs=0.03)


def test_a_ramp_and_a_lean_against_a_wall_are_no_cameras_pitch():
    ramp = acts.moved(WALK, geometry.UP, -0.17 * geometry.at(WALK, "Hips")[:, 1])
    leaning = clips.styled(acts.standing(4), Hips=[-12, 0, 0], Foot_L=[12, 0, 0], Foot_R=[12, 0, 0])
    for clip in (ramp, leaning):
        result = clips.run(clip, "lock_feet")
        assert geometry.line(result, "Hips", "Head") == pytest.approx(geometry.line(clip, "Hips", "Head"), abs=0.01)


def test_check_quality_sees_a_body_that_stands_in_the_air():
    still = loose.swaying(seconds=8)
    assert "floating" in Judge()(acts.moved(still, geometry.UP, 0.012 * still.times)).faults
    assert "floating" not in Judge()(still).faults
