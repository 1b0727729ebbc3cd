import bpy
import numpy as np
import pytest

from motion_style import api, cli
from motion_style.bridge.convert import reading
from motion_style.core.clip.kinematics import positions

from support import acts, clips, geometry, rigify, scenes
from support.scenes import ops

SETUPS = {
    "ik": {},
    "fk": {"fk": True},
    "poles, and hands that follow the torso": {"pole_vector": True, "IK_parent": 2},
    "isolated fk": {"fk": True, "FK_limb_follow": 1.0},
}


def keyed(rig):
    return {(c.data_path, c.array_index): [tuple(k.co) for k in c.keyframe_points] for c in scenes.track(rig).curves}


@pytest.mark.parametrize("setup", SETUPS.values(), ids=SETUPS)
@pytest.mark.parametrize(
    "step", ["posture lean=15 head_pitch=20 arm_spread=20 stride=0.8 stance_width=0.1 tempo=0.8", "loop repeats=2"]
)
def test_the_controls_give_the_body_that_the_effect_made(setup, step):
    rig = rigify.human(scenes.short_walk(), **setup)
    rig.pose.bones["chest"].rotation_quaternion = 1, 0.05, 0, 0.1
    rig.pose.bones["foot_heel_ik.L"].rotation_euler.x = 0.2
    rig.pose.bones["root"].scale = [0.9] * 3
    wanted = clips.edit(reading.read(rig).motion, step).motion
    name, *pairs = step.split()
    api.apply(name, **dict(pair.split("=") for pair in pairs))
    seen = scenes.throughout(rig, len(wanted), wanted.skeleton.names[1:])
    assert np.linalg.norm(seen - positions(wanted)[:, 1:], axis=2).max() < 0.015  # the IK stretches a knee a little


def test_lock_feet_writes_only_the_leg_controls_that_are_in_use():
    rig = rigify.human(scenes.short_walk())
    for name in ("torso", "foot_ik.L", "foot_ik.R", "hand_ik.L", "hand_ik.R"):
        for key in scenes.curve(rig, f'pose.bones["{name}"].location', 1).keyframe_points:
            key.co.y -= 0.008 * key.co.x
    before, skate = keyed(rig), api.inspect()["quality"]["metrics"]["foot_skate"]["value"]
    ops.lock_feet()
    assert skate > 15 and api.inspect()["quality"]["metrics"]["foot_skate"]["value"] < 2
    changed = {
        path.split('"')[1].split(".")[0] for (path, _), own in keyed(rig).items() if own != before.get((path, _))
    }
    assert "foot_ik" in changed and changed <= {"torso", "foot_ik", "thigh_ik", "toe_ik", "hand_ik", "upper_arm_ik"}


def test_a_body_part_means_its_controls_and_emphasis_keeps_the_feet():
    rig = rigify.human(clips.clip("jump").take(slice(0, 60)))
    before, toes = keyed(rig), scenes.heads(rig, range(1, 22), ["DEF-toe.L"])
    ops.emphasize(part="LEFT_ARM")
    assert {path.split('"')[1] for (path, _), own in keyed(rig).items() if own != before[path, _]} <= {
        "hand_ik.L",
        "upper_arm_ik.L",
        "shoulder.L",
    }
    ops.emphasize()
    assert np.abs(scenes.heads(rig, range(1, 22), ["DEF-toe.L"]) - toes).max() < 0.005


def test_keys_that_ik_overrules_are_refused_not_changed_unseen():
    rig = rigify.human(clips.clip("kick").take(slice(0, 50)), fk=True)
    for side in "LR":
        rig.pose.bones[f"thigh_parent.{side}"]["IK_FK"] = 0.0
    rig.update_tag()
    before = scenes.snapshot(rig)
    with pytest.raises(RuntimeError, match="nothing would show"):
        ops.emphasize(bones="shin_fk.R")
    assert scenes.snapshot(rig) == before


def test_the_manikin_and_the_baked_copy_stand_where_the_body_is():
    rig = rigify.human(scenes.short_walk())
    seen = scenes.throughout(rig, 5, rigify.SEEN)
    ops.bake_copy()
    copy = bpy.context.object
    assert np.ptp((scenes.throughout(copy, 5, rigify.SEEN) - seen).reshape(-1, 3), axis=0).max() < 1e-3
    assert not any(bone.constraints for bone in copy.pose.bones) and api.inspect(copy)["humanoid"]
    assert "keeps its proportions" not in str(api.apply("child", copy).notes)
    api.preview(rig=rig)
    scenes.go_to(1)
    corners = np.array([obj.matrix_world @ vertex.co for obj in rig.children for vertex in obj.data.vertices])
    assert corners[:, 2].min() == pytest.approx(0, abs=0.04) and corners[:, 2].max() == pytest.approx(1.95, abs=0.12)


def test_another_constrained_rig_is_refused_and_then_baked(tmp_path):
    rig = scenes.rig_for(clips.with_hips(scenes.short_walk(), lambda path: path * [1, 1.2, 1]))
    rig.pose.bones["Shin.L"].driver_add("scale", 1).driver.expression = "1"
    with pytest.raises(RuntimeError, match="Bake to FK Copy"):
        ops.lock_feet()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "rig.blend"))
    ops.bake_copy()
    assert ops.lock_feet() == {"FINISHED"}
    line = ["apply", str(tmp_path / "rig.blend"), "-o", str(tmp_path / "out.bvh"), "--step", "lock_feet"]
    assert (cli.main(line), cli.main([*line, "--bake"])) == (1, 0)


def emphasized(motion, bones, **settings):
    """These bones' heads on a Rigify human in FK, before and after, each (frames, bones, 3)."""
    rig = rigify.human(motion, fk=True)
    before = scenes.throughout(rig, len(motion), bones)
    api.apply("emphasize", rig, **{"strength": 3, "keep_feet": False} | settings)
    return before, scenes.throughout(rig, len(motion), bones)


@pytest.mark.parametrize("limits", ["all", "none"])
def test_emphasis_of_the_controls_keeps_to_the_joint_limits(limits):
    still = acts.standing(1.5)
    snapping = acts.turned(still, "Forearm.L", -geometry.UP, 70 * (1 - acts.ramp(still, 0.5, 0.8)))
    before, after = emphasized(snapping, ["DEF-upper_arm.L", "DEF-forearm.L", "DEF-hand.L"], limits=limits)
    old, new = (np.cross(arm[:, 1] - arm[:, 0], arm[:, 2] - arm[:, 1]) for arm in (before, after))
    bend = new @ old[0] / (old[0] @ old[0])  # 1 at the start, and below 0 backwards
    assert (bend.min() < -0.05) == (limits == "none")


def test_emphasis_of_the_controls_keeps_a_hand_out_of_the_body_by_the_clearance():
    still = acts.standing(1.5)
    dropping = acts.turned(still, "UpperArm.L", geometry.AHEAD, 50 * (1 - acts.ramp(still, 0.5, 0.8)))

    def nearest(**settings):
        hand, hips = emphasized(dropping, ["DEF-hand.L", "DEF-spine"], **settings)[1].swapaxes(0, 1)
        return np.linalg.norm((hand - hips)[:, :2], axis=1).min()

    loose, whole, wide = nearest(keep_body=False), nearest(), nearest(clearance=0.1)
    assert loose + 0.02 < whole < wide - 0.01
