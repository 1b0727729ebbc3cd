"""Marked contacts of other parts than the feet, as curves in the action and rows on the timeline."""

from dataclasses import replace

import numpy as np
import pytest

from motion_style import api
from motion_style.bridge.convert import reading
from motion_style.core.contact.touches import PARTS, find_touches
from motion_style.operators.contacts import shown_rows

from support import clips, scenes
from support.scenes import ops

FEET = ["left_heel", "left_toe", "right_heel", "right_toe"]
HAND = PARTS.index("left_hand")


@pytest.fixture
def rig():
    """Its left hand is marked from frame 16 to frame 31."""
    rig = scenes.rig_for(scenes.short_walk())
    ops.mark_contacts()
    ops.mark_contacts(state="PLANTED", part="LEFT_HAND", start=0.5, end=1)
    return rig


def hand_at(rig, *frames):
    return [scenes.curve(rig, '["contact_left_hand"]').evaluate(frame) for frame in frames]


def test_a_marked_part_is_a_stepped_curve_that_is_read_back(rig):
    assert hand_at(rig, 15.9, 16, 31.9, 32) == [0, 1, 1, 0]
    for key in scenes.curve(rig, '["contact_left_hand"]').keyframe_points[1:]:
        key.co.x += 3
    touches = find_touches(reading.read(rig).motion)
    assert np.argwhere(touches).tolist() == [[sample, HAND] for sample in range(18, 34)]


@pytest.mark.parametrize("on_edited_keys", [False, True])
def test_marks_keep_time(rig, on_edited_keys):
    if on_edited_keys:
        scenes.curve(rig, 'pose.bones["Hips"].location').keyframe_points[3].co.y += 0.01
    ops.retime(speed=0.5)
    assert hand_at(rig, 28, 33, 59, 65) == [0, 1, 1, 0]


def test_marks_outlast_effects_and_joins(rig):
    scenes.rig_for(clips.clip("wave"), name="Other")
    api.apply("emphasize", rig)
    api.apply("transition", rig, to="Other")
    # A stride that is repeated for braking repeats its marks, so the last frame is the one to ask.
    assert hand_at(rig, 10, 17, rig.animation_data.action.frame_range[1]) == [0, 1, 0]


def test_marks_stay_behind_a_calibration_pose():
    walk = scenes.short_walk()
    touches = np.zeros((len(walk), len(PARTS)), bool)
    touches[10:20, HAND] = True
    result = clips.run(replace(walk, touches=touches).with_setup(calibration_frames=1), "emphasize")
    assert np.array_equal(result.touches, touches)


def test_the_timeline_has_rows_for_the_feet_and_whatever_else_touches(rig):
    assert list(shown_rows()) == [*FEET, "left_hand"]
    ops.mark_contacts(state="LIFTED", part="LEFT_HAND")
    assert list(shown_rows()) == FEET


def test_an_action_with_only_the_feet_marked_has_its_other_parts_detected():
    rig = scenes.rig_for(scenes.short_walk())
    ops.mark_contacts(part="FEET")
    assert sorted(rig.keys()) == [f"contact_{point}" for point in FEET]
    motion = reading.read(rig).motion
    assert motion.contacts.any()
    assert motion.touches is None


@pytest.mark.parametrize("remove", [lambda: ops.restore(), lambda: ops.mark_contacts(state="NONE")])
def test_removed_marks_leave_no_curve_and_no_property(rig, remove):
    remove()
    assert [curve.data_path for curve in scenes.track(rig).curves if "contact" in curve.data_path] == []
    assert list(rig.keys()) == []
