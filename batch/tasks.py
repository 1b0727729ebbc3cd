"""What is asked for one file, and how it went. Both travel to other processes as JSON."""

import glob
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from ..core.analysis.summary import Row
from ..core.anatomy.recognition import Corrections
from ..core.clip.motion import Motion
from ..core.clip.timing import TimeMap
from ..core.formats import asset_files, events, files, own_events
from ..core.formats.assets.character import Character
from ..core.formats.events import Entry
from ..core.recipes import recipe
from ..core.recipes.rules import Rule, check_rules
from ..core.recipes.step import Step


@dataclass(frozen=True)
class Input:
    path: Path
    known: Corrections
    rig: str | None = None
    actions: Sequence[str] = ()  # names or patterns. None stands for all
    bake: bool = False
    flatten: bool = False
    refresh: bool = False
    apply_steps: bool = False

    @property
    def is_capture(self) -> bool:
        files.check_readable(self.path)
        return files.kind(self.path) in files.READERS

    @property
    def is_asset(self) -> bool:
        return asset_files.is_asset(self.path)

    @property
    def needs_blender(self) -> bool:
        return not (self.is_capture or self.is_asset)

    def character(self) -> Character:
        return asset_files.character_in(self.path, self.known, self.rig, next(iter(self.actions), None))


@dataclass(frozen=True)
class Task:
    given: Input
    steps: tuple[Step, ...]
    output: Path
    skip_existing: bool
    measure: bool  # for a summary
    into: str = "in_place"
    character: str = ""  # the file whose body every result has
    animation_only: bool = False
    fps: float | None = None
    events: bool = False
    recorded: bool = False  # it gets a receipt, and replaces only what has one
    overwrite: bool = False  # it replaces what has none too
    hold: Sequence[str] = ()  # what is in the hands of the character that the clips are put on
    roles: Mapping[str, str] = field(default_factory=dict)  # and its corrected roles
    rules: tuple[Rule, ...] = ()
    is_in_a_set: bool = False  # with other files. What makes it agree with them is among its rules
    gathered: Sequence[str] = ()  # further inputs, whose clips go into the same result
    own_events: Sequence[Entry] = ()

    def __post_init__(self) -> None:
        files.check_options(self.output, self.animation_only, self.fps)
        check_rules(self.steps, self.rules)

    @property
    def inputs(self) -> list[Input]:
        return [self.given, *(replace(self.given, path=Path(path)) for path in self.gathered)]

    @property
    def every_step(self) -> list[Step]:
        return [*self.steps, *(step for rule in self.rules for step in rule.steps)]

    def with_hold_on_character(self) -> "Task":
        """Where the clips are put on another character, it is that one that holds the props."""
        if not (self.character or any(step.retargets for step in self.steps)):
            return self
        known = self.given.known
        return replace(self, given=replace(self.given, known=replace(known, hold=())), hold=known.hold)

    @property
    def looks_at_results(self) -> bool:
        return self.measure or self.events

    def to_data(self) -> dict[str, Any]:
        given = asdict(self.given) | {"path": str(self.given.path)}
        return vars(self) | {
            "given": given,
            "steps": recipe.to_data(self.steps, self.rules),
            "rules": None,
            "output": str(self.output),
        }

    @staticmethod
    def from_data(data: dict[str, Any]) -> "Task":
        given = data["given"]
        given = Input(**given | {"path": Path(given["path"]), "known": Corrections(**given["known"])})
        found = recipe.parse(data["steps"])
        data = data | {
            "given": given,
            "steps": tuple(found.steps),
            "rules": found.rules,
            "output": Path(data["output"]),
        }
        return Task(**data)


@dataclass(frozen=True)
class Results:
    """Each clip as it was written, with what is known of where it came from."""

    clips: Mapping[str, Motion]
    notes: Sequence[str] = ()
    sources: Mapping[str, Motion] = field(default_factory=dict)
    time_maps: Mapping[str, TimeMap | None] = field(default_factory=dict)
    markers: Mapping[str, list[Entry]] = field(default_factory=dict)  # as events, in the result's seconds

    def with_notes(self, before: Sequence[str] = (), after: Sequence[str] = ()) -> "Results":
        return replace(self, notes=[*before, *self.notes, *after])


@dataclass(frozen=True)
class Outcome:
    notes: Sequence[str] = ()
    rows: Sequence[Row] = ()
    events: Sequence[Entry] = ()
    skipped: bool = False
    error: str = ""
    wrong_usage: bool = False


def with_own_events(task: Task, listed: Sequence[Entry] = ()) -> Task:
    """With these, and with those in the events file beside each of its inputs."""
    found = list(listed)
    for given in task.inputs if task.events else ():
        if os.path.isfile(path := events.beside(given.path)):
            clips = own_events.read(path)
            is_one_clip = given.is_capture or (task.gathered and len(clips) == 1)
            found += [clip | {"name": glob.escape(given.path.stem)} if is_one_clip else clip for clip in clips]
    return replace(task, own_events=found)
