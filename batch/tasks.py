"""What is asked for one file, and how it went. Both travel to other processes as JSON."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..core.analysis.summary import Row
from ..core.anatomy.recognition import Corrections
from ..core.formats import asset_files, files
from ..core.formats.assets.character import Character
from ..core.formats.events import Entry
from ..core.recipes import recipe
from ..core.recipes.step import Step


@dataclass(frozen=True)
class Input:
    path: Path
    known: Corrections
    rig: str | None = None
    action: str | None = None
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
        return asset_files.character_in(self.path, self.known, self.rig, self.action)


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

    def __post_init__(self) -> None:
        files.check_options(self.output, self.animation_only, self.fps)

    @property
    def looks_at_results(self) -> bool:
        return self.measure or self.events

    def to_data(self) -> dict[str, Any]:
        given = asdict(self.given) | {"path": str(self.given.path)}
        return vars(self) | {"given": given, "steps": recipe.to_data(self.steps), "output": str(self.output)}

    @staticmethod
    def from_data(data: dict[str, Any]) -> "Task":
        given = data["given"]
        given = Input(**given | {"path": Path(given["path"]), "known": Corrections(**given["known"])})
        steps = tuple(recipe.from_data(data["steps"]))
        data = data | {"given": given, "steps": steps, "output": Path(data["output"])}
        return Task(**data)


@dataclass(frozen=True)
class Outcome:
    notes: Sequence[str] = ()
    rows: Sequence[Row] = ()
    events: Sequence[Entry] = ()
    skipped: bool = False
    error: str = ""
    wrong_usage: bool = False
