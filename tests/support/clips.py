"""Clips for tests that need no Blender."""

from dataclasses import replace

import numpy as np

from motion_style.core.anatomy.recognition import Corrections, recognise
from motion_style.core.display import sample
from motion_style.core.formats import files
from motion_style.core.formats.source import Source
from motion_style.core.maths import quat
from motion_style.core.recipes import runner
from motion_style.core.recipes.step import Step


def unrecognised(motion, names=None):
    return replace(motion, skeleton=replace(motion.skeleton, names=tuple(names or motion.skeleton.names), roles=None))


def clip(name="walk"):
    return recognise(sample.CLIPS[name](), Corrections())


def run(motion, *steps):
    return runner.run_on_file(Source(motion), [Step.parse(step) for step in steps]).motion


def bvh(path, motion=None):
    files.write(path, Source(motion or clip()))
    return path


def with_hips(motion, change):
    """The clip with the hips' path, (frames, 3), passed through a function."""
    translations = np.array(motion.translations)
    translations[:, 0] = change(translations[:, 0])
    return replace(motion, translations=translations)


def in_place(motion):
    travel = (motion.translations[-1, 0] - motion.translations[0, 0]) * np.linspace(0, 1, len(motion))[:, None]
    return with_hips(motion, lambda path: path - travel)


def styled(motion, **turns):
    """The clip with some bones turned, in their parents' frames, by rotation vectors in degrees."""
    result = np.array(motion.rotations)
    for name, degrees in turns.items():
        joint = motion.skeleton.index(name.replace("_", "."))
        result[:, joint] = quat.multiply(quat.from_vector(np.radians(degrees)), result[:, joint])
    return replace(motion, rotations=result)


def facing(motion, headings):
    """The clip walked along other headings, in radians for each frame."""
    turn = quat.about(np.array([0, 0, 1.0]), np.broadcast_to(headings, len(motion)))
    path = motion.translations[:, 0]
    steps = quat.rotate(turn, np.diff(path, axis=0, prepend=path[:1] * [0, 0, 1]))
    turns = np.array(motion.rotations)
    turns[:, 0] = quat.multiply(turn, turns[:, 0])
    return with_hips(replace(motion, rotations=turns), lambda _: path[0] * [0, 0, 1] + np.cumsum(steps, axis=0))


def edit(motion, step, **others):
    return runner.run_alone(Step.parse(step), motion, others)


def with_finger(motion):
    """With one more joint, "Finger", on the left hand."""
    old, hand = motion.skeleton, motion.skeleton.index("Hand.L")

    def longer(values, axis):
        return np.concatenate([values, values.take([hand], axis)], axis)

    tables = {name: longer(getattr(old, name), 0) for name in ("rest_rotations", "rest_translations", "tips")}
    skeleton = replace(old, names=(*old.names, "Finger"), parents=(*old.parents, hand), **tables)
    channels = {name: longer(getattr(motion, name), 1) for name in ("rotations", "translations", "scales")}
    return replace(motion, skeleton=skeleton, **channels)
