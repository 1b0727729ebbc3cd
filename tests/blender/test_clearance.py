"""Arms stay out of the character's own skin, as Blender evaluates it."""

import numpy as np
import pytest

from motion_style import api

from support import acts, rigify, scenes, skins
from support.geometry import BACK

TOUCHING = 0.02  # metres of overlap that a rounded box may leave on these skins
PLAIN_TO_SEE = 0.04


def wide_armed_walk():
    return acts.turned(acts.turned(scenes.short_walk(), "UpperArm.L", -BACK, 14), "UpperArm.R", BACK, 14)


def stout(motion, name="Rig", half_width=skins.HALF_WIDTH):
    rig = scenes.rig_for(motion, name=name)
    return rig, skins.skinned(rig, skins.body(rig, half_width))


def deepest(skin, rig):
    return skins.arm_depths(skin, rig).max()


@pytest.mark.parametrize("first", [None, "child"])
def test_narrowed_arms_stop_at_the_skin(first):
    rig, skin = stout(wide_armed_walk())
    if first:
        api.apply(first, rig)
    api.apply("posture", rig, arm_spread=-25, keep_body=False)
    assert deepest(skin, rig) > PLAIN_TO_SEE
    api.adjust(1 if first else 0, rig, keep_body=True)
    assert -TOUCHING < deepest(skin, rig) < TOUCHING


def test_clearance_alone_frees_arms_that_brushed_the_body():
    rig, skin = stout(scenes.short_walk())
    before = deepest(skin, rig)
    assert before > 0
    api.apply("posture", rig, clearance=0.08)
    assert deepest(skin, rig) == pytest.approx(before - 0.08, abs=0.025)


def test_a_thin_persons_clip_clears_the_skin_that_it_is_put_on():
    rig, skin = stout(scenes.short_walk(), "Stout", half_width=0.24)
    assert deepest(skin, rig) > PLAIN_TO_SEE
    api.apply("retarget", scenes.rig_for(scenes.short_walk(), name="Thin"), character=rig.name)
    assert deepest(skin, rig) < TOUCHING


@pytest.mark.parametrize("fk", [False, True])
def test_rigifys_arms_stop_at_its_skin(fk):
    rig = rigify.human(wide_armed_walk(), fk=fk)
    bones = rig.data.bones
    radii = {"DEF-spine": 0.21, "DEF-spine.001": 0.21, "DEF-spine.002": 0.2, "DEF-spine.003": 0.18}
    radii |= {f"DEF-{bone}.{side}": 0.045 for bone in ("forearm", "hand") for side in "LR"}
    radii |= {f"DEF-forearm.{side}.001": 0.045 for side in "LR"}
    parts = [(name, *skins.tube(bones[name].head_local, bones[name].tail_local, size)) for name, size in radii.items()]
    skin = skins.skinned(rig, parts)
    api.apply("posture", rig, arm_spread=-25, keep_body=False)
    assert deepest(skin, rig) > PLAIN_TO_SEE
    api.adjust(0, rig, keep_body=True)
    assert np.abs(deepest(skin, rig)) < TOUCHING
