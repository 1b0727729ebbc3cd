"""Keeping knees and elbows from bending backwards."""

from collections.abc import Mapping

import numpy as np

from ..analysis.bends import hinges, signed_bend
from ..anatomy import measurements
from ..clip.motion import Motion
from ..clip.posing import turned
from ..clip.skeleton import Limb
from ..maths.filters import envelope
from ..maths.vectors import Array

LIMITS = {"none": "Any may", "knees": "Knees may not", "all": "Knees and elbows may not"}

_EASING = 0.25  # beats in which a limb slows down before its limit
_ROUNDING = 1e-4  # radians


def limits_of(source: Motion, result: Motion, which: str) -> dict[Limb, float]:
    """The least bend of the result's limbs: straight, or as far backwards as the source's ever go."""
    old = source.skeleton.humanoid("Joint limits")
    new = result.skeleton.humanoid("Joint limits")
    pairs = list(zip(old.legs + old.arms, new.legs + new.arms, strict=False))
    chosen = {"none": [], "knees": pairs[:2], "all": pairs}[which]
    return {limb: min(float(signed_bend(source, was, hinges(source)[was])[0].min()), 0) for was, limb in chosen}


def within(motion: Motion, limits: Mapping[Limb, float], axes: Mapping[Limb, Array], active: Array) -> Motion:
    """A move that would overstretch a limb ends at its limit instead. `active` weighs each frame, (frames,)."""
    for limb, limit in limits.items():
        bend, axis = signed_bend(motion, limb, axes[limb])
        if bend.min() < limit - _ROUNDING:
            back = envelope(np.maximum(limit - bend, 0), _EASING * measurements.beat(motion), motion.rate)
            motion = turned(motion, limb.lower, axis * (back * active)[:, None])
    return motion
