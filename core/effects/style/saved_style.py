"""Adding a style that was learnt earlier."""

from dataclasses import dataclass, replace

from ...clip.motion import Motion
from ...errors import UsageError
from ...settings import setting
from ..base import Context
from ..proposal import Proposal
from .learnt import version_1
from .learnt.applying import styled, tempo
from .learnt.model import VERSION, Style, no_style


@dataclass(frozen=True)
class ApplyStyle:
    """Add a style that Save Style learnt. It comes with a preset"""

    amount: float = setting(1.0, limits=(-3, 3), usual=(-1, 2), neutral=0, tip="How much of the style to add")
    keep_timing: bool = setting(False, steady=True, tip="Keep this clip's own pace")
    keep_path: bool = setting(False, steady=True, tip="Keep this clip's own path, and the length of its steps")
    style: tuple[float, ...] = setting((), limits=(-100, 100), learnt=True, tip="What was learnt")


def _read(numbers: tuple[float, ...], motion: Motion) -> Style:
    if not numbers:
        raise no_style()
    version, *rest = numbers
    if version > VERSION:
        raise UsageError("This style was saved by a newer Motion Style. Update Motion Style.")
    return Style.unpacked(rest) if version == VERSION else version_1.upgraded(rest, motion)


def apply_style(motion: Motion, settings: ApplyStyle, context: Context) -> Proposal:
    style = _read(settings.style, motion)
    if not settings.amount:
        return Proposal(motion)
    edit = styled(motion, style, settings.amount, context, keeps_path=settings.keep_path)
    return edit if settings.keep_timing else replace(edit, tempo=tempo(motion, style, settings.amount))
