"""Every effect on every kind of rig."""

from functools import partial

import bpy
import numpy as np
import pytest

from motion_style import api
from motion_style.core.effects.catalogue import EFFECTS
from motion_style.core.side_process import SideProcess

from support import acts, clips, rigify, scene_sets, scenes, stages
from support.background import in_the_background
from support.scenes import ops

WALK = clips.with_hips(clips.clip().take(slice(0, 50)), lambda path: path * [1, 1.1, 1])
OTHER = clips.run(clips.styled(clips.clip().take(slice(0, 60)), Spine=[15, 0, 0]), "posture arm_swing=2 tempo=1.2")
STYLE = acts.saved_style(WALK, OTHER).strip("'")

# Settings that change something, and those that must not, where there are any.
SETTINGS = {
    "child": ({}, {"amount": 0}),
    "scale": ({}, {"factor": 1}),
    "retime": ({"speed": 2}, {}),
    "trim": ({"start": 0.5}, {}),
    "lock_feet": ({}, None),
    "pin": ({"start": 0.5, "end": 0.7}, None),
    "mark_contacts": ({}, {"state": "NONE"}),
    "follow": ({"to": "1,-3,0"}, None),
    "adapt": ({"to": "Hill"}, None),
    "look_at": ({"target": "3,-3,1"}, None),
    "hold_hands": ({"partner": str(stages.bvh_file(acts.moved(WALK, np.eye(3)[0], 0.7)))}, None),
    "mirror": ({}, None),
    "stagger": ({"mirror": True}, {}),
    "set_speed": ({"speed": 0.8}, None),
    "root_motion": ({"to": "NONE"}, None),
    "denoise": ({"cutoff": 2}, {"cutoff": 0, "median": 0}),
    "emphasize": ({}, {"strength": 0}),
    "cartoon_timing": ({}, {"holds": 0, "hang_time": 0}),
    "expressivity": ({"spatial": 1}, {}),
    "clone_expressivity": ({"source": "Other"}, {"source": "Other", "amount": 0}),
    "transition": ({"to": "Other", "candidates": 1}, None),
    "overlay": ({"source": "Other"}, {"source": "Other", "amount": 0}),
    "loop": ({}, None),
    "fix_physics": ({"force": 1.2}, {"amount": 0}),
    "simulate": ({"stiffness": 0.3}, None),
    "posture": ({"lean": 10}, {}),
    "apply_style": ({"style": STYLE}, {"style": STYLE, "amount": 0}),
    "elder": ({}, {"amount": 0}),
    "limp": ({}, {"amount": 0}),
    "vary": ({}, {"amount": 0}),
    "align_time": ({"to": "Other"}, None),
    "blend": ({"clips": "Other"}, {"clips": "Other", "weights": "0"}),
    "transfer_style": ({"styled": "Other"}, {"styled": "Other", "amount": 0}),
    "synthesize": ({"clips": "Other", "amounts": "1"}, {"clips": "Other", "amounts": "0"}),
    "scale_bands": ({"gains": "1,2,2,1,1,1"}, {"gains": "1,1,1,1,1,1"}),
    "swap_bands": ({"source": "Other"}, None),
    "swap_joints": ({"source": "Other"}, None),
    "swap_channels": ({"source": "Other"}, None),
    "swap_components": ({"source": "Other"}, None),
}


def creature():
    rig = scenes.rig_for(WALK)
    scenes.edit_bones(
        rig, lambda bones: [bones.remove(bones[f"{name}.R"]) for name in ("Toe", "Foot", "Shin", "Thigh")]
    )
    return rig


def constrained():
    rig = scenes.rig_for(WALK)
    rig.pose.bones["Shin.L"].constraints.new("LIMIT_ROTATION")
    return rig


def mirrored():
    rig = scenes.rig_for(WALK)
    rig.scale.x = -1
    return rig


RIGS = {name: lambda build=build: scenes.rekey(scenes.rig_for(WALK), build) for name, build in scenes.BUILDS.items()}
RIGS |= {"rigify ik": lambda: rigify.human(WALK), "rigify fk": lambda: rigify.human(WALK, fk=True)}
MAY_REFUSE = {"creature": creature, "constrained": constrained, "mirrored": mirrored}


def seen(rig):
    return scenes.heads(rig, [1, 9, 17, 26, 34, 47, 60], rigify.SEEN if "torso" in rig.pose.bones else None)


def test_no_effect_is_left_out():
    # Retarget is how Rigify gets its clip, hand edits and sets have files of their own, and these rigs have no fingers
    # or hair.
    assert set(SETTINGS) | {"retarget", "hand_edits", "match_set", "hands", "follow_through"} == set(EFFECTS)


@pytest.mark.parametrize("kind", RIGS | MAY_REFUSE)
def test_every_effect(kind):
    rig = (RIGS | MAY_REFUSE)[kind]()
    scenes.rig_for(OTHER, name="Other").select_set(False)
    scene_sets.mesh("Hill", *stages.terrain(cells=30))
    bpy.context.view_layer.objects.active, name, worked = rig, rig.name, set()
    plain, before = seen(rig), scenes.snapshot(rig)
    for effect, (changing, neutral) in SETTINGS.items():
        bpy.ops.ed.undo_push()
        try:
            getattr(ops, effect)(**changing)
        except RuntimeError as error:
            assert kind in MAY_REFUSE and "Traceback" not in str(error), (effect, error)
            assert scenes.snapshot(rig) == before, effect
            continue
        if kind in MAY_REFUSE and effect == "stagger" and scenes.snapshot(rig) == before:  # it cannot be mirrored
            continue
        worked.add(effect)
        changed = seen(rig)
        may_stay = effect == "mark_contacts" or (kind, effect) == ("mirrored", "hold_hands")
        assert np.isfinite(changed).all() and (may_stay or np.abs(changed - plain).max() > 1e-3), effect
        bpy.ops.ed.undo_push()
        ops.restore()
        assert scenes.snapshot(rig) == before and np.abs(seen(rig) - plain).max() < 1e-6, effect
        bpy.ops.ed.undo()
        rig = bpy.data.objects[name]
        assert scenes.snapshot(rig) == before, effect

        if neutral is not None:
            getattr(ops, effect)(**neutral)
        with pytest.raises(api.MotionError):
            api.apply_recipe({"version": 1, "steps": [{"effect": effect, **changing}, {"effect": "trim", "start": 99}]})
        assert scenes.snapshot(rig) == before, effect
    assert worked >= {"scale", "retime", "trim", "denoise", "emphasize", "scale_bands"}


def test_every_effect_can_go_on_in_another_process(monkeypatch):
    results, result = [], SideProcess.result
    monkeypatch.setattr(SideProcess, "result", lambda process: results.append(process) or result(process))
    rig, _ = scenes.rig_for(WALK), scenes.rig_for(OTHER, name="Other")
    scene_sets.mesh("Hill", *stages.terrain(cells=30))
    broken_off = 0
    for effect, (changing, _) in SETTINGS.items():
        broken_off += in_the_background(partial(api.apply, effect, rig, **changing))[1]
        assert len(results) == broken_off, effect
        api.restore(rig)
    assert broken_off > 30
