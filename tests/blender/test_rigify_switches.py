"""Keyed switches of a Rigify rig: the body is right on every frame, wherever the playhead stands."""

import numpy as np
import pytest

from motion_style import api
from motion_style.bridge.convert import reading
from motion_style.core.clip import timing
from motion_style.core.clip.kinematics import positions

from support import clips, rigify, scenes

WALK = clips.clip().take(slice(0, 45))
THROWN = 16
ARM, LEG = "upper_arm_parent.L", "thigh_parent.R"
POSTURE = "posture lean=25 head_pitch=20 arm_spread=20"
# The bone and property, its value before and after, the controls that are kept in place, and the rig's other switches.
SWITCHES = {
    "hand to torso": (ARM, "IK_parent", 1, 2, ["hand_ik.L"], {}),
    "hand from chest to none": (ARM, "IK_parent", 4, 0, ["hand_ik.L"], {}),
    "hand from head to shoulder": (ARM, "IK_parent", 5, 6, ["hand_ik.L"], {}),
    "foot to hips": (LEG, "IK_parent", 1, 3, ["foot_ik.R"], {}),
    "pole": (LEG, "pole_parent", 1, 2, ["thigh_ik_target.R"], {"pole_vector": True}),
    "torso": ("torso", "torso_parent", 1, 0, ["torso"], {}),
    "head follow": ("torso", "head_follow", 0.0, 1.0, ["head"], {}),
    "limb follow": (ARM, "FK_limb_follow", 0.0, 1.0, ["upper_arm_fk.L"], {"fk": True}),
    "to fk": (ARM, "IK_FK", 0.0, 1.0, [], {}),
    "stretch": (LEG, "IK_Stretch", 1.0, 0.0, [], {}),
}


def switched(name):
    """A walk with a root that travels and turns, and a switch that is thrown as an animator does it."""
    owner, switch, before, after, controls, others = SWITCHES[name]
    rig = rigify.human(WALK, **others)
    bones, frames = rig.pose.bones, range(1, len(WALK) + 1)
    for frame, turn in ((1, 0), (len(WALK), 0.1)):
        bones["root"].location.x, bones["root"].rotation_quaternion = turn, (1, 0, 0, turn)
        for path in ("location", "rotation_quaternion"):
            bones["root"].keyframe_insert(path, frame=frame)
    shown = {control: control for control in controls}
    if switch == "IK_FK":
        shown = {f"{bone}_fk.L": f"ORG-{bone}.L" for bone in ("upper_arm", "forearm", "hand")}
    places = {}
    for frame in frames:
        scenes.go_to(frame)
        places[frame] = {control: bones[bone].matrix.copy() for control, bone in shown.items()}
    for frame, value in ((1, before), (THROWN, after)):
        bones[owner][switch] = value
        bones[owner].keyframe_insert(f'["{switch}"]', frame=frame)
    scenes.curve(rig, f'pose.bones["{owner}"]["{switch}"]').keyframe_points[0].interpolation = "CONSTANT"
    for control in shown:
        for frame in frames:
            scenes.go_to(frame)
            bones[control].matrix = places[frame][control]
            for path in ("location", "rotation_quaternion"):
                bones[control].keyframe_insert(path, frame=frame)
    return rig


def miss(rig, step, playhead, **keying):
    """Metres between what Blender shows on any frame and what the step makes of the body alone."""
    scenes.go_to(playhead)
    wanted = clips.edit(reading.read(rig).motion, step).motion
    name, *pairs = step.split()
    api.apply(name, rig, **dict(pair.split("=") for pair in pairs), **keying)
    seconds = np.arange(int(30 * wanted.duration)) / 30
    seen = scenes.heads(rig, 1 + np.arange(len(seconds)), wanted.skeleton.names[1:])
    return np.linalg.norm(seen - positions(timing.sample(wanted, seconds, 30))[:, 1:], axis=2).max()


@pytest.mark.parametrize("name", SWITCHES)
def test_the_body_is_right_on_both_sides_of_a_switch(name):
    assert miss(switched(name), f"{POSTURE} tempo=0.72", playhead=1) < 0.015  # the IK stretches a knee a little


@pytest.mark.parametrize("whole_frames", [False, True])
@pytest.mark.parametrize("step", [POSTURE, f"{POSTURE} tempo=0.7", "retime speed=0.7", "retime speed=1.4"])
def test_no_frame_falls_into_the_leap_of_a_control(step, whole_frames):
    assert miss(switched("hand to torso"), step, playhead=30, whole_frames=whole_frames) < 0.015


def test_a_later_step_finds_the_switch_between_frames():
    rig = switched("hand to torso")
    api.apply("retime", rig, speed=0.7)
    api.apply("lock_feet", rig)
    assert miss(rig, f"{POSTURE} tempo=1.2", playhead=1) < 0.015


@pytest.mark.parametrize("step", ["denoise", "emphasize", "loop repeats=2", "trim start=0.21 end=0.9"])
def test_filters_and_cuts_do_not_smear_a_leap(step):
    assert miss(switched("hand to torso"), step, playhead=1) < 0.015
