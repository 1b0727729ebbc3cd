"""A step that came from a preset knows the preset's own settings, and never looks at the library again."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from ..effects.scope import Scope
from ..errors import UsageError, suggestion
from ..settings import Setting, build, describe, setting

NAME = "preset"  # as an effect in a recipe, and as the key of a step that came from one
_SHARED = ("influence", "start", "end", "fade", "part", "bones", "world")


@dataclass(frozen=True)
class UsePreset:
    """Add a preset's steps as they are now, under its name"""

    name: str = setting("", label="Preset", tip="The preset to apply")
    amount: float = setting(1.0, limits=(0, 3), usual=(0, 2), tip="How much of the preset")
    keep_timing: bool = setting(False, tip="Keep this clip's own timing and path, so that the change can be a layer")
    behaviour: float = setting(
        1.0, limits=(0, 2), tip="How much a standing body breathes, shifts its weight and has its habit"
    )
    seed: int = setting(0, limits=(0, 1_000_000), usual=(0, 100), tip="Another number has it do that at other moments")


SETTINGS = describe(UsePreset) | {name: describe(Scope)[name] for name in _SHARED}


@dataclass(frozen=True)
class Membership:
    use: UsePreset
    scope: Scope  # its times are those of the input of the preset's first step
    place: int = 0  # how many of the preset's steps come before this one
    saved: tuple[tuple[str, float], ...] = ()  # the settings that follow the amount, as they are at an amount of 1

    @staticmethod
    def of(values: Any) -> "Membership":
        if not isinstance(values, Mapping):
            raise UsageError('To add a preset, write {"effect": "preset", "name": "Sad"}.')
        for key in values.keys() - {*SETTINGS, "place", "saved"}:
            raise UsageError(f"A preset has no setting '{key}'. {suggestion(str(key), SETTINGS)}")
        saved = values.get("saved", {})
        if not isinstance(saved, Mapping):
            raise UsageError("A preset's 'saved' must hold its step's settings by name.")
        numbers = tuple((name, Setting(name, float, 0, False, "").parse(value)) for name, value in saved.items())
        place = Setting("place", int, 0, False, "", limits=(0, 1e6)).parse(values.get("place", 0))
        return Membership(build(UsePreset, values), build(Scope, values), place, numbers)

    @property
    def given_scope(self) -> dict[str, Any]:
        """What has been set of the range, the bones, the influence and the world."""
        values = {name: getattr(self.scope, name) for name in _SHARED}
        return {name: value for name, value in values.items() if value != SETTINGS[name].default}

    @property
    def keeps_timing(self) -> bool:
        """A mood on the arms alone does not slow the legs."""
        moves_hips = self.scope.part in ("all", "lower_body", "hips") and not self.scope.bones
        return self.use.keep_timing or not moves_hips

    def values(self) -> dict[str, Any]:
        return asdict(self.use) | self.given_scope | {"place": self.place, "saved": dict(self.saved)}

    def at(self, place: int) -> "Membership":
        return replace(self, place=place)
