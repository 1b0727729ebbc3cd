"""References in the scene and in files, retargeting, and trails."""

import bpy
import numpy as np
import pytest

from motion_style import api, cli
from motion_style.bridge.convert import reading
from motion_style.core.clip.kinematics import positions
from motion_style.core.recipes.step import caption
from motion_style.operators import references

from support import clips, scenes, styles
from support.scenes import ops

WALK = clips.clip().take(slice(4, 70))
SAD = clips.run(clips.styled(WALK, Spine=[20, 0, 0]), "retime speed=0.8")


def lean(rig):
    return styles.lean(reading.read(rig).motion)


@pytest.mark.parametrize(
    "build", ["centimetres, turned", "mixed rotation modes", "travel on the object", "travel on a root"]
)
def test_a_blend_shows_what_the_core_computed(build):
    scenes.rig_for(SAD, name="Sad")
    rig = scenes.rekey(scenes.rig_for(WALK), scenes.BUILDS[build])
    before = scenes.snapshot(rig)
    ops.blend(clips="Sad", weights="0.7", keep_feet=False)
    expected = clips.edit(WALK, "blend clips=b weights=0.7 keep_feet=no", b=SAD).motion
    assert np.abs(scenes.throughout(rig, len(expected), WALK.skeleton.names) - positions(expected)).max() < 0.002
    ops.restore()
    scenes.go_to(1)
    assert scenes.snapshot(rig) == before


@pytest.mark.parametrize("name", ["Sad", "SadAction", "Sad#SadAction", "sad, really.bvh", "sad.glb#SadAction"])
def test_ways_to_name_a_reference(tmp_path, name):
    api.export_motion(tmp_path / "sad.glb", scenes.rig_for(SAD, name="Sad"))
    clips.bvh(tmp_path / "sad, really.bvh", SAD)
    rig = scenes.rig_for(WALK)
    bpy.ops.object.mode_set(mode="POSE")
    objects = len(bpy.data.objects)
    api.apply("blend", clips=[str(tmp_path / name) if "." in name else name], weights=[1])
    assert lean(rig) == pytest.approx(styles.lean(SAD), abs=0.2)
    assert (len(bpy.data.objects), bpy.context.object, rig.mode) == (objects, rig, "POSE")


@pytest.mark.parametrize(
    "effect",
    [
        "align_time",
        "blend",
        "transfer_style",
        "synthesize",
        "scale_bands",
        "swap_bands",
        "swap_joints",
        "swap_channels",
        "swap_components",
    ],
)
def test_one_click_with_the_panels_list(tmp_path, effect):
    clips.bvh(tmp_path / "sad.bvh", SAD)
    rig = scenes.rig_for(WALK)
    before = scenes.heads(rig, range(1, 60, 5))
    ops.reference_from_files(directory=str(tmp_path), files=[{"name": "sad.bvh"}])
    getattr(ops, effect)()
    assert np.abs(scenes.heads(rig, range(1, 60, 5)) - before).max() > 0.01


def test_sliders_and_missing_references():
    scenes.rig_for(SAD, name="Sad")
    rig = scenes.rig_for(WALK)
    with pytest.raises(RuntimeError, match="needs another clip"):
        ops.blend()
    with pytest.raises(RuntimeError, match="Did you mean 'Sad'"):
        ops.blend(clips="Sadd")
    with pytest.raises(RuntimeError, match="2 weights for 1 clip"):
        ops.blend(clips="Sad", weights="0.5, 0.5")
    ops.blend(clips="Sad", weights_sliders=[-0.5] + [0] * 15)
    assert api.steps(rig)["steps"][0]["weights"] == (-0.5,)


def test_the_selected_reference_is_used_although_one_above_it_was_deleted():
    listed = references.listed()
    for name in ("Gone", "Chosen", "Other"):
        listed.clips.add().rig = scenes.rig_for(SAD, name=name)
    listed.active = 1
    bpy.data.objects.remove(bpy.data.objects["Gone"])
    assert references.from_list()["to"] == "Chosen"


def test_a_references_caption_drops_a_files_ending_and_no_actions_number():
    assert [caption(name) for name in ("Rig#Walk.001", "takes/Walk.BVH")] == ["Walk.001", "Walk"]


def test_retarget_gives_the_character_a_new_action():
    character = scenes.sample("wave")
    character.scale = [0.5] * 3
    bpy.context.view_layer.objects.active = scenes.rig_for(SAD)
    with pytest.raises(api.MotionError):
        api.apply_recipe(
            {"version": 1, "steps": [{"effect": "retarget", "character": "Sample"}, {"effect": "trim", "start": 99}]}
        )
    assert (character.animation_data.action.name, len(bpy.data.actions)) == ("Wave", 6)
    ops.retarget(character="Sample", keep_feet=False)
    assert (bpy.context.object, character.animation_data.action.name) == (character, "RigAction on Sample")
    assert np.abs(scenes.throughout(character, len(SAD), SAD.skeleton.names) - positions(SAD) / 2).max() < 0.005


def test_the_command_line_retargets_with_the_characters_mesh(tmp_path):
    api.export_motion(tmp_path / "hero.glb", scenes.sample("wave"))
    sad = clips.bvh(tmp_path / "sad.bvh", SAD)
    assert (
        cli.main(
            [
                "apply",
                str(sad),
                "-o",
                str(tmp_path / "out.glb"),
                "--step",
                f"retarget character={tmp_path / 'hero.glb'}",
            ]
        )
        == 0
    )
    bpy.ops.wm.read_homefile(use_empty=True)
    rig = api.import_motion(tmp_path / "out.glb").rig
    assert (len(scenes.skin_points(rig)) > 1000, lean(rig)) == (True, pytest.approx(styles.lean(SAD), abs=0.5))


def test_trails_follow_the_result_and_show_speed():
    rig = scenes.rig_for(WALK)
    ops.trails()

    def warmth():
        return np.mean([face.material_index for face in bpy.data.objects[-1].data.polygons])

    slow = warmth()
    ops.retime(speed=2)
    assert warmth() > 1.5 * slow
    ops.compare()
    assert sum("Trails" in obj.name for obj in bpy.data.objects) == 2
    ops.compare(show=False)
    ops.trails(show=False)
    ops.preview(look="NONE")
    assert list(bpy.data.objects) == [rig]


def crowd(count):
    """Copies of one character that all play the same action, and are selected."""
    first = scenes.rig_for(WALK, name="Extra")
    rigs = [first, *(first.copy() for _ in range(count - 1))]
    for rig in rigs[1:]:
        bpy.context.scene.collection.objects.link(rig)
    for rig in rigs:
        rig.select_set(True)
    return rigs


def test_vary_gives_each_selected_character_an_action_and_a_seed_of_its_own():
    *rigs, bystander = crowd(4)
    bystander.select_set(False)
    shared = bystander.animation_data.action
    before = lean(bystander)
    ops.vary(seed=5)
    assert [api.steps(rig)["steps"][0]["seed"] for rig in rigs] == [5, 6, 7]
    assert len({shared, *(rig.animation_data.action for rig in rigs)}) == 4
    assert len({round(lean(rig), 1) for rig in rigs}) == 3
    assert (bystander.animation_data.action, lean(bystander)) == (shared, before)


def test_a_character_that_cannot_vary_is_named_and_the_others_still_do():
    first, second = crowd(2)
    second.animation_data_clear()
    done, refused = api.vary_each([second, first], amount=2)
    assert (done.rig, api.steps(first)["steps"][0]["amount"]) == (first, 2)
    assert refused.notes[0].startswith(f"'{second.name}' is unchanged.")
