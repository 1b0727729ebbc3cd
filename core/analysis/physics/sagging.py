"""How far arms can be raised that are weak, or carry something. The servos are then not asked for more."""

import numpy as np

from ...anatomy import measurements
from ...anatomy.measurements import GRAVITY
from ...clip.motion import Motion
from ...clip.posing import turned
from ...maths.filters import smooth
from ...maths.vectors import Array, Z, angle_between, cross, dot, length, unit
from ..bends import hinges, signed_bend
from ..carriage import busy_hands
from .body import Placed, RigidBodies

_HIGHEST = 0.85  # radians from hanging, for a limb that can just be held level
_SHARPNESS = 3  # of the bend from following the clip to that limit
_BLUR = 0.4  # beats


def _lever(body: RigidBodies, motion: Motion, segment: int) -> Array:
    """The weight that a joint bears times the way to it, in newton-metres, (frames, 3)."""
    placed = Placed.of(body, motion)
    return np.asarray(GRAVITY * (body.carried[segment] * body.masses) @ (placed.centres - placed.origins[:, [segment]]))


def _drop(motion: Motion, own: RigidBodies, carrying: RigidBodies, segment: int, strength: float, blur: float) -> Array:
    """Rotation vectors towards hanging, (frames, 3). A fit body has none for its own weight."""
    lever = _lever(carrying, motion, segment)
    burdens = length(lever) / strength, length(_lever(own, motion, segment))
    now, usual = ((burden / own.strengths[segment] / _HIGHEST) ** _SHARPNESS for burden in burdens)
    raised = angle_between(lever, -Z)
    reached = raised / (1 + raised**_SHARPNESS * np.maximum(now - usual, 0)) ** (1 / _SHARPNESS)
    return smooth(unit(cross(lever, -Z)) * (raised - reached)[:, None], blur, motion.rate)


def sagged(motion: Motion, own: RigidBodies, carrying: RigidBodies, strength: float) -> Motion:
    if strength >= 1 and carrying is own:
        return motion
    result, free = motion, 1 - busy_hands(motion)
    blur = _BLUR * measurements.beat(motion)
    for side, arm in enumerate(motion.skeleton.humanoid("Simulating").arms):
        shoulder, elbow = (own.joints.index(joint) for joint in arm.joints[:2])
        for _ in range(2):  # each one's sinking changes what the other bears
            bend, hinge = signed_bend(result, arm, hinges(motion)[arm])
            drop = _drop(result, own, carrying, elbow, strength, blur)
            opening = np.clip(-dot(drop, hinge), 0, np.maximum(bend, 0))
            result = turned(result, arm.lower, -(opening * free[:, side])[:, None] * hinge)
            drop = _drop(result, own, carrying, shoulder, strength, blur)
            result = turned(result, arm.upper, drop * free[:, side, None])
    return result
