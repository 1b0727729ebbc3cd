import bpy
import numpy as np
import pytest

from motion_style import api
from motion_style.operators import status

from support import acts, clips, joins, scenes
from support.scenes import ops


@pytest.mark.parametrize("build", scenes.BUILDS.values(), ids=scenes.BUILDS)
@pytest.mark.parametrize(("effect", "settings"), [("transition", {"to": "Other"}), ("loop", {"in_place": True})])
def test_every_build_of_rig_gets_the_same_result(build, effect, settings):
    scenes.rig_for(clips.clip("kick"), name="Other")
    plain, rig = scenes.rig_for(scenes.short_walk()), scenes.rekey(scenes.rig_for(scenes.short_walk()), build)
    for each in (plain, rig):
        api.apply(effect, each, **settings)
    names = plain.pose.bones.keys()
    frames = range(1, round(scenes.track(plain).key_range()[1]) + 1, 3)
    assert np.abs(scenes.heads(rig, frames, names) - scenes.heads(plain, frames, names)).max() < 0.01


def test_a_join_extends_the_range_is_judged_by_its_sources_and_restores():
    other, rig = scenes.rig_for(clips.clip("kick"), name="Other"), scenes.rig_for(clips.clip("kick"))
    action = rig.animation_data.action
    action.use_frame_range = True
    before = scenes.snapshot(rig)
    ops.transition(to=other.name)
    assert action.frame_end == pytest.approx(scenes.track(rig).key_range()[1])
    assert api.inspect()["quality"]["metrics"]["kick_counter"]["value"] == 2
    ops.restore()
    assert scenes.snapshot(rig) == before


def test_check_quality_finds_a_backward_elbow_on_the_rig():
    rig = scenes.rig_for(acts.standing())
    ops.check_quality()
    assert status.findings(rig)["quality"]["metrics"]["joint_limits"]["grade"] == "good"
    still = acts.standing()
    broken = scenes.rig_for(acts.turned(still, "Forearm.L", [0, 0, 1], 90 * acts.ramp(still, 2.3, 2.8) - 30), name="B")
    ops.check_quality()
    found = status.findings(broken)["quality"]["metrics"]["joint_limits"]
    assert found["grade"] == "bad" and found["time"] > 2.5


def test_check_quality_finds_the_frame_and_forces_come_and_go():
    cut, when = joins.with_cut(clips.clip(), 0.5)
    rig = scenes.rig_for(cut, start=101)
    before = scenes.snapshot(rig)
    ops.check_quality(strictness=1.2)
    found = status.findings(rig)["quality"]
    assert found["verdict"] == "bad"
    assert found["start"] + found["worst_time"] * found["fps"] == pytest.approx(101 + 30 * when, abs=1)
    ops.forces()
    hips = scenes.heads(rig, [110], ["Hips"])[0, 0]
    assert np.linalg.norm(np.array(bpy.data.objects["Rig Centre of Mass"].matrix_world.translation) - hips) < 0.08
    ops.forces(show=False)
    assert scenes.snapshot(rig) == before
