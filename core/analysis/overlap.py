"""How near limbs come to the rest of the body, and how deep they go into it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..anatomy.body_shapes import TRUNK
from ..anatomy.solids import CollisionShapes, Solids, collision_shapes, sampled_frames, thinned
from ..clip.motion import Motion
from ..clip.skeleton import SIDES
from ..maths import quat
from ..maths.filters import median
from ..maths.vectors import Array, X, length

Pair = tuple[str, str]  # a limb's segment, and what it may run into

_IN_THE_ARMS_WAY = (*TRUNK, "head", "left_thigh", "right_thigh", "left_shin", "right_shin")
_LOWER_ARM = ("forearm", "hand")
ARM_PAIRS: tuple[Pair, ...] = (
    *((f"{side}_{segment}", other) for side in SIDES for segment in _LOWER_ARM for other in _IN_THE_ARMS_WAY),
    *((f"left_{left}", f"right_{right}") for left in _LOWER_ARM for right in _LOWER_ARM),
)
LEG_PAIRS: tuple[Pair, ...] = (("left_shin", "right_shin"), ("left_shin", "right_thigh"), ("right_shin", "left_thigh"))

_PROBES = np.linspace(-1, 1, 5)  # balls along a segment, which stand for it
_SOFT = ("hand", "thigh")  # fingers bend round what they meet, and a thigh dents
_GIVE = 0.024  # leg lengths, of each
_THICKEST_LIMB = 0.15  # leg lengths of radius: more than a forearm or shin in armour
_SHORTEST_SEEN = 3  # samples, of which most must overlap: a pass in one frame does not show


@dataclass(frozen=True, eq=False)
class Nearness:
    """The pairs that are near each other, a row for each frame of each."""

    frames: Array  # (rows,)
    pairs: Array  # (rows,): an index into the pairs that were asked about
    gaps: Array  # (rows,): metres between the two surfaces, below zero where they overlap
    points: Array  # (rows, 3): on the segment's axis where it is nearest, in the world
    offsets: Array  # (rows, 3): to that point from the other shape's box, in that shape's axes


def numbered(body: CollisionShapes, pairs: Sequence[Pair]) -> Array:
    """The shapes of those pairs that the body has, (pairs, 2)."""
    found = [indices for pair in pairs if len(indices := body.indices(pair)) == 2]
    return np.array(found, int).reshape(-1, 2)


def nearness_at(solids: Solids, pairs: Array, frames: Array, chosen: Array) -> Nearness:
    """For rows of frames and indices into the pairs, (rows,) each."""
    body = solids.body
    segment, other = pairs[chosen].T
    centre = np.asfortranarray(solids.centres[frames, segment])
    axis = quat.rotate(solids.rotations[frames, segment], X) * body.half[segment, :1]
    into_other = quat.inverse(np.asfortranarray(solids.rotations[frames, other]))
    # These are (3, rows), and the probes (probes, 3, rows): numpy's loops are fastest along the last axis.
    own_centre = quat.rotate(into_other, centre - solids.centres[frames, other]).T
    own_axis = quat.rotate(into_other, axis).T
    half = np.ascontiguousarray(body.half[other].T)
    probes = own_centre + _PROBES[:, None, None] * own_axis
    along = _PROBES[(np.maximum(np.abs(probes) - half, 0) ** 2).sum(axis=1).argmin(axis=0)]
    nearest = own_centre + along * own_axis
    offsets = (nearest - np.clip(nearest, -half, half)).T
    thickness = body.radii + body.half[:, 1:].mean(axis=1)
    gaps = length(offsets) - thickness[segment] - body.radii[other]
    return Nearness(frames, chosen, gaps, centre + along[:, None] * axis, offsets)


def nearness(solids: Solids, pairs: Array, within: float = 0.0) -> Nearness:
    """Holds at least every pair, (pairs, 2), and frame with a gap under this many metres."""
    segment, other = pairs.T
    bounds = length(solids.body.half) + solids.body.radii
    apart = length(solids.centres[:, segment] - solids.centres[:, other])
    frames, chosen = np.nonzero(apart < bounds[segment] + bounds[other] + within)
    return nearness_at(solids, pairs, frames, chosen)


def gaps(solids: Solids, pairs: Array, within: float = 0.0) -> Array:
    """In metres, and no more than `within`, (frames, pairs)."""
    near = nearness(solids, pairs, within)
    found = np.full((len(solids.centres), len(pairs)), within, float)
    found[near.frames, near.pairs] = np.minimum(near.gaps, within)
    return found


def _judged_solids(motion: Motion) -> Solids:
    """A cartoon's outsized limbs sink into it by design, so it is judged by the manikin inside it."""
    body = collision_shapes(motion)
    limbs = numbered(body, ARM_PAIRS + LEG_PAIRS)[:, 0]
    if body.radii[limbs].max() > _THICKEST_LIMB * body.leg:
        return thinned(replace(motion, skeleton=replace(motion.skeleton, fitted_shapes=None)))
    return thinned(motion)


def depths(motion: Motion) -> Array:
    """Metres by which a forearm, hand or shin shows deepest in another part, (frames,)."""
    solids = _judged_solids(motion)
    pairs = numbered(solids.body, ARM_PAIRS + LEG_PAIRS)
    is_soft = np.array([name.endswith(_SOFT) for name in solids.body.names])
    give = _GIVE * solids.body.leg * is_soft[pairs].sum(axis=1)
    deepest = np.zeros(len(solids.centres))

    def measure(samples: Array) -> None:
        some = Solids(solids.body, solids.centres[samples], solids.rotations[samples])
        deepest[samples] = np.maximum(-gaps(some, pairs) - give, 0).max(axis=1)

    # What lasts is also in every other sample, so those between need looking at only beside an overlap.
    measure(np.arange(0, len(deepest), 2))
    measure(np.flatnonzero(np.roll(deepest, 1) + np.roll(deepest, -1)))
    lasting = median(deepest, _SHORTEST_SEEN, mirrored=True)
    return np.asarray(np.interp(np.arange(len(motion)), sampled_frames(motion), lasting))


def deepest_limb(motion: Motion, frame: int) -> str:
    """The forearm, hand or shin that is deepest in another part."""
    solids, sample = _judged_solids(motion), [int(np.abs(sampled_frames(motion) - frame).argmin())]
    pairs = numbered(solids.body, ARM_PAIRS + LEG_PAIRS)
    at_frame = Solids(solids.body, solids.centres[sample], solids.rotations[sample])
    return solids.body.names[int(pairs[gaps(at_frame, pairs)[0].argmin(), 0])]
