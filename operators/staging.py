"""The staging steps. Select a curve, a mark, a set or another character, then the character, and click."""

from typing import Any

from bpy.types import Object

from ..bridge.data import current
from ..bridge.rig import characters
from .effects import EffectOperator

_TURNED = 1e-3  # radians


def _selected_things() -> list[Object]:
    """Those that belong to no character."""
    rig = characters.require_rig()
    selected = (obj for obj in current.view_layer().objects.selected if characters.rig_of(obj) is None)
    return sorted((obj for obj in selected if rig not in obj.children_recursive), key=lambda obj: obj.name)


def _other_characters() -> list[Object]:
    rigs = {characters.rig_of(obj) for obj in current.view_layer().objects.selected} - {characters.require_rig()}
    return sorted(filter(None, rigs), key=lambda rig: rig.name)


def _first(objects: list[Object]) -> str | None:
    return objects[0].name if objects else None


class MOTION_STYLE_OT_follow(EffectOperator):
    bl_idname = "motion_style.follow"

    def _offered(self) -> dict[str, Any]:
        curves = [obj for obj in _selected_things() if obj.type == "CURVE"]
        marks = sorted((obj for obj in _selected_things() if obj not in curves), key=lambda obj: obj.type != "EMPTY")
        if not (curves or marks):
            return {"beside": _first(_other_characters())}
        # A mark that has been turned is meant to be faced.
        is_turned = bool(marks) and abs(marks[0].matrix_world.to_euler().z) > _TURNED
        return {"path": _first(curves), "to": _first(marks), "facing": is_turned}


class MOTION_STYLE_OT_adapt(EffectOperator):
    bl_idname = "motion_style.adapt"

    def _offered(self) -> dict[str, Any]:
        things = [obj for obj in _selected_things() if obj.type not in ("CURVE", "CAMERA", "LIGHT")]
        return {"to": [obj.name for obj in things if obj.type != "EMPTY" or obj.children or obj.is_instancer]}


class MOTION_STYLE_OT_look_at(EffectOperator):
    bl_idname = "motion_style.look_at"

    def _offered(self) -> dict[str, Any]:
        return {"target": _first(_selected_things() or _other_characters())}


class MOTION_STYLE_OT_hold_hands(EffectOperator):
    bl_idname = "motion_style.hold_hands"

    def _offered(self) -> dict[str, Any]:
        return {"partner": _first(_other_characters())}


CLASSES = (MOTION_STYLE_OT_follow, MOTION_STYLE_OT_adapt, MOTION_STYLE_OT_look_at, MOTION_STYLE_OT_hold_hands)
