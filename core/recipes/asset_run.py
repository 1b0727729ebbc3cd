"""Running steps on the clips of a glTF or FBX file, and writing the results into it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from ..anatomy.hand.props import several_in_a_hand
from ..clip.edit import Edit
from ..clip.motion import Motion
from ..clip.skeleton import Build
from ..errors import MotionError
from ..formats.assets import resampling, resizing, rigs
from ..formats.assets.asset import Clip
from ..formats.assets.character import Character
from ..notes import Kind, Note
from . import runner
from .shared_proportions import Proportions, proportions_after
from .step import Step


@dataclass(frozen=True)
class Made:
    clips: dict[str, Motion]  # as they were written
    notes: list[Note]


@contextmanager
def _naming(clip: str, among_others: bool) -> Iterator[None]:
    try:
        yield
    except MotionError as error:
        if among_others:
            raise type(error)(f"{clip}: {error} Choose one action with --action.") from None
        raise


def _is_a_pose(motion: Motion) -> bool:
    return all(np.ptp(part, axis=0).max() < 1e-6 for part in (motion.rotations, motion.translations, motion.scales))


def _told_once(notes_of: Mapping[str, Sequence[Note]]) -> list[Note]:
    """What holds for every clip that moves needs no clip's name."""
    counts = Counter(note for notes in notes_of.values() for note in set(notes))
    return [
        note
        if counts[note] == len(notes_of) or note.kind is Kind.RESIZED
        else replace(note, text=f"{name}: {note.text}")
        for name, notes in notes_of.items()
        for note in notes
    ]


def _run_all(
    motions: Mapping[str, Motion], steps: Sequence[Step], references: Mapping[str, Motion]
) -> tuple[dict[str, Edit], list[Note]]:
    """Among other clips, a single pose is left out."""
    several = len(motions) > 1
    retargets = any(step.retargets for step in steps)
    edits, notes_of, poses = {}, {}, []
    for name, motion in motions.items():
        if several and _is_a_pose(motion) and (len(motion) < 2 or not retargets):
            poses.append(Note.done(f"{name}: A single pose, left {'out' if retargets else 'as it is'}."))
            continue
        with _naming(name, several):
            done = runner.run(steps, motion, references)
        edits[name], notes_of[name] = done.edit, done.notes()
    return edits, [*_told_once(notes_of), *(poses if steps else [])]


def _write_all(
    character: Character, edits: Mapping[Clip, Edit], body: Proportions | None, fps: float | None
) -> dict[Clip, Motion]:
    if body and body != Proportions(1, Build()):
        resizing.resize(character, body.size, body.build, list(edits), body.props)
    written = {
        clip: character.write(clip, body.fitted(edit) if body else edit.motion, edit.time_map, fps)
        for clip, edit in edits.items()
    }
    if fps:
        for clip in (clip for clip in character.asset.clips if clip not in edits):
            resampling.clip_at_rate(clip, fps)
        character.asset.set_rate(fps)
    return written


def named_clips(character: Character) -> dict[str, Clip]:
    return dict(zip(rigs.unique(clip.name for clip in character.clips), character.clips, strict=True))


def restyle(
    character: Character,
    chosen: Sequence[Clip],
    steps: Sequence[Step],
    references: Mapping[str, Motion],
    fps: float | None = None,
) -> Made:
    """The chosen clips get the steps. The others only keep up with the body and the rate."""
    clips = named_clips(character)
    motions = {name: character.motion(clip) for name, clip in clips.items() if clip in chosen}
    edits, notes = _run_all(motions, steps, references)
    body = proportions_after(steps, character.model.standard)
    results = {clips[name]: edit for name, edit in edits.items()}
    written = _write_all(character, results, body, fps)
    if steps and not clips:
        notes.append(
            Note.warning("The file has no animation" + (", so only the body changed." if body else " to change."))
        )
    if not character.model.known.hold and any(step.effect.needs == "pose" or step.effect.scope for step in steps):
        notes += several_in_a_hand(character.model.standard)
    if any(edit.time_map for edit in edits.values()):
        notes += [Note.warning(f"'{clip.name}' moves no bone, and keeps its timing.") for clip in character.face_clips]
    if body and (others := len(clips) - len(chosen)):
        notes.append(Note.warning(f"The {others} other clip(s) fit the new body, but keep their timing and manner."))
    return Made({name: written.get(clips[name], motion) for name, motion in motions.items()}, notes)


def put_on(
    character: Character,
    motions: Mapping[str, Motion],
    steps: Sequence[Step],
    references: Mapping[str, Motion],
    fps: float | None = None,
) -> Made:
    """For steps that end on this character. Their results take the place of its own clips."""
    edits, notes = _run_all(motions, steps, references)
    body = proportions_after(steps, character.standard)
    asset = character.asset
    character.keep_only([])
    clips = {name: asset.add_clip(name) for name in edits}
    results = {clips[name]: replace(edit, time_map=None) for name, edit in edits.items()}
    if not (fps or asset.rate) and motions:
        fps = next(iter(motions.values())).rate
    written = _write_all(character, results, body, fps)
    return Made({name: written[clip] for name, clip in clips.items()}, notes)
