"""Noticing what the artist keys in Blender's own editors: a step's influence, and poses of their own."""

from collections.abc import Hashable
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Object

from .. import api
from ..bridge.data import current, paths, scene_range
from ..bridge.history import changes, records, stepped
from ..bridge.rig import characters, nla
from ..core.errors import MotionError
from . import status

_DELAY = 0.1  # seconds
_MOST_KEYS = 1_000_000  # that are looked through after each change of the action


class _Seen:
    action_changed = False
    hand_edits: Hashable = None  # the state of the action that was found to have some
    refused: Hashable = None  # influences that could not be applied, and are not tried again


def _state(rig: Object) -> Hashable:
    track = nla.track_in_hand(rig)
    return track and (track.action.session_uid, track.handle, records.record_of(track).recipe)


def has_new_hand_edits(rig: Object) -> bool:
    """Whether bones have been keyed since the last step. They become a step with the next change."""
    return _Seen.hand_edits is not None and _Seen.hand_edits == _state(rig)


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
        _Seen.hand_edits = _state(rig) if changes.bones_keyed(rig, track) else None
        current.redraw()


def _is_busy() -> bool:
    """Keys that are being dragged must not be replaced under the mouse."""
    running = [operator.bl_idname for window in current.window_manager().windows for operator in window.modal_operators]
    return any(name.startswith(("TRANSFORM", "GRAPH", "ACTION", "POSE", "NLA", "MOTION_STYLE")) for name in running)


def _look() -> float | None:
    if _is_busy():
        return _DELAY
    try:
        rig = characters.require_rig()
        _apply_influences(rig)
        if _Seen.action_changed:
            _look_for_hand_edits(rig)
    except MotionError:
        pass
    return None


@persistent  # type: ignore[untyped-decorator]
def _after_a_change(_: Any, graph: Any = None) -> None:
    _Seen.action_changed |= graph is None or graph.id_type_updated("ACTION")
    if not bpy.app.timers.is_registered(_look):
        bpy.app.timers.register(_look, first_interval=_DELAY)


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
