"""Working through many actions of one rig."""

from collections.abc import Generator, Sequence
from contextlib import closing
from fnmatch import fnmatchcase
from typing import Any

from bpy.types import Object

from ...core.errors import MotionError
from ...core.notes import Note
from ...core.recipes import recipe, stack
from ...core.recipes.step import Step
from ..convert import reading
from ..data import paths
from ..data.tracks import Track, play, track_of
from ..history import records, seen
from ..rig import characters, nla
from . import destinations, replaying
from .live import influence_keys


def matching(rig: Object, pattern: str) -> list[Track]:
    tracks = [
        track
        for track in characters.clips(rig)
        if pattern == track.action.name or fnmatchcase(track.action.name.lower(), pattern.lower())
    ]
    if not tracks:
        raise MotionError(f"No action of '{rig.name}' matches '{pattern}'. Use * for all, or a name such as Walk*.")
    return tracks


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
    active = track_of(rig.animation_data)
    keyed = {path for path, _ in active.by_address()} if active else set()
    return [
        (bone, channel, characters.AT_REST[channel] if f"{paths.of_bone(bone)}.{channel}" in keyed else values)
        for bone, channel, values in characters.pose_of(rig)
    ]


def pick(rig: Object, name: str) -> None:
    characters.require_local(rig)
    switch_to(rig, characters.clip_named(rig, name), _pose_without_action(rig))
    characters.refresh(rig)


def for_other_actions(steps: Sequence[Step]) -> tuple[list[Step], list[Note]]:
    """Those of an action's steps that mean something on another."""
    boxes = [box for box in stack.boxes(steps) if not box.muted]
    left_out = dict.fromkeys(box.label for box in boxes if any(step.effect.of_one_clip for step in box.steps))
    wanted = stack.flat(box for box in boxes if box.label not in left_out)
    if not wanted:
        raise MotionError("This action has no steps that would suit the others. Apply some, or name a preset.")
    names = " and ".join(", ".join(left_out).rsplit(", ", 1))
    note = Note.done(f"{names} {'stay' if len(left_out) > 1 else 'stays'} with this action.")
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


def _bring_in_line(rig: Object, track: Track, steps: Sequence[Step]) -> None:
    """The action gets these steps in the place of any that it has of their kinds, so that none is done twice."""
    own = records.record_of(track).steps
    wanted = stack.merged(own, steps)
    if recipe.to_data(wanted[: len(own)]) == recipe.to_data(own):
        destinations.apply(rig, wanted[len(own) :])
    else:
        replaying.replay(rig, lambda applied: stack.merged(applied, steps))


def _carried_over(step: Step, growth: float) -> Step:
    """For another action, where it sees its size and its clips as it did. `growth` is that one's over its own."""
    scale = growth * step.provenance.rig_scale
    return seen.changed(seen.standing_anew(step), rig_scale=scale, release="", reads_keys=False, switches=())


def apply_to_each(
    rig: Object, tracks: Sequence[Track], steps: Sequence[Step], merging: bool = False
) -> Generator[tuple[str, MotionError | None], None, None]:
    """Yields each action's name once it is done, or refused and left as it was."""
    if any(step.retargets for step in steps):
        raise MotionError("Retarget takes one action at a time. Retarget each, then apply the other steps to all.")
    growth = reading.growth_of(rig, records.record_of(nla.track_in_hand(rig)))
    with nla.strip_as_action(rig), closing(each_playing(rig, tracks, characters.require_track(rig))) as playing:
        for track in playing:
            try:
                if merging and not is_a_pose(track):
                    more = reading.growth_of(rig, records.record_of(track)) / growth
                    _bring_in_line(rig, track, [_carried_over(step, more) for step in steps])
                else:
                    destinations.apply(rig, [] if is_a_pose(track) else steps)
            except MotionError as error:
                yield track.action.name, error
            else:
                yield track.action.name, None
