"""Running steps on the clips of a glTF or FBX file, and writing the results into it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..anatomy.hand.props import several_in_a_hand
from ..clip.edit import Edit, as_written
from ..clip.motion import Motion
from ..clip.skeleton import Build
from ..clip.timing import TimeMap
from ..formats.assets import resampling, resizing, rigs
from ..formats.assets.asset import Clip
from ..formats.assets.character import Character
from ..notes import Note
from .sets.running import SetOptions, run_set
from .shared_proportions import Proportions, proportions_after
from .step import Step, swaps_sides

_NO_OPTIONS = SetOptions()


@dataclass(frozen=True)
class Made:
    clips: dict[str, Motion]  # as they were written
    notes: list[Note]
    sources: Mapping[str, Motion] = field(default_factory=dict)
    time_maps: Mapping[str, TimeMap | None] = field(default_factory=dict)  # from each source to its clip


def _write_all(
    character: Character,
    edits: Mapping[Clip, Edit],
    body: Proportions | None,
    fps: float | None,
    tolerances: Mapping[Clip, float],
) -> dict[Clip, Motion]:
    if body and body != Proportions(1, Build()):
        resizing.resize(character, body.size, body.build, list(edits), body.props)
    written = {
        clip: character.write(clip, edit.motion, edit.time_map, fps, tolerances[clip]) for clip, edit in edits.items()
    }
    if fps:
        for clip in (clip for clip in character.asset.clips if clip not in edits):
            resampling.clip_at_rate(clip, fps)
        character.asset.set_rate(fps)
    return written


def _tolerances(clips: Mapping[str, Clip], steps: Sequence[Step], options: SetOptions) -> dict[Clip, float]:
    """The largest Reduce Keys of each clip's steps."""
    return {
        clip: max((own.tolerance or 0 for own in options.steps_of(name, steps).steps if not own.skipped), default=0)
        for name, clip in clips.items()
    }


def named_clips(character: Character) -> dict[str, Clip]:
    return dict(zip(rigs.unique(clip.name for clip in character.clips), character.clips, strict=True))


def restyle(
    character: Character,
    chosen: Sequence[Clip],
    steps: Sequence[Step],
    references: Mapping[str, Motion],
    fps: float | None = None,
    options: SetOptions = _NO_OPTIONS,
) -> Made:
    """The chosen clips get the steps. The others only keep up with the body and the rate."""
    clips = named_clips(character)
    motions = {name: character.motion(clip) for name, clip in clips.items() if clip in chosen}
    body = proportions_after(steps, character.model.standard)
    edits, notes = run_set(motions, steps, references, body, options)
    results = {clips[name]: edit for name, edit in edits.items()}
    written = _write_all(character, results, body, fps, _tolerances(clips, steps, options))
    for name in edits:
        if swaps_sides(options.steps_of(name, steps).steps):
            clips[name].mirror_face(character.strangers)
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
    time_maps = {name: as_written(edit, written[clips[name]]) for name, edit in edits.items()}
    return Made({name: written.get(clips[name], motion) for name, motion in motions.items()}, notes, motions, time_maps)


def put_on(
    character: Character,
    motions: Mapping[str, Motion],
    steps: Sequence[Step],
    references: Mapping[str, Motion],
    fps: float | None = None,
    options: SetOptions = _NO_OPTIONS,
) -> Made:
    """For steps that end on this character. Their results take the place of its own clips."""
    body = proportions_after(steps, character.standard)
    edits, notes = run_set(motions, steps, references, body, options)
    asset = character.asset
    character.keep_only([])
    clips = {name: asset.add_clip(name) for name in edits}
    results = {clips[name]: replace(edit, time_map=None) for name, edit in edits.items()}
    if not (fps or asset.rate) and motions:
        fps = next(iter(motions.values())).rate
    written = _write_all(character, results, body, fps, _tolerances(clips, steps, options))
    time_maps = {name: as_written(edits[name], written[clip]) for name, clip in clips.items()}
    return Made({name: written[clip] for name, clip in clips.items()}, notes, motions, time_maps)
