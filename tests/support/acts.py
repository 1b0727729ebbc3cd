"""Short clips of the sample character that each do one plain thing, and a cached way to run a step on them."""

from dataclasses import replace
from functools import cache

import numpy as np

from motion_style.core.effects.acting import stored
from motion_style.core.effects.acting.learning import learn_style
from motion_style.core.maths import quat
from motion_style.core.recipes import presets, runner

from . import clips
from .geometry import LEFT

RATE = 30
STRIDE_FRAMES = 33  # of the sample walk, which starts as the left heel strikes
STRIDE_HZ = RATE / STRIDE_FRAMES

sample = cache(clips.clip)


@cache
def after(motion, step, **others):
    """The result of a step. `others` are the clips that it names."""
    return clips.edit(motion, step, **others).motion


@cache
def with_preset(motion, name, **settings):
    return runner.run(presets.find(name).applied(**settings), motion, {}).motion


@cache
def walk(strides=2):
    """A loop: its last frame repeats its first."""
    return sample("walk").take(slice(0, strides * STRIDE_FRAMES + 1))


@cache
def one_off_walk():
    """Cut off in mid-stride, so that it is no loop."""
    return sample("walk").take(slice(0, 82))


def held(motion, frame, seconds):
    return motion.take(np.full(round(seconds * RATE) + 1, frame))


@cache
def standing(seconds=3):
    return held(sample("wave"), 0, seconds)


def sine(motion, hz):
    return np.sin(2 * np.pi * hz * motion.times)


def ramp(motion, start, end):
    """From 0 to 1 between two times, starting and stopping gently."""
    share = np.clip((motion.times - start) / (end - start), 0, 1)
    return share**3 * (10 - 15 * share + 6 * share**2)


def turned(motion, bone, axis, degrees):
    """About an axis of the parent, by one angle or by one for each frame. About LEFT, a trunk bows forward."""
    return clips.styled(motion, **{bone: np.outer(degrees, axis)})


def moved(motion, direction, metres):
    """The whole body, by one distance or by one for each frame."""
    return clips.with_hips(motion, lambda path: path + np.outer(metres, direction))


def tilted(motion, axis, degrees):
    """The whole take, as a leaning camera sees it."""
    turn = quat.about(np.asarray(axis, float), np.radians(degrees))
    rotations, translations = np.array(motion.rotations), np.array(motion.translations)
    rotations[:, 0], translations[:, 0] = quat.multiply(turn, rotations[:, 0]), quat.rotate(turn, translations[:, 0])
    return replace(motion, rotations=rotations, translations=translations)


def with_arms_forward(motion, degrees, sides="LR"):
    for side in sides:
        motion = turned(motion, f"UpperArm.{side}", -LEFT, degrees)
    return motion


def with_travel(motion, factor):
    """The body carried further than its steps take it, so that the feet skate."""
    return clips.with_hips(motion, lambda path: path * [1, factor, 1])


def slowed(motion, factor):
    """The same frames, lasting so many times as long."""
    return replace(motion, rate=motion.rate / factor)


def resampled(motion, frames):
    """The poses at these fractional frames."""

    def between_frames(values):
        columns = values.reshape(len(values), -1).T
        found = [np.interp(frames, np.arange(len(values)), column) for column in columns]
        return np.transpose(found).reshape(len(frames), *values.shape[1:])

    turns = between_frames(motion.rotations)
    return replace(
        motion,
        rotations=turns / np.linalg.norm(turns, axis=-1, keepdims=True),
        translations=between_frames(motion.translations),
        scales=between_frames(motion.scales),
    )


@cache
def reaching(seconds=0.4):
    """The left arm swings forward by 60° in one move, which starts at 1.5 s."""
    still = standing(4)
    return with_arms_forward(still, 60 * ramp(still, 1.5, 1.5 + seconds), sides="L")


@cache
def beckoning():
    """Both arms rise, hold and fall, twice."""
    still = standing(4)
    raised = ramp(still, 0.3, 0.8) - ramp(still, 1.2, 1.7) + ramp(still, 2.1, 2.6) - ramp(still, 3, 3.5)
    return with_arms_forward(still, 60 * raised)


def saved_style(neutral, styled):
    """What Save Style learns, as it is written in a step."""
    return f"'{stored.as_data(learn_style({'styled': (neutral, styled)})[0])}'"
