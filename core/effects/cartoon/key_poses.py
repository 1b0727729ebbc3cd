"""Finding a clip's key poses, and a timing that holds each and snaps to the next. The constants were chosen by eye."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ...maths.filters import smooth
from ...maths.moves import find_moves
from ...maths.vectors import Array, ramp

DRIFT = 0.12  # the pace at which a held pose goes on
# In beats.
_LONGEST_HOLD = 0.7  # on either side of a move, at an amount of 1
_QUICKEST_SNAP = 0.3
_APART = 0.45  # between two keys
_BLUR = 0.06

_HELD_SHARE = 0.55  # of a move's time, at an amount of 1
_SMALLEST_MOVE = (0.04, 0.12)  # leg lengths
_REST = (0.75, 0.4)  # the speed at a key against the peak beside it, over which it comes to be held
_UNDER_WAY = 0.03  # share of a move's distance, at either end, that is part of the pose there

# How far a key is held after the move that leads to it, and before the next, from 0 to 1.
Keys = dict[int, tuple[float, float]]


def find_keys(speed: Array, beat: float, given: Keys, spans: Sequence[tuple[int, int]]) -> Keys:
    """The given ones, the clip's ends, and each dip in its speed that is not in one of the spans.

    `speed` is (frames,), in leg lengths a frame, and the `beat` is in frames.
    """
    keys: Keys = {0: (1, 1), len(speed) - 1: (1, 1)} | given
    moves = find_moves(speed, 1.0, _SMALLEST_MOVE[0])
    for dip in sorted({frame for move in moves for frame in (move.start, move.stop)} - {len(speed)}):
        is_clear = all(abs(dip - key) > _APART * beat for key in keys)
        if is_clear and not any(start < dip < stop for start, stop in spans):
            beside = min(move.peak for move in moves if dip in (move.start, move.stop))
            keys[dip] = (held := float(ramp(speed[dip] / beside, *_REST)), held)
    return dict(sorted(keys.items()))


def snapped(speed: Array, beat: float, keys: Keys, amounts: Array) -> Array:
    """For each frame the one that it shows, whole or not. Each key stays on its own. `amounts` is (frames,)."""
    frames = np.arange(len(speed), dtype=float)
    shown, covered = frames.copy(), np.append(0, np.cumsum(speed[1:] + speed[:-1]) / 2)
    for (first, (_, before)), (last, (after, _)) in pairwise(keys.items()):
        own, distance = slice(first, last + 1), covered[last] - covered[first]
        amount = amounts[own].min() * ramp(distance, *_SMALLEST_MOVE)
        if not (amount and before + after):
            continue
        shares = np.array([_UNDER_WAY * before, 1 - _UNDER_WAY * after])
        start, end = np.interp(covered[first] + shares * distance, covered[own], frames[own])
        held = (1 - (1 - _HELD_SHARE * max(before, after)) ** amount) * (end - start)
        held = min(held, max(end - start - _QUICKEST_SNAP * beat, 0))
        waits, rests = np.minimum(held * np.array([before, after]) / (before + after), _LONGEST_HOLD * amount * beat)
        at = [first, start, start + waits, end - rests, end, last]
        late = np.interp(frames[own], at, [0, 0, waits * (1 - DRIFT), -rests * (1 - DRIFT), 0, 0])
        shown[own] -= smooth(late, _BLUR, beat)
    return shown
