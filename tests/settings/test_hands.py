"""Finger poses: asked for, or chosen by what the hand does."""

import numpy as np
import pytest

from motion_style.core.contact.hands.uses import USES
from motion_style.core.errors import MotionError

from support import acts, clips, handling, other_rigs, sets
from support.acts import after
from support.covering import covers
from support.geometry import AHEAD, LEFT, UP, line, pointing
from support.handling import degrees_between

DIGITS = ["Thumb", "Index", "Middle", "Ring", "Pinky"]


def fingered(motion, **options):
    return other_rigs.with_fingers(motion, DIGITS, **options)


def curl(motion, finger="Middle"):
    """Degrees from the hand's own line to the finger's middle bone, towards the palm, (frames,)."""
    bone = line(motion, f"{finger}2", f"{finger}3")
    along, down = ((bone * pointing(motion, "Hand.L", axis)).sum(axis=1) for axis in (LEFT, -UP))
    return (np.degrees(np.arctan2(down, along)) + 90) % 360 - 90


@covers("hands", "pose=relaxed", "pose=open", "pose=fist", "pose=grip", "pose=point")
@pytest.mark.parametrize("rig", [{}, {"rolled": True, "at_rest": 15}, {"metacarpals": True}, {"joints": 4}])
def test_each_pose_curls_the_fingers_alike_on_any_rig(rig):
    wanted = {"open": (0, 10), "relaxed": (30, 65), "grip": (105, 140), "fist": (170, 200), "point": (165, 200)}
    for pose, (least, most) in wanted.items():
        result = after(fingered(acts.standing(1), **rig), f"hands pose={pose}")
        assert least < curl(result)[0] < most
        assert (curl(result, "Index")[0] < 12) == (pose in ("open", "point"))
        crosses_the_palm = degrees_between(line(result, "Thumb2", "Thumb3"), pointing(result, "Hand.L", AHEAD))[0] > 90
        assert crosses_the_palm == (least > 100)


@covers("hands", "start", "end", "fade", "influence", "amount")
def test_a_range_an_influence_and_an_amount_ease_into_the_pose():
    flat = fingered(acts.standing(3))
    full = curl(after(flat, "hands pose=grip"))[0]
    ranged = curl(after(flat, "hands pose=grip start=1 end=2.5 fade=0.4"))
    assert ranged[[30, 36, 50, 75]] == pytest.approx([0, full / 2, full, 0], abs=2)
    for half in ("amount=0.5", "influence=0.5"):
        assert curl(after(flat, f"hands pose=grip {half}")) == pytest.approx(full / 2, abs=2)


@covers("hands", "side=left", "side=right", "side=both")
def test_only_the_chosen_hand_is_posed_and_one_without_fingers_is_refused():
    flat = fingered(acts.standing(1))
    assert curl(after(flat, "hands pose=fist side=left")) == pytest.approx(
        curl(after(flat, "hands pose=fist side=both"))
    )
    with pytest.raises(MotionError, match="No fingers"):
        after(flat, "hands pose=fist side=right")


def test_nothing_but_the_fingers_changes():
    source, body = fingered(sets.shelf()), len(sets.shelf().skeleton)
    result = after(source, "hands pose=fist")
    assert np.allclose(result.rotations[:, :body], source.rotations[:, :body], atol=1e-9)
    assert np.allclose(result.translations, source.translations, atol=1e-9)


@covers("hands", "pose=auto")
@pytest.mark.parametrize("by", ["hands", "retarget"])
@pytest.mark.parametrize(
    ("clip", "least", "most"), [(acts.walk, 30, 65), (handling.rifle, 105, 140), (handling.punch, 170, 200)]
)
def test_a_clip_without_fingers_gets_those_that_suit_it(by, clip, least, most):
    result = (
        after(fingered(clip()), "hands")
        if by == "hands"
        else after(clip(), "retarget character=to", to=fingered(acts.walk()))
    )
    assert least < curl(result)[36] < most


def test_keyed_fingers_stay_unless_a_pose_is_asked_for():
    keyed = fingered(handling.punch(), curls=[5] * 5)
    assert curl(after(keyed, "hands")) == pytest.approx(10, abs=0.1)
    other = fingered(acts.walk(), metacarpals=True)
    assert curl(clips.edit(keyed, "retarget character=to", to=other).motion) == pytest.approx(10, abs=1)
    assert curl(after(keyed, "hands pose=fist")).min() > 170


@covers("mark_contacts", *(f"part={use}" for use in USES))
@pytest.mark.parametrize("use", USES)
def test_only_the_chosen_use_is_marked(use):
    result = after(acts.walk(), f"mark_contacts state=planted part={use} start=0.5 end=1")
    assert np.argwhere(result.hand_uses).tolist() == [[frame, USES.index(use)] for frame in range(15, 31)]
    assert result.contacts is None and result.touches is None
