"""Being able to put a character back as it is now, for work that must write before it knows whether it will succeed."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Action, Object

from ...core.clip.skeleton import Build
from ..convert import reshaping
from ..data import stored
from ..data.tracks import Track
from ..data.transaction import Transaction
from ..history import body_copies, bone_stretch, object_scale, originals, prop_scale
from ..history.history import History
from ..rig import characters, contact_marks


@dataclass(frozen=True, eq=False)
class ShownBody:
    """The size and build that a character shows. Another of its actions may have given them."""

    shape: reshaping.SavedBuild
    resized: dict[str, Any]
    props: prop_scale.Saved

    @staticmethod
    def of(rig: Object) -> "ShownBody":
        return ShownBody(reshaping.shape_of(rig), stored.get(rig, "resized", {}), prop_scale.saved(rig))

    def put_back_size(self, history: History) -> None:
        size, entry = self.resized.get("size", 1.0), self.resized
        pivot = np.array(entry["pivot"]) if "pivot" in entry else None
        history.grow(object_scale.resize(history.rig, history.track, size, pivot, entry.get("unit", 1.0)))
        prop_scale.put_back(history.rig, self.props)
        self.keep_scale_applied(history)

    def keep_scale_applied(self, history: History) -> None:
        if self.resized.get("applied"):
            history.grow(object_scale.apply_again(history.rig))

    def put_back(self, history: History) -> None:
        was_child = bone_stretch.build_of(history.rig) != Build()
        prop_scale.restore(history.rig)
        reshaping.to_shape(history.rig, self.shape)
        self.put_back_size(history)
        if was_child and bone_stretch.build_of(history.rig) == Build():
            body_copies.settle(history.rig)


def _put_back_keys(copy: Action, track: Track) -> None:
    originals.copy_back(originals.track_in(copy, track), track)
    originals.copy_back_markers_and_range(copy, track.action)


def _put_back_placement(obj: Object, location: tuple[float, ...], scale: tuple[float, ...], entry: object) -> None:
    obj.location, obj.scale = location, scale
    stored.put(obj, "resized", entry)


def back_up(history: History, transaction: Transaction) -> None:
    """Keys, pose, size and build."""
    rig = history.rig
    transaction.on_failure(characters.refresh, rig)
    transaction.on_failure(contact_marks.tidy, rig, history.track)
    transaction.on_failure(characters.set_pose, rig, characters.pose_of(rig))
    for track in dict.fromkeys([*history.members, *characters.companions(rig, history.track)]):
        copy = originals.put_away(track.action)
        transaction.on_failure(_put_back_keys, copy, track)
        transaction.discard_if_unused(copy)
    for obj in (rig, *characters.loose_parts(rig)):
        transaction.on_failure(_put_back_placement, obj, obj.location[:], obj.scale[:], stored.get(obj, "resized"))
    transaction.on_failure(ShownBody.of(rig).put_back, history)
