"""Hand-keyed actions, as Blender plays them."""

import numpy as np
import pytest

from motion_style import api

from support import acts, keyed, scenes


def blocked_rig(every):
    """A walk with constant keys so many frames apart."""
    rig = scenes.rig_for(acts.one_off_walk().take(slice(0, 49)))
    for curve in scenes.track(rig).curves:
        for key in reversed(list(curve.keyframe_points)):
            if (round(key.co.x) - 1) % every:
                curve.keyframe_points.remove(key, fast=True)
        for key in curve.keyframe_points:
            key.interpolation = "CONSTANT"
        curve.update()
    return rig


def pose_changes(rig):
    first, last = scenes.track(rig).key_range()
    heads = scenes.heads(rig, np.arange(first, last + 0.1))
    return np.count_nonzero(np.abs(np.diff(heads, axis=0)).max(axis=(1, 2)) > 1e-5)


@pytest.mark.parametrize("every", [2, 8])
@pytest.mark.parametrize("preset", ["Sad", "Cartoon", "Child"])
def test_constant_keys_stay_held(preset, every):
    rig = blocked_rig(every)
    before = scenes.throughout(rig)
    api.apply_preset(preset, rig)
    assert pose_changes(rig) == pytest.approx(48 / every, abs=1)
    hips = scenes.curve(rig, 'pose.bones["Hips"].location', 1)
    assert {key.interpolation for key in hips.keyframe_points} == {"CONSTANT"}
    assert np.abs(scenes.throughout(rig) - before).max() > 0.03
    api.restore(rig)
    assert np.array_equal(scenes.throughout(rig), before)


def test_a_gliding_foot_keeps_its_reach():
    rig = scenes.rig_for(keyed.lunge())
    api.apply_preset("Sad", rig)
    foot = scenes.throughout(rig, 49, ["Foot.R"])
    assert np.ptp(foot[..., 1]) == pytest.approx(keyed.LUNGE, rel=0.1)
