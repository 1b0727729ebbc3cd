"""Clip files that belong to one character, as one move set.

Before any is written, all are outlined and those that lead are styled. Each task then gets its share of the agreement
as a rule, and needs no other file.
"""

import glob
from collections.abc import Generator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from ..core.anatomy.hand.props import holding
from ..core.anatomy.recognition import Corrections
from ..core.clip.edit import Edit
from ..core.clip.motion import Motion
from ..core.errors import MotionError
from ..core.formats import asset_files, files
from ..core.formats.assets.character import Character
from ..core.notes import texts
from ..core.recipes import root_adding
from ..core.recipes.rules import ClipSteps, Rule
from ..core.recipes.sets.agreement import Agreement, seam_notes
from ..core.recipes.sets.running import SetOptions, run_clip
from ..core.recipes.sets.shared_poses import Ends, Outline
from ..core.recipes.shared_proportions import proportions_after
from ..core.recipes.step import Step
from . import in_core, opening
from .tasks import Input, Task


@dataclass(frozen=True)
class _Member:
    task: int
    name: str  # in its file
    is_alone: bool  # there
    plan: ClipSteps


def is_a_set(tasks: Sequence[Task]) -> bool:
    """Variations are different people, and Blender keeps the steps of a .blend file."""
    first = tasks[0]
    alike = all(task.steps == first.steps and files.kind(task.output) != ".blend" for task in tasks)
    return len(tasks) > 1 and bool(first.character) and alike and not any(step.retargets for step in first.steps)


class FileSet:
    def __init__(self, tasks: Sequence[Task]) -> None:
        self.tasks = [task.with_hold_on_character() for task in tasks]
        self.members: dict[str, _Member] = {}
        self.outlines: dict[str, Outline] = {}
        self.retarget = Step.of("retarget", {"character": tasks[0].character})

    @cached_property
    def _hero(self) -> Character | None:
        """One for all files, unless each is to add a root bone to it."""
        return None if any(step.adds_root for step in self.tasks[0].steps) else in_core.hero_of(self.tasks[0])

    @cached_property
    def _target(self) -> tuple[Motion, Motion]:
        """The character as a retarget sees it, and the clip that it is measured on."""
        task = self.tasks[0]
        if asset_files.is_asset(opening.file_of(task.character)):
            character = in_core.character_named(task, task.character)[0]
            return character.standing(), character.standard
        motion = holding(root_adding.to_source(opening.source_named(task.character), task.steps).motion, task.hold)
        return motion, motion

    def _read(self, task: Task) -> tuple[Mapping[str, Motion], bool]:
        """Its clips, and whether they must be retargeted."""
        if task.given.is_asset and (own := in_core.own_character(task, self._hero)):
            return in_core.motions_of(root_adding.to_character(own, task.steps)[0], task.given.actions), False
        return {} if task.given.needs_blender else in_core.motions(task.given).clips, True

    def _outline(self, index: int) -> None:
        task = self.tasks[index]
        clips, is_retargeted = self._read(task)
        options = in_core.options_for(task, clips, SetOptions())
        for name in list(clips)[:1] if files.is_written_anew(task.output, task.given.path) else clips:
            key = task.given.path.stem + f"#{name}" * (len(clips) > 1)
            plan = options.steps_of(name, [self.retarget] * is_retargeted + list(task.steps))
            self.members[key] = _Member(index, name, len(clips) == 1, plan)
            self.outlines[key] = Outline.of(f"{key} {name}", clips[name])

    def _styled(self, key: str) -> Edit:
        member, (standing, measured_on) = self.members[key], self._target
        task = self.tasks[member.task]
        references = in_core.references_of(member.plan.steps, {task.character: standing})
        body = proportions_after(task.steps, measured_on)
        return run_clip(self._read(task)[0][member.name], member.plan.steps, references, body)[0]

    def agreeing(self, tasks: Sequence[Task]) -> Generator[None, None, list[Task]]:
        """Yields after each file. One that cannot be read is left to its own task, which says why."""
        for index in range(len(tasks)):
            with suppress(MotionError):
                self._outline(index)
            yield
        members = {key: own for key, own in self.members.items() if not own.plan.skip}
        steps = {key: (*own.plan.steps, *tasks[0].steps * own.plan.additive) for key, own in members.items()}
        additive = [key for key, own in members.items() if own.plan.additive]
        matches = {}
        with suppress(MotionError):  # a leading clip is refused. Its task says why, and `notes` what that has opened
            matches = Agreement({key: self.outlines[key] for key in members}, steps, self._styled, additive).matches()
        found = [replace(task, is_in_a_set=True) for task in tasks]
        for key, step in matches.items():
            member = members[key]
            rule = Rule(("*" if member.is_alone else glob.escape(member.name),), steps=(step,))
            found[member.task] = replace(found[member.task], rules=(*found[member.task].rules, rule))
        return found

    def notes(self) -> Generator[None, None, list[str]]:
        """How many pairs meet in the files that were written."""
        after = {}
        for index, task in enumerate(self.tasks):
            own = {key: member for key, member in self.members.items() if member.task == index}
            with suppress(MotionError):
                clips = in_core.motions(Input(task.output, Corrections())).clips if own else {}
                for key, member in own.items():
                    if motion := clips.get(member.name) or (len(own) == 1 and next(iter(clips.values()), None)):
                        after[key] = Ends.of(motion)
            yield
        return texts(seam_notes({key: own.ends for key, own in self.outlines.items()}, after))
