"""Steps (an effect with its settings) and recipes (a versioned list of steps)."""

import json
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from .edit import Edit
from .effects import EFFECTS, Effect
from .effects.scaling import Scale
from .errors import MotionError, UsageError, suggestion
from .formats.text import read_text
from .motion import Motion
from .scope import Scope, within
from .settings import Setting, build, describe

VERSION = 1


def settings_of(effect: Effect) -> dict[str, Setting]:
    """The effect's own settings, then those that it takes of the shared scope."""
    return describe(effect.settings) | {name: describe(Scope)[name] for name in effect.scope}


@dataclass(frozen=True)
class Step:
    effect: Effect
    settings: Any
    scope: Scope

    @staticmethod
    def of(name: str, values: Mapping[str, Any]) -> "Step":
        if name not in EFFECTS:
            raise UsageError(f"There is no effect '{name}'. {suggestion(name, EFFECTS)}")
        effect = EFFECTS[name]
        known = settings_of(effect)
        for key in values:
            if key not in known:
                raise UsageError(f"'{name}' has no setting '{key}'. {suggestion(key, known)}")
        scope = {"keep_feet": "keep_feet" in effect.scope} | {key: values[key] for key in effect.scope if key in values}
        return Step(effect, build(effect.settings, values), build(Scope, scope))

    @staticmethod
    def parse(text: str) -> "Step":
        """From the command line's form: scale height=1.22"""
        words = shlex.shlex(text, posix=True)
        words.whitespace_split, words.commenters, words.escape = True, "", ""  # backslashes are Windows paths
        try:
            name, *pairs = list(words) or [""]
        except ValueError:
            raise UsageError(f"The step '{text}' has a quote that is not closed.") from None
        for pair in pairs:
            if "=" not in pair:
                raise UsageError(f"Write '{pair}' as name=value, for example \"scale height=1.22\".")
        return Step.of(name, dict(pair.split("=", 1) for pair in pairs))

    @property
    def resizes(self) -> bool:
        """Whether the character must end up at the size that the result is made for."""
        return isinstance(self.settings, Scale) and self.settings.mode != "timing"

    @property
    def duplicates(self) -> bool:
        return isinstance(self.settings, Scale) and self.settings.mode == "duplicate"

    def in_place(self) -> "Step":
        return replace(self, settings=replace(self.settings, mode="character")) if self.duplicates else self

    def values(self) -> dict[str, Any]:
        """Every setting that is set, so that a stored step outlives a change of defaults."""
        values = asdict(self.settings) | {name: getattr(self.scope, name) for name in self.effect.scope}
        return {name: value for name, value in values.items() if value is not None}

    def run(self, motion: Motion) -> Edit:
        if len(motion) < 2:
            raise MotionError("The clip has only one frame, so there is no motion to change. Choose a longer one.")

        def work(clip: Motion) -> Edit:
            return self.effect.run(clip, self.settings)

        edit = within(motion, self.scope, work, self.effect.filters_in_time) if self.effect.scope else work(motion)
        result = edit.motion
        if not edit.same_poses and not (np.isfinite(result.rotations).all() and np.isfinite(result.translations).all()):
            raise MotionError(f"{self.effect.label} found no valid pose for this clip. Try milder settings.")
        return edit


def to_data(steps: Iterable[Step]) -> dict[str, Any]:
    return {"version": VERSION, "steps": [{"effect": step.effect.name, **step.values()} for step in steps]}


def from_data(data: Any) -> list[Step]:
    if not isinstance(data, Mapping) or not isinstance(data.get("steps"), list):
        raise UsageError('A recipe looks like {"version": 1, "steps": [{"effect": "scale", "height": 1.22}]}.')
    for key in data:
        if key not in ("version", "steps"):
            raise UsageError(f"A recipe has no key '{key}'. {suggestion(str(key), ('version', 'steps'))}")
    version = data.get("version")
    if type(version) is not int or version < 1:
        raise UsageError(f'The recipe does not say its version. Add "version": {VERSION}.')
    if version > VERSION:
        raise UsageError(f"The recipe has version {version}, newer than this Motion Style reads. Update Motion Style.")
    steps = []
    for number, step in enumerate(data["steps"], 1):
        if not isinstance(step, Mapping) or not isinstance(step.get("effect"), str):
            raise UsageError(f'Step {number} of the recipe names no effect. Add one, such as "effect": "scale".')
        steps.append(Step.of(step["effect"], {key: value for key, value in step.items() if key != "effect"}))
    return steps


def load(path: Path) -> list[Step]:
    try:
        return from_data(json.loads(read_text(path)))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The recipe {path.name} is not valid JSON ({error}). Mend it in a text editor.") from None
    except MotionError as error:
        raise UsageError(f"{path.name}: {error}") from None
