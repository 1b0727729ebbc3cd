"""The user's corrections to what was recognised, kept on the rig."""

import json

from bpy.types import Object

from ...core.anatomy.recognition import Corrections
from ..data import current, stored


def load(rig: Object) -> Corrections:
    data = stored.get(rig, "corrections", {})
    roles = json.loads(data.get("roles", "{}"))
    # A bone that has been renamed or deleted since goes back to being recognised.
    roles = {role: bone for role, bone in roles.items() if bone in current.bones(rig)}
    return Corrections(roles, floor=data.get("floor"), rate=data.get("rate"), hold=json.loads(data.get("hold", "[]")))


def save(rig: Object, corrections: Corrections, unit: float | None) -> None:
    """A corrected height is kept as the unit that it implies, so that it stays true when the rig is scaled."""
    values = {
        "roles": json.dumps(dict(corrections.roles)) if corrections.roles else None,
        "floor": corrections.floor,
        "rate": corrections.rate,
        "hold": json.dumps(list(corrections.hold)) if corrections.hold else None,
        "unit": unit,
    }
    stored.put(rig, "corrections", {name: value for name, value in values.items() if value is not None})
    resized = stored.get(rig, "resized")
    if unit and resized:
        stored.put(rig, "resized", resized | {"unit": unit})


def corrected_unit(rig: Object) -> float | None:
    unit: float | None = stored.get(rig, "corrections", {}).get("unit")
    return unit


def known_unit(rig: Object) -> float | None:
    """Metres in a Blender unit, if it must not be inferred: a scaled rig's height no longer tells it."""
    unit: float | None = stored.get(rig, "resized", {}).get("unit")
    return unit or corrected_unit(rig)
