"""A tally as text for a terminal."""

from collections.abc import Iterator
from typing import Any

from ...formats.text import excerpt
from .summaries import ALL_ACTIONS, Summary, by_action, main_answers
from .tally import Count, Tally

_MOST_TEXTS = 4


def _aligned(rows: list[list[str]]) -> list[str]:
    """Viewers type some of the cells, so control codes are kept from the terminal."""
    rows = [["".join(filter(str.isprintable, cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip() for row in rows]


def _cell(row: dict[str, Any]) -> str:
    if "mean" in row:
        return f"{row['mean']:.2f}" + ("" if row["low"] is None else f" ({row['low']:.2f} to {row['high']:.2f})")
    return f"{'*' if row['right'] else ''}{row['percent']:.1f}% ({row['low']:.0f}-{row['high']:.0f})"


def _lines(summary: Summary) -> Iterator[str]:
    answers = ["mean"] if summary["scale"] else main_answers(summary, _MOST_TEXTS)
    table = [["", "answers", *map(excerpt, answers)]]
    for action, conditions in by_action(summary).items():
        for condition, rows in conditions.items():
            cells = {row.get("answer", "mean"): _cell(row) for row in rows}
            table.append(
                [f"{action}: {condition}", str(rows[0]["answers"]), *(cells.get(each, "") for each in answers)]
            )
    yield from ("", f"{summary['name']}: {summary['text']}", *_aligned(table))
    if confusion := summary["confusion"]:
        heading = ["right \\ given", *next(iter(confusion.values()))]
        counts = [[truth, *map(str, given.values())] for truth, given in confusion.items()]
        yield from ("", *_aligned([heading, *counts]))


def _overview(table: list[Count]) -> list[str]:
    """Actions down and conditions across."""
    cells = {(row["action"], row["condition"]): f"{row['percent_child']:.1f}%" for row in table}
    actions = sorted(dict.fromkeys(action for action, _ in cells), key=lambda action: action == ALL_ACTIONS)
    conditions = list(dict.fromkeys(condition for _, condition in cells))
    rows = [[action, *(cells.get((action, condition), "") for condition in conditions)] for action in actions]
    return _aligned([["", *conditions], *rows])


def as_text(found: Tally) -> str:
    viewers = f"{found['viewers']} viewer(s)"
    lines = [f"Share of 'child' answers, from {viewers}:", *_overview(found["table"]), ""] if found["table"] else []
    lines.append(f"The answers of {viewers}. In brackets are 95% intervals, and * marks a right answer.")
    lines += [line for summary in found["questions"] if summary["table"] for line in _lines(summary)]
    below = [f"Left out {viewer}: {share}% right is below chance." for viewer, share in found["left_out"].items()]
    return "\n".join([*lines, "", *below, *found["notes"]]).rstrip()
