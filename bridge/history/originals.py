"""Spare copies of an action that no exporter picks up, and copying their keys back."""

import zlib
from collections.abc import Collection, Mapping

from bpy.types import Action

from ..data import curves, key_timing, keys, paths, stored
from ..data.tracks import Address, Track, tracks_in

# Exporters take every action whose paths fit the rig. With this in front, none does.
DISGUISE = "original:"


def plain_copy(action: Action, name: str) -> Action:
    """A copy without history."""
    copy = action.copy()
    copy.name, copy.use_fake_user = name, False
    stored.clear(copy)
    for track in tracks_in(copy):
        for curve in track.influence_curves:
            track.remove_curve(curve)
    return copy


def put_away(action: Action) -> Action:
    # The dot hides it from Blender's action lists.
    copy = plain_copy(action, f".{action.name[:50]} (original)")
    for track in tracks_in(copy):
        for curve in track.curves:
            curve.data_path = DISGUISE + curve.data_path
    return copy


def track_in(original: Action, track: Track) -> Track:
    """The same slot of a copy that was put away."""
    return Track(original, track.handle, DISGUISE)


def brought_up_to_date(original: Track, renamed: Mapping[str, str], growth: float) -> Action:
    """A copy for a rig with other names, or with bones so many times as long. Other actions may share the old one."""
    copy = track_in(original.action.copy(), original)
    for curve in copy.curves:
        curve.data_path = DISGUISE + paths.renamed(copy.path_of(curve), renamed)
        name = paths.name_in(paths.owner_of(copy.path_of(curve)))
        if curve.group and paths.of_bone(curve.group.name) in renamed:
            curve.group.name = name
    scale_bone_locations(copy, growth)
    return copy.action


def slid(original: Track, frames: float, whole_frames: int) -> Action:
    """A copy whose keys come so many frames later. Its markers can only move by whole ones."""
    copy = track_in(original.action.copy(), original)
    key_timing.move_keys(copy.curves, lambda old: old + frames)
    key_timing.move_modifiers(copy.curves, lambda old: old + frames)
    key_timing.move_markers_and_range(copy.action, lambda old: old + whole_frames, None)
    return copy.action


def scale_bone_locations(track: Track, factor: float) -> None:
    for curve in track.curves if factor != 1 else ():
        if paths.is_bone_location(track.path_of(curve)):
            keys.scale_values(curve, factor)


def copy_back(original: Track, track: Track, leave: Collection[Address] = ()) -> None:
    """Make the track's curves those of the original, apart from the ones to leave."""
    wanted, present = original.by_address(), track.by_address()
    for curve in track.curves:
        address = curve.data_path, curve.array_index
        # Giving a bone the name of a deleted one leaves two curves at one address.
        if (address not in wanted and address not in leave) or curve != present[address]:
            track.remove_curve(curve)
    for address, source in wanted.items():
        if address not in leave:
            curves.copy(source, track.ensure_curve(*address, source.group.name if source.group else ""))


def markers_digest(action: Action) -> str:
    markers = sorted((marker.name, marker.frame) for marker in action.pose_markers)
    manual_range = (action.frame_start, action.frame_end) if action.use_frame_range else None
    return f"{zlib.crc32(repr((markers, manual_range)).encode()):x}"


def copy_back_markers_and_range(original: Action, action: Action) -> None:
    if markers_digest(original) == markers_digest(action):
        return
    for marker in list(action.pose_markers):
        action.pose_markers.remove(marker)
    for marker in original.pose_markers:
        action.pose_markers.new(marker.name).frame = marker.frame
    action.use_frame_range = original.use_frame_range
    if original.use_frame_range:
        key_timing.set_range(action, original.frame_start, original.frame_end)
