"""What a clip touches, on a body of other proportions."""

from dataclasses import replace

import numpy as np
import pytest

from motion_style.core.anatomy import body_shapes
from motion_style.core.clip.collision_shape import FittedShapes

from support import acts, geometry
from support.acts import after, standing
from support.geometry import AHEAD, LEFT, UP, at
from support.other_rigs import booted, rebuilt
from support.resting import lying, palm, seated, seated_with_hands_on_thighs, with_wrists

LEGS = 0.7  # of the stocky body's, against the sample's


def stocky():
    """With short legs, broad shoulders and long arms."""
    legs = {"Shin": (0, 0, -0.425 * LEGS), "Foot": (0, 0, -0.415 * LEGS)}
    arms = {"UpperArm": (0.22, 0, -0.01), "Forearm": (0.33, 0, 0), "Hand": (0.3, 0, 0)}
    return rebuilt(standing(1), hips=0.13 + 0.84 * LEGS, **legs, **arms)


def on_stocky(clip):
    return after(clip, "retarget character=other", other=stocky())


def test_a_clap_meets_between_broader_shoulders():
    still = standing(3)
    apart = 0.025 + 0.2 * (1 - acts.ramp(still, 0.8, 1.3) + acts.ramp(still, 1.5, 2))
    clip = with_wrists(still, np.outer(apart, LEFT) + 0.35 * AHEAD + 1.25 * UP)
    gap, new_gap = (geometry.norm(palm(motion) - palm(motion, "R")) for motion in (clip, on_stocky(clip)))
    closed = geometry.between(clip, 1.3, 1.5)
    assert new_gap[closed] == pytest.approx(gap[closed], abs=0.015)
    assert new_gap[0] > 0.4


def test_hands_stay_on_shorter_thighs():
    def on_thigh(motion):
        """How far along the thigh the palm is, as a share, and how far from the bone."""
        thigh = geometry.line(motion, "Thigh.L", "Shin.L")[0]
        from_hip = palm(motion) - at(motion, "Thigh.L")
        share = from_hip @ thigh / (thigh @ thigh)
        return share, geometry.norm(from_hip - np.outer(share, thigh))

    clip = seated()
    lap = at(clip, "Thigh.L") + 0.55 * geometry.line(clip, "Thigh.L", "Shin.L") + 0.16 * UP
    clip = with_wrists(clip, lap)
    share, distance = on_thigh(clip)
    new_share, new_distance = on_thigh(on_stocky(clip))
    assert new_share == pytest.approx(share, abs=0.05)
    assert new_distance == pytest.approx(LEGS * distance, abs=0.015)  # the body is that much slighter


def test_a_seat_is_no_higher_for_higher_heels():
    clip = seated()
    result = after(clip, "retarget character=other", other=booted(standing(1)))
    assert at(result, "Thigh.L")[:, 2] == pytest.approx(at(clip, "Thigh.L")[:, 2], abs=0.015)


def test_a_rung_is_held_at_a_height_that_scales_with_the_legs():
    still = standing(4)
    clip = with_wrists(acts.turned(still, "Spine", LEFT, 10 + 12 * acts.sine(still, 0.6)), [0.2, -0.42, 1.35])
    result = after(clip, "retarget character=other world=scale", other=stocky())
    assert np.ptp(at(result, "Hand.L"), axis=0).max() < 0.006
    assert palm(result)[:, 2] == pytest.approx(LEGS * palm(clip)[0, 2], abs=0.02)


def test_a_hand_that_is_carried_still_on_a_treadmill_holds_nothing():
    walk = acts.with_travel(acts.walk(4), 0)
    clip = with_wrists(acts.turned(walk, "Spine", LEFT, 8 * acts.sine(walk, acts.STRIDE_HZ)), [0.2, -0.35, 1.3])
    result = on_stocky(clip)
    assert geometry.arm_swing(result) == pytest.approx(geometry.arm_swing(clip), abs=3)


def with_shape(motion, **radii):
    """With these parts so many leg lengths thick, as a skin would make them."""
    shapes = body_shapes.shapes(motion)
    own = tuple(replace(shapes[name], radius=radius) for name, radius in radii.items())
    return replace(motion, skeleton=replace(motion.skeleton, fitted_shapes=FittedShapes(own)))


def test_thick_shins_get_a_wider_stance():
    thick = with_shape(standing(1), left_shin=0.2, right_shin=0.2)
    results = (after(standing(), "retarget character=other", other=body) for body in (standing(1), thick))
    plain, wide = (geometry.norm(geometry.line(result, "Foot.L", "Foot.R")).mean() for result in results)
    assert wide > plain + 0.06


def test_a_short_arm_does_not_bow_the_trunk_to_lie_on_the_lap():
    clip = seated_with_hands_on_thighs()
    short_armed = rebuilt(standing(1), Forearm=(0.2, 0, 0), Hand=(0.18, 0, 0))
    result = after(clip, "retarget character=other", other=short_armed)
    assert geometry.lean(result) == pytest.approx(geometry.lean(clip), abs=2)


def test_a_slim_body_lies_on_the_floor_where_a_stout_one_did():
    stout = acts.moved(with_shape(lying(), pelvis=0.3, waist=0.3, chest=0.3), UP, 0.15)
    result = after(stout, "retarget character=other", other=standing(1))
    assert at(result, "Chest")[:, 2].max() < 0.16


def test_a_clip_without_arms_leaves_the_characters_at_rest():
    clip = acts.walk()
    armless = replace(clip, skeleton=replace(clip.skeleton, roles=replace(clip.skeleton.roles, arms=())))
    result = after(armless, "retarget character=other", other=stocky())
    assert geometry.travel(result) > 1
    assert np.ptp(geometry.elbow_bend(result)) < 1
