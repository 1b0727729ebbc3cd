"""Previews and Compare: ordinary objects in a collection of their own."""

import bpy
from bpy.types import Collection, Object

from ...core.errors import MotionError
from ..convert import reading
from ..data import current, stored
from ..edit import copies, restoring
from ..history import bone_stretch, records
from ..rig import characters, flattening
from . import figures, forces
from .shown import forces_of, look_of, original_beside, trails_of

_NAME_LETTERS = 50  # leaves room for " (before)" within Blender's 63


def _collection() -> Collection:
    scene = current.scene()
    for child in scene.collection.children:
        if stored.get(child, "previews"):
            return child
    collection = bpy.data.collections.new("Motion Style Previews")
    stored.put(collection, "previews", True)
    scene.collection.children.link(collection)
    return collection


def _delete(objects: list[Object]) -> None:
    """Delete the objects, and any collection of previews that is empty then."""
    copies.delete(objects)
    _delete_empty_collections()


def _delete_empty_collections() -> None:
    ours = [collection for collection in bpy.data.collections if stored.get(collection, "previews")]
    bpy.data.batch_remove([collection for collection in ours if not (collection.objects or collection.children)])


def _with_original(rig: Object) -> list[Object]:
    """The character, and its original if Compare is on."""
    original = original_beside(rig)
    return [rig, original] if original else [rig]


def _figures_of(rig: Object) -> list[Object]:
    return [obj for obj in rig.children if characters.is_preview(obj)]


def _hide_skins(rig: Object) -> None:
    """Hide the character's own meshes while a figure stands in them."""
    for skin in characters.skins(rig):
        if not (skin.hide_viewport or skin.library):
            stored.put(skin, "covered", {"hide_render": skin.hide_render})
            skin.hide_viewport = True
            skin.hide_render = True


def _reveal_skins(rig: Object) -> None:
    """Show only those again that a figure hid."""
    for skin in characters.skins(rig):
        if before := stored.get(skin, "covered"):
            skin.hide_viewport = False
            skin.hide_render = bool(before["hide_render"])
            stored.put(skin, "covered", None)


def show(rig: Object, look: str) -> None:
    """Show the character, and its original if Compare is on, as a manikin, as points or as itself ("none")."""
    for character in _with_original(rig):
        old = _figures_of(character)
        if look == "none":
            copies.delete(old)
            _reveal_skins(character)
        else:
            take = reading.read(character)
            if look == "manikin":
                take.motion.skeleton.humanoid("A manikin")
            figures.build(take, look, _collection())
            copies.delete(old)
            _hide_skins(character)
    _delete_empty_collections()


def show_trails(rig: Object, on: bool) -> None:
    """Draw the trails of the character and of its original afresh, or take them away."""
    old = trails_of(rig)
    if on:
        for character in _with_original(rig):
            trails = figures.build_trails(reading.read(character), _collection())
            stored.put(trails, "trails_of", rig)
    _delete(old)


def show_forces(rig: Object, on: bool) -> None:
    old = forces_of(rig)
    if on:
        for obj in forces.build(reading.read(rig), _collection):
            stored.put(obj, "forces_of", rig)
    _delete(old)


def _fits_build(figure: Object, rig: Object) -> bool:
    drawn_head: float = stored.get(figure, "preview").get("head", 1)
    return drawn_head == bone_stretch.build_of(figure.parent or rig).head


def update(rig: Object) -> None:
    """Draw again what was drawn from the action or the build."""
    shown = [figure for character in _with_original(rig) for figure in _figures_of(character)]
    fit = all(_fits_build(figure, rig) for figure in shown)
    if fit and not (trails_of(rig) or forces_of(rig)):
        return
    with flattening.mix_as_action(rig):
        if not fit:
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
        _delete(characters.parts(old))
    if not on:
        return None
    only_bones = not characters.skins(rig) and look_of(rig) == "none"
    if only_bones and reading.read(rig, evaluate=False).motion.skeleton.roles:
        show(rig, "manikin")
    copy = copies.duplicate(rig, _collection())
    track = characters.require_track(copy)
    restoring.restore_copy(copy)
    copy.name = f"{rig.name[:_NAME_LETTERS]} (before)"
    track.action.name = f"{characters.require_track(rig).action.name[:_NAME_LETTERS]} (before)"
    stored.put(copy, "original_of", rig)
    return copy
