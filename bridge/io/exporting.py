"""Writing a character and its action to a file."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import bpy
from bpy.types import Object

from ...core.clip import timing
from ...core.errors import MotionError, system_failures
from ...core.formats import asset_files, events, files, own_events
from ...core.formats.disk.writing import replacing
from ...core.formats.source import Source
from ...core.notes import Note
from ..convert import reading
from ..data.tracks import Track
from ..rig import characters
from . import exporters, importing, inputs, lagging, original_file, takes


@dataclass(frozen=True)
class Options:
    every_action: bool = False
    animation_only: bool = False
    fps: float | None = None
    into_original: bool = False
    events: bool = False


def _usual_rate(take: reading.Take) -> float:
    """Scaled keys lie at an odd rate that no other program expects; a faster capture keeps its detail."""
    own = take.motion.rate
    if own > take.fps and abs(own - round(own)) < 1e-3:
        return round(own)
    return take.fps * max(round(own / take.fps), 1)


def _write_capture(rig: Object, path: Path, options: Options) -> list[Note]:
    track = characters.require_track(rig)
    if options.every_action:
        raise MotionError(f"A {files.kind(path)} file holds one action. Choose glTF or FBX for all of them.")
    take = takes.read(rig, track)
    return files.write(path, Source(timing.at_rate(take.motion, options.fps or _usual_rate(take))))


def _write_blend(path: Path) -> list[Note]:
    with replacing(path) as scratch:
        bpy.ops.wm.save_as_mainfile(filepath=str(scratch), copy=True, relative_remap=False, compress=True)
    return []


def _tracks(rig: Object, options: Options) -> list[Track]:
    active = characters.require_track(rig)
    return characters.clips(rig) if options.every_action else [active]


def marked_events(take: reading.Take) -> list[events.Entry]:
    """The action's own markers."""
    markers = take.track.action.pose_markers if take.track else ()
    inside = [own for own in markers if take.frames[0] - 1 < own.frame < take.frames[-1] + 1]
    return own_events.of_markers((own.name, float(own.frame - take.frames[0]) / take.fps) for own in inside)


def _events(rig: Object, path: Path, options: Options) -> list[events.Entry]:
    found = []
    clips = [takes.of_track(rig, track) for track in _tracks(rig, options)]
    with closing(takes.each_playing(characters.parts(rig), clips)) as playing:
        for clip in playing:
            take = takes.read(rig, clip.tracks[rig])
            motion = timing.at_rate(take.motion, options.fps or take.fps)
            found.append({"file": path.name} | events.of_clip(clip.name, motion, marked_events(take)))
    return found


def _write(rig: Object, path: Path, options: Options) -> list[Note]:
    if files.kind(path) == ".blend" and not options.into_original:
        return _write_blend(path)
    tracks = _tracks(rig, options)
    if options.into_original:
        return original_file.write(rig, tracks, path, options.animation_only, options.fps) + lagging.notes(rig, tracks)
    if files.kind(path) in files.WRITERS:
        return _write_capture(rig, path, options)
    asset_files.check_source(path, Path())
    objects = [obj for obj in characters.parts(rig) if not characters.is_preview(obj)]
    chosen = [takes.of_track(rig, track) for track in tracks]
    return exporters.write(objects, chosen, path, options.animation_only, options.fps) + lagging.notes(rig, tracks)


def export_file(rig: Object, path: Path, options: Options) -> list[Note]:
    files.check_writable(path)
    files.check_options(path, options.animation_only, options.fps)
    try:
        with system_failures():
            found = _events(rig, path, options) if options.events else None
            notes = _write(rig, path, options)
            if found:
                events.write(events.beside(path), found)
            return notes if files.kind(path) == ".blend" else notes + inputs.warnings(rig, _tracks(rig, options))
    except RuntimeError as error:
        raise importing.unwritable(path, error) from None
