"""Noticing what the artist does in Blender's own editors: influence keys, poses, and changes to what steps read."""

import time
from collections.abc import Hashable
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Object

from .. import api
from ..bridge.data import current, paths, scene_range
from ..bridge.history import changes, records, stepped
from ..bridge.history.changes import NewEdits
from ..bridge.io import inputs
from ..bridge.rig import characters, nla
from ..core.errors import MotionError
from . import status

_DELAY = 0.1  # seconds
_MOST_KEYS = 1_000_000  # that are looked through after each change of the action


_FILES_EVERY = 2.0  # seconds between looks at the files that steps have read, while the panel is drawn


class _Seen:
    action_changed = False
    new_edits: tuple[Hashable, NewEdits] = None, NewEdits()  # with the state of the action that has them
    out_of_date: tuple[Hashable, dict[int, str]] = None, {}
    last_look = 0.0
    digests: dict[Any, str] = {}  # of the actions that steps have read
    refused: Hashable = None  # influences that could not be applied, and are not tried again


def _state(rig: Object) -> Hashable:
    track = nla.track_in_hand(rig)
    record = records.record_of(track)
    return track and (track.action.session_uid, track.handle, record.recipe, record.provenance, record.span)


def new_edits(rig: Object) -> NewEdits:
    """What has been done to the keys since the last step. It is taken in with the next change."""
    state, found = _Seen.new_edits
    return found if state == _state(rig) else NewEdits()


def _inputs_state(rig: Object) -> Hashable:
    """Without the settings, so that no notice blinks, and shifts the boxes under the pointer, when a slider moves."""
    track = nla.track_in_hand(rig)
    return track and (track.action.session_uid, track.handle, records.record_of(track).provenance)


def out_of_date(rig: Object) -> dict[int, str]:
    """As `api.out_of_date` gave it a moment ago."""
    state, found = _Seen.out_of_date
    if state != _inputs_state(rig) or time.monotonic() > _Seen.last_look + _FILES_EVERY:
        _look_soon()
    return found if state == _inputs_state(rig) else {}


def _influence_keys(rig: Object) -> dict[str, list[tuple[float, float]]]:
    track = nla.track_in_hand(rig)
    curves = track.influence_curves if track else ()
    return {curve.data_path: [(key.co.x, key.co.y) for key in curve.keyframe_points] for curve in curves}


def _apply_influences(rig: Object) -> None:
    """Keys move with the timing that they give, and the playhead stays on the one that was just set."""
    scene = current.scene()
    before = _influence_keys(rig)
    numbers = {paths.of_property(name): value for name, value in rig.items() if isinstance(value, float)}
    unkeyed = [(path, value) for path, value in numbers.items() if path not in before]
    asked = repr((_state(rig), before, unkeyed))
    if asked == _Seen.refused:
        return
    try:
        status.announce(rig, status.news(api.update_steps(rig, fit_range=scene_range.follows()).note_data))
    except MotionError as error:
        _Seen.refused = asked
        status.refuse(str(error))
        return
    after = _influence_keys(rig)
    for path, points in before.items():
        for (old, _), (new, _) in zip(points, after.get(path, ()), strict=False):
            if old != new and round(nla.scene_frame(rig, old)) == scene.frame_current:
                scene.frame_set(round(nla.scene_frame(rig, new)))
                return


def _look_for_hand_edits(rig: Object) -> None:
    track = nla.track_in_hand(rig)
    _Seen.action_changed = False
    if track and stepped.has_steps(track) and sum(len(curve.keyframe_points) for curve in track.curves) < _MOST_KEYS:
        _Seen.new_edits = _state(rig), changes.new_edits(rig, track)
        current.redraw()


def _look_at_sources(rig: Object) -> None:
    if _Seen.action_changed:
        _Seen.digests.clear()
    found = _inputs_state(rig), inputs.out_of_date(rig, nla.track_in_hand(rig), _Seen.digests)
    if found != _Seen.out_of_date:
        _Seen.out_of_date = found
        current.redraw()


def _is_busy() -> bool:
    """Keys that are being dragged must not be replaced under the mouse."""
    running = [operator.bl_idname for window in current.window_manager().windows for operator in window.modal_operators]
    return any(name.startswith(("TRANSFORM", "GRAPH", "ACTION", "POSE", "NLA", "MOTION_STYLE")) for name in running)


def _look() -> float | None:
    if _is_busy():
        return _DELAY
    _Seen.last_look = time.monotonic()
    try:
        rig = characters.require_rig()
        _apply_influences(rig)
        _look_at_sources(rig)
        if _Seen.action_changed:
            _look_for_hand_edits(rig)
    except MotionError:
        pass
    return None


def _look_soon() -> None:
    if not bpy.app.timers.is_registered(_look):
        bpy.app.timers.register(_look, first_interval=_DELAY)


@persistent  # type: ignore[untyped-decorator]
def _after_a_change(_: Any, graph: Any = None) -> None:
    _Seen.action_changed |= graph is None or graph.id_type_updated("ACTION")
    _look_soon()


def _handlers() -> list[Any]:
    handlers = bpy.app.handlers
    return [handlers.depsgraph_update_post, handlers.undo_post, handlers.redo_post, handlers.load_post]


def start() -> None:
    for handlers in () if bpy.app.background else _handlers():
        handlers.append(_after_a_change)


def stop() -> None:
    for handlers in (handlers for handlers in _handlers() if _after_a_change in handlers):
        handlers.remove(_after_a_change)
    if bpy.app.timers.is_registered(_look):
        bpy.app.timers.unregister(_look)
