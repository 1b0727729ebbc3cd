"""A style that is set by name alone."""

from dataclasses import replace

from ...clip.motion import Motion
from ...settings import describe
from ..acting.applying import in_view
from ..acting.controls import Posture
from ..acting.model import Style
from ..base import Context
from ..proposal import Proposal


def posture(motion: Motion, settings: Posture, context: Context) -> Proposal:
    motion.skeleton.humanoid("Posture")
    changed = [item for name, item in describe(Posture).items() if item.neutral not in (None, getattr(settings, name))]
    if all(item.name == "tempo" for item in changed):
        return Proposal(motion, tempo=settings.tempo)
    return replace(in_view(motion, Style(settings), context), tempo=settings.tempo)
