"""A style: controls that a person has set by name, on top of learnt examples or of a child's manner."""

from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from ...settings import describe, scaled
from .child.traits import Manner
from .controls import Posture
from .learnt.model import Example

_Part = TypeVar("_Part", Posture, Manner)


def _by_amount(part: _Part, amount: float) -> _Part:
    following = {name: item for name, item in describe(type(part)).items() if item.neutral is not None}
    moved: dict[str, Any] = {name: scaled(item, getattr(part, name), amount) for name, item in following.items()}
    return replace(part, **moved)


@dataclass(frozen=True, eq=False)
class Style:
    controls: Posture = field(default_factory=Posture)
    examples: tuple[Example, ...] = ()
    amount: float = 1.0  # of the examples
    child: Manner | None = None

    def by_amount(self, amount: float) -> "Style":
        child = self.child and _by_amount(self.child, amount)
        return Style(_by_amount(self.controls, amount), self.examples, self.amount * amount, child)
