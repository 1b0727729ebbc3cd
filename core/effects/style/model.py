"""A style: controls that a person has set by name, and examples that were learnt from pairs of clips."""

from dataclasses import dataclass, field, replace
from typing import Any

from ...settings import describe, scaled
from .controls import Posture
from .learnt.model import Example


@dataclass(frozen=True, eq=False)
class Style:
    controls: Posture = field(default_factory=Posture)
    examples: tuple[Example, ...] = ()
    amount: float = 1.0  # of the examples

    def by_amount(self, amount: float) -> "Style":
        moved: dict[str, Any] = {
            name: scaled(item, getattr(self.controls, name), amount)
            for name, item in describe(Posture).items()
            if item.neutral is not None
        }
        return Style(replace(self.controls, **moved), self.examples, self.amount * amount)
