"""Steps (an effect with its settings) and recipes (a versioned list of steps)."""

import json
import os
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from .analysis.quality import worsening
from .edit import Edit
from .effects import EFFECTS, Effect
from .effects.child import Child
from .effects.scaling import Scale
from .effects.style import Retarget
from .ensemble import Company
from .errors import MotionError, UsageError, suggestion
from .formats.text import read_text
from .motion import Motion
from .scope import Scope, filtered, focused
from .settings import Setting, build, describe, setting
from .stretch import at_tempo
from .vectors import Array

VERSION = 1
_KEYS = ("version", "description", "steps")


@dataclass(frozen=True)
class Keying:
    """What any step may say, beside its effect's settings."""

    muted: bool = setting(False, tip="Keep the step in the list, but leave it out")
    tolerance: float | None = setting(
        None,
        limits=(0.001, 45),
        usual=(0, 3),
        unit="°",
        label="Reduce Keys",
        tip="Write as few keys as keep each bone within this, and its location within 5 mm for each degree",
    )


def settings_of(effect: Effect) -> dict[str, Setting]:
    """The effect's own settings, then those that it takes of the shared scope."""
    shared = describe(Scope) | {"part": replace(describe(Scope)["part"], default=effect.part)}
    return describe(effect.settings) | {name: shared[name] for name in effect.scope}


def split_reference(name: str) -> tuple[str, str | None]:
    """A file or armature, and the action in it that "#Walk" names."""
    place, mark, action = name.rpartition("#")
    return (place, action) if mark and place and not os.path.isfile(name) else (name, None)


@dataclass(frozen=True)
class Step:
    effect: Effect
    settings: Any
    scope: Scope
    muted: bool = False
    tolerance: float | None = None

    @staticmethod
    def of(name: str, values: Mapping[str, Any]) -> "Step":
        if name not in EFFECTS:
            raise UsageError(f"There is no effect '{name}'. {suggestion(name, EFFECTS)}")
        effect = EFFECTS[name]
        known = settings_of(effect)
        for key in values:
            if key not in known and key not in describe(Keying):
                raise UsageError(f"'{name}' has no setting '{key}'. {suggestion(key, known)}")
        scope = {"keep_feet": False} | {key: values.get(key, known[key].default) for key in effect.scope}
        return Step(effect, build(effect.settings, values), build(Scope, scope), **asdict(build(Keying, values)))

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
        return isinstance(self.settings, Scale | Child) and self.settings.mode != "timing"

    @property
    def duplicates(self) -> bool:
        return isinstance(self.settings, Scale | Child) and self.settings.mode == "duplicate" and not self.muted

    def in_place(self) -> "Step":
        return replace(self, settings=replace(self.settings, mode="character")) if self.duplicates else self

    def by_amount(self, amount: float) -> "Step":
        """With each setting that has a neutral value this far along from it. Factors go by powers."""
        values = self.values()
        for name, item in describe(self.effect.settings).items():
            if item.neutral is not None and name in values and amount != 1:
                factor = item.neutral == 1 and item.limits[0] > 0
                value = values[name] ** amount if factor else item.neutral + amount * (values[name] - item.neutral)
                values[name] = float(np.clip(value, *item.limits))
        return Step.of(self.effect.name, values)

    def values(self) -> dict[str, Any]:
        """Every setting that is set, so that a stored step outlives a change of defaults."""
        values = asdict(self.settings) | {name: getattr(self.scope, name) for name in self.effect.scope}
        values |= {"muted": self.muted or None, "tolerance": self.tolerance}
        return {name: value for name, value in values.items() if value is not None}

    @property
    def retargets(self) -> bool:
        return isinstance(self.settings, Retarget) and not self.muted

    def references(self) -> list[str]:
        """The names of the other clips that it needs."""
        values, names = self.values(), list[str]()
        for item in settings_of(self.effect).values():
            if item.clip and not (value := values.get(item.name)) and item.default is not None:
                raise UsageError(
                    f"{self.effect.label} needs another clip as '{item.name}'. "
                    "Name a file, an armature or an action, or add one to the panel's Reference Clips."
                )
            names += [] if not (item.clip and value) else list(value) if item.many else [value]
        return list(dict.fromkeys(names))

    def relative_to(self, folder: Path) -> "Step":
        """With references that are files in this folder named by their whole path."""

        def found(name: str) -> str:
            return str(folder.absolute() / name) if os.path.isfile(folder / split_reference(name)[0]) else name

        clips = [
            item for item in describe(self.effect.settings).values() if item.clip and getattr(self.settings, item.name)
        ]
        values = self.values()
        paths = {c.name: tuple(map(found, values[c.name])) if c.many else found(values[c.name]) for c in clips}
        return replace(self, settings=replace(self.settings, **paths))

    def _edit(self, motion: Motion, clips: Mapping[str, Motion]) -> Edit:
        def filtering(clip: Motion) -> Edit:
            return self.effect.run(clip, self.settings)

        def with_company(clip: Motion, frames: Array, joints: Array) -> Edit:
            return self.effect.run(clip, self.settings, Company(clips, frames, joints))

        if not self.effect.takes_company:
            edit = filtered(motion, self.scope, filtering) if self.effect.scope else filtering(motion)
            return at_tempo(motion, edit, getattr(self.settings, "tempo", 1.0))
        if self.effect.scope:
            return focused(motion, self.scope, with_company)
        return with_company(motion, np.ones(len(motion)), np.ones(len(motion.skeleton), bool))

    def run(self, motion: Motion, clips: Mapping[str, Motion] | None = None) -> Edit:
        """`clips` holds a motion for each of the references."""
        if len(motion) < 2:
            raise MotionError("The clip has only one frame, so there is no motion to change. Choose a longer one.")
        edit = self._edit(motion, clips or {})
        result = edit.motion
        if not edit.same_poses and not (np.isfinite(result.rotations).all() and np.isfinite(result.translations).all()):
            raise MotionError(f"{self.effect.label} found no valid pose for this clip. Try milder settings.")
        # Dynamic scaling leaves every metric as it was, and a control rig's channels are no pose to judge.
        if (
            result is motion
            or (self.resizes and edit.same_poses)
            or (motion.skeleton.driven and self.effect.need != "world")
        ):
            return edit
        others = [clips[name] for name in self.references() if clips] * (self.effect.name == "transition")
        return replace(edit, notes=(*edit.notes, *worsening([motion, *others], result)))


def to_data(steps: Iterable[Step]) -> dict[str, Any]:
    return {"version": VERSION, "steps": [{"effect": step.effect.name, **step.values()} for step in steps]}


def from_data(data: Any) -> list[Step]:
    if not isinstance(data, Mapping) or not isinstance(data.get("steps"), list):
        raise UsageError('A recipe looks like {"version": 1, "steps": [{"effect": "scale", "height": 1.22}]}.')
    for key in data:
        if key not in _KEYS:
            raise UsageError(f"A recipe has no key '{key}'. {suggestion(str(key), _KEYS)}")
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
    return load_described(path)[0]


def load_described(path: Path) -> tuple[list[Step], str]:
    try:
        data = json.loads(read_text(path))
        return [step.relative_to(path.parent) for step in from_data(data)], str(data.get("description", ""))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The recipe {path.name} is not valid JSON ({error}). Mend it in a text editor.") from None
    except MotionError as error:
        raise UsageError(f"{path.name}: {error}") from None
