"""A child's own copies of its armature and meshes, and what becomes of them when it is an adult again."""

from typing import Any

import bpy
from bpy.types import Object

from ..data import data_comparison, drivers, stored
from ..data.tracks import Track, assign, track_of
from ..rig import characters

_SUFFIX = " (child)"


def objects_of(rig: Object) -> list[Object]:
    return [rig, *characters.skins(rig)]


def are_linked(rig: Object) -> bool:
    return any(obj.library or obj.override_library for obj in objects_of(rig))


def original_of(data: Any) -> Any:
    """What a child's data was copied from, or None."""
    return stored.get(data, "reshaped", {}).get("from")


def copy_of(data: Any) -> Any:
    copy = data.copy()
    copy.use_fake_user = False
    # Copying shape keys copies their action too, and the history knows only the first.
    animation = getattr(getattr(copy, "shape_keys", None), "animation_data", None)
    if animation and animation.action != (played := data.shape_keys.animation_data).action:
        spare = animation.action
        assign(animation, track_of(played) or Track(played.action))
        bpy.data.actions.remove(spare)
    return copy


def single_user(obj: Object) -> Any:
    """The object's data, copied first if a change to it would show elsewhere."""
    data: Any = obj.data
    if data.library or data.users - data.use_fake_user > 1:
        obj.data = copy_of(data)
    return obj.data


def make_childs_copy(obj: Object) -> None:
    original: Any = obj.data
    copy = obj.data = copy_of(original)
    copy.name = f"{original.name[:50]}{_SUFFIX}"
    stored.put(copy, "reshaped", {"from": original})
    if not any(other.data == original for other in bpy.data.objects):
        drivers.redirect(original, copy)


def _shape_keys(data: Any) -> list[Any]:
    return list(data.shape_keys.key_blocks) if getattr(data, "shape_keys", None) else []


def _same_groups(obj: Object, original: Any) -> bool:
    """A mesh holds its vertex groups' names, but only an object shows them."""
    holder = bpy.data.objects.new("Original", original)
    try:
        ours, theirs = ([(group.name, group.lock_weight) for group in each.vertex_groups] for each in (obj, holder))
    finally:
        bpy.data.objects.remove(holder)
    return ours == theirs


def _is_untouched(obj: Object, original: Any) -> bool:
    if any(modifier.type == "MULTIRES" for modifier in obj.modifiers):  # no script can see what was sculpted there
        return False
    copy: Any = obj.data
    if copy.asset_data or copy.use_fake_user:
        return False
    if not original.users:
        for ours, theirs in zip(_shape_keys(copy), _shape_keys(original), strict=False):
            theirs.value = ours.value  # an action has set it on the copy alone
    return data_comparison.same(copy, original) and (obj.type != "MESH" or _same_groups(obj, original))


def settle(rig: Object) -> None:
    """For a character that has its first build again. A copy gives way to its original only if it is the same."""
    for obj in objects_of(rig):
        shown: Any = obj.data
        if (original := original_of(shown)) is None:
            continue
        renamed = _SUFFIX not in shown.name
        name = shown.name if renamed else original.name
        copy = single_user(obj)
        stored.put(copy, "reshaped", None)
        if not renamed and _is_untouched(obj, original):
            obj.data = original
            drivers.redirect(copy, original)
            bpy.data.batch_remove([copy])
            continue
        if original.users == original.use_fake_user and not (original.library or original.asset_data):
            # The copy is the original with the artist's work on it, and takes its place.
            copy.use_fake_user |= original.use_fake_user
            drivers.redirect(original, copy)
            bpy.data.batch_remove([original])
        copy.name = name
