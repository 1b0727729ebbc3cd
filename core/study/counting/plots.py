"""A question's summary as an SVG picture: a block for each action, a row for each condition."""

import html
import textwrap
from collections.abc import Iterator
from typing import Any

from .summaries import ALL_ACTIONS, Summary, by_action, main_answers

# In pixels.
_MARGIN = 20
_ROW = 22
_LINE = 15  # of a heading that wraps
_BAR = 14
_LETTER = 7.2  # a generous width of one
_SHARE_WIDTH = 110
_SCALE_WIDTH = 360
_NUMBER_WIDTH = 48
_LEAST_WIDTH = 560

_LONGEST_CONDITION = 40  # letters
_LONGEST_ANSWER = 300
_MOST_TEXTS = 6
_INK, _FAINT, _TRACK, _PLAIN, _RIGHT = "#1a1a1a", "#666", "#eee", "#9db8d2", "#e69f00"


def _text(x: float, y: float, words: str, style: str = "", longest: int = 1000) -> str:
    words = "".join(letter if letter.isprintable() else " " for letter in words)  # XML has no control codes
    words = words if len(words) <= longest else words[: longest - 1] + "…"
    return f'<text x="{x:.1f}" y="{y + 4.5:.1f}" {style}>{html.escape(words)}</text>'


def _bar(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y - _BAR / 2}" width="{width:.1f}" height="{_BAR}" fill="{colour}"/>'


def _whisker(low: float, high: float, y: float) -> str:
    return f'<path d="M{low:.1f} {y - 3}v6m0 -3H{high:.1f}m0 -3v6" stroke="{_INK}" fill="none"/>'


class _Shares:
    """A column of bars for each answer."""

    def __init__(self, summary: Summary, left: float) -> None:
        answers = main_answers(summary, _MOST_TEXTS)
        self._places = {answer: left + n * (_SHARE_WIDTH + _NUMBER_WIDTH) for n, answer in enumerate(answers)}
        self.right_edge = left + len(answers) * (_SHARE_WIDTH + _NUMBER_WIDTH)
        what = {"text": "The commonest answers' shares", "interval": "How often each was chosen"}
        self.legend = f"{what.get(summary['kind'], 'Share of answers')}, from 0 to 100%, with 95% intervals."
        if any(row["right"] for row in summary["table"]):
            self.legend += " Orange is the right answer."
        letters = int((_SHARE_WIDTH + _NUMBER_WIDTH) / _LETTER)
        self._headings = {answer: textwrap.wrap(answer[:_LONGEST_ANSWER], letters) for answer in answers}
        self.heading_lines = max(map(len, self._headings.values()), default=1)

    def heading(self, y: float) -> Iterator[str]:
        for answer, x in self._places.items():
            for number, line in enumerate(self._headings[answer]):
                yield _text(x, y + number * _LINE, line, f'fill="{_FAINT}"')

    def marks(self, row: dict[str, Any], y: float) -> Iterator[str]:
        if (x := self._places.get(row["answer"])) is None:
            return
        end, low, high = (_SHARE_WIDTH * row[key] / 100 for key in ("percent", "low", "high"))
        yield _bar(x, y, _SHARE_WIDTH, _TRACK)
        yield _bar(x, y, end, _RIGHT if row["right"] else _PLAIN)
        yield _whisker(x + low, x + high, y)
        yield _text(x + _SHARE_WIDTH + 4, y, f"{row['percent']:.0f}%")


class _Ratings:
    """A dot on the scale."""

    legend = "The mean of the viewers' ratings, with its 95% interval."
    heading_lines = 1

    def __init__(self, scale: list[int], left: float) -> None:
        self._lowest, self._highest = scale
        self._left = left
        self.right_edge = left + _SCALE_WIDTH + _NUMBER_WIDTH + 10

    def _place(self, rating: float) -> float:
        return self._left + _SCALE_WIDTH * (rating - self._lowest) / (self._highest - self._lowest)

    def heading(self, y: float) -> Iterator[str]:
        points = range(self._lowest, self._highest + 1)
        for point in points[:: 1 if len(points) <= 11 else 2]:
            yield _text(self._place(point), y, str(point), f'fill="{_FAINT}" text-anchor="middle"')

    def marks(self, row: dict[str, Any], y: float) -> Iterator[str]:
        yield _bar(self._left, y, _SCALE_WIDTH, _TRACK)
        if row["low"] is not None:
            yield _whisker(self._place(row["low"]), self._place(row["high"]), y)
        yield f'<circle cx="{self._place(row["mean"]):.1f}" cy="{y}" r="4.5" fill="{_PLAIN}" stroke="{_INK}"/>'
        yield _text(self._left + _SCALE_WIDTH + 10, y, f"{row['mean']:.2f}")


def as_svg(summary: Summary) -> str:
    longest = min(max(len(row["condition"]) for row in summary["table"]), _LONGEST_CONDITION)
    left = _MARGIN + _LETTER * longest + 12
    drawer = _Ratings(summary["scale"], left) if summary["scale"] else _Shares(summary, left)
    width = max(drawer.right_edge + _NUMBER_WIDTH + _MARGIN, _LEAST_WIDTH)
    letters = int((width - 2 * _MARGIN) / _LETTER)
    lines = [(line, 'font-size="16" font-weight="bold"') for line in textwrap.wrap(summary["text"], letters * 3 // 4)]
    lines += [(line, f'fill="{_FAINT}"') for line in textwrap.wrap(f"{drawer.legend} n counts answers.", letters)]
    shapes = [_text(_MARGIN, _MARGIN + number * _ROW, *line) for number, line in enumerate(lines)]
    y = _MARGIN + len(lines) * _ROW
    for action, conditions in by_action(summary).items():
        y += _ROW // 2
        shapes.append(
            _text(_MARGIN, y, "All actions" if action == ALL_ACTIONS else action, 'font-weight="bold"', letters)
        )
        shapes += drawer.heading(y + _ROW - 4)
        y += 2 * _ROW - 6 + _LINE * (drawer.heading_lines - 1)
        for condition, rows in conditions.items():
            shapes.append(_text(_MARGIN, y, condition, longest=_LONGEST_CONDITION))
            shapes += [mark for row in rows for mark in drawer.marks(row, y)]
            shapes.append(_text(drawer.right_edge, y, f"n={rows[0]['answers']}", f'fill="{_FAINT}"'))
            y += _ROW
    size = f'width="{width:.0f}" height="{y}" viewBox="0 0 {width:.0f} {y}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="Arial, sans-serif" font-size="13">'
    return "\n".join([opening, '<rect width="100%" height="100%" fill="#fff"/>', *shapes, "</svg>\n"])
