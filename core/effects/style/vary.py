"""The same action as another person might do it: a style drawn at random, of the size by which plain people differ."""

from dataclasses import dataclass, replace

import numpy as np

from ...clip import cycles
from ...clip.motion import Motion
from ...maths.noise import wandering
from ...maths.vectors import Array
from ...settings import setting
from ..acting.applying import styled
from ..acting.controls import Posture
from ..acting.learnt import model
from ..acting.learnt.gestures import gesture_keys
from ..acting.learnt.model import BONES, IN_ARMS, Example
from ..acting.learnt.standard import Standard, of_this_clip
from ..acting.model import Style
from ..base import Context
from ..proposal import Proposal

# Spreads between people. These were chosen by eye, in degrees about the body's left, back and up.
_CARRIAGE = {
    "Hips": (2, 0.7, 1),
    "Spine": (2.5, 0.8, 1),
    "Chest": (3.5, 0.8, 1.5),
    "Neck": (4, 1, 1.5),
    "Head": (3.5, 2, 2),
    "Shoulder": (0, 3.5, 4),
    "UpperArm": (4, 3, 6),
    "Forearm": (6, 0, 9),
    "Hand": (8, 6, 4),
}
_LOPSIDED = 0.4  # share of an arm's spread by which the two differ
_HELD_OUT = np.radians(1.5)  # on average: an arm has more room to go out than in
_GESTURE = np.radians(6)
_UNREST = np.radians(0.8)
# Logarithms of factors.
_TEMPO = 0.07
_HESITATION = 0.08
_STRIDE = 0.06
_SWING = 0.3
_LIFT = 0.18
_GAINS = 0.3
_STANCE = 0.02  # leg lengths, for each foot
_TOE_OUT = np.radians(5)
_HESITATIONS = (4, 12)  # beats
_FURTHEST = 1.8  # spreads


@dataclass(frozen=True)
class Vary:
    """Do the same action as another person might, for crowds. Each selected character gets a way of its own"""

    seed: int = setting(0, limits=(0, 1_000_000), usual=(0, 100), tip="Another number gives another person")
    amount: float = setting(1.0, limits=(0, 3), usual=(0, 2), neutral=0, tip="How much people differ")
    keep_timing: bool = setting(
        False, steady=True, tip="Keep this clip's own timing and path, and change only its poses"
    )


class _Draws:
    def __init__(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)

    def __call__(self, *shape: int) -> Array:
        """Of spread 1, without outliers: nobody in a crowd is to catch the eye."""
        return np.asarray(self.random.uniform(-_FURTHEST, _FURTHEST, shape))

    def factor(self, spread: float, *shape: int) -> Array:
        return np.asarray(np.exp(spread * self(*shape)))


def _carriage(draw: _Draws) -> Array:
    spreads = np.radians([_CARRIAGE[bone.partition(".")[0]] for bone in BONES])
    rotations = spreads * draw(len(BONES), 3)
    left, right = IN_ARMS
    rotations[BONES.index("UpperArm.L"), 1] -= _HELD_OUT
    rotations[right] = model.mirrored(rotations[left]) + _LOPSIDED * rotations[right]
    return np.asarray(rotations)


def _person(draw: _Draws, clip: Standard) -> Example:
    carriage = _carriage(draw)
    swing = np.ones(len(BONES))
    for bones in model.PARTS.values():
        swing[bones] = draw.factor(_SWING)
    legs = np.zeros((model.WAVES, model.LEG_SIGNALS))
    legs[0, model.FOOT_SIDES] = _STANCE * (draw() + 0.5) * np.array([1, -1])
    legs[0, model.FOOT_TURNS] = legs[0, model.KNEE_TURNS] = _TOE_OUT * draw() * np.array([1, -1])
    gesture = np.zeros((len(BONES), 3))
    for arm in IN_ARMS:
        gesture[arm.start + 1] = _GESTURE * draw(3)
    return Example(
        tempo=float(draw.factor(_TEMPO)),
        carriage=carriage,
        standing=carriage,
        elbows=clip.elbows.mean(axis=0),
        gains=draw.factor(_GAINS, len(model.PARTS), 1) * np.ones(len(model.BANDS)),
        unrest=np.full((len(BONES), 3), _UNREST),
        running=clip.strides.usual_running,
        stride=float(draw.factor(_STRIDE)),
        lift=np.full(2, draw.factor(_LIFT)),
        legs=legs,
        swing=swing,
        keys=gesture_keys(clip, np.broadcast_to(gesture, (len(clip.motion), *gesture.shape))),
    )


def vary(motion: Motion, settings: Vary, context: Context) -> Proposal:
    if not settings.amount:
        return Proposal(motion)
    hips = motion.skeleton.humanoid("Vary").hips
    clip = of_this_clip(motion)
    style = _person(_Draws(settings.seed), clip)
    edit = styled(
        motion, Style(Posture(seed=settings.seed), (style,), settings.amount), context, True, settings.keep_timing
    )
    if settings.keep_timing or not context.joints[hips]:
        return edit
    # Steps keep a steady beat. Other moves come a little sooner or later than they did.
    period = None if cycles.seam(motion) == "none" else motion.duration
    swings = (_HESITATIONS[0] * clip.beat, _HESITATIONS[1] * clip.beat)
    hesitation = wandering(motion.times, period, swings, [settings.seed], 1)[:, 0] * (1 - clip.strides.stepping)
    return replace(edit, tempo=(style.tempo * np.exp(_HESITATION * hesitation)) ** settings.amount)
