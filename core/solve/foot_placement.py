"""Putting both feet where an effect wants them."""

import numpy as np

from ..analysis import bends, signals
from ..analysis.gait import find_gait
from ..anatomy import measurements
from ..clip.kinematics import placement, positions
from ..clip.motion import Motion
from ..clip.posing import with_feet_attached
from ..clip.skeleton import ends
from ..contact.feet import find_contacts
from ..contact.soles import sole_points, treadmill_velocity
from ..contact.touches import find_anchors
from ..maths import rotations
from ..maths.filters import derivative, smooth
from ..maths.vectors import HORIZONTAL, Array, X, Z, accumulated, dot, length, smoothstep, unit
from . import leg_reach

_DEEPEST_DROP = 0.2  # leg lengths
_SHORTEST_STRIDE = 0.5  # leg lengths
_LEAST_CLIMB = 0.18  # leg lengths
_PATH_BLUR = 1.2  # beats
_SLOWEST_WALK = 0.1  # natural speeds


def ankles(motion: Motion) -> tuple[Array, Array]:
    """Positions (frames, 2, 3) and world rotations (frames, 2, 4)."""
    legs = motion.skeleton.humanoid("Placing feet").legs
    turns = [placement(motion, leg.end).rotation for leg in legs]
    return positions(motion, ends(legs)), np.stack(turns, axis=1)


def with_ankles(
    motion: Motion, targets: Array, turns: Array, standing: Array, like: Motion | None = None, hips_give: bool = True
) -> Motion:
    """The legs bent to ankles like those of `ankles`. The hips sink where a standing foot, (frames, 2), is too far.

    Knees bend the way that they do in `like`. Without `hips_give` the hips keep their path even if a knee pops.
    """
    legs = motion.skeleton.humanoid("Placing feet").legs
    beat = measurements.beat(motion)
    short = [leg_reach.overreach(positions(motion, leg.joints), targets[:, side]) for side, leg in enumerate(legs)]
    strain = (np.column_stack(short) * leg_reach.needed(standing, beat, motion.rate, mirrored=True)).max(axis=1)
    strain = np.clip(strain, 0, _DEEPEST_DROP * measurements.leg_length(motion))
    drop = leg_reach.hips_drop(strain, beat, motion.rate)
    steps = leg_reach.Steps(targets.swapaxes(0, 1), rotations.normalized(turns).swapaxes(0, 1), standing.T, hips_give)
    result, _ = leg_reach.reached(motion, steps, drop, np.ones(len(motion)), bends.hinges(like or motion), motion)
    return result


def _path_and_velocity(motion: Motion) -> tuple[Array, Array]:
    """The hips' level path without the sway of steps, and their velocity over ground or belt. Both are (frames, 3)."""
    hips = placement(motion, motion.skeleton.humanoid("A stride").hips).position
    path = smooth(hips * HORIZONTAL, _PATH_BLUR * measurements.beat(motion), motion.rate)
    return path, derivative(path, motion.rate) - treadmill_velocity(motion)


def stride_in_legs(motion: Motion) -> float:
    """The length of a walk's or run's stride. Zero for any other clip, and for steps on the spot."""
    if not (gait := find_gait(motion)):
        return 0.0
    _, velocity = _path_and_velocity(motion)
    covered = length(velocity)[gait.stepping].sum() / motion.rate
    strides = max(np.gradient(gait.phases)[gait.stepping].sum(), 0.5)
    stride = float(covered / strides / measurements.leg_length(motion))
    return stride if stride > _SHORTEST_STRIDE else 0.0


def is_tied_to_scene(motion: Motion) -> bool:
    """Whether the clip climbs, or uses a seat or a handhold. Steps of another length would miss those."""
    contacts = find_contacts(motion)
    heights = sole_points(motion)[..., 2][contacts]
    climbs = len(heights) > 0 and np.ptp(np.percentile(heights, [5, 95])) > _LEAST_CLIMB * measurements.leg_length(
        motion
    )
    return bool(climbs) or find_anchors(motion).on_furniture


def restrided(motion: Motion, stride: Array | float) -> tuple[Array, Array]:
    """For steps so many times as long, (frames,): the added travel, (frames, 3), and the ankles, (frames, 2, 3)."""
    targets, _ = ankles(motion)
    more = np.broadcast_to(stride, len(motion))[:, None] - 1
    if not more.any():
        return np.zeros((len(motion), 3)), targets
    path, velocity = _path_and_velocity(motion)
    walking = smoothstep(length(velocity) / measurements.natural_speed(motion) / _SLOWEST_WALK)
    forward = (unit(velocity) * walking[:, None])[:, None]
    travel = accumulated((more[1:] + more[:-1]) / 2 * np.diff(path, axis=0))
    travel -= travel[motion.loop_view.margin]
    ahead_of_hips = dot(targets - path[:, None], forward)[..., None]
    return travel, targets + travel[:, None] + more[:, None] * ahead_of_hips * forward


def stepping(before: Motion, after: Motion, stride: Array | float = 1.0, widen: Array | float = 0.0) -> Motion:
    """The changed body on the feet that it had before, with steps so many times as long and so many metres wider.

    Each is one number, or (frames,).
    """
    _, turns = ankles(before)
    travel, targets = restrided(before, stride)
    if np.any(stride != 1):
        after = signals.carried(after, travel)
    if np.any(widen):
        left = rotations.rotate(rotations.about(Z, signals.heading(before)), X) * np.reshape(widen, (-1, 1))
        targets = targets + np.stack([left, -left], axis=1) / 2
    standing = find_contacts(before).any(axis=2)
    return with_ankles(with_feet_attached(before, after), targets, turns, standing, before)
