"""A step: an effect with its settings."""

import os
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from .. import version
from ..clip import timeline
from ..clip.influence import influence_of
from ..clip.timeline import Timeline
from ..effects.base import Effect
from ..effects.catalogue import EFFECTS
from ..effects.cleanup import hand_edits
from ..effects.scope import Scope
from ..errors import UsageError, suggestion
from ..formats.files import READABLE, split_reference
from ..maths.vectors import Array
from ..settings import Setting, build, describe, scaled, setting, unscaled
from ..world.scenery import Scenery, typed_point
from . import membership, moments
from .membership import Membership
from .moments import CutOff, Follower
from .provenance import Provenance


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
    whole_frames: bool = setting(False, tip="Put the result's keys on whole frames. Reduce Keys does so too")


def settings_of(effect: Effect[Any]) -> dict[str, Setting]:
    """The effect's own settings, then those that it takes of the shared scope."""
    defaults = {"part": effect.part, "world": effect.world}
    shared = describe(Scope) | {name: replace(describe(Scope)[name], default=own) for name, own in defaults.items()}
    return describe(effect.settings) | {name: shared[name] for name in effect.shared}


def caption(name: str) -> str:
    """A reference in short: the action of "rig#action", or a file's name without its folder and ending."""
    _, _, clip = name.rpartition("#")
    return PureWindowsPath(clip).stem if clip.lower().endswith(READABLE) else clip


def words_of(text: str) -> tuple[str, dict[str, str]]:
    """The effect and the settings in the command line's form: scale height=1.22"""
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
    return name, dict(pair.split("=", 1) for pair in pairs)


@dataclass(frozen=True)
class Step:
    effect: Effect[Any]
    settings: Any  # of the effect's own class
    scope: Scope
    muted: bool = False
    tolerance: float | None = None
    whole_frames: bool = False
    preset: Membership | None = None  # if it came from one
    cut_off: tuple[CutOff, ...] = ()  # those of its moments that earlier steps have taken out of the clip
    provenance: Provenance = field(default_factory=Provenance)  # a scene keeps it, and a recipe does not
    # While a stack is changed: the timeline of the input that its moments were set on.
    set_on: Timeline | None = field(default=None, compare=False)
    # While it is run: the things that its settings name, by setting.
    scenery: Mapping[str, Sequence[Scenery]] | None = field(default=None, compare=False)

    @staticmethod
    def of(name: str, values: Mapping[str, Any]) -> "Step":
        if name == "flatten_nla":
            raise UsageError("flatten_nla comes before all steps. Use --flatten-nla, or api.flatten_nla.")
        if name not in EFFECTS:
            raise UsageError(f"There is no effect '{name}'. {suggestion(name, [*EFFECTS, membership.NAME])}")
        effect = EFFECTS[name]
        known = settings_of(effect)
        for key in values:
            if key not in known and key not in (*describe(Keying), membership.NAME, moments.KEY):
                raise UsageError(f"'{name}' has no setting '{key}'. {suggestion(key, known)}")
        shared = {key: values.get(key, known[key].default) for key in effect.shared}
        scope = build(Scope, {"keep_feet": False, "world": "scale"} | shared)
        if effect.needs == "time" and scope.world != "scale":  # the feet must be seen to be put on the set
            effect = replace(effect, needs="pose")
        settings = build(effect.settings, values)
        keying = build(Keying, values)
        preset = Membership.of(values[membership.NAME]) if values.get(membership.NAME) else None
        return Step(
            effect,
            settings,
            scope,
            preset=preset,
            cut_off=moments.parsed(values.get(moments.KEY, ())),
            **asdict(keying),
        )

    @staticmethod
    def parse(text: str) -> "Step":
        return Step.of(*words_of(text))

    @property
    def label(self) -> str:
        return self.preset.use.name if self.preset else self.effect.label

    @property
    def skipped(self) -> bool:
        return self.muted or bool(self.preset and not self.preset.use.amount)

    @property
    def resizes(self) -> bool:
        """Whether the character must end up at the size that the result is made for."""
        return self.effect.resizes and self.settings.mode != "timing" and not self.skipped

    @property
    def retargets(self) -> bool:
        return self.effect.retargets and not self.skipped

    @property
    def adds_root(self) -> bool:
        return self.effect.adds_root and self.settings.wants_a_root and not self.skipped

    @property
    def looks_back(self) -> bool:
        """Whether its result depends on what earlier steps did to time, and not only on the clip that they gave."""
        return (
            self.effect.as_keyed
            or self.effect.cuts
            or bool(self.preset and self.preset.place and self.preset.given_scope)
        )

    @property
    def is_outside(self) -> bool:
        """Whether earlier steps have cut off all that it was meant for."""
        return any(moment.is_decisive for moment in self.cut_off)

    @property
    def has_moments(self) -> bool:
        scopes = [self.scope, *([self.preset.scope] if self.preset else [])]
        if any(influence_of(scope.influence).seconds for scope in scopes):
            return True
        return any(
            item.moment and getattr(own, name)
            for own in (self.settings, *scopes)
            for name, item in describe(type(own)).items()
        )

    def changed(self, values: Mapping[str, Any]) -> "Step":
        if not values:
            return self
        step = Step.of(self.effect.name, self.values() | dict(values))
        inputs = tuple(own for own in self.provenance.inputs if own.name in step.named_sources())
        return replace(
            step,
            provenance=replace(self.provenance, inputs=inputs),
            set_on=self.set_on,
            cut_off=moments.still_cut_off(step.cut_off, values),
        )

    def with_provenance(self, **changes: Any) -> "Step":
        return replace(self, provenance=replace(self.provenance, **changes))

    def with_bones_renamed(self, name_now: Callable[[str], str]) -> "Step":
        def renamed(scope: Scope) -> Scope:
            return replace(scope, bones=tuple(map(name_now, scope.bones)))

        preset = self.preset and replace(self.preset, scope=renamed(self.preset.scope))
        settings = hand_edits.renamed(self.settings, name_now) if self.effect.as_keyed else self.settings
        provenance = self.provenance.with_bones_renamed(name_now)
        return replace(self, settings=settings, scope=renamed(self.scope), preset=preset, provenance=provenance)

    def following(self, earlier: Timeline) -> "Step":
        """With its moments where they are after steps of this timeline."""
        old = self.set_on
        if old is None:
            return self

        follower = Follower(old, earlier, self.cut_off)
        settings, scope, preset = follower.moved(self.settings), follower.moved(self.scope), self.preset
        if preset:
            preset = replace(preset, scope=follower.moved(preset.scope, moments.IN_PRESET, preset.place))
        return replace(
            self, settings=settings, scope=scope, preset=preset, cut_off=tuple(follower.cut_off), set_on=None
        )

    def with_preset(self, values: Mapping[str, Any]) -> "Step":
        """With these settings of its preset. A step that came from none has all of its own at an amount of 1."""
        old = self.preset or Membership.of({})
        new = Membership.of(old.values() | dict(values))
        kept = dict(old.saved)
        saved = {}
        moved = {}
        for name, item in describe(self.effect.settings).items():
            if item.neutral is None or (value := getattr(self.settings, name)) is None:
                continue
            is_as_saved = name in kept and np.isclose(scaled(item, kept[name], old.use.amount), value)
            saved[name] = kept[name] if is_as_saved else unscaled(item, value, old.use.amount)
            if new.use.amount != old.use.amount:
                moved[name] = scaled(item, saved[name], new.use.amount)
        preset = replace(new, saved=tuple(saved.items()))
        cut_off = moments.still_cut_off(self.cut_off, [moments.IN_PRESET + name for name in values])
        return replace(self, settings=replace(self.settings, **moved), preset=preset, cut_off=cut_off)

    def as_run(self, earlier: Timeline) -> "Step":
        """With all that its preset says made its own. `earlier` is the timeline of the steps before it."""
        if self.preset is None:
            return self
        given = self.preset.given_scope
        within_preset = earlier[max(len(earlier) - self.preset.place, 0) :]

        def on_own_input(seconds: Array) -> Array:
            return timeline.forward(within_preset, seconds)

        given |= {name: float(on_own_input(np.array(given[name]))) for name in given.keys() & {"start", "end"}}
        if "influence" in given:
            given["influence"] = influence_of(given["influence"]).retimed(on_own_input).text
        lacking = (
            {"part", "bones", "world"} - {*self.effect.shared}
            if self.effect.fades
            else given.keys() - {*self.effect.shared}
        )
        given = {name: value for name, value in given.items() if name not in lacking}
        steady = {name: item.steady for name, item in describe(self.effect.settings).items() if item.steady}
        settings = replace(self.settings, **steady) if self.preset.keeps_timing else self.settings
        if hasattr(settings, "behaviour"):
            use = self.preset.use
            settings = replace(settings, behaviour=settings.behaviour * use.behaviour, seed=settings.seed + use.seed)
        return replace(self, settings=settings, scope=replace(self.scope, **given))

    def values(self) -> dict[str, Any]:
        """Every setting that is set, so that a stored step outlives a change of defaults."""
        values = vars(self.settings) | {name: getattr(self.scope, name) for name in self.effect.shared}
        values |= {"muted": self.muted or None, "tolerance": self.tolerance, "whole_frames": self.whole_frames or None}
        values[membership.NAME] = self.preset and self.preset.values()
        values[moments.KEY] = [list(moment) for moment in self.cut_off] or None
        return {name: value for name, value in values.items() if value is not None}

    def _reference_settings(self) -> list[Setting]:
        return [item for item in describe(self.effect.settings).values() if item.clip]

    def named_clips(self) -> list[str]:
        names: list[str] = []
        for item in self._reference_settings():
            if value := getattr(self.settings, item.name):
                names += value if item.many else [value]
        return list(dict.fromkeys(names))

    def _scenery_settings(self) -> list[Setting]:
        return [item for item in describe(self.effect.settings).values() if item.scenery]

    def _scenery_names(self) -> dict[Setting, Sequence[str]]:
        values = {item: getattr(self.settings, item.name) for item in self._scenery_settings()}
        return {item: value if item.many else [value] for item, value in values.items() if value}

    def named_sources(self) -> list[str]:
        """All clips, files and objects that it reads."""
        return [*self.named_clips(), *(name for names in self._scenery_names().values() for name in names)]

    def with_scenery(self, read: Callable[[str, str], Scenery]) -> "Step":
        """`read` is given a name, and what the setting wants of it."""
        if self.skipped or not self.effect.stages:
            return self

        def found(name: str, kind: str) -> Scenery:
            return (typed_point(name) if kind in ("mark", "target") else None) or read(name, kind)

        named = self._scenery_names().items()
        return replace(
            self, scenery={item.name: [found(name, item.scenery) for name in names] for item, names in named}
        )

    def references(self) -> list[str]:
        """The names of the other clips that it needs."""
        for item in self._reference_settings():
            if not getattr(self.settings, item.name) and item.default is not None:
                raise UsageError(
                    f"{self.effect.label} needs another clip as '{item.name}'. "
                    "Name a file, an armature or an action, or add one to the panel's Reference Clips."
                )
        return self.named_clips()

    def reference_keys(self) -> dict[str, str]:
        """What the runner finds each of its references under: the digest of its own copy, or else the name."""
        stored = {own.name: own.digest for own in self.provenance.inputs}
        return {name: stored.get(name, name) for name in self.references()}

    @property
    def is_revised(self) -> bool:
        """Whether its effect's method has changed since the release that made its keys."""
        release = self.provenance.release
        return bool(release) and not self.skipped and version.is_older(release, self.effect.revised)

    def relative_to(self, folder: Path) -> "Step":
        """With references that are files in this folder named by their whole path."""

        def found(name: str) -> str:
            return str(folder.absolute() / name) if os.path.exists(folder / split_reference(name)[0]) else name

        paths = {}
        for item in (*self._reference_settings(), *self._scenery_names()):
            if value := getattr(self.settings, item.name):
                paths[item.name] = tuple(map(found, value)) if item.many else found(value)
        return replace(self, settings=replace(self.settings, **paths))


def swaps_sides(steps: Iterable[Step]) -> bool:
    return sum(step.effect.mirrors and not step.skipped for step in steps) % 2 == 1
