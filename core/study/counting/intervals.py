"""95% intervals. One viewer's answers are alike, so it is the viewers who count as the sample."""

import math
from collections.abc import Sequence
from functools import cache
from statistics import NormalDist, fmean, stdev

import numpy as np

_LEVEL = 0.95
_Z = NormalDist().inv_cdf((1 + _LEVEL) / 2)
_STEPS = 100_000


@cache
def t_quantile(freedom: int) -> float:
    """Student's, for two sides. With t = √freedom · tan(angle), the density is cos(angle) ** (freedom - 1)."""
    edges = np.linspace(0, np.pi / 2, _STEPS + 1)
    mass = np.cumsum(np.cos((edges[1:] + edges[:-1]) / 2) ** (freedom - 1))
    return math.sqrt(freedom) * math.tan(np.interp(_LEVEL * mass[-1], mass, edges[1:]))


def _worth(hits: Sequence[int], totals: Sequence[int]) -> float:
    """How many independent answers would tell as much (Korn and Graubard 1998): no fewer than there are viewers."""
    viewers, answers = len(totals), sum(totals)
    share = sum(hits) / answers
    spread = sum((hit - share * total) ** 2 for hit, total in zip(hits, totals, strict=True))
    if viewers < 2 or spread < 1e-12:
        return answers
    variance = spread / answers**2 * viewers / (viewers - 1)
    worth = share * (1 - share) / variance * (_Z / t_quantile(viewers - 1)) ** 2
    return min(max(worth, viewers), answers)


def of_a_share(hits: Sequence[int], totals: Sequence[int]) -> tuple[float, float]:
    """Wilson's, from each viewer's hits and answers."""
    count = _worth(hits, totals)
    share = sum(hits) / sum(totals)
    centre = (count * share + _Z**2 / 2) / (count + _Z**2)
    half = _Z * math.sqrt(count * share * (1 - share) + _Z**2 / 4) / (count + _Z**2)
    return max(centre - half, 0.0), min(centre + half, 1.0)


def of_a_mean(by_viewer: Sequence[Sequence[float]]) -> tuple[float, float | None]:
    """The mean of the viewers' means, and half the interval's width. A lone viewer's is over their own ratings."""
    values = [fmean(own) for own in by_viewer] if len(by_viewer) > 1 else by_viewer[0]
    if len(values) < 2:
        return values[0], None
    return fmean(values), t_quantile(len(values) - 1) * stdev(values) / math.sqrt(len(values))
