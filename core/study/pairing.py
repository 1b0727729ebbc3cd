"""Two-interval trials: which videos are compared, and in which order."""

from collections.abc import Iterator, Sequence

from ..errors import UsageError, suggestion
from .parts import Comparison, Pair, Stimulus, blind_name
from .questions import Question


def _check(comparison: Comparison, number: int, known: list[str]) -> None:
    if len(comparison.conditions) != 2 or len(set(comparison.conditions)) != 2:
        raise UsageError(f'Pair {number} needs two different \'conditions\', such as ["child", "adult"].')
    for name in comparison.conditions:
        if name not in known:
            raise UsageError(f"Pair {number} names '{name}', which is no condition. {suggestion(name, known)}")
    if comparison.answer and comparison.answer not in comparison.conditions:
        way_out = suggestion(comparison.answer, comparison.conditions)
        raise UsageError(f"The 'answer' of pair {number} must be one of its conditions. {way_out}")


def _pairs(comparison: Comparison, number: int, stimuli: Sequence[Stimulus], seed: int) -> Iterator[Pair]:
    """The same action by the actors at the same place in both conditions, in both orders."""
    for action_number, action in enumerate(dict.fromkeys(each.action for each in stimuli)):
        ones, others = (
            [each for each in stimuli if (each.condition.name, each.action) == (name, action)]
            for name in comparison.conditions
        )
        if not (ones and others):
            continue
        for place, leader in enumerate(ones if len(ones) >= len(others) else others):
            both = (ones[place % len(ones)], others[place % len(others)])
            # Orders alternate like a chessboard's squares, so that no comparison, action or actor keeps one.
            for order, (first, second) in enumerate((both, both[::-1])):
                name = blind_name(seed, first.name, second.name)
                yield Pair(name, comparison, (first, second), leader, (number + action_number + place + order) % 2)


def find_pairs(
    comparisons: Sequence[Comparison], stimuli: Sequence[Stimulus], questions: Sequence[Question], seed: int
) -> tuple[Pair, ...]:
    if all(question.kind != "interval" for question in questions):
        if comparisons:
            raise UsageError('[[pairs]] need a question about them. Add one with kind = "interval".')
        return ()
    known = list(dict.fromkeys(each.condition.name for each in stimuli))
    if not comparisons and len(known) != 2:
        raise UsageError("An interval question compares two conditions. Name them in a [[pairs]] table's 'conditions'.")
    pairs: dict[str, Pair] = {}
    for number, comparison in enumerate(comparisons or [Comparison(tuple(known))], 1):
        _check(comparison, number, known)
        found = list(_pairs(comparison, number, stimuli, seed))
        both = " and ".join(f"'{name}'" for name in comparison.conditions)
        if not found:
            raise UsageError(f"{both} have no action in common to compare. Name their actions in [actions].")
        if found[0].name in pairs:
            raise UsageError(f"{both} are paired twice. Delete one pair: both orders are shown as it is.")
        pairs |= {pair.name: pair for pair in found}
    return tuple(pairs.values())
