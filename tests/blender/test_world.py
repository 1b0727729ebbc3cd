"""The set stays where it is in the scene, as Blender evaluates the result."""

import bpy
import numpy as np
import pytest

from motion_style import api

from support import scenes, sets
from support.scenes import ops

TOES = ["Toe.L", "Toe.R"]


def toes_at_the_ends(rig):
    """Between the two, (first and last frame, 3)."""
    return scenes.heads(rig, rig.animation_data.action.frame_range, TOES).mean(axis=1)


@pytest.mark.parametrize("build", scenes.BUILDS.values(), ids=scenes.BUILDS)
def test_a_child_ends_on_the_top_tread_and_restore_takes_it_back(build):
    rig = scenes.rekey(scenes.rig_for(sets.stairs()), build)
    adults, before = toes_at_the_ends(rig), scenes.snapshot(rig)
    ops.child(age=6)
    apart = np.abs(toes_at_the_ends(rig) - adults)
    assert apart[:, 2].max() < 0.015 and apart.max() < 0.1
    ops.restore()
    assert np.array_equal(toes_at_the_ends(rig), adults)
    assert scenes.snapshot(rig) == before


def test_it_stays_on_a_set_that_is_moved_turned_and_raised():
    rig = scenes.rig_for(sets.stairs())
    rig.location, rig.rotation_mode, rig.rotation_euler = (3, -2, 1.5), "XYZ", (0, 0, 2)
    adults = toes_at_the_ends(rig)
    api.apply_preset("Child", rig)
    apart = np.abs(toes_at_the_ends(rig) - adults)
    assert apart[:, 2].max() < 0.015 and apart.max() < 0.1


def test_the_choice_can_be_changed_later_and_is_saved(tmp_path):
    rig = scenes.rig_for(sets.open_floor(8))
    mark = toes_at_the_ends(rig)[-1]
    api.apply_preset("Old", rig)
    short = toes_at_the_ends(rig)[-1]
    assert np.linalg.norm(short - mark) > 1
    api.adjust(0, world="keep")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    api.adjust(0, amount=0.7)
    assert toes_at_the_ends(bpy.context.object)[-1] == pytest.approx(mark, abs=0.06)
    api.adjust(0, amount=1, world="scale")
    assert toes_at_the_ends(bpy.context.object)[-1] == pytest.approx(short, abs=1e-4)
