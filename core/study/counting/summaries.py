"""Each question's answers, by condition and action."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, TypedDict

from ..questions import Question
from . import intervals
from .key import Key
from .responses import Response

ALL_ACTIONS = "all"


class Summary(TypedDict):
    name: str
    text: str
    kind: str
    scale: list[int] | None
    table: list[dict[str, Any]]
    confusion: dict[str, dict[str, int]] | None  # how often each right answer got each answer


def grouped(responses: Sequence[Response], key: Key) -> Iterator[tuple[str, str, list[Response]]]:
    """Each condition's answers for each action, and then for all."""
    found: dict[str, dict[str, list[Response]]] = defaultdict(lambda: defaultdict(list))
    for response in responses:
        shown = key.shown[response.stimulus]
        found[shown.condition][shown.action].append(response)
    actions = dict.fromkeys(shown.action for shown in key.shown.values())
    for condition in dict.fromkeys(shown.condition for shown in key.shown.values()):
        if own := found.get(condition):
            yield from ((condition, action, own[action]) for action in actions if action in own)
            yield condition, ALL_ACTIONS, [response for group in own.values() for response in group]


def _rating_row(question: Question, group: list[Response]) -> dict[str, Any]:
    by_viewer = defaultdict(list)
    for response in group:
        by_viewer[response.viewer].append(float(response.answer))
    mean, half = intervals.of_a_mean(list(by_viewer.values()))
    lowest, highest = question.scale
    return {
        "viewers": len(by_viewer),
        "answers": len(group),
        "mean": round(mean, 2),
        "low": None if half is None else round(max(mean - half, lowest), 2),
        "high": None if half is None else round(min(mean + half, highest), 2),
    }


def _counted_as(question: Question, stimulus: str, answer: str | float, key: Key) -> str:
    if question.kind == "interval":
        return key.shown[stimulus].intervals[question.options.index(str(answer))]
    return str(answer) if question.kind == "choice" else str(answer).lower().rstrip(".!") or str(answer)


def _share_rows(question: Question, group: list[Response], key: Key, right: dict[str, str]) -> Iterator[dict[str, Any]]:
    given: dict[str, Counter[str]] = defaultdict(Counter)
    for response in group:
        given[_counted_as(question, response.stimulus, response.answer, key)][response.viewer] += 1
    totals = Counter(response.viewer for response in group)
    stimuli = {response.stimulus for response in group}
    rights = {_counted_as(question, name, right[name], key) if name in right else None for name in stimuli}
    offered = sorted(key.shown[group[0].stimulus].intervals) if question.kind == "interval" else question.options
    for answer in offered or sorted(given, key=lambda text: (-given[text].total(), text)):
        hits = given[answer]
        low, high = intervals.of_a_share([hits[viewer] for viewer in totals], list(totals.values()))
        yield {
            "viewers": len(totals),
            "answers": len(group),
            "answer": answer,
            "count": hits.total(),
            "percent": round(100 * hits.total() / len(group), 1),
            "low": round(100 * low, 1),
            "high": round(100 * high, 1),
            "right": rights == {answer} if len(rights) == 1 and None not in rights else None,
        }


def _confusion(question: Question, responses: list[Response], right: dict[str, str]) -> dict[str, dict[str, int]]:
    counts = Counter((right.get(response.stimulus), response.answer) for response in responses)
    return {
        truth: {answer: counts[truth, answer] for answer in question.options}
        for truth in question.options
        if truth in right.values()
    }


def summary_of(question: Question, responses: Sequence[Response], key: Key) -> Summary:
    own = [response for response in responses if response.question == question.name]
    right = key.right_answers(question)
    is_rating = question.kind == "rating"
    table = []
    for condition, action, group in grouped(own, key):
        rows = [_rating_row(question, group)] if is_rating else _share_rows(question, group, key, right)
        table += [{"condition": condition, "action": action, **row} for row in rows]
    return Summary(
        name=question.name,
        text=question.text,
        kind=question.kind,
        scale=list(question.scale) if is_rating else None,
        table=table,
        confusion=_confusion(question, own, right) if right and own else None,
    )


def main_answers(summary: Summary, most: int) -> list[str]:
    """Every option. Of free text, the `most` that were given most often."""
    counts: Counter[str] = Counter()
    for row in summary["table"]:
        counts[row["answer"]] += row["count"]
    return [answer for answer, _ in counts.most_common(most)] if summary["kind"] == "text" else list(counts)


def by_action(summary: Summary) -> dict[str, dict[str, list[dict[str, Any]]]]:
    """The rows of each action and condition, all actions first. A study of one action has only that."""
    found: dict[str, dict[str, list[dict[str, Any]]]] = {ALL_ACTIONS: {}}
    for row in summary["table"]:
        found.setdefault(row["action"], {}).setdefault(row["condition"], []).append(row)
    if len(found) == 2:
        del found[ALL_ACTIONS]
    return found
