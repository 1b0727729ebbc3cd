"""A clip as bytes, whole and exact, for keeping it with the step that read it."""

import io
import json
from dataclasses import asdict
from typing import Any

import numpy as np

from ..errors import MotionError
from .collision_shape import CollisionShape, FittedShapes, Prop
from .motion import Motion, Scaling, Setup
from .skeleton import Build, Limb, Roles, Skeleton

VERSION = 1
_REST = ("rest_rotations", "rest_translations", "tips")
_SAMPLES = ("rotations", "translations", "scales")
_JOINT_SETS = ("connected", "driven", "virtual", "aligned_scale", "spring_bones")


def with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    """JSON gives lists back for the tuples of a frozen dataclass."""
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}


def fitted_shapes_from(data: dict[str, Any] | None) -> FittedShapes | None:
    if not data:
        return None
    shapes = tuple(CollisionShape(**with_tuples(shape)) for shape in data["shapes"])
    return FittedShapes(shapes, tuple(Prop(**with_tuples(prop)) for prop in data.get("props", ())))


def _roles_from(data: dict[str, Any] | None) -> Roles | None:
    if not data:
        return None
    legs, arms = (tuple(Limb(**limb) for limb in data[pair]) for pair in ("legs", "arms"))
    return Roles(data["hips"], data["chest"], data["head"], legs, arms)


def _plain(value: Any) -> Any:
    return sorted(value) if isinstance(value, frozenset) else value.tolist()


def packed(motion: Motion) -> bytes:
    facts = {
        "version": VERSION,
        "skeleton": asdict(motion.skeleton),
        "rate": motion.rate,
        "setup": asdict(motion.setup),
        "scaling": asdict(motion.scaling),
    }
    arrays = {name: getattr(motion, name) for name in _SAMPLES}
    arrays |= {name: marks for name, marks in motion.marks().items() if marks is not None}
    np.savez_compressed(file := io.BytesIO(), facts=json.dumps(facts, default=_plain), **arrays)
    return file.getvalue()


def unpacked(data: bytes) -> Motion:
    arrays = dict(np.load(io.BytesIO(data)))
    facts = json.loads(str(arrays.pop("facts")))
    if facts["version"] > VERSION:
        raise MotionError("A step holds a clip that a newer Motion Style stored. Update the add-on to work on it.")
    own = facts["skeleton"]
    fields = with_tuples(own)
    fields |= {name: np.array(own[name]) for name in _REST}
    fields |= {name: frozenset(own.get(name, ())) for name in _JOINT_SETS}
    fields |= {
        "roles": _roles_from(own["roles"]),
        "build": Build(**own["build"]),
        "fitted_shapes": fitted_shapes_from(own["fitted_shapes"]),
    }
    setup = Setup(**with_tuples(facts["setup"]))
    return Motion(Skeleton(**fields), facts["rate"], setup=setup, scaling=Scaling(**facts["scaling"]), **arrays)
