"""Smoothing noisy capture."""

from dataclasses import dataclass, replace

import numpy as np

from ...clip.edit import Edit
from ...clip.kinematics import orientations
from ...clip.motion import Motion
from ...maths import filters, quat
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

    # A median of each component depends on the axes, so it is taken in those of the rest pose in the world.
    own_axes = orientations(motion.at_rest())[0]
    parents_axes = np.vstack([own_axes, quat.IDENTITY])[list(motion.skeleton.parents)]
    for_rotations = quat.multiply(quat.multiply(parents_axes[:, None], np.eye(4)), quat.inverse(own_axes)[:, None])
    for_translations = quat.rotate(parents_axes[:, None], np.eye(3))

    def cleaned_in(axes: Array, values: Array) -> Array:
        """`axes` is (joints, n, n), an orthogonal map for each joint's values, (frames, joints, n)."""
        result = np.array(values)
        for joint in np.flatnonzero(np.ptp(values, axis=0).any(axis=1)):
            result[:, joint] = cleaned(values[:, joint] @ axes[joint]) @ axes[joint].T
        return result

    rotations = quat.normalized(cleaned_in(for_rotations, motion.rotations))
    translations = cleaned_in(for_translations, motion.translations)
    return Edit(replace(motion, rotations=rotations, translations=translations, scales=cleaned(motion.scales)))
