"""Taking one of a crowd out of step with the others."""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis import signals
from ...anatomy import measurements
from ...anatomy.hand.props import held_props
from ...clip import cycles
from ...clip.edit import Edit
from ...clip.motion import Motion
from ...contact.contact import fixed_contacts
from ...errors import MotionError
from ...maths.vectors import HORIZONTAL, length
from ...settings import setting
from ..base import Context
from .mirror import Mirror, mirror

_SAME_WAY = 0.15  # share of its travel by which a mirrored clip may end elsewhere
_SAME_PLACE = 0.4  # leg lengths


@dataclass(frozen=True)
class Stagger:
    """Start a cycle at another moment, or on the other foot, so that a crowd does not march in step"""

    phase: float = setting(0.5, limits=(0, 1), tip="How far into the cycle it starts. A clip that is no cycle stays")
    mirror: bool = setting(
        False, tip="Swap left and right, unless it has a prop, or would miss its way, a seat or stairs"
    )


def _shifted(motion: Motion, phase: float) -> Motion:
    """It starts on the same spot, and travels the same way."""
    seam = cycles.seam(motion)
    frames = 0 if seam == "none" else round(phase * cycles.period(motion, seam)) % cycles.period(motion, seam)
    if not (frames and signals.travels_evenly(motion)):
        return motion
    later = cycles.continued(motion, seam, 0, frames + 1)
    closed = later.take(np.array([0, cycles.period(motion, seam)])).translations
    travelled = (closed[1] - closed[0]) * frames / cycles.period(motion, seam)
    result = later.take(slice(frames, frames + len(motion)))
    return replace(result, translations=result.translations - travelled)


def _mirrored(motion: Motion, context: Context) -> Motion:
    if not signals.has_body(motion) or held_props(motion) or fixed_contacts(motion.performance()):
        return motion
    try:
        result = mirror(motion, Mirror("start"), context).motion
    except MotionError:  # its sides are not alike
        return motion
    path, other = (signals.body_path(clip.performance()) * HORIZONTAL for clip in (motion, result))
    leeway = _SAME_WAY * length(path[-1] - path[0]) + _SAME_PLACE * measurements.leg_length(motion)
    return result if length(other - path).max() < leeway else motion


def stagger(motion: Motion, settings: Stagger, context: Context) -> Edit:
    result = _shifted(_mirrored(motion, context) if settings.mirror else motion, settings.phase)
    return Edit(result, ends_pins=result is not motion)
