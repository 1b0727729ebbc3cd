"""A second character beside the first, with actions of its own."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Collection, Object

from ...core.display import camera
from ..convert import reading
from ..data import current, stored
from ..data.tracks import Track, assign, play, track_of
from ..data.transaction import Transaction
from ..history import body_copies, records
from ..rig import characters, placement
from ..rig.binding import parent_frame


def _retarget(obj: Object, twins: dict[Object, Object]) -> None:
    """Point the copy's parent, modifiers and constraints at the other copies."""
    if obj.parent in twins:
        kept = obj.matrix_parent_inverse.copy()
        obj.parent = twins[obj.parent]
        obj.matrix_parent_inverse = kept
    bones = current.pose_bones(obj) if obj.pose else []
    links: list[Any] = [*obj.modifiers, *obj.constraints, *(c for bone in bones for c in bone.constraints)]
    for link in links + [target for owner in links for target in getattr(owner, "targets", ())]:
        for name in ("object", "target", "pole_target"):
            if isinstance(pointed := getattr(link, name, None), Object) and pointed in twins:
                setattr(link, name, twins[pointed])


def _own_actions(rig: Object, twins: dict[Object, Object], keep_nla: bool) -> None:
    actions: dict[Action, Action] = {}

    def own(track: Track) -> Track:
        if track.action not in actions:
            actions[track.action] = track.action.copy()
            actions[track.action].use_fake_user = False
        return Track(actions[track.action], track.handle)

    for block in (block for twin in twins.values() for block in characters.animatable(twin) if block.animation_data):
        if track := track_of(block.animation_data):
            play(block, own(track))
        for nla in list(block.animation_data.nla_tracks):
            if not keep_nla:
                block.animation_data.nla_tracks.remove(nla)
                continue
            for strip in nla.strips:
                if track := track_of(strip):
                    assign(strip, own(track))
    records.redirect(track_of(twins[rig].animation_data), actions)


def duplicate(rig: Object, collection: Collection | None = None) -> Object:
    """A copy beside the character. One that goes into a collection of previews plays only the active action."""
    step = camera.beside(reading.read(rig, evaluate=False).motion)
    held = [] if collection else placement.with_constrained(rig)
    twins = {obj: obj.copy() for obj in dict.fromkeys([*characters.parts(rig), *held])}
    for obj, twin in twins.items():
        if obj.data and len(characters.animatable(obj)) > 1:
            twin.data = body_copies.copy_of(obj.data)  # shape keys and their action live on the mesh
        local = [home for home in obj.users_collection if not (home.library or home.override_library)]
        for home in [collection] if collection else local or [current.scene().collection]:
            home.objects.link(twin)
        _retarget(twin, twins)
        if twin.parent not in twins.values() and obj not in held:
            twin.delta_location = np.array(twin.delta_location) + np.linalg.pinv(parent_frame(obj)[:3, :3]) @ step
        for entry in ("resized", "corrections", "covered"):  # an override's are not on the object
            stored.put(twin, entry, stored.get(obj, entry))
    _own_actions(rig, twins, keep_nla=collection is None)
    current.view_layer().update()
    for obj, twin in twins.items():
        if obj.name in current.view_layer().objects and twin.name in current.view_layer().objects:
            twin.select_set(False)
            twin.hide_set(obj.hide_get())
    return twins[rig]


def delete(objects: list[Object]) -> None:
    """Remove these objects, and the data, actions and materials that only they used."""
    data = {obj.data for obj in objects if obj.data}
    blocks = [block for obj in objects for block in characters.animatable(obj)]
    animations = [block.animation_data for block in blocks if block.animation_data]
    users = [*animations, *(strip for animation in animations for nla in animation.nla_tracks for strip in nla.strips)]
    actions = {user.action for user in users if user.action}
    materials = {material for item in data for material in getattr(item, "materials", ()) if material}
    bpy.data.batch_remove(objects)
    bpy.data.batch_remove([item for item in data if not item.users])
    bpy.data.batch_remove([item for item in materials if not item.users])
    spare = {record["original"] for action in actions for record in stored.get(action, "history", {}).values()}
    with Transaction() as transaction:
        transaction.discard_if_unused(*actions, *spare)


def tentative(rig: Object, transaction: Transaction) -> Object:
    """A duplicate that is removed again if the transaction fails."""
    copy = duplicate(rig)
    transaction.on_failure(lambda: delete([*characters.parts(copy), *placement.with_constrained(copy)]))
    return copy
