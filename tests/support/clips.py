"""Clips for tests that need no Blender."""

from dataclasses import replace

import numpy as np

from motion_style.core import files, sample
from motion_style.core.formats.source import Source
from motion_style.core.recipe import Step
from motion_style.core.recognition import Corrections, recognise


def unrecognised(motion, names=None):
    return replace(motion, skeleton=replace(motion.skeleton, names=tuple(names or motion.skeleton.names), roles=None))


def clip(name="walk"):
    return recognise(sample.CLIPS[name](), Corrections())


def run(motion, *steps):
    return files.run(Source(motion), [Step.parse(step) for step in steps]).motion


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
