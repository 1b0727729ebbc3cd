"""Principal and independent components of a table with a row for each sample."""

from dataclasses import dataclass

import numpy as np

from .vectors import Array

METHODS = {
    "pca": "Principal components: the largest differences first",
    "ica": "Independent components: often one body part each",
}
_ICA_ROUNDS = 500
_ICA_TOLERANCE = 1e-10
_NEGLIGIBLE = 1e-9  # share of the largest variance


@dataclass(frozen=True, eq=False)
class Components:
    """data − mean ≈ scores @ patterns, largest first. Scores have unit variance."""

    scores: Array  # (samples, components)
    patterns: Array  # (components, columns)
    shares: Array  # (components,), of the variance
    converged: bool = True


def _ordered(scores: Array, patterns: Array, total: float, converged: bool) -> Components:
    """Order and sign are arbitrary, so they are fixed by size and by the largest score."""
    shares = (patterns**2).sum(axis=1) / total
    order = np.argsort(-shares, kind="stable")
    largest = np.abs(scores).round(9).argmax(axis=0)
    signs = np.sign(scores[largest, np.arange(scores.shape[1])])
    return Components((scores * signs)[:, order], (patterns * signs[:, None])[order], shares[order], converged)


def _decorrelated(unmixing: Array) -> Array:
    u, _, vt = np.linalg.svd(unmixing)
    return np.asarray(u @ vt)


def fast_ica(white: Array, seed: int) -> tuple[Array, bool]:
    """The rotation, (columns, columns), that makes whitened data, (samples, columns), most independent.

    Also whether it converged. After Hyvärinen 1999: symmetric, with log cosh.
    """
    columns = white.shape[1]
    unmixing = _decorrelated(np.random.default_rng(seed).normal(size=(columns, columns)))
    for _ in range(_ICA_ROUNDS):
        squashed = np.tanh(white @ unmixing.T)
        step = _decorrelated(squashed.T @ white / len(white) - (1 - squashed**2).mean(axis=0)[:, None] * unmixing)
        change = 1 - np.abs((step * unmixing).sum(axis=1)).min()
        unmixing = step
        if change < _ICA_TOLERANCE:
            return unmixing, True
    return unmixing, False


def components(data: Array, count: int, method: str, seed: int = 0, centred: bool = False) -> Components:
    """At most `count` components of (samples, columns): fewer if it has no more. `centred` data keeps its means."""
    data = data if centred else data - data.mean(axis=0)
    variances, axes = np.linalg.eigh(data.T @ data / len(data))
    largest_first = np.flatnonzero(variances > max(_NEGLIGIBLE * variances[-1], 1e-14))[::-1]
    kept = largest_first[:count]
    spread = np.sqrt(variances[kept])
    total = float(variances.sum())
    found = _ordered(data @ axes[:, kept] / spread, (axes[:, kept] * spread).T, total, converged=True)
    if method == "pca" or len(kept) < 2:
        return found
    unmixing, converged = fast_ica(found.scores, seed)
    return _ordered(found.scores @ unmixing.T, unmixing @ found.patterns, total, converged)
