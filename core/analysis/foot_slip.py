"""How planted feet slip, which both ways of locking them take out."""

import numpy as np

from ..anatomy import measurements
from ..clip.motion import Motion
from ..contact.feet import find_contacts
from ..contact.soles import HEEL, TOE, Sole, estimate_treadmill, soles, stacked_points
from ..maths.filters import running_max
from ..maths.vectors import Array, Z, length, reject
from .glides import find_glides

_GLIDE_SHIFT = 0.2  # beats by which an effect may move a glide in time


def slips(foot: Sole, down: Array, ground_step: Array) -> Array:
    """How far the bearing point moves over the ground from each frame to the next, (frames - 1, 3).

    `down` is (frames, heel and toe), and `ground_step` is (3,).
    """
    steps = np.diff(foot.points, axis=0) - ground_step
    held = down[1:] & down[:-1]
    on_toe = held[:, TOE] | (~held[:, HEEL] & down[1:, TOE])
    return np.where(on_toe[:, None], steps[:, TOE], steps[:, HEEL])


def both_slips(feet: list[Sole], contacts: Array, ground_step: Array) -> Array:
    """(frames - 1, left and right, 3)."""
    return np.stack([slips(foot, contacts[:, side], ground_step) for side, foot in enumerate(feet)], axis=1)


def stays_down(contacts: Array) -> Array:
    """Which feet stand from each frame to the next, (frames - 1, 2)."""
    standing = contacts.any(axis=2)
    return np.asarray(standing[1:] & standing[:-1])


def fitted_treadmill(motion: Motion, feet: list[Sole], contacts: Array) -> Array:
    """On a treadmill, the mean velocity of the planted feet, (3,), so that locking them leaves it as it was."""
    treadmill = estimate_treadmill(motion, stacked_points(feet), contacts)
    if not treadmill.any():
        return treadmill
    mean_step = both_slips(feet, contacts, np.zeros(3))[stays_down(contacts)].mean(axis=0)
    return reject(mean_step, Z) * motion.rate


def glide_leeway(source: Motion) -> Array | None:
    """How far each foot may slide on its way to each frame, (frames, 2), in leg lengths. None without glides."""
    gliding = find_glides(source)
    if not gliding.any():
        return None
    feet = soles(source)
    contacts = find_contacts(source)
    slid = length(reject(both_slips(feet, contacts, fitted_treadmill(source, feet, contacts) / source.rate), Z))
    reach = max(round(_GLIDE_SHIFT * measurements.beat(source) * source.rate), 1)
    leeway = np.column_stack([running_max(foot, reach) for foot in (slid * gliding[1:]).T])
    return np.asarray(np.vstack([leeway[:1], leeway]) / measurements.leg_length(source))


def beyond(slip: Array, leeway: Array) -> Array:
    """What a level slip, (frames - 1, 3), has over the leeway, (frames - 1,)."""
    distance = np.maximum(length(reject(slip, Z)), 1e-12)
    return np.asarray(slip * np.maximum(1 - leeway / distance, 0)[:, None])
