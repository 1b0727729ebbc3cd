"""Which previews of a character are in the scene."""

from bpy.types import Object

from ..data import current, stored
from ..rig import characters


def look_of(rig: Object) -> str:
    return next((stored.get(obj, "preview")["look"] for obj in rig.children if characters.is_preview(obj)), "none")


def trails_of(rig: Object) -> list[Object]:
    return [obj for obj in current.scene().objects if obj.type == "MESH" and stored.get(obj, "trails_of") == rig]


def forces_of(rig: Object) -> list[Object]:
    return [obj for obj in current.scene().objects if obj.type == "EMPTY" and stored.get(obj, "forces_of") == rig]


def original_beside(rig: Object) -> Object | None:
    return next(
        (o for o in current.scene().objects if o.type == "ARMATURE" and stored.get(o, "original_of") == rig), None
    )
