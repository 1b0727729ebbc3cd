"""The artist applies, clears or keys the object's transform after a step, or moves its origin."""

import bpy
import numpy as np
import pytest

from motion_style import api
from motion_style.bridge.data.tracks import play, tracks_in

from support import artist, dope_sheet, scenes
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


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("in_between", [lambda: None, lambda: api.adjust(0, muted=False)])
def test_location_keys_that_the_artist_fitted_to_an_applied_scale_are_not_fitted_twice(step, in_between):
    rig = artist.short_sample()
    rig.scale *= 1.1
    STEPS[step]()
    shot, factor = pose(rig), rig.scale.x
    artist.apply_scale(rig)
    in_between()
    dope_sheet.fit_location_keys(rig, factor)
    assert np.abs(pose(rig) - shot).max() < 1e-4
    notes = [note for muted in (True, False, True, False) for note in api.adjust(0, muted=muted).notes]
    assert np.abs(pose(rig) - shot).max() < 1e-3 and len(api.steps()["steps"]) == 1
    assert "applied scale" not in " ".join(notes)


@pytest.mark.parametrize("change", [lambda: api.adjust(0, age=5), lambda: api.apply("posture", lean=5)])
def test_location_keys_that_a_step_fits_to_an_applied_scale_are_named_once(change):
    rig = artist.short_sample()
    ops.child()
    artist.apply_scale(rig)
    hips = pose(rig, ["Hips"])
    is_named = "applied scale" in " ".join(change().notes)
    assert is_named == (np.abs(pose(rig, ["Hips"]) - hips).max() > 0.05)
    assert is_named != ("applied scale" in " ".join(api.adjust(0, age=9).notes))
    assert "applied scale" not in " ".join(api.adjust(0, age=6).notes)
