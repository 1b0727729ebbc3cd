"""Giving each clip of a set its steps, and then bringing them into agreement."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...clip.edit import Edit
from ...clip.motion import Motion
from ...errors import MotionError
from ...notes import Note, told_once
from .. import runner
from ..rules import ClipSteps, Rule, steps_for
from ..shared_proportions import Proportions
from ..step import Step
from .agreement import Agreement, seam_notes
from .processes import mapper
from .shared_poses import Ends, Outline, is_a_pose


@dataclass(frozen=True)
class SetOptions:
    rules: Sequence[Rule] = ()
    other_names: Mapping[str, str] = field(default_factory=dict)  # of clips, for the rules: their files'
    is_part: bool = False  # of a larger set, whose agreement is among the rules already
    processes: int = 1
    progress: Callable[[int, int], None] = lambda done, total: None

    def steps_of(self, name: str, steps: Sequence[Step]) -> ClipSteps:
        return steps_for([name, self.other_names.get(name, name)], steps, self.rules)


def run_clip(
    motion: Motion, steps: Sequence[Step], references: Mapping[str, Motion], body: Proportions | None
) -> tuple[Edit, list[Note]]:
    """The result is on the set's one body. What matches it to the set comes after that."""
    is_one_frame = len(motion) < 2 and any(step.retargets for step in steps)
    source = motion.take(np.zeros(2, int)) if is_one_frame else motion
    done = runner.run([step for step in steps if not step.effect.matches], source, references)
    edit = Edit(body.fitted(done.edit) if body else done.motion, done.edit.time_map)
    for step in (step for step in steps if step.effect.matches):
        edit = _matched(edit, step)[0]
    return Edit(edit.motion.take(slice(0, 1))) if is_one_frame else edit, done.notes()


def _matched(edit: Edit, step: Step) -> tuple[Edit, Ends]:
    edit = edit.then(runner.run_alone(step, edit.motion, {}))
    return edit, Ends.of(edit.motion)


def _run_in_set(
    name: str, motion: Motion, steps: Sequence[Step], references: Mapping[str, Motion], body: Proportions | None
) -> tuple[Edit, list[Note], Outline]:
    try:
        return *run_clip(motion, steps, references, body), Outline.of(name, motion)
    except MotionError as error:
        raise type(error)(f"{name}: {error} Choose actions with --action, or leave this out with --skip.") from None


def run_set(
    motions: Mapping[str, Motion],
    steps: Sequence[Step],
    references: Mapping[str, Motion],
    body: Proportions | None,
    options: SetOptions,
) -> tuple[dict[str, Edit], list[Note]]:
    """A clip that nothing changes has no edit. Among other clips, a pose is not styled but follows them."""
    plans = {name: options.steps_of(name, steps) for name in motions}
    poses = {name for name, motion in motions.items() if (len(motions) > 1 or options.is_part) and is_a_pose(motion)}
    own_steps = {name: plan.steps for name, plan in plans.items()}
    own_steps |= {
        name: tuple(own for own in plans[name].steps if own.retargets or own.effect.matches) for name in poses
    }
    if len(motions) < 2 or not any(plan.steps for plan in plans.values()):
        alone = [name for name in motions if own_steps[name] or not (name in poses or plans[name] != ClipSteps(()))]
        done = {name: run_clip(motions[name], own_steps[name], references, body) for name in alone}
        return {name: own[0] for name, own in done.items()}, [note for own in done.values() for note in own[1]]

    edits, notes, outlines = dict[str, Edit](), dict[str, list[Note]](), dict[str, Outline]()
    with mapper(min(options.processes, len(motions))) as each:
        calls = [(name, motion, own_steps[name], references, body) for name, motion in motions.items()]
        for name, outcome in zip(motions, each(_run_in_set, calls), strict=True):
            edits[name], notes[name], outlines[name] = outcome
            options.progress(len(edits), len(motions) + 1)
        in_set = {name: own for name, own in outlines.items() if not (plans[name].skip or options.is_part)}
        additive = [name for name, plan in plans.items() if plan.additive]
        all_steps = {name: steps if plan.additive else plan.steps for name, plan in plans.items()}
        matches = Agreement(in_set, all_steps, edits.__getitem__, additive).matches()
        ends = {name: Ends.of(edit.motion) for name, edit in edits.items() if name not in matches}
        for name, outcome in zip(matches, each(_matched, [(edits[n], matches[n]) for n in matches]), strict=True):
            edits[name], ends[name] = outcome
    for name in motions:
        if not (own_steps[name] or name in matches):
            del edits[name]
            notes[name] = [Note.done("A single pose, left as it is.")] * (name in poses and not plans[name].skip)
    if not edits:
        return edits, [Note.warning("Every clip is skipped or a single pose, so nothing changed.")]
    seams = [] if options.is_part else seam_notes({name: own.ends for name, own in outlines.items()}, ends)
    return edits, [*told_once({name: own for name, own in notes.items() if own or name not in poses}), *seams]
