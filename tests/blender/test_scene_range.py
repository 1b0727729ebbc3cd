"""The scene's range follows a clip without cutting off another character."""

import bpy
import pytest

from motion_style import api, cli

from support import clips, made_assets, scenes
from support.scenes import ops

LONG = clips.clip().take(slice(0, 90))


def scene_range():
    return bpy.context.scene.frame_start, bpy.context.scene.frame_end


def short_one():
    rig = scenes.rig_for(scenes.short_walk(), start=11, name="Short")
    bpy.context.view_layer.objects.active = rig
    api.fit_scene_range(rig)
    return rig


def push_down(rig, start):
    action, rig.animation_data.action = rig.animation_data.action, None
    return rig.animation_data.nla_tracks.new().strips.new(action.name, start, action)


def dragged(rig, path):
    api.apply("retime", rig, speed=1.1)
    with api.dragging(rig, fit_range=True) as drag:
        drag.adjust(0, speed=2)


CHANGES = {
    "click": lambda rig, path: ops.retime(speed=2),
    "drag": dragged,
    "loop": lambda rig, path: api.apply("loop", rig),
    "restore": lambda rig, path: (api.apply("retime", rig, speed=2), api.restore(rig, fit_range=True)),
    "import": lambda rig, path: api.import_motion(clips.bvh(path, scenes.short_walk())),
    "load": lambda rig, path: api.load_motion(clips.bvh(path, scenes.short_walk()), rig),
    "play": lambda rig, path: api.play_action("ShortAction", rig, fit_range=True),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_change_of_one_character_leaves_the_other_in_the_range(change, tmp_path):
    scenes.rig_for(LONG, name="Long")
    change(short_one(), tmp_path / "walk.bvh")
    assert scene_range() == (1, 90)


def test_the_range_grows_with_a_clip_and_shrinks_as_far_as_the_other_allows():
    scenes.rig_for(LONG, name="Long")
    rig = short_one()
    api.apply("retime", rig, speed=0.25, fit_range=True)
    assert scene_range() == (1, 11 + 4 * 44)
    api.adjust(0, rig, speed=2, fit_range=True)
    assert scene_range() == (1, 90)


def test_anothers_strips_count_unless_they_are_muted():
    strip = push_down(scenes.rig_for(LONG, name="Long"), 101)
    rig = short_one()
    assert scene_range() == (11, 190)
    strip.mute = True
    api.fit_scene_range(rig)
    assert scene_range() == (11, 55)


def test_another_that_cycles_keeps_all_of_the_range():
    for curve in scenes.track(scenes.rig_for(LONG, name="Long")).curves:
        curve.modifiers.new("CYCLES")
    short_one()
    assert scene_range() == (1, 250)


def test_a_held_pose_and_the_compare_copy_do_not_count():
    scenes.rig_for(LONG.take(slice(0, 1)), start=200, name="Statue")
    rig = short_one()
    api.apply("retime", rig, speed=1.1)
    ops.compare()
    assert "Short (before)" in bpy.data.objects
    api.adjust(0, rig, speed=2, fit_range=True)
    assert scene_range() == (11, 33)


def test_the_command_line_keeps_a_second_actor_in_a_blend_files_range(tmp_path):
    made = made_assets.Glb()
    made.actor(LONG)
    made.actor(LONG, "Friend", "f_", translation=[2, 0, 0])
    made.clip("Walk", LONG.take(slice(0, 31)))
    made.clip("Walk", LONG, "f_")
    source, result = made.save(tmp_path / "two.glb"), tmp_path / "two.blend"
    assert cli.main(["apply", str(source), "-o", str(result), "--rig", "Hero", "--step", "retime speed=2"]) == 0
    bpy.ops.wm.open_mainfile(filepath=str(result))
    assert scenes.track(bpy.data.objects["Friend"]).key_range()[1] == pytest.approx(scene_range()[1])
