"""Taking out the frames on which a character is put elsewhere, as at a cut between two shots."""

import numpy as np

from ..maths import quat
from ..maths.filters import median
from ..maths.vectors import Array, length
from .kinematics import placement, rig_size
from .motion import Motion
from .posing import with_world

# A teleport outdoes the steps around it by this factor, and is faster than any body.
_OUTSTANDING = 4
_FASTEST = 8.0  # times the rig's size in a second
_FASTEST_TURN = 18.0  # radians a second
_NEIGHBOURS = 7


def _stands_out(steps: Array, least: float) -> Array:
    return np.asarray(steps > np.maximum(_OUTSTANDING * median(steps, _NEIGHBOURS, mirrored=True), least))


def without_teleports(motion: Motion) -> tuple[Motion, Array]:
    """The clip carrying on from each as it was going, and the height of the floor under it, (frames,)."""
    skeleton, floor = motion.skeleton, np.full(len(motion), motion.setup.floor)
    body = placement(motion, skeleton.roles.hips if skeleton.roles else (skeleton.forks() or skeleton.bones())[0])
    steps, turns = np.diff(body.position, axis=0), quat.difference(body.rotation[1:], body.rotation[:-1])
    is_cut = _stands_out(length(steps), _FASTEST * max(rig_size(motion), 1) / motion.rate)
    is_cut |= _stands_out(quat.angle(turns, quat.IDENTITY), _FASTEST_TURN / motion.rate)
    if not is_cut.any() or is_cut.all():
        return motion, floor
    good = np.flatnonzero(~is_cut)
    turn, shift = quat.identity(len(motion)), np.zeros((len(motion), 3))
    for cut in np.flatnonzero(is_cut):
        usual = good[max(np.searchsorted(good, cut) - 1, 0)]
        was = shift[cut] + quat.rotate(turn[cut], body.position[cut])
        # Only the heading is carried over, so that down stays down.
        back = quat.normalized(quat.difference(turns[usual], turns[cut]) * [1, 0, 0, 1] + [1e-9, 0, 0, 0])
        turn[cut + 1 :] = quat.multiply(turn[cut], back)
        going_on = was + quat.rotate(turn[usual], steps[usual])
        shift[cut + 1 :] = going_on - quat.rotate(turn[cut + 1], body.position[cut + 1])
    for root in skeleton.children(-1):
        own = placement(motion, root)
        motion = with_world(motion, root, quat.multiply(turn, own.rotation), shift + quat.rotate(turn, own.position))
    return motion, floor + shift[:, 2]
