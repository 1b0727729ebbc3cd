"""The copies that staging steps keep of what they have read. Those go along when the character is placed elsewhere."""

import json
from dataclasses import replace
from functools import lru_cache

import bpy
import numpy as np
from bpy.types import Collection, Object

from ...core.errors import MotionError, suggestion
from ...core.formats import files, scenery_files
from ...core.maths.vectors import Array
from ...core.recipes.provenance import Input
from ...core.recipes.step import Step
from ...core.world import scenery
from ...core.world.scenery import Scenery, Thing
from ..convert.reading import Take
from ..data import current
from ..rig import characters, nla
from . import inputs, references, scenery_reading, scenery_sources, sources, stands

_SAME_STAND = 5e-5
_SETS_KEPT = 3
_last_sets: dict[str, Input] = {}  # by `set_digest`, since reading and packing a large one takes seconds


def _from_file(name: str, kind: str, bone: str, take: Take) -> tuple[Thing, bool]:
    """In Blender units, and whether it has a facing."""
    place, part = files.split_reference(name)
    path = references.path_of(place)
    if files.kind(path) not in (*files.READABLE, *scenery_files.KINDS):
        known = [*current.scene().objects.keys(), *(bpy.data.collections.keys() if kind == "set" else ())]
        raise MotionError(f"There is no object or file '{name}'. {suggestion(name, known)}")
    if files.kind(path) == ".blend":
        return scenery_reading.from_blend(path, part, kind, bone, take.fps), True
    found, per_metre = scenery_files.read(f"{path}#{part}" if part else str(path), kind), 1 / take.motion.setup.unit
    return scenery.transformed(found.thing, np.diag([per_metre] * 3 + [1])), found.has_facing


def _from_scene(block: Object | Collection, kind: str, bone: str, take: Take) -> tuple[Input, float]:
    """Its copy, and the frame at which that begins."""
    first = float(take.frames[0])
    if isinstance(block, Object) and characters.rig_of(block) == take.rig:
        raise MotionError(f"'{block.name}' belongs to this character itself. Choose something else, or name a bone.")
    key = scenery_reading.set_digest(block) if kind == "set" else ""
    if key in _last_sets:
        return _last_sets[key], first
    thing, begins = scenery_reading.thing_of(block, kind, bone, first, take.fps)
    item = inputs.of_data("", scenery.packed(thing), "")
    if key:
        _last_sets[key] = item
        if len(_last_sets) > _SETS_KEPT:
            del _last_sets[next(iter(_last_sets))]
    return item, begins


def _read(name: str, kind: str, bone: str, take: Take, block: Object | Collection | None) -> Input:
    rig, frame_bone = take.rig, stands.top_bone(take.rig)
    if block := block or scenery_reading.in_scene(name, kind):
        item, begins = _from_scene(block, kind, bone, take)
        source = scenery_sources.of_scenery(block, kind, rig, frame_bone) | {"start": begins - take.frames[0]}
    else:
        thing, has_facing = _from_file(name, kind, bone, take)
        item = inputs.of_data("", scenery.packed(thing), "")
        source = json.loads(sources.of_file(name)) | {"has_facing": has_facing}
    stand = stands.of_rig(rig, nla.track_in_hand(rig), frame_bone)
    source |= {"kind": kind, "stand": stand.tolist(), "fps": take.fps}
    return replace(item, name=name, source=json.dumps(source), bone=bone, frame_bone=frame_bone)


@lru_cache(maxsize=16)
def _unpacked(copy: Input, moved_by: tuple[float, ...]) -> Thing:
    return scenery.transformed(scenery.unpacked(inputs.data_of(copy)), np.reshape(moved_by, (4, 4)))


def _scenery_of(item: Input, rig: Object) -> Scenery:
    then = json.loads(item.source)
    has_stand = stands.has_bone(rig, item.frame_bone)
    stand = stands.of_rig(rig, nla.track_in_hand(rig), item.frame_bone) if has_stand else np.array(then["stand"])
    moved_by: Array = stand @ np.linalg.pinv(then["stand"])
    moved_by = np.eye(4) if np.allclose(moved_by, np.eye(4), atol=_SAME_STAND) else moved_by
    thing = _unpacked(Input("", item.digest, "", data=item.data), tuple(moved_by.ravel()))
    fps = then["fps"]
    return Scenery(thing, 1.0, 1 / fps, then.get("start", 0) / fps, then.get("has_facing", True))


def to_be_read_again(step: Step, rig: Object) -> Step:
    """What is gone keeps its copy. The others keep only what tells their source, which may have been renamed."""
    items = step.provenance.inputs
    return step.with_provenance(
        inputs=tuple(replace(own, digest="") if scenery_sources.is_there(own, rig) else own for own in items)
    )


def with_scenery(step: Step, take: Take) -> Step:
    """The step with a copy of all that it names, ready to run. Those that it lacks are read now."""
    if step.skipped or not step.effect.stages:
        return step
    known = {(own.name, json.loads(own.source)["kind"], own.bone): own for own in step.provenance.inputs}
    bone, used = getattr(step.settings, "bone", None) or "", []

    def read(name: str, kind: str) -> Scenery:
        item = known.get((name, kind, bone))
        if item is None or not item.digest:
            item = _read(name, kind, bone, take, scenery_sources.block_now(item) if item else None)
        used.append(item)
        return _scenery_of(item, take.rig)

    return step.with_scenery(read).with_provenance(inputs=tuple(used))
