"""How a body is carried at each moment: upright or lying, on its feet or on something else."""

import numpy as np

from ..anatomy import measurements
from ..clip.kinematics import paths, positions
from ..clip.motion import Motion, cached
from ..clip.skeleton import ends, uppers
from ..contact.contact import HANDS, during, fixed_contacts
from ..contact.touches import NOTHING, PARTS, WORLD, find_anchors
from ..maths.filters import envelope, smooth
from ..maths.vectors import Array, Z, angle_between, length, ramp
from .bends import bends
from .gesture.wrists import Wrists

_TIPPING = np.radians([35, 80])  # of the trunk from the vertical, over which it stops being upright
_RISING = (0.3, 0.7)  # leg lengths of the hips above the lower ankle, over which a body comes to stand
_BEARING = [PARTS.index(part) for part in ("left_knee", "right_knee", "seat", "back")]
_HANDS = [PARTS.index(part) for part in ("left_hand", "right_hand")]
_HANGING_DROP = (0.1, 0.35)  # leg lengths of the wrist below the shoulder, over which an arm comes to hang
_HANGING_BLUR = 0.15  # seconds
# Two hands carry one thing when they are this near, before the body, and keep their distance. In arm lengths.
_WIDEST_GRIP = (0.9, 1.15)
_GRIP_OVER_SHOULDERS = 1.7  # for a cartoon, whose arms are short for its width
_BEFORE_BODY = (0.15, 0.3)
_SLIPPING_GRIP = (0.025, 0.06)
_BENT_ELBOW = np.radians([25, 45])  # one at least
_STOOP_HOLDING_ON = 0.3  # the share that is left: a ladder or a rail is where the head would go
_BLUR = 0.4  # beats
_SETTLING = 1.0  # beats
_REACHING = 2.0  # beats from one handhold to the next


@cached
def upright(motion: Motion) -> Array:
    """From 1 to 0 as the trunk goes level, as in lying or on all fours, and 0 upside down, (frames,)."""
    roles = motion.skeleton.humanoid("A posture")
    seat = positions(motion, uppers(roles.legs)).mean(axis=1)
    collar = positions(motion, uppers(roles.arms) or [roles.top]).mean(axis=1)
    weight = 1 - ramp(angle_between(collar - seat, Z), *_TIPPING)
    return smooth(weight, _BLUR * measurements.beat(motion), motion.rate, mirrored=True)


@cached
def on_feet(motion: Motion) -> Array:
    """From 1 to 0 as the body squats, kneels, sits or lies, (frames,)."""
    legs = motion.skeleton.humanoid("A posture").legs
    beat = measurements.beat(motion)
    height = positions(motion, uppers(legs))[..., 2].mean(axis=1) - positions(motion, ends(legs))[..., 2].min(axis=1)
    risen = smooth(ramp(height / measurements.leg_length(motion), *_RISING), _BLUR * beat, motion.rate, mirrored=True)
    borne = (find_anchors(motion)[:, _BEARING] == WORLD).any(axis=1)
    return np.asarray(risen * (1 - envelope(borne.astype(float), _SETTLING * beat, motion.rate)))


def busy_hands(motion: Motion) -> Array:
    """From 0 to 1 as each hand comes to rest on the body or the world, (frames, 2)."""
    touching = find_anchors(motion)[:, _HANDS] != NOTHING
    return envelope(touching.astype(float), _SETTLING * measurements.beat(motion), motion.rate)


def hanging_arms(motion: Motion) -> Array:
    """From 0 to 1 for each arm, (frames, 2). One that is raised or touches something is at work."""
    arms = motion.skeleton.humanoid("A posture").arms
    drop = positions(motion, uppers(arms))[..., 2] - positions(motion, ends(arms))[..., 2]
    hanging = ramp(drop / measurements.leg_length(motion), *_HANGING_DROP)
    return np.asarray(smooth(hanging, _HANGING_BLUR, motion.rate, mirrored=True) * (1 - busy_hands(motion)))


@cached
def carrying(motion: Motion) -> Array:
    """From 0 to 1 as both hands come to carry one thing, such as a rifle or a box, (frames,)."""

    def settled(values: Array) -> Array:
        return smooth(values, _REACHING * measurements.beat(motion), motion.rate, mirrored=True)

    found = Wrists.of(motion)
    wrists = found.points
    left, right = paths(motion, uppers(motion.skeleton.humanoid("A posture").arms))
    widest = max(1, _GRIP_OVER_SHOULDERS * length(left - right).mean() / found.arm)
    apart = length(wrists[:, 0] - wrists[:, 1])
    slipping = np.sqrt(settled((apart - settled(apart)) ** 2))
    ahead = -wrists[..., 1].mean(axis=1)
    share = (
        (1 - ramp(apart / widest, *_WIDEST_GRIP)) * ramp(ahead, *_BEFORE_BODY) * (1 - ramp(slipping, *_SLIPPING_GRIP))
    )
    share *= ramp(bends(motion)[:, 2:].max(axis=1), *_BENT_ELBOW)
    return smooth(share, _SETTLING * measurements.beat(motion), motion.rate, mirrored=True)


@cached
def free_arms(motion: Motion) -> Array:
    """From 1 to 0 as each hand comes to rest on something, or to carry one thing with the other, (frames, 2)."""
    return np.asarray((1 - busy_hands(motion)) * (1 - carrying(motion))[:, None])


@cached
def holding_on(motion: Motion) -> Array:
    """From 0 to 1 as the body comes to hold on to a ladder, a rail or the like, (frames,)."""
    holding = during((contact for contact in fixed_contacts(motion) if contact.part in HANDS), len(motion))
    return envelope(holding.astype(float), _REACHING * measurements.beat(motion), motion.rate)


def room_to_stoop(motion: Motion) -> Array:
    """The share of a lean or slouch that the pose has room for, (frames,)."""
    return np.asarray(upright(motion) * (1 - (1 - _STOOP_HOLDING_ON) * holding_on(motion)))
