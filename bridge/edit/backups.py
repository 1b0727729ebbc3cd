"""Being able to put a character back as it is now, for work that must write before it knows whether it will succeed."""

from bpy.types import Action, Object

from ..data import stored
from ..data.tracks import Track
from ..data.transaction import Transaction
from ..history import object_scale, originals
from ..history.history import History
from ..rig import characters, contact_marks


def _put_back_keys(copy: Action, track: Track) -> None:
    originals.copy_back(originals.track_in(copy, track), track)
    originals.copy_back_markers_and_range(copy, track.action)


def _put_back_placement(obj: Object, location: tuple[float, ...], scale: tuple[float, ...], entry: object) -> None:
    obj.location, obj.scale = location, scale
    stored.put(obj, "resized", entry)


def back_up(history: History, transaction: Transaction) -> None:
    """Keys, pose and size. Rigs that need this keep their build."""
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
    transaction.on_failure(object_scale.resize, rig, history.track, object_scale.size_of(rig))
