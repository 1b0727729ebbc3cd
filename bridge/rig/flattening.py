"""The mix of a character's NLA strips as one action: for good, or for as long as it is read."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.clip.timing import check_length
from ...core.errors import MotionError
from ...core.maths import quat
from ...core.maths.vectors import Array
from ...core.notes import Note
from ..data import curves, keys, paths, scene_range, stored
from ..data.tracks import Address, Track, new_track, play, track_of
from ..data.transaction import Transaction
from . import characters, evaluation, nla

_NAME_LETTERS = 55  # leaves room for " Mix" within Blender's 63


def _mixed_values(rig: Object, wanted: list[str], frames: Array) -> dict[str, Array]:
    """As Blender mixes them, each (frames, components)."""
    rows: dict[str, list[Any]] = {path: [] for path in wanted}
    with evaluation.playing(rig) as graph_at:
        for frame in frames:
            evaluated = rig.evaluated_get(graph_at(frame))
            for path, row in rows.items():
                value = evaluated.path_resolve(path)
                row.append(value if isinstance(value, int | float | str) else value[:])
    numbers = {path: row for path, row in rows.items() if not isinstance(row[0], str)}
    values = {path: np.array(row, float).reshape(len(frames), -1) for path, row in numbers.items()}
    return {path: quat.continuous(own) if path.endswith("quaternion") else own for path, own in values.items()}


def _mix(rig: Object) -> Track:
    """A new action with a key on each frame. The rig is not in tweak mode."""
    first, last = nla.frame_range(rig) or (0, 0)
    check_length(last - first, len(rig.pose.bones))  # type: ignore[union-attr]
    start, end = scene_range.whole_frames(first, last)
    frames = np.arange(start, end + 1, dtype=float)
    tracks = nla.playing_tracks(rig)
    groups: dict[Address, str] = {}
    for track in reversed(tracks):
        groups |= {address: curve.group.name if curve.group else "" for address, curve in track.by_address().items()}
    keyed = dict.fromkeys(path for path, _ in groups)
    values = _mixed_values(rig, [path for path in keyed if paths.resolves(rig, path)], frames)
    mix = new_track(f"{tracks[0].action.name[:_NAME_LETTERS]} Mix", rig)
    for (path, index), group in groups.items():
        if path in values and index < values[path].shape[1]:
            keys.bake(mix.ensure_curve(path, index, group), frames, values[path][:, index])
    return mix


def flatten(rig: Object, transaction: Transaction) -> list[Note]:
    """The strips stay, on muted tracks."""
    characters.refuse_linked(rig, None)
    if not nla.playing_strips(rig):
        raise MotionError(f"No NLA strip of '{rig.name}' plays, so there is nothing to flatten. Unmute its tracks.")
    animation: Any = rig.animation_data
    animation.use_tweak_mode = False
    mix = _mix(rig)
    transaction.discard_if_unused(mix.action)
    transaction.on_failure(characters.refresh, rig)

    def change(owner: Any, name: str, value: Any) -> None:
        transaction.on_failure(setattr, owner, name, getattr(owner, name))
        setattr(owner, name, value)

    if active := track_of(animation):
        transaction.on_failure(play, rig, active)
        transaction.on_success(characters.keep_on_save, active.action)
    else:
        transaction.on_failure(setattr, animation, "action", None)
    heard = [track.name for track in animation.nla_tracks if not track.mute]
    stored.put(
        mix.action, "mix", {"tracks": json.dumps([] if active else heard), "keys": curves.digest_of_all(mix.curves)}
    )
    for track in animation.nla_tracks:
        change(track, "mute", True)
        if track.is_solo:
            change(track, "is_solo", False)
    for name, value in nla.IN_FULL.items():
        change(animation, name, value)
    play(rig, mix)
    characters.refresh(rig)
    return [Note.done(f"The strips' mix is now the action '{mix.action.name}'. They stay, on muted tracks.")]


@contextmanager
def mix_as_action(rig: Object) -> Iterator[None]:
    """Within the block, all that the character plays is its active action."""
    if not nla.is_mixed(rig):
        yield
        return
    with nla.outside_tweak_mode(rig):
        mix = _mix(rig)
        try:
            with nla.playing_alone(rig, mix):
                yield
        finally:
            bpy.data.actions.remove(mix.action)
