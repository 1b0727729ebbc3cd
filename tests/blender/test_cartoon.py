"""Cartoon and Follow-Through, as Blender evaluates them."""

import bpy
import numpy as np
import pytest

from motion_style import api

from support import acts, clips, handling, loose, made_assets, rigify, scenes
from support.scenes import ops

HAIR = [f"Hair{number}" for number in range(4)]


def sideways(rig, top, end):
    """Metres of a chain's end to the left of its top, on each frame."""
    points = scenes.heads(rig, range(1, 76), [top, end])
    return points[:, 1, 0] - points[:, 0, 0]


def test_hair_is_baked_to_keys_and_restored():
    rig = scenes.rig_for(loose.with_hair(loose.swaying()))
    before = scenes.snapshot(rig)
    ops.follow_through(stiffness=0, damping=0)
    wanted = 0.1 * np.sin(np.radians(loose.pendulum(4, 0.4, np.arange(75) / 30)))[:, :3].sum(axis=1)
    assert sideways(rig, "Hair0", "Hair3") == pytest.approx(wanted, abs=0.01)
    ops.restore()
    assert scenes.snapshot(rig) == before


def add_hair(rig, parent):
    def add(bones):
        above, top = bones[parent], bones[parent].head.copy()
        for number, name in enumerate(HAIR):
            bone = bones.new(name)
            bone.head, bone.tail = (np.add(top, [0, 0.22, 0.1 - 0.1 * own]) for own in (number, number + 1))
            bone.parent, above = above, bone

    scenes.edit_bones(rig, add)


def test_hair_on_rigify_swings_from_the_head_as_it_is_seen():
    rig = rigify.human(loose.swaying().take(slice(0, 76)))
    add_hair(rig, "ORG-spine.006")
    body = scenes.throughout(rig, 5, rigify.SEEN)
    api.apply("follow_through")
    assert np.ptp(sideways(rig, "Hair0", "Hair3")) > 0.04
    assert scenes.throughout(rig, 5, rigify.SEEN) == pytest.approx(body, abs=1e-5)
    keyed = {curve.data_path.split('"')[1] for curve in scenes.track(rig).curves if '"' in curve.data_path}
    assert keyed >= set(HAIR) and not any(name.startswith("ear") for name in keyed)


@pytest.mark.parametrize("fk", [False, True])
def test_a_punch_on_rigify_keeps_its_line(fk):
    rig = rigify.human(handling.punch().take(slice(0, 60)), fk=fk)
    before = scenes.heads(rig, range(1, 61), ["DEF-upper_arm.L", "DEF-hand.L"])
    ops.apply_preset(name="Cartoon")
    after = scenes.heads(rig, range(1, 61), ["DEF-upper_arm.L", "DEF-hand.L"])
    assert handling.degrees_between(*(own[36, 1] - own[36, 0] for own in (before, after))) < 8
    assert after[:, 1, 1].max() > before[:, 1, 1].max() + 0.05 and after[:, 1, 1].min() < before[:, 1, 1].min() - 0.05


def test_an_imported_vrm_keeps_its_spring_bones_for_its_player(tmp_path):
    made, clip = made_assets.Glb(), loose.with_hair(clips.clip("jump"))
    made.actor(clip)
    made.clip("Jump", clip)
    made.document["extensions"] = {"VRM": {"secondaryAnimation": {"boneGroups": [{"bones": [made.named("Hair0")]}]}}}
    rig = api.import_motion(made.save(tmp_path / "hero.vrm")).rig
    before = scenes.throughout(rig, 9, HAIR)
    api.apply("follow_through", rig)
    assert scenes.throughout(rig, 9, HAIR) == pytest.approx(before)
    api.apply("follow_through", rig, chains="all")
    assert np.abs(scenes.throughout(rig, 9, HAIR) - before).max() > 0.01


def test_cartoon_stretches_the_trunk_and_not_the_head():
    rig = scenes.rig_for(acts.sample("jump"))
    ops.apply_preset(name="Cartoon")
    lengths, heads = [], []
    for frame in range(1, 70, 2):
        bpy.context.scene.frame_set(frame)
        bones = rig.pose.bones
        lengths.append((bones["Chest"].head - bones["Spine"].head).length)
        heads.append(np.linalg.svd(np.array(bones["Head"].matrix)[:3, :3], compute_uv=False))
    assert np.ptp(lengths) > 0.15 * lengths[0] and np.abs(np.subtract(heads, 1)).max() < 0.025
