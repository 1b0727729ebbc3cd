import bpy
import numpy as np
import pytest

from motion_style import api
from motion_style.operators import references, status

from support import scenes
from support.scenes import ops


def test_three_hand_set_keys_gain_wind_up_and_overshoot():
    rig = scenes.sample("wave")
    rig.animation_data.action = None
    bone = rig.pose.bones["UpperArm.L"]
    bone.rotation_mode = "XYZ"
    for frame, degrees in ((1, 0), (30, 0), (42, 70), (80, 70)):
        bone.rotation_euler.x = np.radians(degrees)
        bone.keyframe_insert("rotation_euler", frame=frame)
    before = scenes.snapshot(rig)
    ops.emphasize()
    angles = np.degrees([scenes.curve(rig, bone.path_from_id("rotation_euler")).evaluate(f) for f in range(1, 81)])
    assert angles.min() < -3 and angles.max() > 73
    assert angles[[0, -1]] == pytest.approx([0, 70], abs=1e-3)
    ops.restore()
    assert scenes.snapshot(rig) == before


def test_measuring_saving_and_cloning_from_the_operators():
    model, rig = scenes.sample("wave"), scenes.sample("wave")
    api.apply("expressivity", model, spatial=0.6, temporal=0.8)
    bpy.context.view_layer.objects.active = model
    ops.measure_expressivity(neutral=rig.name)
    ops.check_quality()  # which must not replace what was measured
    assert status.findings(model)["expressivity"]["spatial"] == pytest.approx(0.6, abs=0.1)
    ops.save_profile(name="Model")
    bpy.context.view_layer.objects.active = rig
    ops.apply_preset(name="Model")
    assert api.inspect(rig, neutral=model.name)["expressivity"]["lateral"] == pytest.approx(0, abs=0.15)


def test_measuring_against_the_listed_neutral_clip():
    rig = scenes.sample("wave")
    clips = [action and action.name for _, action in references.clips_in_scene()]
    ops.reference_from_scene(choice=str(clips.index("Wave")))
    references.listed().clips[0].neutral = True
    ops.measure_expressivity()
    assert status.findings(rig)["expressivity"]["spatial"] == pytest.approx(0, abs=0.01)
