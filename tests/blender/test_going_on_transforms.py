"""The artist applies, clears or keys the object's transform after a step, or moves its origin."""

import bpy
import numpy as np
import pytest

from motion_style import api
from motion_style.bridge.data.tracks import play, tracks_in

from support import artist, scenes
from support.going_on import RESTORED, STEPS, pose, replay
from support.scenes import ops


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("with_skin", [False, True])
@pytest.mark.parametrize("centimetres", [False, True])
def test_restore_after_apply_scale(step, with_skin, centimetres):
    rig = artist.short_sample()
    if centimetres:
        scenes.rekey(rig, scenes.like_mixamo)
        artist.skin_of(rig).data.transform(rig.matrix_basis.inverted())
    first, skin = pose(rig), artist.skin_at(rig, 17)
    STEPS[step]()
    stepped = pose(rig)
    artist.apply_scale(rig, with_skin, rotation=centimetres)
    replay()
    assert np.abs(pose(rig) - stepped).max() < 1e-3
    assert api.restore().notes == (RESTORED,)
    assert np.abs(pose(rig) - first).max() < 1e-4
    assert np.abs(artist.skin_at(rig, 17) - skin).max() < 1e-4
    assert api.inspect()["height"] == pytest.approx(1.75, abs=0.005)


@pytest.mark.parametrize("step", ["child", "scale"])
def test_a_scale_that_was_applied_stays_applied_and_the_other_actions_fit_again(step):
    rig = scenes.sample("jump")
    jump, first = scenes.track(rig), pose(rig)
    play(rig, tracks_in(bpy.data.actions["Wave"])[0])
    STEPS[step]()
    artist.apply_scale(rig)
    ops.restore()
    play(rig, jump)
    assert rig.scale[:] == pytest.approx((1, 1, 1))
    assert np.abs(pose(rig, ["Hips", "Foot.L"]) - first[:, [0, rig.pose.bones.find("Foot.L")]]).max() < 1e-4


def set_origin(rig):
    bpy.context.scene.cursor.location = (0.3, 0, 1)
    bpy.ops.object.origin_set(type="ORIGIN_CURSOR")


@pytest.mark.parametrize("step", ["child", "scale"])
@pytest.mark.parametrize("edit", [set_origin, lambda rig: bpy.ops.object.transform_apply(properties=False)])
@pytest.mark.parametrize("then", [lambda: None, replay])
def test_restore_after_moving_the_origin(step, edit, then):
    rig = artist.short_sample()
    rig.location, rig.rotation_euler.z = (2, 1, 0.5), 0.7
    first, skin = pose(rig), artist.skin_at(rig, 17)
    STEPS[step]()
    rig.select_set(True)
    artist.skin_of(rig).select_set(edit is not set_origin)
    edit(rig)
    then()
    ops.restore()
    assert np.abs(pose(rig) - first).max() < 1e-4
    assert np.abs(artist.skin_at(rig, 17) - skin).max() < 1e-4


def test_restore_names_an_object_that_stays_where_later_keys_put_it():
    rig = artist.short_sample()
    ops.scale()
    rig.keyframe_insert("location")
    assert any("got its first keys from you" in note for note in api.restore().notes)


def test_restore_after_clear_scale():
    rig = artist.short_sample()
    ops.scale()
    rig.scale = (1, 1, 1)
    ops.restore()
    assert rig.scale[:] == (1, 1, 1)
