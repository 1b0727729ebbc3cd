"""Style transfer (Förger and Takala, examples 5 and 6), for any action."""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis.alignment import align
from ...analysis.strides import find_strides, same_gait
from ...clip.motion import Motion
from ...formats.pairs import clip_list, from_folders, in_pairs
from ...maths import quat
from ...settings import setting
from ..acting.applying import styled
from ..acting.learning import learn_style
from ..base import Context
from ..proposal import Proposal
from .ensemble import Ensemble, retargeted
from .mixing import KEEP_TIMING_TIP, weighted

_SAME_TAKE = np.radians(0.5)  # the mean angle by which two readings of one clip may differ


@dataclass(frozen=True)
class TransferStyle:
    """Add the difference between a styled clip and a neutral one. They may show another action than this clip"""

    neutral: tuple[str, ...] | None = setting(
        None,
        clip=True,
        check=clip_list,
        tip="The styled clips' actions, done plainly, or a folder of them. This clip itself, if left out",
    )
    styled: tuple[str, ...] = setting((), clip=True, check=clip_list, tip="Actions done in the style, or their folder")
    amount: float = setting(1.0, limits=(-10, 10), usual=(-1, 2), neutral=0, tip="How much of the difference to add")
    keep_timing: bool = setting(False, steady=True, tip=KEEP_TIMING_TIP)

    def __post_init__(self) -> None:
        neutral, acted = from_folders(self.neutral or (), self.styled)
        object.__setattr__(self, "neutral", neutral or None)
        object.__setattr__(self, "styled", acted)


def _is_the_neutral_clip(motion: Motion, name: str, context: Context) -> bool:
    neutral = retargeted(context, name, motion).motion
    if len(neutral) != len(motion):
        return False
    hips = motion.skeleton.humanoid("A style").hips
    body = motion.skeleton.subtree(hips)[1:]
    return bool(quat.angle(neutral.rotations[:, body], motion.rotations[:, body]).mean() < _SAME_TAKE)


def _is_matched_by_moments(motion: Motion, settings: TransferStyle, context: Context) -> bool:
    """The neutral clip itself can become the styled one moment by moment. A creature has no other way."""
    if len(settings.styled) > 1:
        return False
    if motion.skeleton.roles is None:
        return True
    if settings.neutral and not _is_the_neutral_clip(motion, settings.neutral[0], context):
        return False
    acted = retargeted(context, settings.styled[0], motion).motion
    return align(motion, acted).same_action and same_gait(find_strides(motion), find_strides(acted))


def _by_moments(motion: Motion, settings: TransferStyle, context: Context) -> Proposal:
    amount = settings.amount
    names = [*settings.styled]
    weights = [amount]
    if settings.neutral:
        names += settings.neutral
        weights.append(-amount)
    group = Ensemble(motion, context, names)
    if not settings.keep_timing:
        group.take_timing(weights, as_ratio=bool(settings.neutral))
    own = group.own()
    others = group.others()
    neutral = others[1] if settings.neutral else own
    # The difference is taken in the parent's frame and put in front, so that A + (B − A) is B.
    change = quat.to_vector(quat.difference(others[0].rotations, neutral.rotations))
    result, _ = weighted(own, others, weights)
    result = replace(result, rotations=quat.turned_by(amount * change, own.rotations))
    return group.finish(result, settings.keep_timing, votes=[amount])


def transfer_style(motion: Motion, settings: TransferStyle, context: Context) -> Proposal:
    if not settings.amount:
        return Proposal(motion)
    names = in_pairs(settings.neutral or ("",), settings.styled)
    if _is_matched_by_moments(motion, settings, context):
        return _by_moments(motion, settings, context)
    clips = {"": motion, **context.references}
    style, notes = learn_style({acted: (clips[plain], clips[acted]) for plain, acted in names})
    edit = styled(motion, style.by_amount(settings.amount), context, settings.keep_timing, settings.keep_timing)
    return replace(edit, notes=notes)
