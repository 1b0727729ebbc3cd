"""A run of the sample character that flies at every step, and a T-pose to put in front of a clip."""

from dataclasses import replace
from functools import cache

import numpy as np

from motion_style.core.anatomy.recognition import Corrections, recognise
from motion_style.core.display import puppet

from .geometry import GRAVITY

SPEED = 2.4  # m/s
STANCE, FLIGHT = 7 / 30, 6 / 30  # seconds
STEP = STANCE + FLIGHT
STEPS = 4


def flights():
    return [(step * STEP + STANCE, (step + 1) * STEP) for step in range(STEPS)]


def stands():
    return [("LR"[step % 2], step * STEP, step * STEP + STANCE) for step in range(STEPS)]


@cache
def running():
    """A loop that starts as the left foot lands. The hips fall at g between the steps."""
    body = puppet.Puppet(STEPS * STEP)
    since_landing = (body.t + 1e-9) % STEP
    in_air = since_landing - STANCE
    dip = -GRAVITY * FLIGHT / 2 * STANCE / np.pi * np.sin(np.pi * since_landing / STANCE)
    up = np.where(in_air > 0, GRAVITY / 2 * in_air * (FLIGHT - in_air), dip)
    body.hips(ahead=SPEED * body.t, up=up - 0.09)
    for side, delay in (("L", 0), ("R", STEP)):
        strides, phase = np.divmod(body.t - delay + 1e-9, 2 * STEP)
        swing = np.clip((phase - STANCE) / (STEP + FLIGHT), 0, 1)
        travel = 2 * STEP * (strides + swing**2 * (3 - 2 * swing))
        body.foot(side, ahead=SPEED * (travel + delay + STANCE / 2), up=0.25 * np.sin(np.pi * swing))
        body.arm(side, swing=-30 * np.cos(np.pi * (body.t - delay) / STEP), elbow=80)
    return recognise(body.motion(), Corrections())


def behind_t_pose(motion):
    longer = motion.take(np.append(0, np.arange(len(motion))))
    turns = np.array(longer.rotations)
    turns[0] = motion.skeleton.rest_rotations
    return replace(longer, rotations=turns).with_setup(calibration_frames=1)
