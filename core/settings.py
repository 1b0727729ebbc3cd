"""Settings dataclasses are the one definition of defaults, limits and tooltips.

Operator properties, recipe keys, command-line steps and the reference page all derive from them.
"""

import csv
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from .errors import UsageError, suggestion

T = TypeVar("T")
_YES_NO = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)


def setting(default: T, *, tip: str, **details: Any) -> T:
    """Declare a field of a settings dataclass. The details are those of Setting."""
    return field(default=default, metadata={"tip": tip, **details})


@dataclass(frozen=True)
class Setting:
    name: str
    kind: type  # of one value: float, int, bool or str
    default: Any  # None makes the setting optional
    many: bool  # a list of values
    tip: str
    label: str = ""
    unit: str = ""
    limits: tuple[float, float] = (-math.inf, math.inf)
    usual: tuple[float, float] | None = None  # the range that a slider drags over
    choices: Mapping[str, str] | None = None  # value: what it means
    clip: bool = False  # names a reference clip
    neutral: float | None = None  # the value that changes nothing: where a preset's amount starts from
    learnt: bool = False  # numbers that were measured, and that nobody types
    advanced: bool = False
    sliders: str | tuple[str, ...] = ()  # for a list of numbers: their labels, or "clips" or "components"

    @property
    def title(self) -> str:
        return self.label or self.name.replace("_", " ").title()

    def parse(self, value: Any) -> Any:
        """A checked value from Python, JSON or command-line text."""
        if value is None and self.default is None:
            return None
        if not self.many:
            return self._one(value)
        if isinstance(value, str):
            value = [
                item.strip() for row in csv.reader(value.splitlines(), skipinitialspace=True) for item in row if item
            ]
        return tuple(map(self._one, value if isinstance(value, list | tuple) else [value]))

    def _one(self, value: Any) -> Any:
        if self.kind is bool:
            if str(value).lower() not in _YES_NO:
                raise UsageError(f"'{self.name}' must be true or false, not '{value}'.")
            return _YES_NO[str(value).lower()]
        if self.kind is not str:
            return self._number(value)
        if not isinstance(value, str):
            raise UsageError(f"'{self.name}' must be text, not {value!r}.")
        if self.choices and value.lower() not in self.choices:
            raise UsageError(f"'{self.name}' cannot be '{value}'. {suggestion(value, self.choices)}")
        return value.lower() if self.choices else value

    def _number(self, value: Any) -> float:
        try:
            number = math.nan if isinstance(value, bool) else float(value)
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        if not math.isfinite(number) or (self.kind is int and not number.is_integer()):
            raise UsageError(f"'{self.name}' must be a {'whole ' * (self.kind is int)}number, not '{value}'.")
        low, high = self.limits
        if not low <= number <= high:
            raise UsageError(
                f"'{self.name}' must be from {low:g} to {f'{high:g} {self.unit}'.strip()}, not {number:g}."
            )
        return int(number) if self.kind is int else number


def describe(settings_class: type) -> dict[str, Setting]:
    """Its settings by name. Callers must not write to the result."""
    return _described(settings_class)


@cache
def _described(settings_class: type) -> dict[str, Setting]:
    hints, found = get_type_hints(settings_class), {}
    for item in fields(settings_class):
        hint = hints[item.name]
        kind = (get_args(hint) or [hint])[0]
        found[item.name] = Setting(item.name, kind, item.default, get_origin(hint) is tuple, **item.metadata)
    return found


def build(settings_class: type[T], values: Mapping[str, Any]) -> T:
    """Settings from those of the values that are its own."""
    known = describe(settings_class)
    return settings_class(**{name: known[name].parse(value) for name, value in values.items() if name in known})
