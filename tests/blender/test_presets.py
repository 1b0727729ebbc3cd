import json

import bpy
import numpy as np
import pytest

from motion_style import api
from motion_style.bridge.data.tracks import play
from motion_style.bridge.edit import move_sets, set_applying
from motion_style.bridge.preview import video
from motion_style.bridge.rig import characters
from motion_style.core.recipes import presets
from motion_style.core.study.dots import Display, find_dots, pictures

from support import clips, scenes
from support.scenes import ops


def test_applied_steps_become_a_preset_that_does_the_same():
    other, rig = scenes.sample(), scenes.sample()
    ops.posture(lean=10)
    ops.retime(speed=2)
    ops.save_preset(name="Mine")
    ops.rename_preset(name="Mine", new_name="Ours")
    api.apply_preset("Ours", other)
    assert "Ours" in api.preset_names() and np.array_equal(scenes.throughout(other), scenes.throughout(rig))


def test_a_muted_step_is_left_out_and_comes_back():
    rig = scenes.sample()
    plain = scenes.throughout(rig)
    ops.apply_preset(name="Sad", amount=0.3)
    sad = scenes.throughout(rig)
    ops.mute_step(index=0)
    assert api.steps()["steps"][0]["muted"] and np.array_equal(scenes.throughout(rig), plain)
    ops.mute_step(index=0, mute=False)
    assert np.array_equal(scenes.throughout(rig), sad)


def test_a_saved_style_needs_its_clips_no_more(tmp_path):
    styled, rig = clips.bvh(tmp_path / "bent.bvh", clips.styled(clips.clip(), Spine=[20, 0, 0])), scenes.sample()
    ops.save_style(name="Bent", styled=str(styled))
    styled.unlink()
    ops.apply_preset(name="Bent")
    api.adjust(0, in_preset=True, amount=0.5)
    spine, neck = np.moveaxis(scenes.throughout(rig, names=["Spine", "Neck"]), 1, 0)
    assert (spine - neck)[:, 1].mean() == pytest.approx(0.415 * np.sin(np.radians(13)), abs=0.02)


def test_a_move_set_matches_its_actions_one_at_a_time_and_restores():
    rig = scenes.sample("wave")
    bpy.data.actions["Kick"].pose_markers.new("Hit").frame = 37
    before = scenes.snapshot(rig)
    ops.apply_to_actions(name="Child")
    assert rig.animation_data.action.name == "Wave"
    assert bpy.data.actions["Kick"].pose_markers[0].frame == pytest.approx(1 + 36 * rig.scale.x**0.5, abs=1)
    together = {
        t.action.name: (scenes.throughout(rig), api.steps()["steps"][-1]["effect"] == "match_set")
        for t in move_sets.each_playing(rig, characters.clips(rig), scenes.track(rig))
    }
    ops.restore(all_actions=True)
    assert scenes.snapshot(rig).replace("(original)", "") == before
    for track in characters.clips(rig):
        play(rig, track)
        ops.apply_preset(name="Child")
        shown, is_matched = together[track.action.name]
        assert np.abs(scenes.throughout(rig) - shown).max() < (0.15 if is_matched else 1e-3)
        ops.restore()


def test_stopping_a_batch_leaves_no_clip_half_done():
    rig = scenes.sample("wave")
    running = set_applying.apply_to_each(rig, characters.clips(rig), presets.find("Sad").steps)
    next(running), next(running)
    running.close()
    assert rig.animation_data.action.name == "Wave"
    assert sum("motion_style" in action for action in bpy.data.actions) == 2


@pytest.mark.parametrize("ending", ["glb", "fbx"])
def test_a_move_set_is_exported_with_exactly_its_clips(tmp_path, ending):
    rig = scenes.sample()
    api.apply_to_actions("Child")
    wanted = scenes.throughout(rig, 2, ["Hand.L"])
    ops.export_motion(filepath=str(tmp_path / f"set.{ending}"), all_actions=True)
    bpy.ops.wm.read_homefile(use_empty=True)
    rig = api.import_motion(tmp_path / f"set.{ending}").rig
    assert len(bpy.data.actions) == 5 and all(characters.clip_named(rig, name) for name in ("Jump", "Kick", "Wave"))
    play(rig, characters.clip_named(rig, "Walk"))
    assert np.abs(scenes.throughout(rig, 2, ["Hand.L"]) - wanted).max() < 0.002


def test_files_are_done_in_other_processes_and_the_scene_stays(tmp_path):
    before = scenes.snapshot(rig := scenes.sample())
    api.export_motion(tmp_path / "a.glb")
    clips.bvh(tmp_path / "b.bvh")
    ops.apply_to_files(directory=str(tmp_path), name="Sad", format="BVH")
    assert sorted(path.name for path in (tmp_path / "results").glob("[!.]*")) == ["a.bvh", "b.bvh", "summary.csv"]
    assert scenes.snapshot(rig) == before


def test_a_stimulus_video_holds_the_pictures_that_were_drawn(tmp_path):
    display = Display(size=(160, 128), dot_size=0.06)
    dots = find_dots(clips.clip("wave").take(slice(20, 32)), display, 0)
    video.encode(tmp_path / "dots.mp4", dots, display)
    movie = bpy.data.images.load(str(tmp_path / "dots.mp4"))
    seen, drawn = 255 * np.reshape(movie.pixels[:], (128, 160, 4))[::-1, :, 1], next(pictures(dots, display))
    assert movie.frame_duration == 12 and np.abs(seen - drawn).mean() < 1
    assert np.median(seen[drawn == 255]) > 250 and np.median(seen[drawn == 0]) == 0


def test_a_study_is_built_and_tallied_from_the_operators(tmp_path):
    clips.bvh(tmp_path / "walk.bvh", scenes.short_walk())
    (tmp_path / "study.toml").write_text('[[conditions]]\nname = "plain"\nclips = "*.bvh"\nsize = [64, 64]')
    ops.build_stimuli(filepath=str(tmp_path / "study.toml"))
    (row,) = json.loads((tmp_path / "stimuli/conditions.json").read_text())
    (tmp_path / "answers.csv").write_text(f"participant,stimulus,answer\n1,{row['stimulus']},child")
    ops.tally(filepath=str(tmp_path / "answers.csv"))
    assert (tmp_path / "stimuli" / row["video"]).is_file() and len(bpy.data.scenes) == 1
    assert "plain,walk,1,1,100.0" in (tmp_path / "answers_tally.csv").read_text()
