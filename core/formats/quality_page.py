"""Quality reports as one HTML page that needs nothing else."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

import numpy as np

from ..analysis.quality import GRADES, METRICS, VOTERS, Finding, Quality
from .disk.writing import write_text

_WIDTH, _HEIGHT = 640, 70  # pixels
_HEADROOM = 1.15  # a plot's top, against its highest value
_STYLE = """body{font:15px/1.4 system-ui,sans-serif;margin:2em auto;max-width:66em;color:#222;background:#fff}
td,th{padding:.3em .7em;text-align:left;border-top:1px solid #ddd}table{border-collapse:collapse}
.good{color:#17702e}.mediocre{color:#9a6400}.bad{color:#b3261e}svg{display:block;background:#f5f6f8;max-width:100%}
polyline{fill:none;stroke:#2a5ea8;stroke-width:1.5}path{stroke:currentColor;stroke-dasharray:4 4}text{font-size:11px}"""


def _plot(finding: Finding, seconds: float) -> str:
    curve = finding.symptom.curve
    starts = np.unique(np.linspace(0, len(curve) - 1, _WIDTH).astype(int))
    peaks = np.maximum.reduceat(curve, starts)  # thinning must not lose a spike
    top = _HEADROOM * max(float(peaks.max()), finding.limits[0], 1e-9)
    points = " ".join(
        f"{x:.1f},{y:.1f}" for x, y in zip(_WIDTH * starts / starts[-1], _HEIGHT * (1 - peaks / top), strict=True)
    )
    lines = "".join(
        f'<path class="{grade}" d="M0 {_HEIGHT * (1 - limit / top):.1f}H{_WIDTH}"/>'
        for grade, limit in zip(GRADES[1:], finding.limits, strict=True)
        if 0 < limit < top
    )
    return (
        f'<svg role="img" width="{_WIDTH}" viewBox="0 0 {_WIDTH} {_HEIGHT}">{lines}<polyline points="{points}"/>'
        f'<text x="3" y="11">{top:.3g}</text>'
        f'<text x="{_WIDTH - 3}" y="11" text-anchor="end">{seconds:.1f} s</text></svg>'
    )


def _section(name: str, quality: Quality | None) -> str:
    if quality is None:
        return f"<h2>{escape(name)}</h2><p>Too short to judge.</p>"
    rows = []
    verdict = GRADES[quality.verdict]
    for key, metric in METRICS.items():
        if found := quality.findings.get(key):
            grade = GRADES[found.grade]
            plot = _plot(found, len(found.symptom.curve) / quality.rate)
            reason = " (outvoted)" if key in VOTERS else " (not counted)"
            outvoted = reason if quality.counted(key) < found.grade else ""
            cells = f'<td class="{grade}">{grade}{outvoted}<td>{found.symptom.value:.3g} {metric.unit}<td>{plot}'
        else:
            cells = '<td colspan="3">does not apply'
        rows.append(f"<tr><th>{metric.label}{cells}")
    worst = f"Nearest its limit: {METRICS[quality.worst].label}, at {quality.seconds(quality.worst):.2f} s."
    return (
        f'<h2>{escape(name)}: <span class="{verdict}">{verdict}</span></h2><p>{worst}</p><table>{"".join(rows)}</table>'
    )


def write_page(path: Path, clips: Sequence[tuple[str, Quality | None]]) -> None:
    head = f'<!doctype html><html lang="en"><meta charset="utf-8"><title>Motion quality</title><style>{_STYLE}</style>'
    key = (
        "<h1>Motion quality</h1><p>Each plot runs over the clip, and its peak is what is graded. "
        "Dashed lines are where mediocre and bad begin.</p>"
    )
    write_text(path, "\n".join([head, key, *(_section(*clip) for clip in clips)]))
