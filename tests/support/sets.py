"""The sample character on a set whose measures are known: stairs, a bench and a shelf. It goes along -Y."""

from functools import cache
from itertools import pairwise

import numpy as np

from motion_style.core.anatomy.recognition import Corrections, recognise
from motion_style.core.display import puppet

from . import geometry, resting
from .geometry import AHEAD, UP, at

STEP, STEP_TIME, SWING_TIME, WAIT = 0.6, 0.6, 0.45, 0.8
RISE, GOING, TREADS = 0.18, 0.3, 4
SEAT_TIME = 2.5
HIPS_OVER_SEAT = 0.15


def _walker(footholds, more_seconds=0.0):
    """From standing, over footholds (ahead, up) with the left foot first, to standing on the last one."""
    footholds = [*footholds, footholds[-1]]
    body = puppet.Puppet(2 * WAIT + STEP_TIME * len(footholds) + more_seconds)
    feet = []
    for first, side in enumerate("LR"):
        place, pitch = np.zeros((len(body.t), 2)), np.zeros(len(body.t))
        for number in range(first, len(footholds), 2):
            share = np.clip((body.t - WAIT - number * STEP_TIME) / SWING_TIME, 0, 1)
            ahead, up = np.subtract(footholds[number], place[-1])
            place += np.column_stack([ahead * ease(share), up * ease(1.5 * share) + 0.06 * np.sin(np.pi * share) ** 2])
            since_lift = body.t - WAIT - number * STEP_TIME
            pitch -= 30 * min(ahead, 1) * np.cos(np.pi / 2 * np.clip(since_lift / 0.25, -1, 1)) ** 2
        body.foot(side, ahead=place[:, 0], up=place[:, 1], pitch=pitch)
        feet.append(place)
    kernel = np.hanning(21) / np.hanning(21).sum()
    ahead, up, apart = (
        np.convolve(np.pad(curve, 10, "edge"), kernel, "valid")
        for curve in (np.mean(feet, axis=0)[:, 0], np.min(feet, axis=0)[:, 1], np.abs(np.subtract(*feet)[:, 0]))
    )
    for side, swing in zip("RL", np.subtract(*feet)[:, 0] * [[25], [-25]], strict=True):
        body.arm(side, swing=swing)
    return body, ahead, up - 0.015 - 0.13 * apart


def ease(share):
    share = np.clip(share, 0, 1)
    return share * share * (3 - 2 * share)


def _level(steps, step=STEP):
    return [(step * (number + 0.5), 0) for number in range(steps)]


def _finished(body, ahead, up):
    body.hips(ahead=ahead, up=up)
    return recognise(body.motion(), Corrections())


@cache
def open_floor(steps=10, step=STEP):
    return _finished(*_walker(_level(steps, step)))


def treads(step=STEP):
    """Where the ankles stand on the stairs, (treads, ahead and up)."""
    return np.array([(_level(8, step)[-1][0] + GOING * number, RISE * number) for number in range(1, TREADS + 1)])


@cache
def stairs(step=STEP):
    return _finished(*_walker([*_level(8, step), *treads(step)]))


@cache
def bench(height=0.45, steps=8, gets_up=False):
    """A walk to a stop, and then down on a seat behind. The sitting begins `SEAT_TIME` before the rising or the end."""
    body, ahead, up = _walker(_level(steps), 1 + SEAT_TIME + 2 * gets_up)
    begins = 2 * WAIT + STEP_TIME * (steps + 1)
    down = ease(body.t - begins) - gets_up * ease(body.t - begins - 1 - SEAT_TIME)
    body.turn("Hips", bow=30 * np.sin(np.pi * down))
    return _finished(body, ahead - 0.42 * down, up + down * (height + HIPS_OVER_SEAT - puppet.HIPS_HEIGHT))


@cache
def shelf(height=1.5, far=0.5):
    """A walk to a stop, and then the left wrist goes to a shelf, stays for a moment and comes back."""
    clip = _finished(*_walker(_level(6), 3))
    begins = clip.duration - 3
    share = ease((clip.times - begins) / 0.9) - ease((clip.times - begins - 1.6) / 0.9)
    wrist = at(clip, "Hand.L")
    thing = at(clip, "UpperArm.L")[-1] * [1, 1, 0] + far * AHEAD + height * UP
    path = wrist + share[:, None] * (thing - wrist) + np.outer(0.15 * np.sin(np.pi * share), AHEAD)
    return resting.with_left_wrist_at(clip, path)


def footprints(motion):
    """Where a toe joint stands still, in the order of time, (prints, 3)."""
    found = []
    for toe in ("Toe.L", "Toe.R"):
        path = at(motion, toe)
        still = np.concatenate([[False], geometry.speed(motion, path) < 0.08, [False]])
        edges = np.flatnonzero(np.diff(still)).reshape(-1, 2)
        own = [(start, np.median(path[start : stop + 1], axis=0)) for start, stop in edges if stop - start > 2]
        found += own[:1] + [later for earlier, later in pairwise(own) if geometry.norm(later[1] - earlier[1]) > 0.08]
    return np.array([place for _, place in sorted(found, key=lambda pair: pair[0])])


def usual_step(motion):
    return np.median((ahead := footprints(motion) @ AHEAD)[2:] - ahead[:-2]) / 2
