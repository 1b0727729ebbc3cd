"""A step keeps the clip that it has read, says when its source has changed, and reads that again on Refresh."""

import bpy
import pytest

from motion_style import api, cli

from support import acts, artist, clips, dope_sheet, scenes
from support.dope_sheet import apart, on_screen
from support.scenes import ops

CHANGED = {0: "'Waving' has changed since this step read it."}
SAME = 1e-4  # metres


def joined(to="Other#Waving"):
    rig = artist.short_sample()
    other = scenes.rig_for(acts.sample("wave").take(slice(0, 50)), name="Other")
    scenes.track(other).action.name = "Waving"
    bpy.context.view_layer.objects.active = rig
    ops.transition(to=to, candidates=1)
    ops.posture(lean=5)
    return rig, other


def touch_the_later_step(rig):
    api.adjust(1, rig, lean=20)
    api.adjust(1, rig, lean=5)


def rename(other):
    scenes.track(other).action.name, other.name = "Greeting", "Friend"


def give_its_name_to_another(other):
    scenes.track(other).action.name = "Greeting"
    scenes.track(scenes.rig_for(clips.clip("kick"), name="Kicker")).action.name = "Waving"


def place_elsewhere(other):
    other.location = 5, 5, 0


def delete(other):
    bpy.data.batch_remove([other, scenes.track(other).action])


@pytest.mark.parametrize("name", ["Other#Waving", "Waving", "Other"])
@pytest.mark.parametrize("fate", [rename, give_its_name_to_another, place_elsewhere, delete])
def test_a_source_that_is_renamed_moved_or_deleted_breaks_nothing(fate, name, tmp_path):
    rig, other = joined(name)
    shot = on_screen(rig)
    fate(other)
    rig = artist.save_and_reopen(tmp_path / "shot.blend")
    touch_the_later_step(rig)
    assert apart(shot, on_screen(rig)) < SAME and not api.out_of_date(rig)
    api.refresh(rig)
    assert apart(shot, on_screen(rig)) < 10 * SAME


@pytest.mark.parametrize("restyle", [lambda other: api.apply_preset("Old", other), dope_sheet.stretch])
@pytest.mark.parametrize("first", [lambda other: None, rename])
def test_a_changed_source_is_only_read_on_refresh(first, restyle, tmp_path):
    rig, other = joined()
    shot = on_screen(rig)
    first(other)
    restyle(other)
    touch_the_later_step(rig)
    api.apply("denoise", rig, part="head")
    api.remove_step(2, rig)
    assert apart(shot, on_screen(rig)) < SAME
    assert api.out_of_date(rig) == {0: f"'{scenes.track(other).action.name}' has changed since this step read it."}
    assert "Transition on 'Walk' is out of date" in " ".join(api.export_motion(tmp_path / "shot.bvh", rig).notes)
    bpy.context.view_layer.objects.active = rig
    ops.refresh(index=0)
    refreshed = on_screen(rig)
    assert not api.out_of_date(rig) and not api.export_motion(tmp_path / "shot.bvh", rig).notes
    api.restore(rig)
    api.apply("transition", rig, to=other.name, candidates=1)
    api.apply("posture", rig, lean=5)
    assert apart(refreshed, on_screen(rig)) < SAME


def test_a_file_can_be_moved_and_is_out_of_date_when_it_is_replaced(tmp_path):
    path = clips.bvh(tmp_path / "Waving.bvh", acts.sample("wave"))
    rig, _ = joined(str(path))
    shot = on_screen(rig)
    moved = path.rename(tmp_path / "elsewhere.bvh")
    touch_the_later_step(rig)
    moved.rename(path).touch()
    assert not api.out_of_date(rig)
    clips.bvh(path, acts.sample("kick"))
    touch_the_later_step(rig)
    assert apart(shot, on_screen(rig)) < SAME and api.out_of_date(rig) == CHANGED
    api.refresh(rig)
    assert on_screen(rig).keys() != shot.keys() and not api.out_of_date(rig)


def test_two_steps_keep_their_own_copies_and_none_is_left_over():
    rig, other = joined()
    before = scenes.snapshot(rig)
    api.apply_preset("Old", other)
    api.apply("overlay", rig, source="Other#Waving")
    assert list(api.out_of_date(rig)) == [0]
    entries = scenes.track(rig).action["motion_style"]
    assert sum(name.startswith("input") for name in entries) == 2
    api.remove_step(2, rig)
    assert sum(name.startswith("input") for name in entries) == 1 and scenes.snapshot(rig)[:5000] == before[:5000]
    api.restore(rig)
    assert "motion_style" not in scenes.track(rig).action


def test_a_clip_that_is_joined_to_itself_is_never_out_of_date():
    rig = artist.short_sample()
    ops.transition(to="Walk", candidates=1)
    ops.posture(lean=5)
    shot = on_screen(rig)
    touch_the_later_step(rig)
    api.refresh(rig)
    assert apart(shot, on_screen(rig)) < SAME and not api.out_of_date(rig)


def test_other_actions_get_the_copy_when_the_source_is_gone():
    other = scenes.rig_for(clips.styled(scenes.short_walk(), Spine=[25, 0, 0]), name="Other")
    scenes.sample("walk")
    ops.swap_joints(source="Other")
    bpy.data.objects.remove(other)
    assert not api.apply_to_actions(actions="Wave").notes
    api.play_action("Wave")
    assert [step["effect"] for step in api.steps()["steps"]] == ["swap_joints"]


def test_the_command_line_warns_and_refreshes(tmp_path, capsys):
    _, other = joined()
    api.apply_preset("Old", other)
    bpy.ops.wm.save_as_mainfile(filepath=str(shot := tmp_path / "shot.blend"))
    for options, is_out_of_date in (([], True), (["--refresh"], False)):
        assert cli.main(["apply", str(shot), "--rig", "Sample", "-o", str(tmp_path / "out.bvh"), *options]) == 0
        assert ("is out of date" in capsys.readouterr().out) == is_out_of_date


def test_a_corrected_rig_is_out_of_date_and_its_first_replay_says_so():
    rig = artist.short_sample()
    ops.scale(height=1)
    api.correct_rig(rig, height=2)
    assert list(api.out_of_date(rig)) == [0]
    assert "as it is corrected now" in api.adjust(0, rig, height=1).notes[0]
    assert api.inspect(rig)["height"] == pytest.approx(1, abs=0.005) and not api.out_of_date(rig)


def walk_into_its_own_wave(first=lambda: None):
    rig = scenes.sample("walk")
    bpy.data.batch_remove([action for action in bpy.data.actions if action.name not in ("Walk", "Wave")])
    api.play_action("Wave")
    first()
    api.play_action("Walk")
    api.apply("transition", to="Wave", candidates=1)
    return rig


@pytest.mark.parametrize("first", [lambda: None, lambda: api.apply("retime", speed=1.5)])
def test_steps_that_a_joined_action_shares_are_not_applied_twice(first, tmp_path):
    rig = walk_into_its_own_wave(first)
    ops.child(age=6)
    api.apply_preset("Sad")
    shot = on_screen(rig, every=3)
    api.apply_to_actions()
    assert not api.out_of_date(rig) and not api.export_motion(tmp_path / "shot.bvh", rig).notes
    assert "another size" not in " ".join(api.refresh(rig).notes)
    assert apart(shot, on_screen(rig, every=3)) < 10 * SAME and not api.out_of_date(rig)
    assert "Restore" not in " ".join(api.adjust(1, age=8).notes) and not api.out_of_date(rig)
    api.play_action("Wave")
    dope_sheet.turn(rig, "Head", [20])
    api.play_action("Walk")
    assert api.out_of_date(rig) == {0: "'Wave' has changed since this step read it."}
    with pytest.raises(api.MotionError, match="use Refresh there first"):
        api.refresh(rig)
    for action in ("Wave", "Walk"):
        api.play_action(action)
        api.refresh(rig)
    assert not api.out_of_date(rig)


@pytest.mark.parametrize("trait", [lambda: api.apply_preset("Sad"), lambda: api.apply("child", age=6)])
def test_an_action_that_was_styled_before_the_join_is_styled_once(trait):
    shots = []
    for first in (lambda: None, trait):
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.context.scene.render.fps = 30
        rig = walk_into_its_own_wave(first)
        trait()
        assert not api.out_of_date(rig)
        shots.append(on_screen(rig, every=3))
    assert apart(*shots) < 0.01


def test_refresh_reads_a_plain_action_on_the_adult_that_it_is_joined_to():
    rig = walk_into_its_own_wave()
    ops.child(age=4)
    shot = on_screen(rig, every=3)
    api.refresh(rig)
    assert apart(shot, on_screen(rig, every=3)) < 10 * SAME


def test_several_steps_stay_with_their_action():
    walk_into_its_own_wave()
    api.apply("trim", end=2)
    api.apply("posture", lean=5)
    assert "Transition and Trim stay with this action." in api.apply_to_actions().notes
