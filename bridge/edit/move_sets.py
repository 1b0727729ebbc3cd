"""Working through many actions of one rig."""

from collections.abc import Generator, Sequence
from typing import Any

from bpy.types import Object

from ...core.clip import names
from ...core.errors import MotionError
from ...core.notes import Note
from ...core.recipes import stack
from ...core.recipes.step import Step
from ..data import paths
from ..data.tracks import Track, play, track_of
from ..rig import characters
from .live import influence_keys


def chosen(rig: Object, patterns: Sequence[str] = ()) -> list[Track]:
    """By their names or by patterns, or else all that fit the rig, the active one first."""
    tracks = {track.action.name: track for track in reversed(characters.clips(rig))}
    found = names.chosen(list(tracks)[::-1], patterns, lambda name: characters.clip_named(rig, name).action.name)
    return [tracks[name] for name in found]


def switch_to(rig: Object, track: Track, pose: list[Any]) -> None:
    """Play the track with its companions. Bones that it does not key take this pose."""
    if track == track_of(rig.animation_data):
        return
    if rig.animation_data and rig.animation_data.action and not rig.animation_data.action.library:
        rig.animation_data.action.use_fake_user = True  # or saving would drop it
    for block in (block for block in characters.animated_blocks(rig) if block != rig):
        if other := characters.companion(block, rig, track):
            play(block, other)
    play(rig, track)
    characters.set_pose(rig, pose)
    influence_keys.show(rig, track)


def _pose_without_action(rig: Object) -> list[Any]:
    """What the active action keys is at rest, so that the frame on show does not leak into another action."""
    active, unkeyed = track_of(rig.animation_data), characters.unkeyed_values(rig)
    keyed = {path for path, _ in active.by_address()} if active else set()
    return [
        (bone, channel, unkeyed(bone, channel) if f"{paths.of_bone(bone)}.{channel}" in keyed else values)
        for bone, channel, values in characters.pose_of(rig)
    ]


def pick(rig: Object, name: str) -> None:
    characters.require_local(rig)
    switch_to(rig, characters.clip_named(rig, name), _pose_without_action(rig))
    characters.refresh(rig)


def for_other_actions(steps: Sequence[Step]) -> tuple[list[Step], list[Note]]:
    """Those of an action's steps that mean something on another."""
    boxes = [box for box in stack.boxes(steps) if not (box.muted or box.steps[0].effect.matches)]
    left_out = dict.fromkeys(box.label for box in boxes if any(step.effect.of_one_clip for step in box.steps))
    wanted = stack.flat(box for box in boxes if box.label not in left_out)
    if not wanted:
        raise MotionError("This action has no steps that would suit the others. Apply some, or name a preset.")
    labels = " and ".join(", ".join(left_out).rsplit(", ", 1))
    note = Note.done(f"{labels} {'stay' if len(left_out) > 1 else 'stays'} with this action.")
    return wanted, [note] if left_out else []


def each_playing(rig: Object, tracks: Sequence[Track], finally_play: Track | None) -> Generator[Track, None, None]:
    """Play the tracks in turn, each from the same pose, so that their order does not matter."""
    pose = _pose_without_action(rig)
    try:
        for track in tracks:
            switch_to(rig, track, pose)
            yield track
    finally:
        if finally_play:
            switch_to(rig, finally_play, pose)


def is_a_pose(track: Track) -> bool:
    return (ends := track.key_range()) is None or ends[1] - ends[0] < 1.5
