"""Settings dataclasses are the one definition of defaults, limits and tooltips.

Operator properties, recipe keys, command-line steps and the reference page all derive from them.
"""

import csv
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

from .errors import UsageError, suggestion

T = TypeVar("T")
_YES_NO = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)


def setting(default: T, *, tip: str, **details: Any) -> T:
    """Declare a field of a settings dataclass. The details are those of Setting."""
    return field(default=default, metadata={"tip": tip, **details})


def moment(tip: str) -> float | None:
    """Declare an optional time in the step's input."""
    return setting(None, limits=(0, 100_000), usual=(0, 60), unit="s", moment=True, tip=tip)


def point_or_name(value: object) -> str:
    """A script may give a point as numbers."""
    if isinstance(value, str):
        return value
    if not isinstance(value, Iterable):
        raise UsageError(f"Give the name of an object, or a point as x,y,z, not {value!r}.")
    return ",".join(map(str, value))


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
    scenery: Literal["", "path", "mark", "set", "target", "character"] = ""  # what it wants of a thing that it names
    neutral: float | None = None  # the value that changes nothing: where a preset's amount starts from
    learnt: bool = False  # numbers that were measured, and that nobody types
    advanced: bool = False
    heading: str = ""  # of the part of a long list that it begins
    moment: bool = False  # seconds from the clip's start, and not a duration
    deadline: bool = False  # seconds from the result's start, which stay when the action's timing changes
    steady: Any = None  # the value with which the clip keeps its timing and path, if the setting can change those
    check: Callable[[Any], Any] | None = None  # parses a value that has a form of its own
    sliders: str | tuple[str, ...] = ()  # for a list of numbers: their labels, or "clips" or "components"

    @property
    def title(self) -> str:
        return self.label or self.name.replace("_", " ").title()

    def parse(self, value: Any) -> Any:
        """A checked value from Python, JSON or command-line text."""
        if value is None and self.default is None:
            return None
        if self.check:
            return self.check(value)
        if not self.many:
            return self._parse_one(value)
        if isinstance(value, str):
            value = _split_at_commas(value)
        elif not isinstance(value, list | tuple):
            value = [value]
        return tuple(self._parse_one(item) for item in value)

    def _parse_one(self, value: Any) -> bool | float | str:
        if self.kind is bool:
            return self._parse_bool(value)
        if self.kind is str:
            return self._parse_text(value)
        return self._parse_number(value)

    def _parse_bool(self, value: object) -> bool:
        word = str(value).lower()
        if word not in _YES_NO:
            raise UsageError(f"'{self.name}' must be true or false, not '{value}'.")
        return _YES_NO[word]

    def _parse_text(self, value: object) -> str:
        if not isinstance(value, str):
            raise UsageError(f"'{self.name}' must be text, not {value!r}.")
        if not self.choices:
            return value
        if value.lower() not in self.choices:
            raise UsageError(f"'{self.name}' cannot be '{value}'. {suggestion(value, self.choices)}")
        return value.lower()

    def _parse_number(self, value: Any) -> float:
        try:
            number = math.nan if isinstance(value, bool) else float(value)
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        if not math.isfinite(number) or (self.kind is int and not number.is_integer()):
            expected = "a whole number" if self.kind is int else "a number"
            raise UsageError(f"'{self.name}' must be {expected}, not '{value}'.")
        low, high = self.limits
        if not low <= number <= high:
            allowed = f"from {low:g} to {high:g} {self.unit}".strip()
            raise UsageError(f"'{self.name}' must be {allowed}, not {number:g}.")
        return int(number) if self.kind is int else number


def _split_at_commas(text: str) -> list[str]:
    """Quotes keep a comma inside an item."""
    rows = csv.reader(text.splitlines(), skipinitialspace=True)
    return [item.strip() for row in rows for item in row if item]


def describe(settings_class: type) -> dict[str, Setting]:
    """Its settings by name. Callers must not write to the result."""
    return _described(settings_class)


@cache
def _described(settings_class: type) -> dict[str, Setting]:
    hints = get_type_hints(settings_class)
    found = {}
    for item in (item for item in fields(settings_class) if item.metadata):
        hint = hints[item.name]
        inner_types = get_args(hint)  # of `float | None` or `tuple[float, ...]`
        kind = inner_types[0] if inner_types else hint
        if get_origin(kind) is tuple:  # an optional list
            hint, kind = kind, get_args(kind)[0]
        many = get_origin(hint) is tuple
        found[item.name] = Setting(item.name, kind, item.default, many, **item.metadata)
    return found


def build(settings_class: type[T], values: Mapping[str, Any]) -> T:
    """Settings from those of the values that are its own."""
    known = describe(settings_class)
    return settings_class(**{name: known[name].parse(value) for name, value in values.items() if name in known})


def _is_factor(item: Setting) -> bool:
    return item.neutral == 1 and item.limits[0] > 0


def scaled(item: Setting, value: float, amount: float) -> float:
    """A setting so far along from its neutral value. Factors go by powers."""
    if amount == 1 or item.neutral is None:
        return min(max(value, item.limits[0]), item.limits[1])
    value = abs(value) ** amount if _is_factor(item) else item.neutral + amount * (value - item.neutral)
    return min(max(value, item.limits[0]), item.limits[1])


def unscaled(item: Setting, value: float, amount: float) -> float:
    """The value that this amount turns into the given one."""
    if amount < 0.01 or amount == 1 or item.neutral is None:
        return value
    return float(value ** (1 / amount) if _is_factor(item) else item.neutral + (value - item.neutral) / amount)
