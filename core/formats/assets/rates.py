"""The frames of a clip, told from its keys. glTF states no rate, and an FBX may state a wrong one."""

from collections.abc import Sequence

import numpy as np

from ...maths.vectors import Array
from .tracks import INSTANT

USUAL = 30.0
_COMMON = (30, 24, 25, 60, 50, 48, 30000 / 1001, 24000 / 1001, 60000 / 1001, 90, 100, 120, 240)
_OFF_THE_FRAME = 0.02  # of a frame
_SLOWEST, _FASTEST = 10, 1000  # frames a second, of keys that count as a recording
_FEWEST_RECORDED = 6  # keys


def _fits(keys: Array, rate: float) -> bool:
    frames = (keys - keys[0]) * rate
    return bool(np.abs(frames - np.round(frames)).max() < max(_OFF_THE_FRAME, INSTANT * rate))


def shared_rate(keys_of_clips: Sequence[Array]) -> float | None:
    """The common rate on whose frames most clips have their keys."""
    counts = [sum(_fits(keys, rate) for keys in keys_of_clips if len(keys) > 1) for rate in _COMMON]
    return _COMMON[int(np.argmax(counts))] if any(counts) else None


def rate_of(tracks: Sequence[Array], likely: float | None) -> float:
    """From the key times of each track, and the rate that the file states or its other clips have."""
    keys = np.unique(np.concatenate([np.zeros(0), *tracks]))
    if len(keys) < 2:
        return likely or USUAL
    densest = max(tracks, key=len)
    spacing = float(np.median(np.diff(densest))) if len(densest) >= _FEWEST_RECORDED else 0.0
    recorded = 1 / spacing if 1 / _FASTEST < spacing < 1 / _SLOWEST else 0.0
    if recorded:  # from all of its length, which rounding blurs less
        recorded = round(np.ptp(densest) * recorded) / float(np.ptp(densest))
    candidates = [*filter(None, [likely]), *_COMMON]
    own = [rate for rate in candidates if abs(recorded / rate - 1) < 3e-4]
    # Keys on every other frame are no reason to leave the file's rate, but keys on every third or fifth of a
    # faster one, as a capture's at 20 fps, say nothing of that one.
    if likely and _fits(keys, likely) and (not own or likely < 3 * recorded):
        return likely
    if own:
        return own[0]
    if recorded and _fits(densest, recorded):
        return recorded
    return next((rate for rate in candidates if _fits(keys, rate)), max(likely or USUAL, recorded))
