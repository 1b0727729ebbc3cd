"""However a rig is built, it reads as Blender shows it and scales by the law."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from motion_style import api
from motion_style.bridge.convert import reading
from motion_style.core.clip.kinematics import positions

from support import clips, scenes
from support.scenes import ops


def read_error(rig):
    take = reading.read(rig)
    some = slice(None, None, 7)
    shown = scenes.heads(rig, take.frames[some], take.motion.skeleton.names[1:])
    return np.abs(positions(take.motion)[some, 1:] / take.motion.setup.unit - shown).max()


def test_an_imported_clip_plays_as_the_core_says():
    walk = scenes.short_walk()
    shown = scenes.heads(scenes.rig_for(walk), range(1, len(walk) + 1), walk.skeleton.names)
    assert np.abs(shown - positions(walk)).max() < 1e-5


@pytest.mark.parametrize("build", scenes.BUILDS)
def test_every_build_gives_the_same_child(build):
    walk = scenes.short_walk()
    rig = scenes.rekey(scenes.rig_for(walk), scenes.BUILDS[build])
    modes, before = [bone.rotation_mode for bone in rig.pose.bones], scenes.snapshot(rig)
    assert read_error(rig) < 1e-4
    ops.scale(height=1.12)
    assert scenes.track(rig).key_range() == pytest.approx((1, 36))
    child = scenes.throughout(rig, len(walk), walk.skeleton.names)
    assert np.abs(child - 0.64 * positions(walk)).max() < 0.005
    assert [bone.rotation_mode for bone in rig.pose.bones] == modes
    ops.restore()
    scenes.go_to(1)
    assert scenes.snapshot(rig) == before


@pytest.mark.parametrize("pattern", ["mixamorig1:{}", 'Hé "ro" \\ ] {}', "{}.End"])
def test_awkward_names(pattern):
    rig = scenes.rig_for(scenes.short_walk())
    for bone in rig.data.bones:
        bone.name = pattern.format(bone.name)
    assert read_error(rig) < 1e-4
    assert api.inspect()["roles"]["left_foot"] == pattern.format("Foot.L")


def test_parents_deltas_bone_scale_and_mirrors():
    rig = scenes.rig_for(scenes.short_walk())
    rig.parent = bpy.data.objects.new("Holder", None)
    bpy.context.scene.collection.objects.link(rig.parent)
    rig.parent.matrix_basis = Matrix.Translation((3, 1, 2)) @ Matrix.Rotation(1, 4, "Z") @ Matrix.Scale(100, 4)
    rig.delta_location, rig.delta_rotation_euler, rig.scale = (1, 2, 0), (0, 0, 0.5), (-1, 1, 1.1)
    rig.pose.bones["Spine"].scale = (1.2, 0.9, 1)
    assert read_error(rig) < 1e-3
    before = scenes.throughout(rig)
    pivot = np.array(rig.matrix_world.translation)
    ops.scale(factor=0.5)
    assert np.abs(scenes.throughout(rig) - (pivot + (before - pivot) / 2)).max() < 0.01


def test_constraints_and_inheritance_are_read_as_evaluated():
    rig = scenes.rig_for(scenes.short_walk())
    rig.data.bones["Head"].use_inherit_rotation = False
    target = bpy.data.objects.new("Target", None)
    bpy.context.scene.collection.objects.link(target)
    reach = rig.pose.bones["Forearm.L"].constraints.new("IK")
    reach.target, reach.chain_count = target, 2
    assert read_error(rig) < 1e-4


@pytest.mark.parametrize("loose", [False, True])
def test_the_skin_follows_and_the_floor_stays(loose):
    rig = scenes.sample("wave")
    rig.location.z = -0.85
    if loose:
        skin = rig.children[0]
        skin.parent, skin.location = None, rig.location
    bpy.context.view_layer.update()
    adult = scenes.skin_points(rig)
    ops.scale(height=1.22)
    child = scenes.skin_points(rig)
    assert child[:, 2].min() == pytest.approx(-0.85, abs=0.002)
    assert np.ptp(child, axis=0) == pytest.approx(np.ptp(adult, axis=0) * 1.22 / 1.75, abs=0.002)
    ops.restore()
    assert np.array_equal(scenes.skin_points(rig), adult)


def test_a_floor_away_from_the_origin_stays():
    rig = scenes.rig_for(clips.with_hips(clips.clip("wave"), lambda path: path - np.array([0, 0, 0.85])))
    ops.scale(factor=0.5)
    assert scenes.throughout(rig)[..., 2].min() == pytest.approx(-0.85 + 0.01, abs=0.003)


@pytest.mark.parametrize("metres", [0.01, 0.0254, 0.056444, 0.2])
def test_other_units_are_no_giants_and_twice_changes_nothing(metres):
    rig = scenes.rig_for()
    rig.scale = [1 / metres] * 3
    notes = api.apply("scale").notes
    assert rig.scale.x * metres == pytest.approx(1.22 / 1.75, rel=0.002)
    assert any("assumed" in note for note in notes) == (metres == 0.2)
    once = scenes.snapshot(rig)
    ops.scale()
    assert scenes.snapshot(rig) == once
    assert api.inspect()["height"] == pytest.approx(1.22)


def test_corrections_are_used_and_can_be_dropped():
    rig = scenes.rig_for()
    ops.correct_rig(height=2, floor=-0.1, rate=60, head="Neck")
    found = api.inspect()
    assert (found["height"], found["rate"], found["roles"]["head"]) == (2, 60, "Neck")
    ops.scale(height=1)
    assert (rig.scale.x, rig.location.z) == pytest.approx((0.5, -0.05))
    ops.restore()
    with pytest.raises(RuntimeError, match="no bone 'Nose'"):
        ops.correct_rig(head="Nose")
    ops.correct_rig(reset=True)
    assert (api.inspect()["height"], list(rig.keys())) == (pytest.approx(1.75, abs=0.001), [])
