"""What the panel shows about the active character. Drawing must not read an action, so a timer does."""

from collections.abc import Hashable, Iterable
from typing import Any

import bpy
from bpy.types import Object

from ..bridge.convert import reading
from ..bridge.data import current, stored
from ..bridge.data.tracks import track_of
from ..bridge.history import records
from ..bridge.rig import characters, nla, rigify
from ..core.analysis import expressivity
from ..core.analysis.summary import summarise
from ..core.errors import MotionError
from ..core.notes import Kind, Note, Remark

_MOST_KEPT = 32  # sets of findings
_SURVEY_DELAY = 0.15  # seconds
_SCALE_DECIMALS = 4

progress: list[tuple[str, float]] = []  # while a long job runs: its words, and the share that is done
_found: dict[Hashable, dict[str, Any]] = {}
_components: dict[int, list[str]] = {}
_notes: dict[Hashable, list[Note]] = {}


def _state(rig: Object) -> Hashable:
    """What the findings depend on, short of the keys themselves."""
    playing = None
    if track := nla.track_in_hand(rig):
        playing = (track.action.session_uid, track.handle, records.record_of(track).recipe)
    corrections = str(stored.get(rig, "corrections"))
    return rig.session_uid, playing, corrections, reading.scene_fps(current.scene())


def _key(rig: Object) -> Hashable:
    return _state(rig), len(current.bones(rig)), round(rig.scale.length, _SCALE_DECIMALS)


def _kind_of(rig: Object) -> dict[str, Any]:
    kind = "rigify" if rigify.layout_of(rig) else "constrained"
    return {kind: True}


def survey(rig: Object) -> dict[str, Any]:
    try:
        strips = nla.playing_strips(rig)
        track = nla.track_in_hand(rig) or (track_of(strips[0]) if strips else None)
        take = reading.read(rig, evaluate=False, track=track)
        motion = take.motion
        found = dict(summarise(motion))
        found["height"] /= take.magnified  # as it stands in the scene, where another action may have resized it
        if motion.skeleton.driven:
            found |= _kind_of(rig)
        else:
            found["expressivity"] = expressivity.report(motion)
    except MotionError as error:
        found = {"error": str(error)}
    if len(_found) > _MOST_KEPT:
        _found.clear()
    key = _key(rig)
    earlier = _found.get(key, {})
    if "quality" in earlier:  # the user asked for it, and a survey does not find it
        found["quality"] = earlier["quality"]
    _found[key] = found
    return found


def add_finding(rig: Object, name: str, value: Any) -> None:
    """Show something that the user asked for, until the action changes."""
    asked = _found.get(_key(rig), {}).get("asked", {}) | {name: value}
    survey(rig).update(asked, asked=asked)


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
        bpy.app.timers.register(_survey_active, first_interval=_SURVEY_DELAY)
    return found


def announce(rig: Object | None, notes: list[Note]) -> None:
    """Keep an operator's notes on show for as long as its result stands."""
    if rig and notes:
        _notes.clear()
        _notes[_state(rig)] = notes


def news(told: Iterable[Note]) -> list[Note]:
    """After a slider, the stack itself shows what the steps have done."""
    return [note for note in told if note.remarks]


def refuse(reason: str) -> None:
    """For a control, which cannot report as an operator does."""
    announce(characters.rig_of(current.view_layer().objects.active), [Note.warning(reason)])
    current.redraw()


def components(rig: Object) -> list[str]:
    """What each slider of the character's last decomposition moves."""
    return _components.get(rig.session_uid, [])


def keep_components(rig: Object, told: Iterable[Note]) -> None:
    if found := [note.text for note in told if note.kind is Kind.COMPONENT]:
        _components[rig.session_uid] = found


def remarks(rig: Object) -> list[Remark]:
    """What the last click had to say, apart from bookkeeping and from what the steps' boxes show."""
    in_boxes = {own.text for timing in records.record_of(nla.track_in_hand(rig)).timeline for own in timing.remarks}
    notes = (note for note in _notes.get(_state(rig), []) if note.kind is not Kind.OTHER_ACTIONS)
    return list(dict.fromkeys(own for note in notes for own in note.remarks if own.text not in in_boxes))


def _set_status_bar(text: str | None) -> None:
    workspace: Any = bpy.context.workspace
    workspace.status_text_set(text)
    current.redraw()


def show_progress(words: str, share: float) -> None:
    progress[:] = [(f"{words}. Esc stops", share)]
    _set_status_bar(f"Motion Style: {words}. Esc stops.")


def hide_progress() -> None:
    if progress:
        progress.clear()
        _set_status_bar(None)


def stop() -> None:
    if bpy.app.timers.is_registered(_survey_active):
        bpy.app.timers.unregister(_survey_active)
    _found.clear()
    _notes.clear()
