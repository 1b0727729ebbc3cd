"""Characters whose steps read each other, as two do that hold hands."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from bpy.types import Object

from ...core.errors import MotionError
from ...core.notes import Kind, Note
from ...core.recipes import stack
from ...core.recipes.provenance import Input
from ...core.recipes.step import Step
from ..data.results import Result
from ..history import records, stepped
from ..io import scenery_sources
from ..rig import nla
from . import destinations
from .destinations import Destination
from .live import adjusting


def _read_by(step: Step) -> list[Object]:
    blocks = () if step.skipped or not step.effect.stages else map(scenery_sources.block_now, step.provenance.inputs)
    return [block for block in blocks if isinstance(block, Object) and block.type == "ARMATURE"]


def _reads(rig: Object, effect: str = "") -> list[Object]:
    """The characters that its steps have read, or only those of one effect."""
    steps = (step for step in stepped.steps_in_hand(rig) if effect in ("", step.effect.name))
    return [other for step in steps for other in _read_by(step)]


def _group(rig: Object) -> list[Object]:
    """With all that it is tied to both ways. One that walks beside another comes after that."""
    found = [rig]
    for member in found:
        found += [own for own in dict.fromkeys(_reads(member)) if own not in found and member in _reads(own)]

    def leaders(member: Object) -> int:
        line = [member]
        while ahead := [own for own in _reads(line[-1], "follow") if own not in line]:
            line.append(ahead[-1])
        return len(line)

    return sorted(found, key=leaders)


def _mark_as_current(group: Sequence[Object]) -> None:
    """Each has answered the others, and their answers change nothing that it goes by."""

    def current(item: Input, rig: Object) -> Input:
        if (block := scenery_sources.block_now(item)) not in group:
            return item
        then = json.loads(item.source)
        now = scenery_sources.of_scenery(block, then["scenery"], rig, item.frame_bone)
        return replace(item, source=json.dumps(then | now))

    for rig in group:
        if track := nla.track_in_hand(rig):
            record = records.record_of(track)
            steps = [
                step.with_provenance(inputs=tuple(current(item, rig) for item in step.provenance.inputs))
                if step.effect.stages
                else step
                for step in record.steps
            ]
            records.store(track, record.with_steps(steps))


def _warnings_of(rig: Object, notes: Sequence[Note]) -> list[Note]:
    return [replace(note, text=f"'{rig.name}': {note.text}") for note in notes if note.kind is Kind.WARNING]


def refresh(rig: Object, index: int | None) -> list[Note]:
    """Staging steps are solved together, so those of the character and of its partners are refreshed together."""
    steps, group = stepped.steps_in_hand(rig), _group(rig)
    is_staging = index is None or (index in range(len(steps)) and steps[index].effect.stages)
    if len(group) == 1 or not is_staging:
        return adjusting.refresh(rig, index)
    notes = {}
    for member in [*group, *group[:-1]]:
        staging = next(at for at, step in enumerate(stepped.steps_in_hand(member)) if step.effect.stages)
        told = adjusting.refresh(member, index if member == rig else staging)
        notes[member] = told if member == rig else _warnings_of(member, told)
    _mark_as_current(group)
    return [note for told in notes.values() for note in told]


def apply(rig: Object, steps: Sequence[Step], destination: Destination, label: str = "Styled") -> Result:
    """As `destinations.apply`. A character of the scene whose hand is taken holds on too."""
    holding = [step for step in steps if step.effect.name == "hold_hands" and not step.skipped]
    if not holding or destination not in (Destination.IN_PLACE, Destination.NEW_ACTION):
        return destinations.apply(rig, steps, destination, label)
    destination = destinations.unshared(rig, destination)
    before = len(stepped.steps_in_hand(rig))
    result = destinations.apply(rig, steps, destination, label)
    rig, notes = result.rig, list(result.note_data)
    for step in stepped.steps_in_hand(rig)[before:]:
        for partner in _read_by(step) if step.effect.name == "hold_hands" else ():
            if rig in _reads(partner, "hold_hands"):
                continue
            answer = Step.of("hold_hands", step.values() | {"partner": rig.name})
            try:
                told = destinations.apply(
                    partner, [answer], destinations.unshared(partner, destination), label
                ).note_data
            except MotionError as error:
                adjusting.replay(rig, lambda old: old[:before])
                raise type(error)(f"'{partner.name}': {error}") from None
            notes += _warnings_of(partner, told)
            _mark_as_current([rig, partner])
    return Result(rig, tuple(notes))


def remove_box(rig: Object, index: int) -> list[Note]:
    """When one lets go of a hand, so does its partner."""
    holding = _reads(rig, "hold_hands")
    notes = adjusting.replay(rig, lambda old: stack.without_box(old, index))
    for partner in (own for own in holding if own not in _reads(rig, "hold_hands")):
        steps = enumerate(stepped.steps_in_hand(partner))
        answer = next((at for at, step in steps if step.effect.name == "hold_hands" and rig in _read_by(step)), None)
        if answer is not None:
            notes += _warnings_of(partner, adjusting.replay(partner, partial(stack.without_box, index=answer)))
            notes.append(Note.done(f"'{partner.name}' lets go too."))
    return notes
