"""Rules that give some clips of a set other settings or more steps, or leave them alone."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..clip.names import matches
from ..errors import UsageError, suggestion
from ..settings import Setting, describe
from . import membership, stack
from .step import Keying, Step, settings_of

_OWN_KEYS = ("actions", "skip", "additive", "steps")
_KEEP_TIMING = "keep_timing"
PATTERNS = Setting("actions", str, (), True, "")  # a list, or text with commas


@dataclass(frozen=True)
class Rule:
    actions: tuple[str, ...]  # names or patterns
    skip: bool = False
    additive: bool = False
    settings: Mapping[str, Any] = field(default_factory=dict)  # for each preset or step that has them
    steps: tuple[Step, ...] = ()  # after the others

    @staticmethod
    def parse(data: Any, read_steps: Callable[[Any], list[Step]]) -> "Rule":
        if not isinstance(data, Mapping) or not data.get("actions"):
            raise UsageError('A rule looks like {"actions": "*Attack*", "keep_timing": true}.')
        actions = PATTERNS.parse(data["actions"])
        skip, additive = (Setting(key, bool, False, False, "").parse(data.get(key, False)) for key in _OWN_KEYS[1:3])
        settings = {key: value for key, value in data.items() if key not in _OWN_KEYS}
        return Rule(actions, skip, additive, settings, tuple(read_steps(data.get("steps", []))))

    def to_data(self) -> dict[str, Any]:
        steps = [{"effect": step.effect.name, **step.values()} for step in self.steps]
        return {"actions": self.actions, "skip": self.skip, "additive": self.additive, "steps": steps, **self.settings}


@dataclass(frozen=True)
class ClipSteps:
    """What one clip gets. One that is skipped or additive is only retargeted, if the others are."""

    steps: tuple[Step, ...]
    skip: bool = False
    additive: bool = False


def _takes(step: Step, key: str) -> bool:
    return key in settings_of(step.effect) or key in describe(Keying)


def _with_setting(box: stack.Box, key: str, value: Any) -> stack.Box:
    if key == _KEEP_TIMING and membership.SETTINGS[key].parse(value) and not (box.is_preset and key in box.settings):
        steady = [
            {name: item.steady for name, item in settings_of(step.effect).items() if item.steady} for step in box.steps
        ]
        return replace(box, steps=tuple(map(Step.changed, box.steps, steady)))
    if box.is_preset and key in box.settings:
        return box.changed({key: value})
    return replace(box, steps=tuple(step.changed({key: value}) if _takes(step, key) else step for step in box.steps))


def _with_rule(steps: Sequence[Step], rule: Rule) -> list[Step]:
    boxes = stack.boxes(steps)
    known = {_KEEP_TIMING, *(key for box in boxes for key in box.settings)}
    known |= {key for step in steps for key in (*settings_of(step.effect), *describe(Keying))}
    for key, value in rule.settings.items():
        if key not in known:
            raise UsageError(
                f"The rule for '{rule.actions[0]}' sets '{key}', which no step has. {suggestion(key, known)}"
            )
        boxes = [_with_setting(box, key, value) for box in boxes]
    return [*stack.flat(boxes), *rule.steps]


def _body(steps: Iterable[Step]) -> list[tuple[Any, ...]]:
    """What decides the character's skeleton, size and build."""
    shaping = ("character", "age", "height", "factor", "sex", "proportions", "amount", "mode")
    changing = [step for step in steps if step.resizes or step.retargets or step.adds_root]
    return [(step.effect.name, *(getattr(step.settings, key, None) for key in shaping)) for step in changing]


def check_rules(steps: Sequence[Step], rules: Iterable[Rule]) -> None:
    for rule in rules:
        if _body(_with_rule(steps, rule)) != _body(steps):
            raise UsageError(
                f"The rule for '{rule.actions[0]}' changes the body, which all clips share. Put that among the steps."
            )


def steps_for(names: Sequence[str], steps: Sequence[Step], rules: Iterable[Rule]) -> ClipSteps:
    """For the clip that goes by any of these names. Later rules win."""
    own = [rule for rule in rules if any(matches(name, pattern) for name in names for pattern in rule.actions)]
    for rule in own:
        steps = _with_rule(steps, rule)
    skip, additive = any(rule.skip for rule in own), any(rule.additive for rule in own)
    if skip or additive:
        steps = [step for step in steps if step.retargets or (step.effect.matches and not skip)]
    return ClipSteps(tuple(steps), skip, additive and not skip)
