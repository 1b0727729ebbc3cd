"""Quality reports as one HTML page that needs nothing else."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

import numpy as np

from ..analysis.quality import GRADES, METRICS, VOTERS, Finding, Quality
from .disk.writing import write_text

_WIDTH, _HEIGHT = 520, 70  # pixels
_HEADROOM = 1.15  # a plot's top, against its highest value
_STYLE = """body{font:15px/1.4 system-ui,sans-serif;margin:2em auto;max-width:66em;color:#222;background:#fff}
td,th{padding:.3em .7em;text-align:left;border-top:1px solid #ddd}table{border-collapse:collapse}
.good{color:#17702e}.mediocre{color:#9a6400}.bad{color:#b3261e}svg{display:block;max-width:100%}rect{fill:#f5f6f8}
polyline{fill:none;stroke:#2a5ea8;stroke-width:1.5}path{stroke:currentColor;stroke-dasharray:4 4}
text{font-size:11px;fill:currentColor}"""


def _plot(finding: Finding, first_frame: int) -> str:
    curve, (good, mediocre) = finding.symptom.curve, finding.limits
    starts = np.unique(np.linspace(0, len(curve) - 1, _WIDTH).astype(int))
    peaks = np.maximum.reduceat(curve, starts)  # thinning must not lose a spike
    top = _HEADROOM * max(float(peaks.max()), mediocre, 1e-9)
    points = " ".join(
        f"{x:.1f},{y:.1f}" for x, y in zip(_WIDTH * starts / starts[-1], _HEIGHT * (1 - peaks / top), strict=True)
    )
    shapes = []
    # The two numbers stand side by side, since their lines may be close together.
    for grade, limit, x in zip(GRADES[1:], (good, mediocre), (_WIDTH + 4, _WIDTH + 44), strict=True) if good else ():
        y = _HEIGHT * (1 - limit / top)
        shapes.append(
            f'<g class="{grade}"><path d="M0 {y:.1f}H{x - 2}"/><text x="{x}" y="{y + 4:.1f}">{limit:.3g}</text></g>'
        )
    shapes.append(f'<polyline points="{points}"/>')
    shapes.append(f'<text y="{_HEIGHT + 12}">frame {first_frame}</text>')
    shapes.append(f'<text x="{_WIDTH}" y="{_HEIGHT + 12}" text-anchor="end">{first_frame + len(curve) - 1}</text>')
    width, height = _WIDTH + 84, _HEIGHT + 16
    ground = f'<rect width="{_WIDTH}" height="{_HEIGHT}"/>'
    return f'<svg role="img" width="{width}" viewBox="0 0 {width} {height}">{ground}{"".join(shapes)}</svg>'


def _place(quality: Quality, key: str) -> str:
    return f"{escape(quality.findings[key].part)}, frame {quality.frame(key)} ({quality.seconds(key):.2f}&nbsp;s)"


def _faults(quality: Quality) -> str:
    """The worst first."""
    items = []
    for key in sorted(quality.faults, key=lambda key: (key != quality.worst, -quality.counted(key))):
        found, metric = quality.findings[key], METRICS[key]
        limit = f", where up to {found.limits[0]:.3g} is good" if found.limits[0] else ", not as many as in the source"
        label = f'<b class="{GRADES[quality.counted(key)]}">{metric.label}</b>'
        items.append(f"<li>{label}: {_place(quality, key)}. {found.symptom.value:.3g} {metric.unit}{limit}.")
    return f"<ul>{''.join(items)}</ul>" if items else "<p>No faults were found.</p>"


def _row(quality: Quality, key: str) -> str:
    found, metric = quality.findings[key], METRICS[key]
    grade, figure = GRADES[found.grade], round(found.symptom.value, 2)
    if quality.counted(key) < found.grade:
        grade += " (outvoted)" if key in VOTERS and key not in quality.uncounted else " (not counted)"
    value = f"{figure:.3g} {metric.unit}" + f"<br>{_place(quality, key)}" * bool(figure)
    plot = _plot(found, quality.calibration_frames)
    return f'<tr><th>{metric.label}<td class="{GRADES[found.grade]}">{grade}<td>{value}<td>{plot}'


def _section(name: str, quality: Quality | None) -> str:
    if quality is None:
        return f"<h2>{escape(name)}</h2><p>Too short to judge.</p>"
    verdict = GRADES[quality.verdict]
    rows = "".join(_row(quality, key) for key in METRICS if key in quality.findings)
    others = ", ".join(metric.label for key, metric in METRICS.items() if key not in quality.findings)
    heading = f'<h2>{escape(name)}: <span class="{verdict}">{verdict}</span></h2>'
    return f"{heading}{_faults(quality)}<table>{rows}</table>" + f"<p>These do not apply: {others}.</p>" * bool(others)


def write_page(path: Path, clips: Sequence[tuple[str, Quality | None]]) -> None:
    head = f'<!doctype html><html lang="en"><meta charset="utf-8"><title>Motion quality</title><style>{_STYLE}</style>'
    key = (
        "<h1>Motion quality</h1><p>Each plot runs over the clip, and its peak is what is graded. "
        "Dashed lines are where mediocre and bad begin. Frames count from 0.</p>"
    )
    write_text(path, "\n".join([head, key, *(_section(*clip) for clip in clips)]))
