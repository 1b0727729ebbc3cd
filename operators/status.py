"""What the panel shows about the active character. Drawing must not read an action, so a timer does."""

from typing import Any

import bpy
from bpy.types import Object

from ..bridge.convert import reading
from ..bridge.data import current, stored
from ..bridge.data.tracks import track_of
from ..bridge.history import records
from ..bridge.rig import characters, rigify
from ..core.analysis import expressivity
from ..core.analysis.summary import summarise
from ..core.errors import MotionError

_found: dict[tuple[Any, ...], dict[str, Any]] = {}
progress: list[int] = []  # done and total, while a long job runs
_notes: dict[tuple[Any, ...], list[str]] = {}


def _state(rig: Object) -> tuple[Any, ...]:
    """What the findings depend on, short of the keys themselves."""
    track = track_of(rig.animation_data)
    playing = (track.action.session_uid, track.handle, records.record_of(track).recipe) if track else None
    return rig.session_uid, playing, str(stored.get(rig, "corrections")), reading.scene_fps(current.scene())


def _key(rig: Object) -> tuple[Any, ...]:
    return *_state(rig), len(current.bones(rig)), round(rig.scale.length, 4)


def _kind_of(rig: Object) -> dict[str, Any]:
    return {"rigify" if rigify.layout_of(rig) else "constrained": True}


def survey(rig: Object) -> dict[str, Any]:
    try:
        motion = reading.read(rig, evaluate=False).motion
        found = summarise(motion) | (_kind_of(rig) if motion.skeleton.driven else {})
        if not motion.skeleton.driven:
            found["expressivity"] = expressivity.report(motion)
    except MotionError as error:
        found = {"error": str(error)}
    if len(_found) > 32:
        _found.clear()
    asked_for = {name: value for name, value in _found.get(_key(rig), {}).items() if name == "quality"}
    _found[_key(rig)] = found = found | asked_for
    return found


def add_finding(rig: Object, name: str, value: Any) -> None:
    """Show something that the user asked for, until the action changes."""
    _found.setdefault(_key(rig), survey(rig))[name] = value


def _survey_active() -> None:
    try:
        rig = characters.require_rig()
        # A rig with constraints is read by stepping through frames, which would drop a pose not yet keyed.
        if reading.steps_through_frames(rig):
            _found[_key(rig)] = _kind_of(rig)
        else:
            survey(rig)
    except MotionError:
        return
    current.redraw()


def findings(rig: Object) -> dict[str, Any] | None:
    """Keyed as in api.inspect; without a height if the user must ask for them; None while they are on their way."""
    found = _found.get(_key(rig))
    if found is None and not bpy.app.timers.is_registered(_survey_active):
        bpy.app.timers.register(_survey_active, first_interval=0.15)
    return found


def announce(rig: Object | None, notes: list[str]) -> None:
    """Keep an operator's notes on show for as long as its result stands."""
    if rig and notes:
        _notes.clear()
        _notes[_state(rig)] = notes


def notes(rig: Object) -> list[str]:
    return _notes.get(_state(rig), [])


def show_progress(done_of_total: tuple[int, int] | None) -> None:
    progress[:] = done_of_total or ()
    workspace: Any = bpy.context.workspace
    workspace.status_text_set(done_of_total and "Motion Style: {} of {}. Esc stops.".format(*done_of_total))
    current.redraw()


def stop() -> None:
    if bpy.app.timers.is_registered(_survey_active):
        bpy.app.timers.unregister(_survey_active)
    _found.clear()
    _notes.clear()
