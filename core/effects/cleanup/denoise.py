"""Smoothing noisy capture."""

from dataclasses import dataclass, replace

from ...clip.edit import Edit
from ...clip.motion import Motion
from ...maths import filters, rotations
from ...maths.vectors import Array
from ...settings import setting
from ..base import Context


@dataclass(frozen=True)
class Denoise:
    """Remove spikes and jitter"""

    median: float = setting(
        0.1,
        limits=(0, 2),
        usual=(0, 0.5),
        unit="s",
        tip="Spikes shorter than half of this are removed. Zero keeps them",
    )
    cutoff: float = setting(
        6.0, limits=(0, 1000), usual=(0, 20), unit="Hz", tip="Shaking faster than this is smoothed away. Zero keeps it"
    )


def denoise(motion: Motion, settings: Denoise, context: Context) -> Edit:
    window = round(settings.median * motion.rate)
    if window < 2 and not settings.cutoff:
        return Edit(motion)

    def cleaned(values: Array) -> Array:
        values = filters.median(values, window)
        return filters.low_pass(values, settings.cutoff, motion.rate) if settings.cutoff else values

    turns = rotations.normalized(cleaned(motion.rotations))
    return Edit(
        replace(motion, rotations=turns, translations=cleaned(motion.translations), scales=cleaned(motion.scales))
    )
