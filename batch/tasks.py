"""What is asked for one file, and how it went. Both travel to other processes as JSON."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..core.analysis.summary import Row
from ..core.anatomy.recognition import Corrections
from ..core.formats import files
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

    @property
    def needs_blender(self) -> bool:
        files.check_readable(self.path)
        return files.kind(self.path) not in files.READERS


@dataclass(frozen=True)
class Task:
    given: Input
    steps: tuple[Step, ...]
    output: Path
    skip_existing: bool
    measure: bool  # for a summary
    into: str = "in_place"

    def to_data(self) -> dict[str, Any]:
        given = asdict(self.given) | {"path": str(self.given.path)}
        return vars(self) | {"given": given, "steps": recipe.to_data(self.steps), "output": str(self.output)}

    @staticmethod
    def from_data(data: dict[str, Any]) -> "Task":
        given = data["given"]
        given = Input(**given | {"path": Path(given["path"]), "known": Corrections(**given["known"])})
        steps = tuple(recipe.from_data(data["steps"]))
        return Task(given, steps, Path(data["output"]), data["skip_existing"], data["measure"], data["into"])


@dataclass(frozen=True)
class Outcome:
    notes: Sequence[str] = ()
    rows: Sequence[Row] = ()
    skipped: bool = False
    error: str = ""
    wrong_usage: bool = False
