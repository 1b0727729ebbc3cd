"""Walking hand in hand."""

from dataclasses import dataclass

from ...clip.motion import Motion
from ...errors import UsageError
from ...notes import Note
from ...settings import setting
from ...world.goals import HandGoal, Weights, WithGoal
from ..base import Context


@dataclass(frozen=True)
class HoldHands:
    """Hold another character's hand, palm to palm, for as long as the two are side by side"""

    partner: str | None = setting(None, scenery="character", tip="The character whose hand to hold")


def hold_hands(motion: Motion, settings: HoldHands, context: Context) -> WithGoal:
    if not settings.partner:
        raise UsageError("Hold Hands needs another character as 'partner'. Select both, or name it.")
    motion.skeleton.humanoid("Hold Hands")
    goal = HandGoal(Weights.of(context.frames), context.scenery["partner"][0], settings.partner)
    return WithGoal(motion, notes=(Note.done(f"It holds hands with '{settings.partner}'."),), goal=goal)
