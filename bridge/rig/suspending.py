"""Switching off, for the time of a replay, the constraints and moving parents that a rig has got since a step."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

from bpy.types import Object

from ...core.recipes.provenance import Provenance
from ..data import current, paths
from . import binding, characters

_MECHANISM = ("ORG-", "MCH-", "DEF-", "VIS_")  # Rigify's own bones, which are not the artist's to constrain


class Additions(NamedTuple):
    owners: tuple[str, ...] = ()  # the bones with constraints or drivers, and "" for the object
    parent: bool = False  # one that moves


def _switches(rig: Object) -> dict[str, list[tuple[Any, str, bool]]]:
    """By owner: each constraint or driver that moves it, with the property and value that turn it off."""
    found: dict[str, list[tuple[Any, str, bool]]] = {}
    for name, owner in [("", rig), *current.pose_bones(rig).items()]:
        if not name.startswith(_MECHANISM) and (working := [own for own in owner.constraints if own.enabled]):
            found[name] = [(constraint, "enabled", False) for constraint in working]
    for curve in rig.animation_data.drivers if rig.animation_data else ():
        name, channel = paths.name_in(paths.owner_of(curve.data_path)), curve.data_path.rpartition(".")[2]
        poses = channel in characters.AT_REST and curve.data_path == paths.of_channel(name, channel)
        if poses and not (curve.mute or name.startswith(_MECHANISM)):
            found.setdefault(name, []).append((curve, "mute", True))
    return found


def present(rig: Object) -> Additions:
    return Additions(tuple(_switches(rig)), binding.has_moving_parent(rig))


def added_since(now: Additions, made: Provenance) -> Additions:
    if made.constrained is None:
        return Additions()
    return Additions(
        tuple(name for name in now.owners if name not in made.constrained), now.parent and not made.carried
    )


def _unparent(obj: Object, undo: ExitStack) -> None:
    undo.callback(setattr, obj, "matrix_parent_inverse", obj.matrix_parent_inverse.copy())
    for name in ("parent_bone", "parent_type", "parent"):
        undo.callback(setattr, obj, name, getattr(obj, name))
    obj.parent = None


@contextmanager
def without(rig: Object, additions: Additions) -> Iterator[None]:
    if additions == Additions():
        yield
        return
    with ExitStack() as undo:
        undo.callback(characters.refresh, rig)
        switches = _switches(rig)
        for switch, name, off in (own for owner in additions.owners for own in switches.get(owner, ())):
            undo.callback(setattr, switch, name, not off)
            setattr(switch, name, off)
        carried = [obj for obj in (rig, *characters.loose_parts(rig)) if obj.parent == rig.parent]
        for obj in carried if additions.parent else ():
            _unparent(obj, undo)
        characters.refresh(rig)
        yield
