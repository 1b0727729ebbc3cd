"""Following the objects and bones that pins hold on to, when the artist renames them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Object

from ...core.recipes.provenance import Input
from ...core.recipes.step import Step
from ..data import current
from . import stored_pins
from .records import Record

_DIGITS = 4


def _object_sign(obj: Object) -> str:
    """What a rename leaves as it was. An animated object has no one place, so its action stands for that."""
    action = obj.animation_data.action if obj.animation_data else None
    place = action.name if action else np.round(obj.location[:], _DIGITS).tolist()
    return json.dumps([obj.type, place])


def _bone_signs(obj: Object | None) -> dict[str, str]:
    bones = current.bones(obj) if obj and obj.type == "ARMATURE" else ()
    return {bone.name: str(np.round([*bone.head_local, *bone.tail_local], _DIGITS).tolist()) for bone in bones}


def _name_now(name: str, sign: str | None, signs: Mapping[str, str]) -> str:
    """A name that has gone gives way only to the one thing with its sign."""
    alike = [other for other, own in signs.items() if own == sign]
    return alike[0] if name not in signs and len(alike) == 1 else name


def _named_by(step: Step) -> tuple[str, str]:
    return step.settings.on or "", step.settings.bone or ""


def packed(rig: Object, steps: Sequence[Step], pins: str) -> str:
    """Each object and bone that these steps and stored pins name, with the signs to know them by."""
    named = {_named_by(step) for step in steps if step.effect.pins} | stored_pins.anchors_in(pins)
    found = []
    for on, bone in sorted(named - {("", "")}):
        if obj := bpy.data.objects.get(on) if on else rig:
            found.append([on, bone, _object_sign(obj), _bone_signs(obj).get(bone)])
    return json.dumps(found) if found else ""


def followed(rig: Object, record: Record) -> Record:
    """The record with the names that its anchors have now."""
    if not record.anchors:
        return record
    objects = {obj.name: _object_sign(obj) for obj in bpy.data.objects}
    renamed = {}
    for on, bone, object_sign, bone_sign in json.loads(record.anchors):
        new_on = on and _name_now(on, object_sign, objects)
        new_bone = _name_now(bone, bone_sign, _bone_signs(bpy.data.objects.get(new_on) if on else rig))
        if (new_on, new_bone) != (on, bone):
            renamed[on, bone] = new_on, new_bone
    if not renamed:
        return record

    def input_now(own: Input) -> Input:
        on, bone = renamed.get((own.name, own.bone), (own.name, own.bone))
        return replace(own, name=on, bone=bone)

    def step_now(step: Step) -> Step:
        if not step.effect.pins:
            return step
        on, bone = renamed.get(_named_by(step), _named_by(step))
        inputs = tuple(input_now(own) for own in step.provenance.inputs)
        step = replace(step, settings=replace(step.settings, on=on or None, bone=bone or None))
        return step.with_provenance(inputs=inputs)

    steps = [step_now(step) for step in record.steps]
    pins = stored_pins.renamed(record.pins, renamed)
    return replace(record.with_steps(steps), pins=pins, anchors=packed(rig, steps, pins))
