"""The artist's edits that an export into the original file cannot carry."""

from collections.abc import Collection, Sequence

from bpy.types import Object

from ...core.notes import Note, listed
from ..data import stored
from ..data.tracks import Track
from ..history import originals, records
from ..rig import characters
from . import as_imported, looks, takes
from .as_imported import Entry


def _of_bones(rig: Object, entry: Entry, in_file: Collection[str]) -> list[str]:
    then, now = entry["parents"], as_imported.parents_of(rig)
    kinds = {
        "the new bone": [name for name in now if name not in then and name not in in_file],
        "the removal of the bone": [name for name in then if name not in now and name in in_file],
        "the new parent of the bone": [
            name for name, parent in now.items() if parent in then and then.get(name) in now and parent != then[name]
        ],
    }
    return [f"{what}{'s' * (len(names) > 1)} {listed(names)}" for what, names in kinds.items() if names]


def _by_first_name(rig: Object, entry: Entry) -> dict[str, Object]:
    """The imported objects. A duplicate says that it is its source, and so yields to one that still has the name."""
    found: dict[str, Object] = {}
    for obj in sorted(looks.objects_of(rig), key=lambda obj: obj.name != stored.get(obj, "imported_as")):
        if (name := stored.get(obj, "imported_as")) in entry["objects"]:
            found.setdefault(name, obj)
    return found


def _are_imported_keys(track: Track, entry: Entry) -> bool:
    """Steps move keys in time, and may cut some off."""
    original = records.record_of(track).original
    first = originals.track_in(original, track) if original else track
    counts = [sorted((at, len(c.keyframe_points)) for at, c in own.by_address().items()) for own in (track, first)]
    is_cut = counts[0] != counts[1]
    return not track.curves or as_imported.key_digest(first if is_cut else track, first) in entry["keys"]


def _of_objects(rig: Object, entry: Entry, tracks: Sequence[Track], with_meshes: bool) -> list[str]:
    known, first = _by_first_name(rig, entry), entry["objects"]
    wanted = [obj for obj in looks.objects_of(rig) if with_meshes or obj.type != "MESH"]
    added = [obj.name for obj in wanted if obj not in known.values()]
    gone = [name for name in first if name not in known and (with_meshes or "mesh" not in first[name]["look"])]
    kept = {obj: first[name] for name, obj in known.items() if obj in wanted}
    frame = as_imported.into_frame(rig, entry["heads"])
    edited: dict[str, list[str]] = {}
    for obj, look in looks.of_objects(rig, frame, {obj: own["unplaced"] for obj, own in kept.items()}).items():
        for aspect in looks.differing(kept[obj]["look"], look):
            edited.setdefault(aspect, []).append(obj.name)
    played = [pair for track in tracks for pair in takes.of_track(rig, track).tracks.items() if pair[1] != track]
    rekeyed = {block for block, own in played if not _are_imported_keys(own, entry)}
    edited["keys"] = [obj.name for obj in kept if not rekeyed.isdisjoint(characters.animatable(obj))]
    found = [f"changes to the {aspect} of {listed(names)}" for aspect, names in edited.items() if names]
    found += [f"the new object{'s' * (len(added) > 1)} {listed(added)}"] if added else []
    return found + ([f"the removal of {listed(gone)}"] if gone else [])


def notes(rig: Object, tracks: Sequence[Track], in_file: Collection[str], with_meshes: bool) -> list[Note]:
    """`in_file` names the nodes that the result has."""
    entry = as_imported.recalled(rig)
    edits = [*_of_objects(rig, entry, tracks, with_meshes), *_of_bones(rig, entry, in_file)] if entry else []
    if not edits:
        return []
    return [Note.warning(f"Left out: {'; '.join(edits)}. Turn off Copy the Imported File to export all as it is here.")]
