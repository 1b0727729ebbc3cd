"""Meshes in a character's hands, as Blender evaluates them."""

import bpy
import numpy as np
import pytest
from bpy.ops import motion_style as ops

from motion_style import api
from motion_style.core.errors import MotionError

from support import handling, scenes, skins, terminal
from support.attachments import select
from support.geometry import AHEAD, LEFT, norm

PALM = np.array([-0.805, 0, 1.42])  # the right one, at rest


def swordsman(attached_by="parent"):
    """He holds a blade of 0.9 m upright before his face."""
    rig = scenes.rig_for(handling.saluting())
    skins.skinned(rig, skins.body(rig))
    return rig, sword(rig, attached_by)


def sword(rig, attached_by="parent", name="Sword"):
    obj = skins.hung(rig, "Hand.R", *skins.tube(PALM - 0.1 * AHEAD, PALM + 0.8 * AHEAD, 0.015))
    obj.name = name
    if attached_by == "weights":
        obj.parent_type, obj.matrix_parent_inverse = "OBJECT", rig.matrix_world.inverted()
        obj.vertex_groups.new(name="Hand.R").add(range(len(obj.data.vertices)), 1, "REPLACE")
        obj.modifiers.new("Armature", "ARMATURE").object = rig
    if attached_by == "constraint":
        obj.parent = None
        constraint = obj.constraints.new("CHILD_OF")
        constraint.target, constraint.subtarget = rig, "Hand.R"
        constraint.inverse_matrix = rig.data.bones["Hand.R"].matrix_local.inverted()
        constraint.set_inverse_pending = False
    select(rig)
    return obj


def ends(obj):
    scenes.go_to(10)
    shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([shown.matrix_world @ vertex.co for vertex in shown.data.vertices]).reshape(2, -1, 3).mean(axis=1)


def length_of(obj):
    return norm(np.subtract(*ends(obj)))


def from_the_head(rig, obj):
    blade = np.linspace(*ends(obj), 60)
    return norm(blade - rig.matrix_world @ rig.pose.bones["Head"].center).min()


@pytest.mark.parametrize("attached_by", ["parent", "constraint", "weights"])
def test_a_sword_stays_out_of_the_head_unless_it_is_not_held(attached_by):
    rig, blade = swordsman(attached_by)
    api.apply("posture", rig, head_pitch=80)
    assert from_the_head(rig, blade) > 0.1
    api.correct_rig(rig, hold="none")
    assert api.out_of_date(rig)
    api.refresh(rig)
    assert from_the_head(rig, blade) < 0.07


def test_what_is_held_is_what_shows_or_what_is_named():
    rig, _ = swordsman()
    spare = sword(rig, name="Spare")
    skins.hung(rig, "Hand.R", *skins.tube(PALM + 0.1 * LEFT, PALM - 0.1 * LEFT, 0.05)).name = "Glove.R"
    assert api.inspect(rig)["holds"] == ["Spare", "Sword"]
    spare.hide_set(True)
    assert api.inspect(rig)["holds"] == ["Sword"]
    ops.correct_rig(hold="spare, left=0.5x0.6")
    assert api.inspect(rig)["holds"] == ["Spare", "left=0.5x0.6"]
    with pytest.raises(MotionError, match="Sword"):
        api.correct_rig(rig, hold="Swrod")
    bpy.data.objects.remove(spare)
    assert api.inspect(rig)["holds"] == ["left=0.5x0.6"]


@pytest.mark.parametrize("attached_by", ["parent", "constraint", "weights"])
def test_a_child_holds_the_same_sword_and_restore_is_exact(attached_by):
    def from_the_wrist():
        return norm(np.linspace(*ends(blade), 10)[1] - rig.matrix_world @ rig.pose.bones["Hand.R"].head)

    rig, blade = swordsman(attached_by)
    before, held_at = ends(blade), from_the_wrist()
    api.apply("child", rig, age=7)
    assert length_of(blade) == pytest.approx(0.9, abs=0.003) and from_the_wrist() == pytest.approx(
        0.7 * held_at, abs=0.01
    )
    for change in ({"age": 4}, {"proportions": 0}):
        api.adjust(0, rig, **change)
        assert length_of(blade) == pytest.approx(0.9, abs=0.003)
    api.apply_preset("Sad", rig)
    assert length_of(blade) == pytest.approx(0.9, abs=0.003)
    api.adjust(0, rig, world="scale")
    assert length_of(blade) < 0.6
    api.adjust(0, rig, world="auto")
    api.restore(rig)
    assert ends(blade) == pytest.approx(before, abs=1e-5)
    assert (blade.delta_scale[:], blade.delta_location[:], list(blade.keys())) == ((1, 1, 1), (0, 0, 0), [])


def test_a_duplicate_gets_its_own_constrained_sword():
    rig, blade = swordsman("constraint")
    copy = api.apply("child", rig, output="duplicate").rig
    (name,) = api.inspect(copy)["holds"]
    assert name != blade.name and length_of(bpy.data.objects[name]) == pytest.approx(0.9, abs=0.003)
    assert norm(ends(bpy.data.objects[name])[0] - copy.matrix_world @ copy.pose.bones["Hand.R"].head) < 0.15


def test_what_cannot_go_along_is_named():
    rig, blade = swordsman()
    assert "other hand: Sword" in " ".join(api.apply("mirror", rig).notes)
    blade.parent = None
    constraint = blade.constraints.new("COPY_TRANSFORMS")
    constraint.target, constraint.subtarget = rig, "Hand.R"
    assert "'Sword' does not keep its size" in " ".join(api.apply("child", rig).notes)


def test_scale_takes_the_sword_along():
    rig, blade = swordsman()
    api.apply("scale", rig, factor=0.5)
    assert length_of(blade) == pytest.approx(0.45, abs=1e-4)


@pytest.mark.parametrize("attached_by", ["parent", "weights"])
def test_in_a_file_too_the_sword_keeps_its_size_and_stays_out_of_the_head(tmp_path, attached_by):
    def imported(path):
        bpy.ops.wm.read_homefile(use_empty=True)
        rig, obj = api.import_motion(path).rig, bpy.data.objects["Sword"]
        scenes.go_to(10)
        points = np.array(
            [
                obj.matrix_world @ vertex.co
                for vertex in obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
            ]
        )
        tips = points[np.argsort(points[:, 2])].reshape(2, -1, 3).mean(axis=1)
        head = rig.matrix_world @ rig.pose.bones["Head"].matrix.translation
        return rig, norm(np.subtract(*tips)), norm(np.linspace(*tips, 60) - head).min()

    rig, _ = swordsman(attached_by)
    api.export_motion(source := tmp_path / "hero.glb", rig)
    stoop = "posture head_pitch=80"
    held, loose = (
        terminal.apply(source, tmp_path / f"{n}.glb", "--step", stoop, "--hold", n) for n in ("Sword", "none")
    )
    assert imported(held)[2] > imported(loose)[2] + 0.04
    assert "Sword" in terminal.printed("apply", source, "-o", tmp_path / "no.glb", "--hold", "Axe", status=2)
    assert imported(terminal.apply(source, tmp_path / "child.glb", "--step", "child"))[1] == pytest.approx(
        0.9, abs=0.005
    )
    rig = imported(source)[0]
    api.apply("child", rig)
    api.export_motion(tmp_path / "into.glb", rig, into_original=True)
    assert imported(tmp_path / "into.glb")[1] == pytest.approx(0.9, abs=0.005)


def test_show_contacts_has_a_row_for_the_grip_and_later_steps_go_by_it():
    rig = scenes.rig_for(handling.rifle())
    select(rig)
    ops.mark_contacts()
    assert scenes.curve(rig, '["contact_grip"]').evaluate(30) == 1
    apart = np.diff(scenes.throughout(rig, names=["Hand.L", "Hand.R"]), axis=1)
    api.apply("mark_contacts", rig, part="grip", state="lifted", start=1.6)
    api.apply("posture", rig, arm_spread=25, elbow_bend=-20)
    opened = np.abs(norm(np.diff(scenes.throughout(rig, names=["Hand.L", "Hand.R"]), axis=1)) - norm(apart))
    assert opened[:8].max() < 0.01 and opened[16:18].min() > 0.05
