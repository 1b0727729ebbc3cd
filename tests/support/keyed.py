"""Clips of the sample character with what animators do and captures do not."""

from functools import cache

import numpy as np

from motion_style.core.anatomy.recognition import Corrections, recognise
from motion_style.core.display import puppet

from . import acts, geometry

LUNGE = 0.35  # metres
GAP = 6  # degrees


@cache
def lunge():
    """The right foot glides forward over the floor and slowly back, and the left one stays."""
    body = puppet.Puppet(1.6)
    out = np.interp(body.t, [0.1, 0.4, 0.6, 1.6], [0, 1, 1, 0.1])
    out = out**2 * (3 - 2 * out)
    body.hips(ahead=0.5 * LUNGE * out, up=-0.06 - 0.04 * out)
    body.foot("L", ahead=0 * out, up=0 * out)
    body.foot("R", ahead=LUNGE * out, up=0 * out)
    for side in "LR":
        body.arm(side, swing=40 * out, elbow=70)
    return recognise(body.motion(), Corrections())


def reach(motion, foot="Foot.R"):
    """How far a foot gets over the floor, in metres."""
    return np.ptp(geometry.at(motion, foot)[motion.setup.calibration_frames :] @ geometry.AHEAD)


@cache
def nearly_closed():
    """Arms and trunk swing once, slowest at the ends, and one arm misses its first pose by `GAP`."""
    still = acts.standing(1.5)
    swing = np.sin(np.pi * still.times / still.duration) ** 2
    bowing = acts.turned(acts.with_arms_forward(still, 90 * swing), "Spine", geometry.LEFT, 30 * swing)
    return acts.with_arms_forward(bowing, GAP * still.times / still.duration, sides="L")


def gap(motion):
    """The most that a bone's last pose is from its first, in degrees."""
    return geometry.turn_between(motion.rotations[motion.setup.calibration_frames], motion.rotations[-1]).max()


def stepped(motion, frames):
    """Each pose held for this many frames."""
    return motion.take(np.arange(len(motion)) // frames * frames)


def pose_changes(motion):
    """On how many frames any bone turns."""
    return np.count_nonzero(geometry.turn_between(motion.rotations[:-1], motion.rotations[1:]).max(axis=1) > 1e-3)
