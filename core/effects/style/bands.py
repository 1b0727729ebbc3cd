"""Frequency bands (Bruderlin and Williams 1995; Förger and Takala, examples 9 and 10)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...analysis import signals
from ...analysis.signals import Signals
from ...clip import cycles
from ...clip.edit import Edit
from ...clip.motion import Motion
from ...errors import UsageError
from ...maths import filters, quat
from ...maths.vectors import HORIZONTAL, Array, accumulated, per_frame
from ...settings import setting
from ..base import Context
from .ensemble import Ensemble

EDGES = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0)  # Hz; what is slower than the first is the posture
BANDS = (*(f"{low:g} to {2 * low:g} Hz" for low in EDGES[:-1]), f"Above {EDGES[-1]:g} Hz")
_STEEPNESS = 8  # the power of the frequency at which a band falls off
_SETTLES_IN = 3 / EDGES[0]  # seconds


def _below(edge: float, hz: Array) -> Array:
    """A band is the difference of two of these low-pass filters, so all bands add up to the input."""
    return np.asarray(1 / (1 + (hz / edge) ** _STEEPNESS))


def _filtered(values: Array, motion: Motion, gain: Callable[[Array], Array]) -> Array:
    """Values (frames, ...) with a gain on each frequency. A loop is filtered as one period of a wave."""
    if cycles.seam(motion) != "repeats":
        return filters.with_gain(values, motion.rate, gain, _SETTLES_IN, mirrored=True)
    period = len(values) - 1
    gains = per_frame(gain(np.fft.rfftfreq(period, 1 / motion.rate)), values)
    cycle = np.fft.irfft(np.fft.rfft(values[:-1], axis=0) * gains, period, axis=0)
    return np.concatenate([cycle, cycle[:1]])


def _plus_band(own: Signals, source: Signals, motion: Motion, gain: Callable[[Array], Array]) -> Signals:
    """Own signals plus the filtered source. Travel is filtered as speed, and the heading stays."""
    steps = np.diff(source.travel, axis=0) * HORIZONTAL
    steps = np.vstack([steps, steps[:1]])  # the last frame goes on as the first did
    travel = own.travel + accumulated(_filtered(steps, motion, gain)[:-1])
    translations = source.translations
    if not signals.has_body(motion):
        # Net travel is no swing: left in, it would read as one at the clip's ends.
        translations = translations - np.linspace(0, 1, len(own))[:, None, None] * (translations[-1] - translations[0])
    rotations = quat.normalized(own.rotations + _filtered(source.rotations, motion, gain))
    return Signals(rotations, own.translations + _filtered(translations, motion, gain), travel)


@dataclass(frozen=True)
class ScaleBands:
    """An equaliser for movement: make slow sway, main moves or fine detail larger or smaller"""

    gains: tuple[float, ...] = setting(
        (1.0, 1.3, 1.3, 1.3, 1.0, 1.0),
        limits=(-10, 10),
        usual=(0, 3),
        sliders=BANDS,
        tip=f"A gain for each band: {', '.join(BANDS).lower().replace('hz', 'Hz')}. "
        "The posture, which is slower, stays",
    )
    travel: bool = setting(False, tip="Also scale the surge and sway of the body's path")


def scale_bands(motion: Motion, settings: ScaleBands, context: Context) -> Edit:
    if len(settings.gains) != len(BANDS):
        raise UsageError(f"'gains' needs {len(BANDS)} numbers, one for each band: {', '.join(BANDS)}.")
    if set(settings.gains) == {1}:
        return Edit(motion)

    def extra(hz: Array) -> Array:
        bands = np.diff([*(_below(edge, hz) for edge in EDGES), np.ones(len(hz))], axis=0)
        return np.asarray((np.array(settings.gains) - 1) @ bands)

    group = Ensemble(motion, context, [])
    return group.finish(_plus_band(group.own(), group.own(), motion, extra), keeps_path=not settings.travel)


@dataclass(frozen=True)
class SwapBands:
    """Take one range of frequencies from another clip. The slowest are its posture"""

    source: str = setting("", clip=True, tip="The clip to take them from")
    low: float = setting(0.0, limits=(0, 100), usual=(0, 8), unit="Hz", tip="The slowest that is taken")
    high: float = setting(EDGES[0], limits=(0, 1000), usual=(0, 16), unit="Hz", tip="The fastest that is taken")
    amount: float = setting(1.0, limits=(-10, 10), usual=(0, 1), tip="How fully they are replaced")
    travel: bool = setting(False, tip="Also take those frequencies of the body's speed")


def swap_bands(motion: Motion, settings: SwapBands, context: Context) -> Edit:
    if settings.high <= settings.low:
        raise UsageError(f"'high' must be above 'low', but they are {settings.high:g} and {settings.low:g} Hz.")
    if not settings.amount:
        return Edit(motion)

    def band(hz: Array) -> Array:
        too_slow = _below(settings.low, hz) if settings.low else 0
        return settings.amount * (_below(settings.high, hz) - too_slow)

    group = Ensemble(motion, context, [settings.source])
    own = group.own()
    (other,) = group.others()
    difference = Signals(
        other.rotations - own.rotations, other.translations - own.translations, other.travel - own.travel
    )
    return group.finish(_plus_band(own, difference, motion, band), keeps_path=not settings.travel)
