"""Retargeting, as Blender evaluates the character."""

import bpy
import numpy as np
import pytest

from motion_style import api
from motion_style.bridge.convert import armatures
from motion_style.bridge.data.tracks import play

from support import acts, clips, other_rigs, scenes
from support.geometry import UP


def lowest_skin(rig, frames):
    heights = []
    for frame in frames:
        scenes.go_to(frame)
        heights.append(scenes.skin_points(rig)[:, 2].min())
    return np.array(heights)


def test_a_turned_character_walks_its_own_way_with_its_skin_on_the_floor():
    character = scenes.sample("wave")
    character.rotation_euler.z = np.radians(120)
    clip = other_rigs.captured(other_rigs.rebuilt(acts.walk(1), Forearm=(0.2, 0, 0)), foot_pitch=-20)
    api.apply("retarget", scenes.rig_for(clip), character=character.name)
    start, end = scenes.throughout(character, 2, ["Hips"])[:, 0]
    assert np.degrees(np.arctan2(*(end - start)[1::-1])) == pytest.approx(30, abs=1)
    assert np.abs(lowest_skin(character, range(1, len(clip), 2))).max() < 0.012


def test_another_action_shows_the_floor_where_neither_rest_pose_nor_present_action_does():
    upright = other_rigs.captured(other_rigs.booted(acts.standing(1)))
    falling = acts.moved(clips.styled(upright, Hips=[60, 0, 0]), UP, 1)
    character, bones = armatures.build_rig(upright, "Character")
    armatures.add_action(character, bones, upright, "Idle")
    play(character, armatures.add_action(character, bones, falling, "Fall"))
    bpy.context.view_layer.update()
    api.apply("retarget", scenes.rig_for(acts.standing(1)), character=character.name)
    assert scenes.heads(character, [5], ["Foot.L", "Toe.L"])[0, :, 2] == pytest.approx([0.14, 0.02], abs=0.005)
