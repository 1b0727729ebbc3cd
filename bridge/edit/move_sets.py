"""Working through many actions of one rig."""

from collections.abc import Generator, Sequence
from contextlib import closing
from fnmatch import fnmatchcase

from bpy.types import Object

from ...core.errors import MotionError
from ...core.recipes.step import Step
from ..data.tracks import Track, play, track_of
from ..rig import characters
from . import destinations


def matching(rig: Object, pattern: str) -> list[Track]:
    tracks = [
        track
        for track in characters.clips(rig)
        if pattern == track.action.name or fnmatchcase(track.action.name.lower(), pattern.lower())
    ]
    if not tracks:
        raise MotionError(f"No action of '{rig.name}' matches '{pattern}'. Use * for all, or a name such as Walk*.")
    return tracks


def each_playing(rig: Object, tracks: Sequence[Track], finally_play: Track | None) -> Generator[Track, None, None]:
    """Play the tracks in turn, each from the pose that the rig has now, so that their order does not matter."""
    pose = characters.pose_of(rig)

    def switch_to(track: Track) -> None:
        if track == track_of(rig.animation_data):
            return
        if rig.animation_data and rig.animation_data.action:
            rig.animation_data.action.use_fake_user = True  # or saving would drop it
        for block in (block for block in characters.animated_blocks(rig) if block != rig):
            if other := characters.companion(block, rig, track):
                play(block, other)
        play(rig, track)
        characters.set_pose(rig, pose)

    try:
        for track in tracks:
            switch_to(track)
            yield track
    finally:
        if finally_play:
            switch_to(finally_play)


def is_a_pose(track: Track) -> bool:
    return (ends := track.key_range()) is None or ends[1] - ends[0] < 1.5


def apply_to_each(
    rig: Object, tracks: Sequence[Track], steps: Sequence[Step]
) -> Generator[tuple[str, MotionError | None], None, None]:
    """Yields each action's name once it is done, or refused and left as it was."""
    if any(step.retargets for step in steps):
        raise MotionError("Retarget takes one action at a time. Retarget each, then apply the other steps to all.")
    with closing(each_playing(rig, tracks, characters.require_track(rig))) as playing:
        for track in playing:
            try:
                destinations.apply(rig, [] if is_a_pose(track) else [step.in_place() for step in steps])
            except MotionError as error:
                yield track.action.name, error
            else:
                yield track.action.name, None
