"""Finding the amount of a change at which a measure reads as asked."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...clip.motion import Motion
from ...notes import Note

_NOTABLE_SHORTFALL = 0.15  # on the settings' scale
_PROBES = np.array([0.12, 0.3, 0.6, 1])  # shares of the way to the limit
_REFINEMENTS = 3
_AIMING_ROUNDS = 3
_RIGHT_ALREADY = 1e-3
_CLOSE_ENOUGH = 1e-4


def shortfall(name: str, asked: float, reached: float) -> list[Note]:
    """A warning, if a setting came out far from what was asked."""
    if abs(reached - asked) <= _NOTABLE_SHORTFALL:
        return []
    return [Note.warning(f"{name.title()} hit its limit for this clip at {reached:+.2f}.")]


def find_amount(measured: Callable[[float], float], wanted: float, low: float, high: float) -> float:
    """The amount between low and high, nearest to zero, at which a rising measure is as wanted, or comes closest."""
    errors = {0.0: measured(0.0) - wanted}
    if abs(errors[0.0]) <= _RIGHT_ALREADY:
        return 0.0

    def refine(near: float, far: float) -> None:
        """By false position, between two amounts whose errors differ in sign."""
        for _ in range(_REFINEMENTS):
            middle = near - errors[near] * (far - near) / (errors[far] - errors[near])
            errors[middle] = measured(middle) - wanted
            if abs(errors[middle]) < _CLOSE_ENOUGH:
                return
            if errors[middle] * errors[near] > 0:
                near = middle
            else:
                far = middle

    limit = high if errors[0.0] < 0 else low
    for near, far in pairwise([0.0, *(limit * _PROBES)]):
        errors[far] = measured(far) - wanted
        if errors[far] * errors[near] <= 0:
            refine(near, far)
            break
    return float(min(errors, key=lambda amount: abs(errors[amount])))


@dataclass(frozen=True)
class Search:
    """A change of a clip by some amount between low and high, and a measure that rises with it."""

    changed: Callable[[float], Motion]
    read: Callable[[Motion], float]
    low: float
    high: float
    tolerance: float  # of the measure

    def measured(self, amount: float) -> float:
        return self.read(self.changed(amount))

    def through(self, solver: Callable[[Motion], Motion], wanted: float) -> tuple[float, Motion]:
        """The amount and the solved clip. The solver is too slow to search with, so the aim makes up for it."""
        aim = wanted
        for _ in range(_AIMING_ROUNDS):
            amount = find_amount(self.measured, aim, self.low, self.high)
            proposal = self.changed(amount)
            result = solver(proposal)
            missing = wanted - self.read(result)
            at_its_limit = abs(self.read(proposal) - aim) > self.tolerance
            if abs(missing) < self.tolerance or at_its_limit:
                break
            aim += missing
        return amount, result
