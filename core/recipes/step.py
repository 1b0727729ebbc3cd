"""A step: an effect with its settings."""

import os
import shlex
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..effects.base import Effect
from ..effects.catalogue import EFFECTS
from ..effects.scope import Scope
from ..errors import UsageError, suggestion
from ..settings import Setting, build, describe, setting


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


def settings_of(effect: Effect[Any]) -> dict[str, Setting]:
    """The effect's own settings, then those that it takes of the shared scope."""
    shared = describe(Scope) | {"part": replace(describe(Scope)["part"], default=effect.part)}
    return describe(effect.settings) | {name: shared[name] for name in effect.scope}


def split_reference(name: str) -> tuple[str, str | None]:
    """A file or armature, and the action in it that "#Walk" names."""
    place, mark, action = name.rpartition("#")
    if mark and place and not os.path.isfile(name):
        return place, action
    return name, None


@dataclass(frozen=True)
class Step:
    effect: Effect[Any]
    settings: Any  # of the effect's own class
    scope: Scope
    muted: bool = False
    tolerance: float | None = None
    # Users write mode=duplicate. It says where the result goes, so no effect sees it.
    on_duplicate: bool = False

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
        settings = build(effect.settings, values)
        keying = build(Keying, values)
        on_duplicate = effect.resizes and settings.mode == "duplicate"
        if on_duplicate:
            settings = replace(settings, mode="character")
        return Step(effect, settings, build(Scope, scope), keying.muted, keying.tolerance, on_duplicate)

    @staticmethod
    def parse(text: str) -> "Step":
        """From the command line's form: scale height=1.22"""
        words = shlex.shlex(text, posix=True)
        words.whitespace_split = True
        words.commenters = ""
        words.escape = ""  # backslashes are Windows paths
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
        return self.effect.resizes and self.settings.mode != "timing" and not self.muted

    @property
    def retargets(self) -> bool:
        return self.effect.retargets and not self.muted

    def in_place(self) -> "Step":
        return replace(self, on_duplicate=False)

    def by_amount(self, amount: float) -> "Step":
        """With each setting that has a neutral value this far along from it. Factors go by powers."""
        values = self.values()
        for name, item in describe(self.effect.settings).items():
            if item.neutral is not None and name in values and amount != 1:
                is_factor = item.neutral == 1 and item.limits[0] > 0
                value = values[name] ** amount if is_factor else item.neutral + amount * (values[name] - item.neutral)
                values[name] = float(np.clip(value, *item.limits))
        return Step.of(self.effect.name, values)

    def values(self) -> dict[str, Any]:
        """Every setting that is set, so that a stored step outlives a change of defaults."""
        values = asdict(self.settings) | {name: getattr(self.scope, name) for name in self.effect.scope}
        values |= {"muted": self.muted or None, "tolerance": self.tolerance}
        if self.on_duplicate:
            values["mode"] = "duplicate"
        return {name: value for name, value in values.items() if value is not None}

    def _reference_settings(self) -> list[Setting]:
        return [item for item in describe(self.effect.settings).values() if item.clip]

    def references(self) -> list[str]:
        """The names of the other clips that it needs."""
        names: list[str] = []
        for item in self._reference_settings():
            if value := getattr(self.settings, item.name):
                names += value if item.many else [value]
            elif item.default is not None:
                raise UsageError(
                    f"{self.effect.label} needs another clip as '{item.name}'. "
                    "Name a file, an armature or an action, or add one to the panel's Reference Clips."
                )
        return list(dict.fromkeys(names))

    def relative_to(self, folder: Path) -> "Step":
        """With references that are files in this folder named by their whole path."""

        def found(name: str) -> str:
            return str(folder.absolute() / name) if os.path.isfile(folder / split_reference(name)[0]) else name

        paths = {}
        for item in self._reference_settings():
            if value := getattr(self.settings, item.name):
                paths[item.name] = tuple(map(found, value)) if item.many else found(value)
        return replace(self, settings=replace(self.settings, **paths))
