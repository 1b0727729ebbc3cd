"""A limb with an IK constraint of its own is treated as pinned."""

import numpy as np
import pytest

from motion_style import api

from support import acts, clips, pinning, scenes
from support.pinning import empty, frames_of, gliding, off, seen_from, with_ik

HELD = 0.005  # metres


def reaching_back():
    """Its left arm is nearly straight behind it, so that any stoop takes the shoulder out of reach."""
    return clips.styled(acts.sample("wave").take(slice(0, 46)), UpperArm_L=[50, 0, 0])


def on_an_empty(rig):
    target = gliding(empty("Target", seen_from(rig, "Hand.L", [1])[0]), [0.02, -0.03, 0.03])
    with_ik(rig, "Forearm.L", target)
    return target, None


def on_a_bone_with_a_pole(rig):
    wrist = seen_from(rig, "Hand.L", [1])[0] + [0, -0.02, 0.02]

    def add(bones):
        bone = bones.new("Target")
        bone.head, bone.tail = wrist, wrist + np.array([0, 0, 0.1])

    scenes.edit_bones(rig, add)
    constraint = with_ik(rig, "Hand.L", rig, subtarget="Target")
    constraint.use_tail, constraint.pole_target = False, empty("Pole", (0.5, 1, 1.5))
    return rig, "Target"


def head_height(rig):
    return seen_from(rig, "Head", frames_of(rig))[:, 2].mean() / rig.scale.x


@pytest.mark.parametrize("setup", [on_an_empty, on_a_bone_with_a_pole])
def test_the_hand_stays_on_its_target_under_every_preset_and_the_rest_is_styled(setup):
    rig = pinning.character(motion=reaching_back())
    target = setup(rig)
    upright = head_height(rig)
    assert off(seen_from(rig, "Hand.L", frames_of(rig), *target), 0) < HELD
    before = scenes.snapshot(rig)
    for name, _ in pinning.under_each_preset(rig):
        assert off(seen_from(rig, "Hand.L", frames_of(rig), *target), 0) < HELD, name
        assert name not in ("Sad", "Old") or head_height(rig) < upright - 0.01
    assert scenes.snapshot(rig) == before


def test_the_keys_under_the_constraint_are_left_alone():
    rig = pinning.character(motion=reaching_back())
    on_an_empty(rig)

    def keys():
        arm = [curve for curve in scenes.track(rig).curves if "rm.L" in curve.data_path]
        return [key.co[:] for curve in arm for key in curve.keyframe_points]

    before = keys()
    api.apply("posture", rig, slouch=20, elbow_bend=30, part="upper_body")
    assert before and keys() == before


def test_an_arm_is_pinned_only_while_its_constraint_rules():
    rig = pinning.character(motion=reaching_back())
    target, _ = on_an_empty(rig)
    (constraint,) = rig.pose.bones["Forearm.L"].constraints
    for frame, influence in ((15, 1), (20, 0)):
        constraint.influence = influence
        constraint.keyframe_insert("influence", frame=frame)
    free = seen_from(rig, "Hand.L", [46])[0]
    api.apply("posture", rig, lean=25, slouch=20)
    assert off(seen_from(rig, "Hand.L", range(1, 16), target), 0) < HELD
    assert off(seen_from(rig, "Hand.L", [46]), free) > 0.1


def test_feet_stay_on_their_targets_while_a_walk_is_styled():
    rig = pinning.character(motion=acts.one_off_walk())
    frames, targets = frames_of(rig), {}
    for side in "LR":
        target = targets[side] = empty(f"Target.{side}", (0, 0, 0))
        for frame, ankle in zip(frames, seen_from(rig, f"Foot.{side}", frames), strict=True):
            target.location = ankle
            target.keyframe_insert("location", frame=frame)
        with_ik(rig, f"Shin.{side}", target)
    upright = head_height(rig)
    api.apply_preset("Old", rig)
    assert upright - 0.25 < head_height(rig) < upright - 0.05
    for side, target in targets.items():
        assert off(seen_from(rig, f"Foot.{side}", frames_of(rig), target), 0) < HELD


def test_a_chain_that_takes_in_the_spine_costs_the_spine_and_one_down_to_the_hips_is_refused():
    rig = pinning.character(motion=reaching_back())
    constraint = with_ik(rig, "Forearm.L", empty("Target", seen_from(rig, "Hand.L", [1])[0]), chain=5)
    assert "Constraints pose 'Spine'" in " ".join(api.apply_preset("Sad", rig).notes)
    constraint.chain_count = 0
    with pytest.raises(api.MotionError, match="Bake to FK Copy"):
        api.apply_preset("Old", rig)


def test_a_pin_on_a_hand_with_its_own_ik_is_refused():
    rig = pinning.character(motion=reaching_back())
    on_an_empty(rig)
    with pytest.raises(api.MotionError, match="follows its IK target 'Target'"):
        api.apply("pin", rig, part="left_hand")
