"""Adding a style that was learnt or written earlier."""

from dataclasses import dataclass, replace
from typing import Any

from ...clip.motion import Motion
from ...settings import setting
from ..acting import stored
from ..acting.applying import styled
from ..acting.learnt import version_1
from ..acting.learnt.model import no_style
from ..acting.model import Style
from ..base import Context
from ..proposal import Proposal


@dataclass(frozen=True)
class ApplyStyle:
    """Add a style that Save Style learnt. It comes with a preset"""

    amount: float = setting(1.0, limits=(-3, 3), usual=(-1, 2), neutral=0, tip="How much of the style to add")
    keep_timing: bool = setting(False, steady=True, tip="Keep this clip's own pace")
    keep_path: bool = setting(False, steady=True, tip="Keep this clip's own path, and the length of its steps")
    behaviour: float = setting(1.0, limits=(0, 2), tip="How much of what it does while it stands")
    seed: int = setting(0, limits=(0, 1_000_000), usual=(0, 100), tip="Another number gives other moments")
    style: str = setting("", learnt=True, check=stored.checked, tip="What was learnt")


def _read(saved: Any, motion: Motion) -> Style:
    if isinstance(saved, stored.StoredStyle):
        return stored.from_data(saved)
    if not saved or saved[0] != 1:
        raise no_style()
    return Style(examples=(version_1.upgraded(saved[1:], motion),))


def apply_style(motion: Motion, settings: ApplyStyle, context: Context) -> Proposal:
    style = _read(settings.style, motion).by_amount(settings.amount)
    if not settings.amount:
        return Proposal(motion)
    own = style.controls
    style = replace(
        style, controls=replace(own, behaviour=own.behaviour * settings.behaviour, seed=own.seed + settings.seed)
    )
    return styled(motion, style, context, settings.keep_timing, settings.keep_path)
