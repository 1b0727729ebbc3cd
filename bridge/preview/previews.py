"""Previews and Compare: ordinary objects in a collection of their own."""

import bpy
from bpy.types import Collection, Object

from ...core.errors import MotionError
from ..convert import reading
from ..data import current, stored
from ..edit import copies, restoring
from ..history import bone_stretch, records
from ..rig import characters
from . import figures, forces
from .shown import forces_of, look_of, original_beside, trails_of


def _collection() -> Collection:
    scene = current.scene()
    if found := next((child for child in scene.collection.children if stored.get(child, "previews")), None):
        return found
    collection = bpy.data.collections.new("Motion Style Previews")
    stored.put(collection, "previews", True)
    scene.collection.children.link(collection)
    return collection


def _tidy() -> None:
    bpy.data.batch_remove(
        [c for c in bpy.data.collections if stored.get(c, "previews") and not (c.objects or c.children)]
    )


def _cover_skin(rig: Object, covered: bool) -> None:
    """Hide the character's own meshes while a figure stands in them, and show only those again."""
    for skin in characters.skins(rig):
        if covered and not (skin.hide_viewport or skin.library):
            stored.put(skin, "covered", {"hide_render": skin.hide_render})
            skin.hide_viewport = skin.hide_render = True
        elif not covered and (was := stored.get(skin, "covered")):
            skin.hide_viewport, skin.hide_render = False, bool(was["hide_render"])
            stored.put(skin, "covered", None)


def show(rig: Object, look: str) -> None:
    """Show the character, and its original if Compare is on, as a manikin, as points or as itself ("none")."""
    for character in filter(None, (rig, original_beside(rig))):
        old = [obj for obj in character.children if characters.is_preview(obj)]
        if look != "none":
            take = reading.read(character)
            take.motion.skeleton.humanoid("A preview")
            figures.build(take, look, _collection())
        copies.delete(old)
        _cover_skin(character, look != "none")
    _tidy()


def show_trails(rig: Object, on: bool) -> None:
    """Draw the trails of the character and of its original afresh, or take them away."""
    old = trails_of(rig)
    for character in filter(None, (rig, original_beside(rig))) if on else ():
        stored.put(figures.build_trails(reading.read(character), _collection()), "trails_of", rig)
    copies.delete(old)
    _tidy()


def show_forces(rig: Object, on: bool) -> None:
    old = forces_of(rig)
    for obj in forces.build(reading.read(rig), _collection) if on else ():
        stored.put(obj, "forces_of", rig)
    copies.delete(old)
    _tidy()


def update(rig: Object) -> None:
    """Draw again what was drawn from the action or the build."""
    shown = [
        obj for each in filter(None, (rig, original_beside(rig))) for obj in each.children if characters.is_preview(obj)
    ]
    if any(stored.get(obj, "preview").get("head", 1) != bone_stretch.build_of(obj.parent or rig).head for obj in shown):
        show(rig, stored.get(shown[0], "preview")["look"])
    if trails_of(rig):
        show_trails(rig, True)
    if forces_of(rig):
        show_forces(rig, True)


def compare(rig: Object, on: bool) -> Object | None:
    """Stand the original beside the result, or take it away."""
    if on and not records.record_of(characters.require_track(rig)).recipe:
        raise MotionError("No step has been applied to this action, so there is nothing to compare. Apply one first.")
    if old := original_beside(rig):
        copies.delete(characters.parts(old))
        _tidy()
    if not on:
        return None
    if not characters.skins(rig) and look_of(rig) == "none" and reading.read(rig, evaluate=False).motion.skeleton.roles:
        show(rig, "manikin")
    copy = copies.duplicate(rig, _collection())
    track = characters.require_track(copy)
    restoring.restore_copy(copy)
    copy.name = f"{rig.name[:50]} (before)"
    track.action.name = f"{characters.require_track(rig).action.name[:50]} (before)"
    stored.put(copy, "original_of", rig)
    return copy
