"""How fast a hand, forearm, knee, seat, back or head slides on what it rests on.

A part that slides fast is not found as a touch, so it is also taken to rest where the floor must be bearing it,
and where it rests in the clip that this one was made from.
"""

import numpy as np

from ..anatomy import measurements
from ..anatomy.solids import Solids, sampled_frames, thinned, thinning
from ..clip.motion import Motion
from ..contact.touches import NOTHING, PARTS, SPOTS, WORLD, find_anchors, spot
from ..maths import quat
from ..maths.filters import derivative, smooth
from ..maths.vectors import Array, X, Z, length
from .skate import sustained

_TRUNK_PARTS = ("seat", "back")
_ON_FLOOR = 0.05  # leg lengths
_SAME_TIMING = 0.9  # the least correlation between two clips' speeds
_TIMING_BLUR = 0.3  # beats


def _underside(solids: Solids, part: str) -> Array:
    """The part's lowest point in its shape's own axes, (samples, 3)."""
    name, along = SPOTS[part]
    shape = solids.body.names.index(name)
    down = quat.unrotate(solids.rotations[:, shape], -Z)
    corner = np.sign(down) * solids.body.half[shape]
    if along:
        corner[:, 0] = along * solids.body.half[shape, 0]
    return np.asarray(corner + solids.body.radii[shape] * down)


def _stillest(solids: Solids, part: str, underside: Array, ground: Array, low: Array) -> Array:
    """The steps, (samples, 3), of the part's stillest point, so that rolling and pivoting are no slide.

    Where it is `low`, (samples,), they are level and against those of the ground, (samples, 2).
    """
    name, along = SPOTS[part]
    shape = solids.body.names.index(name)
    places = [along] if along else [-1, 0, 1]
    points = np.array(np.broadcast_arrays(underside, *np.outer(places, solids.body.half[shape] * X)))
    rotations = solids.rotations[:, shape]
    later = np.minimum(np.arange(len(rotations)) + 1, len(rotations) - 1)
    earlier = np.maximum(np.arange(len(rotations)) - 1, 0)
    turning = quat.rotate(rotations[later], points) - quat.rotate(rotations[earlier], points)
    steps = np.gradient(solids.centres[:, shape], axis=0) + turning / (later - earlier)[:, None]
    steps[:, low, :2] -= ground[low]
    steps[:, low, 2] = 0
    return np.asarray(steps[length(steps).argmin(axis=0), np.arange(len(rotations))])


def _bearing_on_floor(low: dict[str, Array], off_the_feet: Array) -> dict[str, Array]:
    """Of the parts that are low. All are (samples,). The limbs of a body that lies are free to move."""
    lies = np.any([low[part] for part in _TRUNK_PARTS], axis=0)
    return {part: down & off_the_feet & (~lies | (part in _TRUNK_PARTS)) for part, down in low.items()}


def _briskness(motion: Motion, samples: int) -> Array:
    """How fast the body moves at evenly spaced times, (samples,)."""
    speed = length(np.gradient(thinned(motion).centres, axis=0)).mean(axis=1)
    speed = smooth(speed, _TIMING_BLUR * measurements.beat(motion), motion.rate / thinning(motion), mirrored=True)
    return np.interp(np.linspace(0, len(speed) - 1, samples), np.arange(len(speed)), speed)


def keeps_time_with(motion: Motion, source: Motion) -> bool:
    """Whether both do the same things at the same shares of their length, as after an effect or a change of tempo."""
    if any(clip.skeleton.roles is None or len(clip) <= 2 * thinning(clip) for clip in (motion, source)):
        return False
    if len(motion) == len(source):  # however much an effect changed the speeds
        return True
    samples = len(thinned(motion).centres)
    own, theirs = (_briskness(clip, samples) for clip in (motion, source))
    return bool(own.std() and theirs.std() and np.corrcoef(own, theirs)[0, 1] > _SAME_TIMING)


def _anchors(motion: Motion, source: Motion | None) -> Array:
    """What each part should rest on, (samples, parts)."""
    frames = sampled_frames(motion)
    if source is not None:
        theirs = find_anchors(source)[np.round(frames * (len(source) - 1) / (len(motion) - 1)).astype(int)]
        same_shapes = thinned(source).body.names == thinned(motion).body.names
        return theirs if same_shapes else np.where(theirs == WORLD, WORLD, NOTHING)
    anchors = find_anchors(motion)[frames]
    # Unless it is marked, a hand that moves over the body is rubbing it.
    return np.where(anchors == WORLD, WORLD, NOTHING) if motion.touches is None else anchors


def contact_slide(motion: Motion, ground: Array, off_the_feet: Array, source: Motion | None = None) -> dict[str, Array]:
    """The speed of each part that rests on something, in m/s, (frames,).

    `ground` is its velocity, (frames, 2), and `off_the_feet`, (frames,), is when the feet alone cannot bear the body.
    """
    step = thinning(motion)
    if len(motion) <= 2 * step:
        return {}
    solids = thinned(motion)
    frames = sampled_frames(motion)
    rate = motion.rate / step
    anchors = dict(zip(PARTS, _anchors(motion, source).T, strict=True))
    shapes = {part: solids.body.names.index(name) for part, (name, _) in SPOTS.items() if name in solids.body.names}
    undersides = {part: _underside(solids, part) for part in shapes}
    level = motion.setup.floor + _ON_FLOOR * solids.body.leg
    low = {part: solids.point(shape, undersides[part])[:, 2] < level for part, shape in shapes.items()}
    on_floor = _bearing_on_floor(low, off_the_feet[frames])
    is_known = source is not None or motion.touches is not None
    speeds = {}
    for part in shapes:
        resting = (anchors[part] != NOTHING) | (on_floor[part] & (motion.touches is None))
        if not resting.any():
            continue
        velocity = _stillest(solids, part, undersides[part], ground[frames] / rate, low[part]) * rate
        for shape in set(anchors[part].tolist()) - {NOTHING, WORLD}:
            on_it = anchors[part] == shape
            velocity[on_it] = derivative(solids.local(shape, spot(solids, part)), rate)[on_it]
        speed = sustained(velocity, resting, measurements.beat(motion) * rate, wobbles=is_known)
        speeds[part] = np.interp(np.arange(len(motion)), frames, speed)
    return speeds
