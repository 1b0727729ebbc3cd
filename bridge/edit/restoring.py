"""Taking all steps back, and saying what could not be."""

import json
from collections.abc import Sequence

from bpy.types import Object

from ...core.clip.skeleton import Build
from ...core.errors import MotionError
from ...core.notes import Kind, Note
from ...core.recipes.step import Step
from ..convert import reshaping
from ..data import current, keys, paths
from ..data.strips import Following
from ..data.tracks import Track, track_of
from ..data.transaction import Transaction
from ..history import body_copies, bone_stretch, changes, object_scale, originals, prop_scale, records, stepped
from ..history.history import History
from ..history.rest_pose import RestPose
from ..rig import characters, contact_marks
from ..rig.binding import rotation_property
from . import commit, layers
from .live import influence_keys

_ROTATIONS = ("rotation_quaternion", "rotation_euler", "rotation_axis_angle")


def reshapes(steps: Sequence[Step]) -> bool:
    return any(step.resizes and step.effect.reshapes for step in steps)


def open_histories(rig: Object, tracks: Sequence[Track], transaction: Transaction) -> list[History]:
    reshaping.catch_up(rig)
    rest = RestPose.of(rig)
    histories = [History(rig, track, transaction, rest) for track in tracks]
    object_scale.catch_up(rig, rest, transaction)
    return histories


def in_another_mode(rig: Object, track: Track) -> str:
    """A bone whose rotation mode is not that of its keys, if there is one."""
    played = {path for path, _ in track.by_address()}
    for bone in current.pose_bones(rig):
        keyed = [name for name in _ROTATIONS if paths.of_channel(bone.name, name) in played]
        if keyed and rotation_property(bone) not in keyed:
            return str(bone.name)
    return ""


def _unplayed(history: History, member: Track) -> list[Note]:
    """Keys that are back, but no longer give the first pose."""
    rig, played = history.rig, {path for path, _ in member.by_address()}
    gone = [owner for owner in history.lost_owners if any(paths.owner_of(path) == owner for path in played)]
    notes = [Note.warning(f"'{paths.name_in(owner)}' is gone, so its keys play nothing.") for owner in gone]
    if member == history.track and (bone := in_another_mode(rig, member)):
        text = f"'{bone}' has another rotation mode than its keys, so they play nothing. Set it back."
        notes.append(Note.warning(text))
    return notes


def _left_posed(history: History) -> list[Note]:
    """Nothing says what a channel held before the artist gave it its first key."""
    if not history.edited:
        return []
    known = {path for path, _ in history.original_of(history.track).by_address()}
    known |= {f"{paths.of_bone(bone)}.{name}" if bone else name for bone, name, _ in json.loads(history.record.unkeyed)}
    for path, _ in history.track.by_address():
        if path not in known and path.rpartition(".")[2] in ("location", *_ROTATIONS, "scale"):
            name = paths.name_in(paths.owner_of(path)) or history.rig.name
            return [Note.warning(f"'{name}' got its first keys from you, and stays as they left it on this frame.")]
    return []


def with_another_rest_pose(history: History) -> str:
    """The bones, as a message names them."""
    if not (bones := json.loads(history.record.edited_bones)):
        return ""
    return f"'{bones[0]}'" + (f" and {len(bones) - 1} more bones" if len(bones) > 1 else "")


def _other_rest_pose(history: History) -> list[Note]:
    if not (which := with_another_rest_pose(history)):
        return []
    return [Note.warning(f"The rest pose of {which} has been changed, so the first keys give other poses now.")]


def _linked_body(rig: Object) -> list[Note]:
    """A library's own file has the adult."""
    if bone_stretch.build_of(rig) == Build() or not body_copies.are_linked(rig):
        return []
    return [Note.warning(f"'{rig.name}' keeps a child's proportions, which belong to its library. Restore it there.")]


def _late_companions(history: History) -> list[Note]:
    """They stay as the artist keyed them, which was to the timing of the steps."""
    if history.record.time_map is None:
        return []
    early = [companion for companion in history.companions if not changes.came_late(companion)]
    late = [other for other in characters.companions(history.rig, history.track) if other not in early]
    return [
        Note.warning(f"'{other.action.name}' was keyed after the steps, and keeps the timing that it was given.")
        for other in late
        if other in history.companions or not records.record_of(other).original
    ]


def take_back(
    rig: Object, histories: Sequence[History], whole_body: bool = False, with_steps: bool = True
) -> list[Note]:
    """The body goes back too, if these steps changed it. `with_steps` is as for `History.keep_edits`."""
    moves = {member.action: json.loads(history.record.strips) for history in histories for member in history.members}
    following = Following(characters.animated_blocks(rig), moves)
    whole_body = whole_body or any(history.record.size != 1 or reshapes(history.steps) for history in histories)
    notes = _late_companions(histories[0]) + commit.shared(rig, histories[0].track) if len(histories) == 1 else []
    for history in histories:
        notes += history.keep_edits(with_steps) + _left_posed(history)
        notes += _other_rest_pose(history)
        for member in history.members:
            history.slide(member, -records.record_of(member).slid)
            history.rewind(member)
            notes += _unplayed(history, member)
        history.forget()
    tracks = [history.track for history in histories]
    if whole_body:
        notes += _restore_body(rig, tracks)
    following.finish()
    contact_marks.tidy(rig, *tracks)
    influence_keys.show(rig, track_of(rig.animation_data))
    characters.refresh(rig)
    return notes


def _restore_body(rig: Object, restored: list[Track]) -> list[Note]:
    was_child = bone_stretch.build_of(rig) != Build()
    prop_scale.restore(rig)
    notes = reshaping.to_adult(rig)
    growth = object_scale.resize(rig, track_of(rig.animation_data) or next(iter(restored), None), 1.0)
    for track in restored:
        originals.scale_bone_locations(track, growth)
    if was_child and bone_stretch.build_of(rig) == Build():
        body_copies.settle(rig)
    return (
        notes + _linked_body(rig) + commit.mistimed(rig, characters.clips(rig), "Restore it too, or tick All Actions.")
    )


@keys.remembering()
def restore(rig: Object, all_actions: bool = False) -> list[Note]:
    tracks = (
        [track for track in characters.clips(rig) if stepped.has_steps(track)] if all_actions else stepped.in_use(rig)
    )
    if stepped.layers_of(rig) and not (rig.animation_data.action and tracks):  # type: ignore[union-attr]
        characters.require_local(rig)
        return layers.take_off(rig)
    if not (tracks or stepped.has_another_body(rig)):
        raise MotionError(f"No step has been applied to '{rig.name}' and its action, so there is nothing to restore.")
    characters.require_local(rig)
    sharing = commit.shared(rig, tracks[0]) if len(tracks) == 1 else []
    with Transaction() as transaction:
        notes = take_back(rig, open_histories(rig, tracks, transaction), all_actions or not tracks)
    notes += [note for track in tracks for note in layers.unflatten(rig, track)]
    if stepped.layers_of(rig):
        notes += layers.take_off(rig)
    if any(note.kind is Kind.WARNING for note in notes if note not in sharing):
        return [Note.done("Took the steps back, but not all is as it was."), *notes]
    if not tracks and any(note.kind is Kind.OTHER_ACTIONS for note in notes):
        return [Note.done("Restored the character's size and build."), *notes]
    return [Note.done("Restored the original."), *notes]


@keys.remembering()
def restore_copy(copy: Object) -> None:
    """For a copy that only shows the original: edits that it shares with its source need no keeping."""
    with Transaction() as transaction:
        (history,) = open_histories(copy, [characters.require_track(copy)], transaction)
        history.drop_edits()
        take_back(copy, [history])
