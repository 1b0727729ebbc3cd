"""Twist bones take their share of a roll, and helpers that follow a hand loosely go on following it."""

from dataclasses import replace

import numpy as np
import pytest

from motion_style.core.clip.posing import with_world

from support import acts, clips, handling
from support.geometry import AHEAD, LEFT, UP, angle, at, norm, pointing
from support.stages import staged

TWISTS = {
    "lowerarm_twist_01_l": ("Forearm.L", [0.17, 0, 0]),
    "lowerarm_twist_02_l": ("Forearm.L", [0.085, 0, 0]),
    "upperarm_twist_01_l": ("UpperArm.L", [0.29 / 3, 0, 0]),
}


def roll(motion, bone, against):
    """Degrees about the arm."""
    turned = np.column_stack(
        [(pointing(motion, bone, AHEAD) * pointing(motion, against, own)).sum(axis=1) for own in np.eye(3)]
    )
    return angle(turned, AHEAD, -UP)


def t_pose():
    return acts.held(acts.standing().at_rest(), 0, 2)


def test_a_retarget_spreads_the_roll_of_wrist_and_shoulder():
    rolling = acts.ramp(t_pose(), 0.3, 1.5)
    clip = acts.turned(acts.turned(t_pose(), "Hand.L", LEFT, 110 * rolling), "UpperArm.L", LEFT, -60 * rolling)
    result = clips.edit(clip, "retarget character=other", other=handling.with_bones(acts.standing(), **TWISTS)).motion
    assert roll(result, "Hand.L", "Forearm.L")[-1] == pytest.approx(110, abs=1)
    shares = [roll(result, bone, against)[-1] for bone, (against, _) in TWISTS.items()]
    assert shares == pytest.approx([110 * 2 / 3, 110 / 3, 60 * 2 / 3], abs=2)


def test_a_step_that_rolls_the_wrist_takes_the_twist_bones_along():
    still = acts.standing()
    source = handling.with_bones(acts.turned(still, "Hand.L", LEFT, 40 * acts.sine(still, 1.5)), **TWISTS)
    result = staged(source, "emphasize strength=3 bones=Hand.L").motion
    added = roll(result, "Hand.L", "Forearm.L") - roll(source, "Hand.L", "Forearm.L")
    assert np.abs(added).max() > 20
    assert roll(result, "lowerarm_twist_01_l", "Forearm.L") == pytest.approx(added * 2 / 3, abs=2)


def test_twist_bones_that_a_clip_leaves_still_get_no_keys_from_a_mood():
    source = handling.with_bones(acts.walk(), **TWISTS)
    result = staged(source, "posture head_pitch=20").motion
    assert np.array_equal(result.rotations[:, -3:], source.rotations[:, -3:])


@pytest.mark.parametrize("step", ["preset name=Sad", "mirror"])
def test_helpers_that_lag_behind_their_hand_stay_with_it(step):
    helpers = {"ik_hand_gun": "Hand.R", "ik_hand_l": "Hand.L", "ik_hand_r": "Hand.R"}
    source = handling.with_bones(clips.in_place(acts.walk()), **dict.fromkeys(helpers, ("Hips", [0, 0, 0.0])))
    for name, hand in helpers.items():
        lag = np.outer(0.055 * acts.sine(source, acts.STRIDE_HZ), AHEAD)
        source = with_world(source, source.skeleton.index(name), position=at(source, hand) + lag)
    result = staged(replace(source), step).motion
    assert max(norm(at(result, name) - at(result, hand)).max() for name, hand in helpers.items()) < 0.06
