"""Spare copies of an action that no exporter picks up, and copying their keys back."""

import zlib
from collections.abc import Mapping

import bpy
from bpy.types import Action, FCurve

from ..data import keys, stored
from ..data.key_timing import set_range
from ..data.tracks import Track, tracks_in

# Exporters take every action whose paths fit the rig. With this in front, none does.
DISGUISE = "original:"


def plain_copy(action: Action, name: str) -> Action:
    """A copy without history, whose curves play."""
    copy = action.copy()
    copy.name, copy.use_fake_user = name, False
    copy.pop(stored.KEY, None)
    for track in tracks_in(copy):
        for curve in track.curves:
            curve.data_path = curve.data_path.removeprefix(DISGUISE)
    return copy


def put_away(action: Action) -> Action:
    # The dot hides it from Blender's action lists.
    copy = plain_copy(action, f".{action.name[:50]} (original)")
    for track in tracks_in(copy):
        for curve in track.curves:
            curve.data_path = DISGUISE + curve.data_path
    return copy


def discard(action: Action) -> None:
    if not action.users:
        bpy.data.actions.remove(action)


def _renamed(path: str, bones: Mapping[str, str]) -> str:
    for old, new in bones.items():
        start, new_start = (f'pose.bones["{bpy.utils.escape_identifier(name)}"]' for name in (old, new))
        if path.startswith(start):
            return new_start + path.removeprefix(start)
    return path


def copy_back(original: Action, track: Track, renamed_bones: Mapping[str, str]) -> None:
    """Make the track's curves those of the same slot in the original."""
    wanted = {
        (_renamed(curve.data_path.removeprefix(DISGUISE), renamed_bones), curve.array_index): curve
        for curve in Track(original, track.handle).curves
    }
    for curve in track.curves:
        if (curve.data_path, curve.array_index) not in wanted:
            track.remove_curve(curve)
    for (path, index), source in wanted.items():
        copy_curve(source, track.ensure_curve(path, index, source.group.name if source.group else ""))


def copy_curve(source: FCurve, curve: FCurve) -> None:
    curve.extrapolation = source.extrapolation
    for old, modifier in zip(source.modifiers, curve.modifiers, strict=False):
        if old.type == modifier.type:
            modifier.mute = old.mute
            set_range(modifier, old.frame_start, old.frame_end)
    keys.write(curve, keys.read(source))  # last, because setting the others recomputes automatic handles


def copy_back_markers_and_range(original: Action, action: Action) -> None:
    for marker in list(action.pose_markers):
        action.pose_markers.remove(marker)
    for marker in original.pose_markers:
        action.pose_markers.new(marker.name).frame = marker.frame
    action.use_frame_range = original.use_frame_range
    if original.use_frame_range:
        set_range(action, original.frame_start, original.frame_end)


def fingerprint(tracks: list[Track]) -> str:
    """Changes when the keys or markers do. Handles count on sparse curves, where people drag them."""
    total = 0
    for track in tracks:
        for curve in track.curves:
            names = (*keys.POINTS, "interpolation") if len(curve.keyframe_points) < 200 else ("co",)
            # A sum, because Blender may reorder the curves.
            total += sum(zlib.crc32(values.tobytes(), curve.array_index) for values in keys.read(curve, names).values())
        total += sum(zlib.crc32(f"{marker.name}@{marker.frame}".encode()) for marker in track.action.pose_markers)
    return f"{total:x}"
