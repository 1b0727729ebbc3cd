"""Dynamic time warping, coarse to fine, so that time and memory grow with the length and not its square."""

import numpy as np

from .vectors import Array, length

_SOLVED_WHOLE = 400  # frames
_CORRIDOR = 30  # frames either side of the coarser path


def _search(a: Array, b: Array, lows: Array, highs: Array, penalty: float) -> Array:
    """The cheapest path on which row i keeps to columns lows[i] to highs[i]. A step off the diagonal costs extra.

    Rows are the frames of a and columns those of b. `lows` and `highs` are (rows,).
    """
    totals: list[Array] = []

    def earlier(row: int, columns: Array) -> Array:
        inside = (columns >= lows[row]) & (columns <= highs[row])
        return np.where(inside, totals[row][np.clip(columns - lows[row], 0, highs[row] - lows[row])], np.inf)

    for row in range(len(a)):
        columns = np.arange(lows[row], highs[row] + 1)
        cost = length(b[columns] - a[row])
        if row:
            arriving = np.minimum(earlier(row - 1, columns - 1), earlier(row - 1, columns) + penalty)
        else:
            arriving = np.where(columns == 0, 0, np.inf)
        # Steps along the row are a running minimum once their summed cost is taken out.
        along = np.cumsum(cost + penalty)
        totals.append(np.minimum.accumulate(arriving + cost - along) + along)

    path = [(len(a) - 1, len(b) - 1)]
    while path[-1] != (0, 0):
        row, column = path[-1]
        options = ((row - 1, column - 1, 0.0), (row - 1, column, penalty), (row, column - 1, penalty))
        reachable = []
        for i, j, extra in options:
            if i >= 0 and lows[i] <= j <= highs[i]:
                reachable.append((totals[i][j - lows[i]] + extra, i, j))
        _, row, column = min(reachable)
        path.append((row, column))
    return np.array(path[::-1])


def _halved(features: Array) -> Array:
    """The mean of each two frames. An odd last one stays as it is."""
    if len(features) % 2:
        features = np.vstack([features, features[-1:]])
    return np.asarray((features[::2] + features[1::2]) / 2)


def warp_path(a: Array, b: Array, penalty: float = 0.0) -> Array:
    """Pairs of matching frames, (steps, 2), of two tables (frames, features), from the first of both to the last."""
    if min(len(a), len(b)) <= _SOLVED_WHOLE:
        return _search(a, b, np.zeros(len(a), int), np.full(len(a), len(b) - 1), penalty)
    coarse = warp_path(_halved(a), _halved(b), penalty)
    rows = np.arange(len(a)) // 2
    first = coarse[np.searchsorted(coarse[:, 0], np.maximum(rows - _CORRIDOR // 2, 0)), 1]
    last = coarse[np.searchsorted(coarse[:, 0], rows + _CORRIDOR // 2, "right") - 1, 1]
    return _search(a, b, np.maximum(2 * first - 2, 0), np.minimum(2 * last + 3, len(b) - 1), penalty)
