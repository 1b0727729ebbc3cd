"""Keeping knees and elbows from bending backwards, or folding through themselves."""

from collections.abc import Mapping

import numpy as np

from ..analysis.bends import hinges, signed_bend
from ..anatomy import measurements
from ..clip.motion import Motion
from ..clip.posing import turned
from ..clip.skeleton import Limb
from ..maths.filters import envelope
from ..maths.vectors import Array

Range = tuple[float, float]  # radians of bend

_FOLDED = np.radians(145)  # where forearm meets upper arm, and calf meets thigh
_EASING = 0.25  # beats in which a limb slows down before its limit
_ROUNDING = 1e-4  # radians


def limits_of(source: Motion, result: Motion, which: str) -> dict[Limb, Range]:
    """The least and most bend of the result's limbs: straight and folded, or as far as the source's ever go."""
    old = source.skeleton.humanoid("Joint limits")
    new = result.skeleton.humanoid("Joint limits")
    pairs = list(zip(old.legs + old.arms, new.legs + new.arms, strict=False))
    found = {}
    for was, limb in {"none": [], "knees": pairs[:2], "all": pairs}[which]:
        bend, _ = signed_bend(source, was, hinges(source)[was])
        found[limb] = min(float(bend.min()), 0), max(float(bend.max()), _FOLDED)
    return found


def within(motion: Motion, limits: Mapping[Limb, Range], axes: Mapping[Limb, Array], active: Array) -> Motion:
    """A move that would take a limb past a limit slows down and ends there. `active` weighs each frame, (frames,)."""
    for limb, (least, most) in limits.items():
        bend, axis = signed_bend(motion, limb, axes[limb])
        if bend.min() < least - _ROUNDING or bend.max() > most + _ROUNDING:
            easing = _EASING * measurements.beat(motion)
            overstretched = envelope(np.maximum(least - bend, 0), easing, motion.rate)
            overfolded = envelope(np.maximum(bend - most, 0), easing, motion.rate)
            motion = turned(motion, limb.lower, axis * ((overstretched - overfolded) * active)[:, None])
    return motion
