"""Running steps in memory. Files and Blender both come through here."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..analysis.quality import worsening
from ..clip import timing
from ..clip.edit import Edit
from ..clip.motion import Motion
from ..clip.stretch import ending_on_a_frame
from ..effects import scope
from ..effects.base import Context
from ..effects.time.tempo import at_tempo
from ..errors import MotionError
from ..formats import files
from ..formats.source import Source
from .memory import Memory
from .run import Run
from .step import Step


def references_of(steps: Sequence[Step]) -> list[str]:
    """The names of the clips that `run` must be given."""
    return list(dict.fromkeys(name for step in steps if not step.muted for name in step.references()))


def run(steps: Sequence[Step], source: Motion, references: Mapping[str, Motion], memory: Memory | None = None) -> Run:
    done = (memory and memory.longest_start(steps, source, references)) or Run.start(source)
    for step in steps[len(done.steps) :]:
        if step.muted:
            done = done.without(step)
        else:
            edit = run_step(step, done.motion, references)
            if edit.time_map and not np.isclose(done.motion.rate, source.rate):
                edit = ending_on_a_frame(edit)
            done = done.then(step, edit)
            # A slowed clip holds no more samples than before, but the result is written at the source's rate.
            timing.check_length(done.motion.duration * source.rate, len(done.motion.skeleton))
        if memory:
            memory.keep(done, references)
    return done


def run_on_file(source: Source, steps: Sequence[Step], load: Callable[[str], Source] = files.read_reference) -> Source:
    """The result has the rate of the input, and the notes of both reading and steps."""
    references = {name: load(name) for name in references_of(steps)}
    done = run(steps, source.motion, {name: reference.motion for name, reference in references.items()})
    characters = [references[name] for name in references_of([step for step in steps if step.retargets])]
    return replace(
        characters[-1] if characters else source,  # a result is written the way that its skeleton was
        motion=timing.at_rate(done.motion, source.motion.rate),
        notes=tuple(dict.fromkeys([*source.notes, *done.notes()])),
    )


def run_step(step: Step, motion: Motion, references: Mapping[str, Motion]) -> Edit:
    if len(motion) < 2:
        raise MotionError("The clip has only one frame, so there is no motion to change. Choose a longer one.")
    edit = _within_scope(step, motion, references)
    if step.effect.tempo:
        edit = at_tempo(motion, edit, step.effect.tempo(step.settings), step.scope.cyclic)
    result = edit.motion
    if not edit.same_poses and not (np.isfinite(result.rotations).all() and np.isfinite(result.translations).all()):
        raise MotionError(f"{step.effect.label} found no valid pose for this clip. Try milder settings.")
    if not _may_have_spoilt(step, motion, edit):
        return edit
    inputs = [motion]
    if step.effect.judged_against_references:
        inputs += [references[name] for name in step.references()]
    return replace(edit, notes=(*edit.notes, *worsening(inputs, result)))


def _within_scope(step: Step, motion: Motion, references: Mapping[str, Motion]) -> Edit:
    def on_everything(clip: Motion) -> Edit:
        return step.effect.run(clip, step.settings, Context.whole(clip, references))

    if not step.effect.scope:
        return on_everything(motion)
    if not step.effect.keeps_to_scope:
        return scope.masked(motion, step.scope, on_everything)
    return scope.delegated(
        motion,
        step.scope,
        lambda clip, frames, joints: step.effect.run(clip, step.settings, Context(references, frames, joints)),
    )


def _may_have_spoilt(step: Step, motion: Motion, edit: Edit) -> bool:
    scaled_by_law = step.resizes and edit.same_poses  # which leaves every metric as it was
    only_controls = bool(motion.skeleton.driven) and step.effect.needs != "pose"  # which are no pose to judge
    return not (edit.motion is motion or scaled_by_law or only_controls)
