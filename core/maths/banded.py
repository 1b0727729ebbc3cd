"""Least squares over time: a small dense problem at each sample, tied to its neighbours by smoothness."""

import numpy as np

from .vectors import Array


def _transposed(blocks: Array) -> Array:
    return blocks.swapaxes(1, 2)


def solve_tridiagonal(diagonal: Array, upper: Array, goals: Array) -> Array:
    """A symmetric block system, by cyclic reduction: each round halves it, on all blocks at once.

    `diagonal` and `upper` are (blocks, n, n), where `upper` ties a block to the next, and its last is zero.
    `goals` and the result are (blocks, n, 1).
    """
    count, size, _ = diagonal.shape
    if count == 1:
        return np.linalg.solve(diagonal, goals)
    odd_count = count // 2
    followed = (count - 1) // 2  # odd blocks that have an even one after them
    to_odd = upper[0::2][:odd_count]
    from_odd = upper[1::2]
    inverse = np.linalg.inv(diagonal[1::2])
    by_previous = inverse @ _transposed(to_odd)
    by_next = inverse @ from_odd
    alone = inverse @ goals[1::2]

    even_diagonal = diagonal[0::2].copy()
    even_goals = goals[0::2].copy()
    even_upper = np.zeros_like(even_diagonal)
    even_diagonal[:odd_count] -= to_odd @ by_previous
    even_diagonal[1:] -= (_transposed(from_odd) @ by_next)[:followed]
    even_upper[:odd_count] = -to_odd @ by_next
    even_goals[:odd_count] -= to_odd @ alone
    even_goals[1:] -= (_transposed(from_odd) @ alone)[:followed]
    even = solve_tridiagonal(even_diagonal, even_upper, even_goals)

    result = np.empty((count, size, 1))
    result[0::2] = even
    result[1::2] = alone - by_previous @ even[:odd_count]
    result[1::2][:followed] -= by_next[:followed] @ even[1:]
    return result


def solve_smooth(squares: Array, goals: Array, span: float) -> Array:
    """The x that minimises Σ xᵀ·squares·x − 2·goalsᵀ·x + span²·|Δx|² + span⁴·|Δ²x|², with Δ along the samples.

    `squares` is (samples, n, n), `goals` and the result are (samples, n), and `span` is in samples.
    """
    count, size = goals.shape
    padded = count + count % 2
    bands = np.zeros((3, padded))  # the diagonal of the smoothness, and the two above it
    for weight, taps in ((span**2, (-1, 1)), (span**4, (1, -2, 1))):
        stencils = max(count - len(taps) + 1, 0)
        for first, second in zip(*np.triu_indices(len(taps)), strict=True):
            bands[second - first, first : first + stencils] += weight * taps[first] * taps[second]
    bands[0, count:] = 1
    own, near, far = bands[..., None]

    # Samples are taken in pairs, which makes five diagonals three.
    early = np.arange(size)
    late = early + size
    diagonal = np.zeros((padded // 2, 2 * size, 2 * size))
    upper = np.zeros_like(diagonal)
    diagonal[:, :size, :size] = squares[0::2]
    diagonal[: count // 2, size:, size:] = squares[1::2]
    diagonal[:, early, early] += own[0::2]
    diagonal[:, late, late] += own[1::2]
    diagonal[:, early, late] = diagonal[:, late, early] = near[0::2]
    upper[:, early, early] = far[0::2]
    upper[:, late, early] = near[1::2]
    upper[:, late, late] = far[1::2]
    paired_goals = np.pad(goals, [(0, padded - count), (0, 0)]).reshape(-1, 2 * size, 1)
    return solve_tridiagonal(diagonal, upper, paired_goals).reshape(padded, size)[:count]
