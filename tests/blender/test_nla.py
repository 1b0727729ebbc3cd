"""Strips: the one being tweaked, and the mix of them all."""

import bpy
import numpy as np
import pytest

from motion_style import api, cli
from motion_style.core.formats import files

from support import acts, artist, geometry, rigify, scenes
from support.scenes import ops

FRAMES = range(1, 140, 6)


def walk_then_jump():
    """The jump starts at frame 50, at half its speed, and blends in."""
    rig = scenes.sample()
    walk = artist.push_down(rig)
    api.play_action("Jump")
    jump = artist.push_down(rig)
    jump.frame_start_ui, jump.scale, jump.blend_in, jump.extrapolation = 50, 2, 10, "HOLD_FORWARD"
    return rig, walk, jump


def tweak(rig, strip):
    animation = rig.animation_data
    animation.nla_tracks.active = next(nla for nla in animation.nla_tracks if strip in list(nla.strips))
    strip.select = True
    animation.use_tweak_mode = True


def test_effects_work_on_the_strip_being_tweaked():
    rig, walk, jump = walk_then_jump()
    before, length = scenes.heads(rig, FRAMES), jump.frame_end - jump.frame_start
    walk.select = False
    tweak(rig, jump)
    ops.retime(speed=0.5)
    api.adjust(0, speed=2)
    assert rig.animation_data.use_tweak_mode and rig.animation_data.action == jump.action
    assert jump.frame_end - jump.frame_start == pytest.approx(length / 2, abs=1) and "motion_style" not in walk.action
    ops.restore()
    rig.animation_data.use_tweak_mode = False
    assert rig.animation_data.action is None and np.abs(scenes.heads(rig, FRAMES) - before).max() < 1e-5


def test_a_tweaked_rigify_strip_gets_what_its_action_would():
    results = []
    for as_strip in (False, True):
        rig = rigify.human(scenes.short_walk())
        if as_strip:
            strip = artist.push_down(rig)
            strip.frame_start_ui = 101
            tweak(rig, strip)
        ops.apply_preset(name="Sad")
        results.append(scenes.heads(rig, np.arange(1, 50, 7) + 100 * as_strip, rigify.SEEN))
    assert np.abs(results[0] - results[1]).max() < 1e-4


def test_flattening_gives_one_action_that_plays_as_the_strips_did():
    rig, _, jump = walk_then_jump()
    mix = scenes.heads(rig, FRAMES)
    ops.flatten_nla()
    assert all(nla.mute for nla in rig.animation_data.nla_tracks)
    assert scenes.track(rig).key_range() == (1, jump.frame_end)
    assert np.abs(scenes.heads(rig, FRAMES) - mix).max() < 1e-5


@pytest.mark.parametrize("way", ["export", "command line", "flag"])
def test_files_get_the_mix(way, tmp_path):
    rig, _, _ = walk_then_jump()
    hips, before = scenes.heads(rig, FRAMES, ["Hips"])[:, 0], scenes.snapshot(rig)
    result = tmp_path / "mix.bvh"
    if way == "export":
        ops.export_motion(filepath=str(result))
        assert scenes.snapshot(rig) == before and rig.animation_data.use_nla
    else:
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
        flags = ["--flatten-nla"] * (way == "flag")
        assert cli.main(["apply", str(tmp_path / "shot.blend"), "-o", str(result), *flags]) == 0
    assert np.abs(geometry.at(files.read(result).motion, "Hips")[np.array(FRAMES) - 1] - hips).max() < 1e-3


def test_quality_and_trails_read_the_mix():
    rig, _, jump = walk_then_jump()
    ops.check_quality()
    found = api.inspect()
    assert found["frames"] == jump.frame_end and found["quality"]["verdict"] == "bad"  # the body is dragged back
    ops.trails()
    (trails,) = [obj for obj in bpy.data.objects if "Trails" in obj.name]
    assert max(vertex.co.z for vertex in trails.data.vertices) > scenes.heads(rig, range(1, 50), ["Head"]).max() + 0.15


def test_after_a_layer_the_panel_goes_on_and_restore_takes_it_off():
    rig = scenes.rig_for(acts.walk())
    plain, frames = scenes.snapshot(rig), range(1, 60, 5)
    ops.apply_preset(name="Sad", keep_timing=True)
    ops.posture(lean=-10)
    wanted = scenes.heads(rig, frames)
    ops.restore()
    ops.apply_preset(name="Sad", keep_timing=True, output="LAYER")
    ops.posture(lean=-10, output="LAYER")
    assert len(rig.animation_data.nla_tracks) == 3 and np.abs(scenes.heads(rig, frames) - wanted).max() < 1e-3
    ops.restore()
    assert scenes.snapshot(rig) == plain and not rig.animation_data.nla_tracks


def test_a_step_on_a_mix_flattens_it_first_unless_it_is_refused():
    rig, _, _ = walk_then_jump()
    mix, before = scenes.heads(rig, FRAMES), scenes.snapshot(rig)
    with pytest.raises(api.MotionError):
        api.apply("trim", start=99)
    assert scenes.snapshot(rig) == before and np.abs(scenes.heads(rig, FRAMES) - mix).max() < 1e-6
    assert "mix is now the action 'Walk Mix'" in api.apply("retime", speed=0.5).notes[0]
    assert np.abs(scenes.heads(rig, np.array(FRAMES) * 2 - 1) - mix).max() < 1e-5


def test_a_mood_that_keeps_its_timing_does_not_slide_as_a_faded_layer():
    rig = scenes.rig_for(acts.walk(4))
    ops.apply_preset(name="Sad", keep_timing=True, output="LAYER")
    strip = rig.animation_data.nla_tracks[-1].strips[0]
    strip.fcurves[0].keyframe_points.clear()
    for frame, value in ((30, 0), (90, 1)):
        strip.fcurves[0].keyframe_points.insert(frame, value)
    toes = scenes.heads(rig, range(30, 91), ["Toe.L", "Toe.R"])[..., :2]
    assert 30 * np.linalg.norm(np.diff(toes, axis=0), axis=-1).min(axis=1).mean() < 0.02


def test_influence_that_is_keyed_on_a_strip_outside_tweak_mode_goes_into_its_action():
    rig = scenes.rig_for(acts.walk(4))
    strip = artist.push_down(rig)
    strip.frame_start_ui = 101
    ops.posture(lean=20)
    for frame, value in ((131, 0.0), (161, 1.0)):
        rig["Posture · influence"] = value
        rig.keyframe_insert(api.influence_path(0), frame=frame)
        api.update_steps()
    assert api.steps()["steps"][0]["influence"] == "1:0,2:1"
    assert rig.animation_data.action is None and len(bpy.data.actions) == 2


def test_a_drag_on_a_tweaked_strip_shows_it_at_its_own_place():
    rig = scenes.rig_for(acts.walk(3))
    strip = artist.push_down(rig)
    strip.frame_start_ui = 201
    tweak(rig, strip)
    ops.apply_preset(name="Sad")
    with api.dragging() as drag:
        drag.adjust(0, amount=0.3)
        drag.adjust(0, amount=1.5)
        preview = scenes.heads(rig, [210, 240, 270])
    assert rig.animation_data.use_tweak_mode and np.abs(scenes.heads(rig, [210, 240, 270]) - preview).max() < 0.05
    assert strip.frame_end == 200 + scenes.track(rig).key_range()[1]
