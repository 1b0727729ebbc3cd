"""Measuring what an example keeps of the legs."""

import numpy as np

from ....analysis.bends import bends
from ....anatomy import measurements
from ....clip.kinematics import placement, positions
from ....clip.motion import Motion
from ....clip.skeleton import ends, uppers
from ....contact.feet import lifts
from ....contact.soles import sole_points
from ....maths import quat
from ....maths.filters import smooth
from ....maths.vectors import HORIZONTAL, Array, X, unit
from .standard import Standard


def _turn(bone: Array) -> Array:
    """Radians to the left, (frames,), of a leg bone's cross axis, which stays level as it swings or rolls."""
    across = quat.rotate(bone, X)
    return np.asarray(np.arctan2(across[:, 1], across[:, 0]))


def _hips_height(clip: Motion) -> Array:
    """In leg lengths, (frames,), above a flat foot's ankle, which two rigs have at different heights."""
    legs = clip.skeleton.humanoid("A style").legs
    ground = (sole_points(clip)[..., 2].min(axis=2) - lifts(clip)).mean(axis=1)
    hips = positions(clip, uppers(legs))[..., 2].mean(axis=1) - ground
    ankles = positions(clip, ends(legs))[..., 2].min(axis=1) - ground
    return np.asarray((hips - np.percentile(ankles, 10)) / measurements.leg_length(clip))


def foot_pitches(clip: Standard) -> Array:
    """Radians by which each toe is above its heel, (frames, 2)."""
    heels, toes = np.moveaxis(sole_points(clip.clip), 2, 0)
    return np.asarray(np.arcsin(unit(toes - heels)[..., 2]))


def leg_signals(clip: Standard, stride_beats: float) -> Array:
    """(frames, LEG_SIGNALS). The path is that of the hips without what repeats within a stride."""
    motion = clip.motion
    legs = motion.skeleton.humanoid("A style").legs
    size = measurements.leg_length(motion)
    seat = positions(motion, uppers(legs)).mean(axis=1) / size
    path = smooth(seat * HORIZONTAL, clip.beat * stride_beats / 2.5, motion.rate)
    sway = quat.unrotate(clip.facing, seat - path)[:, 0]
    feet = quat.unrotate(clip.facing[:, None], positions(motion, ends(legs)) / size - path[:, None])
    turns = [_turn(quat.relative(clip.facing, placement(motion, leg.end).rotation)) for leg in legs]
    knees = [_turn(motion.rotations[:, leg.upper]) for leg in legs]
    bent = bends(clip.clip)[:, :2].min(axis=1).clip(0)
    return np.column_stack(
        [sway, feet[..., 0], feet[..., 1], *turns, foot_pitches(clip), *knees, bent, _hips_height(clip.clip)]
    )
