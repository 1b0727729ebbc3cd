"""Changing the applied steps of whatever a character has in hand: its active action, or a strip's."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from bpy.types import Object

from ....core.errors import MotionError
from ....core.notes import Note
from ....core.recipes import rivals, stack
from ....core.recipes.rescaling import Rescale
from ....core.recipes.step import Step
from ...convert import reading
from ...data import paths, scene_range
from ...data.transaction import Transaction
from ...history import influence_names, records, stepped
from ...rig import cast, nla, playhead
from .. import catching_up, replaying
from . import influence_keys


def _without_repeat(rig: Object, ends: cast.Span | None) -> cast.Span | None:
    """A loop's last frame is its first again, and is left out."""
    steps = stepped.steps_in_hand(rig)
    cutting = [step.effect for step in steps if step.effect.cuts and not step.skipped]
    is_loop = bool(cutting) and cutting[-1].loops
    own = nla.frame_range(rig)
    return (ends[0], ends[1] - 1) if is_loop and ends and own and ends[1] == own[1] else ends


def fit_range(rig: Object) -> None:
    """Have the scene play just what the character does, and the other characters in it."""
    if own := _without_repeat(rig, nla.frame_range(rig)):
        others = (_without_repeat(other, cast.moving_frames(other, rig)) for other in cast.beside(rig))
        scene_range.fit(*cast.covering(own, others))


@contextmanager
def _in_hand(rig: Object) -> Iterator[None]:
    with nla.strip_as_action(rig), playhead.at_start(rig):
        yield


def replay(rig: Object, change: replaying.Change) -> list[Note]:
    with _in_hand(rig):
        return replaying.replay(rig, change)


def refresh(rig: Object, index: int | None) -> list[Note]:
    with _in_hand(rig):
        return replaying.refresh(rig, index)


def steps_now(rig: Object) -> list[Step]:
    """The applied ones, in the seconds of the scene's present rate."""
    record = records.record_of(nla.track_in_hand(rig))
    return list(map(catching_up.rate_change(record, reading.fps_of(rig)).step, record.steps))


def adjusted(steps: list[Step], index: int, in_preset: bool, settings: Mapping[str, Any]) -> list[Step]:
    return (stack.with_step_changed if in_preset else stack.with_box_changed)(steps, index, settings)


def replace_rival(rig: Object, preset: list[Step]) -> list[Note] | None:
    """None if the action has no preset of this one's kind."""
    applied = stepped.steps_in_hand(rig)
    if not preset or any(step.retargets for step in preset):
        return None
    if (replaced := rivals.with_rival_replaced(applied, preset)) is None:
        return None
    pairs = zip(stack.boxes(applied), stack.boxes(replaced), strict=False)
    said = [Note.done(f"{new.label} has replaced {old.label}.") for old, new in pairs if old.label != new.label]
    return said[:1] + replay(rig, lambda steps: rivals.with_rival_replaced(steps, preset) or steps)


def is_behind(rig: Object) -> bool:
    """Whether an influence has been set or keyed since the keys were made."""
    track = nla.track_in_hand(rig)
    if not track or not stepped.has_steps(track) or rig.library:
        return False
    return nla.has_stray_influence(rig) or influence_keys.read(rig, track) != records.record_of(track).steps


def has_another_rate(rig: Object) -> bool:
    track = nla.track_in_hand(rig)
    change = catching_up.rate_change(records.record_of(track), reading.fps_of(rig))
    return change != Rescale() and stepped.has_steps(track) and not rig.library


def catch_up(rig: Object) -> list[Note]:
    """Take in what the artist has done. Only a new influence makes the keys again."""
    with _in_hand(rig), Transaction() as transaction:
        session = replaying.Replay(rig, transaction)
        return session.cancel() if session.is_applied(session.steps()) else session.finish(session.steps())


def show_influences(rig: Object) -> None:
    track = nla.track_in_hand(rig)
    if not (rig.library or influence_keys.are_shown(rig, track)):
        influence_keys.show(rig, track)


def influence_path(rig: Object, index: int) -> str:
    steps = stepped.steps_in_hand(rig)
    box = stack.box_of(steps, index)
    names = [name for name, own in influence_names.of(steps).items() if own.first == box.first]
    if not names:
        raise MotionError(f"{box.label} holds for the whole clip, so it has no influence. Mute it to leave it out.")
    show_influences(rig)
    return paths.of_property(names[0])


class Drag:
    """What `api.dragging` gives. Each call shows a quick preview, and one that is refused leaves the last on show."""

    def __init__(self, rig: Object, session: replaying.Replay) -> None:
        self._rig = rig
        self._session = session
        self.steps = self._first_steps = session.steps()
        self.is_over = False
        self.note_data: list[Note] = []  # of the exact result

    @property
    def is_as_before(self) -> bool:
        return self.steps == self._first_steps

    def adjust(self, index: int, *, in_preset: bool = False, show: bool = True, **settings: Any) -> None:
        if self.is_over:
            raise MotionError("This drag has ended. Use api.adjust, or start another.")
        steps = adjusted(self.steps, index, in_preset, settings)
        if show:
            # In between, a strip must play at its own place.
            with _in_hand(self._rig):
                self._session.draft(steps)
        self.steps = steps


@contextmanager
def dragging(rig: Object) -> Iterator[Drag]:
    """Its end gives the exact result of the last change. After a failure, or with no change, all is as it was."""
    with Transaction() as transaction:
        with _in_hand(rig):
            session = replaying.Replay(rig, transaction)
        drag = Drag(rig, session)
        try:
            yield drag
            with _in_hand(rig):
                drag.note_data = session.cancel() if session.is_applied(drag.steps) else session.finish(drag.steps)
        finally:
            drag.is_over = True
