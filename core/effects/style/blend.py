"""Blending (Förger and Takala, examples 2 to 4)."""

from dataclasses import dataclass, replace

from ...clip.edit import Edit
from ...clip.motion import Motion
from ...errors import UsageError
from ...maths import quat
from ...settings import setting
from ..base import Context
from .ensemble import Ensemble
from .mixing import KEEP_TIMING_TIP, weighted


@dataclass(frozen=True)
class Blend:
    """Mix the clip with others that show the same action in other styles"""

    clips: tuple[str, ...] = setting((), clip=True, tip="The other clips")
    weights: tuple[float, ...] = setting(
        (),
        limits=(-10, 10),
        usual=(-1, 2),
        sliders="clips",
        tip="Each one's share, equal if left out. This clip takes what is left of 1. Below 0 or above 1 exaggerates",
    )
    keep_timing: bool = setting(False, steady=True, tip=KEEP_TIMING_TIP)


def blend(motion: Motion, settings: Blend, context: Context) -> Edit:
    equal_share = 1 / (len(settings.clips) + 1)
    weights = settings.weights or [equal_share for _ in settings.clips]
    if len(weights) != len(settings.clips):
        raise UsageError(
            f"There are {len(weights)} weights for {len(settings.clips)} clip(s). "
            "Give one for each; this clip takes the rest."
        )
    if not any(weights):
        return Edit(motion)
    group = Ensemble(motion, context, settings.clips)
    if not settings.keep_timing:
        group.take_timing(weights)
    own = group.own()
    others = group.others()
    result, notes = weighted(own, others, weights)
    if len(others) == 1:
        result = replace(result, rotations=quat.slerp(own.rotations, others[0].rotations, weights[0]))
    else:
        group.notes += notes
    return group.finish(result, settings.keep_timing, weights)
