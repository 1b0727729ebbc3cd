"""One animated thing's share of an action, the same on Blender 4.2 (no slots) and later."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Action, FCurve

HAS_SLOTS = bpy.app.version >= (4, 4, 0)

INFLUENCE = " · influence"  # ends the name of a property that holds a step's influence
_INFLUENCE_PATH = f'{INFLUENCE}"]'

Address = tuple[str, int]  # a curve's data path and index


@dataclass(frozen=True)
class Track:
    action: Action
    handle: int = 0  # of the slot; 0 is the first slot, or an action from before slots
    prefix: str = ""  # in front of every path, in an action that is not meant to play

    @property
    def slot(self) -> Any:
        slots: Any = self.action.slots if HAS_SLOTS else []
        return next((slot for slot in slots if self.handle in (0, slot.handle)), None)

    def _collection(self, create: bool = False) -> Any:
        action: Any = self.action
        if not HAS_SLOTS:
            return action.fcurves
        if create and not action.layers:
            action.layers.new("Layer")
        if create and not action.layers[0].strips:
            action.layers[0].strips.new(type="KEYFRAME")
        slot = self.slot
        if slot is None or not action.layers or not action.layers[0].strips:
            return None
        bag = action.layers[0].strips[0].channelbag(slot, ensure=create)
        return bag.fcurves if bag else None

    @property
    def curves(self) -> list[FCurve]:
        """Those of the motion. A step's influence is a setting, and says nothing of the clip or its length."""
        return [curve for curve in self._collection() or () if not curve.data_path.endswith(_INFLUENCE_PATH)]

    @property
    def influence_curves(self) -> list[FCurve]:
        return [curve for curve in self._collection() or () if curve.data_path.endswith(_INFLUENCE_PATH)]

    @property
    def is_only_influence(self) -> bool:
        curves = self._collection() or ()
        return len(curves) > 0 and all(curve.data_path.endswith(_INFLUENCE_PATH) for curve in curves)

    def path_of(self, curve: FCurve) -> str:
        return curve.data_path.removeprefix(self.prefix)

    def by_address(self) -> dict[Address, FCurve]:
        paths = ((curve.data_path.removeprefix(self.prefix), curve) for curve in self._collection() or ())
        return {(path, curve.array_index): curve for path, curve in paths if not path.endswith(_INFLUENCE_PATH)}

    def find_curve(self, path: str, index: int = 0) -> FCurve | None:
        collection = self._collection()
        return collection.find(self.prefix + path, index=index) if collection else None

    def ensure_curve(self, path: str, index: int, group: str) -> FCurve:
        collection = self._collection(create=True)
        curve: FCurve | None = collection.find(path, index=index)
        if curve is None:
            curve = collection.new(path, index=index)
            if group:
                action: Any = self.action
                groups = action.layers[0].strips[0].channelbag(self.slot).groups if HAS_SLOTS else action.groups
                curve.group = groups.get(group) or groups.new(group)
        return curve

    def remove_curve(self, curve: FCurve) -> None:
        self._collection().remove(curve)

    def key_range(self, apart_from: Collection[Address] = ()) -> tuple[float, float] | None:
        counted = (c for c in self.curves if not apart_from or (c.data_path, c.array_index) not in apart_from)
        ends = [(c.keyframe_points[0].co.x, c.keyframe_points[-1].co.x) for c in counted if c.keyframe_points]
        return (min(first for first, _ in ends), max(last for _, last in ends)) if ends else None


def track_of(user: Any) -> Track | None:
    """What an animation-data block or an NLA strip plays."""
    if user is None or user.action is None:
        return None
    if not HAS_SLOTS:
        return Track(user.action)
    return Track(user.action, user.action_slot.handle) if user.action_slot else None


def tracks_in(action: Action) -> list[Track]:
    return [Track(action, slot.handle) for slot in action.slots] if HAS_SLOTS else [Track(action)]


def new_track(name: str, owner: bpy.types.Object) -> Track:
    action = bpy.data.actions.new(name)
    return Track(action, action.slots.new("OBJECT", owner.name).handle) if HAS_SLOTS else Track(action)


def assign(user: Any, track: Track) -> None:
    """To an animation-data block or NLA strip. The action alone can leave the slot empty, and then nothing moves."""
    user.action = track.action
    if HAS_SLOTS:
        user.action_slot = track.slot


def play(owner: Any, track: Track) -> None:
    assign(owner.animation_data or owner.animation_data_create(), track)
