"""How much a step counts at each moment. It is written 0:0,2:0,3.5:1, which is seconds and then a value."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from ..errors import UsageError
from ..maths.vectors import Array

_LATEST = 1_000_000  # seconds, either way
_MOST_KEYS = 100_000
_FORM = "Write 'influence' as one value from 0 to 1, or as seconds and values such as 0:0,2:0,3.5:1"


@dataclass(frozen=True)
class Influence:
    """It eases from key to key without overshooting, as Blender's usual keys do, and holds outside them."""

    seconds: tuple[float, ...] = ()  # rising. There are none for a value that is not keyed
    values: tuple[float, ...] = (1.0,)

    @staticmethod
    def through(seconds: Iterable[float], values: Iterable[float]) -> "Influence":
        """Of keys at one moment, the last counts."""
        keys = {round(float(at), 5): round(float(value), 4) for at, value in zip(seconds, values, strict=True)}
        return Influence(*zip(*sorted(keys.items()), strict=True))

    @property
    def text(self) -> str | None:
        """None for the whole of it, all the time."""
        if self.seconds:
            return ",".join(f"{at:.10g}:{value:g}" for at, value in zip(self.seconds, self.values, strict=True))
        return None if self.values[0] == 1 else f"{self.values[0]:g}"

    def retimed(self, new_seconds: Callable[[Array], Array]) -> "Influence":
        return Influence.through(new_seconds(np.array(self.seconds)), self.values) if self.seconds else self

    def __call__(self, seconds: Array) -> Array:
        """Its values at these moments. Both are (frames,)."""
        if len(self.values) == 1:
            return np.full(np.shape(seconds), self.values[0])
        knots = np.array(self.seconds)
        values = np.array(self.values)
        gaps = np.diff(knots)
        slopes = _slopes(np.diff(values) / gaps)
        piece = np.clip(np.searchsorted(knots, seconds) - 1, 0, len(gaps) - 1)
        along = np.clip((seconds - knots[piece]) / gaps[piece], 0, 1)
        eased = values[piece] + np.diff(values)[piece] * along**2 * (3 - 2 * along)
        bent = gaps[piece] * along * (1 - along) * (slopes[piece] * (1 - along) - slopes[piece + 1] * along)
        return np.asarray(np.clip(eased + bent, 0, 1))


def _slopes(chords: Array) -> Array:
    """At each key, from those of the lines between the keys. The harmonic mean cannot overshoot (Brodlie 1980)."""
    before = np.append(0, chords)
    after = np.append(chords, 0)
    goes_on = before * after > 0
    return np.where(goes_on, 2 * before * after / np.where(goes_on, before + after, 1), 0)


def _number(given: Any) -> float:
    try:
        number = math.nan if isinstance(given, bool) else float(given)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise UsageError(f"{_FORM}. '{given}' is no number.")
    return number


def _value(given: Any) -> float:
    if not 0 <= (value := _number(given)) <= 1:
        raise UsageError(f"{_FORM}. {value:g} is not from 0 to 1.")
    return value


def _parsed(given: Any) -> Influence:
    if isinstance(given, str) and ":" in given:
        given = [pair.split(":") for pair in given.split(",") if pair.strip()]
    if not isinstance(given, list | tuple):
        return Influence((), (round(_value(given), 4),))
    if len(given) > _MOST_KEYS:
        raise UsageError(f"'influence' can have {_MOST_KEYS:,} keys at most. Leave some out.")
    if not given or any(not isinstance(pair, list | tuple) or len(pair) != 2 for pair in given):
        raise UsageError(f"{_FORM}.")
    seconds = [_number(at) for at, _ in given]
    if (np.diff(seconds) <= 0).any() or np.abs(seconds).max() > _LATEST:
        raise UsageError(f"{_FORM}. The seconds must rise from key to key, and stay under {_LATEST:,}.")
    return Influence.through(seconds, [_value(value) for _, value in given])


def checked(given: Any) -> str | None:
    """The setting's text, from text, a number or a list of pairs."""
    return None if isinstance(given, str) and not given.strip() else _parsed(given).text


@lru_cache(maxsize=64)
def influence_of(text: str | None) -> Influence:
    return Influence() if text is None else _parsed(text)
