"""Applying steps in Blender, for .blend files and whatever else the core cannot read."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.clip.motion import Motion
from ..core.errors import MotionError
from ..core.formats import files
from ..core.notes import Kind
from ..core.recipes.step import Step
from . import delivery, opening
from .tasks import Input, Task

if TYPE_CHECKING:
    from bpy.types import Object


def _edit(
    rig: Any, clips: list[Any], steps: Sequence[Step], results: dict[str, Motion] | None = None, into: str = "in_place"
) -> tuple[Any, list[str]]:
    """The character that has the result, and notes. Each result is read into `results`."""
    from ..bridge.convert import reading
    from ..bridge.edit import destinations, move_sets, pairs
    from ..bridge.rig import characters

    if not clips:
        characters.require_track(rig)
    notes, changed = list[str](), rig
    for track in move_sets.each_playing(rig, clips, clips[0] if into == "in_place" else None):
        name = f"{track.action.name}: " * (len(clips) > 1)
        if len(clips) > 1 and move_sets.is_a_pose(track):
            notes.append(f"{name}A single pose, left as it is.")
        elif steps:
            try:
                result = pairs.apply(rig, steps, destinations.Destination(into))
            except MotionError as error:
                raise type(error)(f"{name}{error}" + " Choose one action with --action." * bool(name)) from None
            changed = result.rig
            notes += [name + note.text for note in result.note_data if note.kind is not Kind.OTHER_ACTIONS]
        if results is not None:
            results[track.action.name] = reading.read(changed).motion
    return changed, notes


def first_clip(given: Input, steps: Sequence[Step] = (), outputs: Sequence[Path] = ()) -> tuple["Object", list[str]]:
    """The input's character in Blender, playing its chosen action after the steps, and notes."""
    from . import headless

    rig, clips, notes = opening.open_input(given, one_clip=True)
    headless.check_not_in_use(outputs)
    if clips or steps:
        rig, told = _edit(rig, clips[:1], steps)
        notes += told
    return rig, list(dict.fromkeys(notes))


def motions(given: Input) -> tuple[dict[str, Motion], list[str]]:
    """The input's chosen clips, and notes."""
    found: dict[str, Motion] = {}
    rig, clips, notes = opening.open_input(given)
    _edit(rig, clips, (), found)
    return found, notes


def _holds_one_action(task: Task) -> bool:
    retargets = any(step.retargets for step in task.steps)
    return files.kind(task.output) in files.WRITERS or task.into != "in_place" or retargets


def apply(task: Task) -> tuple[dict[str, Motion], list[str]]:
    """The results, if the task looks at them, and notes."""
    from ..bridge.io import importing
    from . import headless

    rig, clips, notes = opening.open_input(task.given, one_clip=files.kind(task.output) in files.WRITERS)
    headless.check_not_in_use([task.output])
    if len(clips) > 1 and _holds_one_action(task):
        notes.append(opening.first_of([track.action.name for track in clips]))
        clips = clips[:1]
    results: dict[str, Motion] = {}
    rig, told = _edit(rig, clips, task.steps, results if task.looks_at_results else None, task.into)
    if files.kind(task.given.path) != ".blend":
        importing.fit_timeline(rig)
    return results, notes + told + delivery.of_rig(rig, task, every_action=len(clips) > 1)
