"""When each heel and toe is on the ground.

Contacts are a boolean array (frames, left and right, heel and toe). Heights are judged in leg lengths
and speeds in natural speeds, √(g · leg), so the result is the same at any size, unit and rate.
"""

from itertools import pairwise

import numpy as np

from ..anatomy import measurements
from ..clip import cycles
from ..clip.looping import own_frames, with_neighbours
from ..clip.motion import Motion, cached
from ..maths.filters import derivative, runs, short_median, smooth
from ..maths.vectors import Array, Z, length, reject
from .soles import estimate_treadmill, level_hips_path, sole_points

# In leg lengths.
_TOUCH_HEIGHT = 0.035  # above the ground, at which a contact starts
_LIFT_HEIGHT = 0.06  # at which it ends
_BEARING_HEIGHT = 0.045  # up to which a foot with no help still bears
_LEAST_SHUFFLE = 0.03
_LEAST_HOVER = 0.25

# In natural speeds.
_TOUCH_SPEED = 0.11
_LIFT_SPEED = 0.2
_BEARING_SPEED = 0.35  # level only
_STILL_SPEED = 0.09  # of a foot that marks where the ground is
_FIRM_SPEED = 0.06  # off the speed of the foot's own slide

# In beats.
_SHORTEST_CONTACT = 0.2
_SHORTEST_GAP = 0.25
_SHORTEST_STAND = 0.35
_GROUND_REACH = 1.5  # before and after a stand, for which its level is the ground
_BLUR = 0.04
_TOGETHER = 0.5
_LONGEST_HOVER = 12.0

_SKID = 0.3  # share of the body's speed added to the limits: edited clips skate in proportion to it
_MOSTLY = 0.8  # share of a stand for which the other foot must be still
_TOES = 0.7  # their length, as a share of the way from heel to ball


def _stand_levels(heights: Array, still: Array, side: int, leg: float, shortest: float) -> Array:
    """The height of one foot wherever it stands, and NaN elsewhere, (frames,)."""
    levels = np.full(len(heights), np.nan)
    other = 1 - side
    for start, stop in runs(still[:, side]):
        if stop - start < shortest:
            continue
        stand = slice(start, stop)
        level = short_median(heights[stand, side])
        # A foot held still above the other one, which never leaves the ground meanwhile, stands on nothing.
        above_other = (heights[stand, other] < level - _LIFT_HEIGHT * leg).all()
        if not (above_other and still[stand, other].mean() > _MOSTLY):
            levels[stand] = level
    return levels


def _ground(motion: Motion, heights: Array, still: Array) -> Array:
    """The level under each foot: that of its nearest stand, so that stairs and slopes work. All are (frames, 2)."""
    leg = measurements.leg_length(motion)
    beat_samples = measurements.beat(motion) * motion.rate
    frames = np.arange(len(heights))
    ground = np.full(heights.shape, np.percentile(heights.min(axis=1), 10))
    for side in range(2):
        levels = _stand_levels(heights, still, side, leg, _SHORTEST_STAND * beat_samples)
        known = np.flatnonzero(~np.isnan(levels))
        if len(known):
            closest = known[np.round(np.interp(frames, known, np.arange(len(known)))).astype(int)]
            near = np.abs(closest - frames) < _GROUND_REACH * beat_samples
            ground[near, side] = levels[closest[near]]
    return ground


def _settled(starts: Array, holds: Array, shortest: float, shortest_gap: float) -> Array:
    """Hysteresis: a contact begins where `starts` is true, and lasts as long as `holds` is. All are (frames,)."""
    down = np.zeros(len(starts), bool)
    for start, stop in runs(holds):
        if starts[start:stop].any():
            down[start + np.argmax(starts[start:stop]) : stop] = True
    for start, stop in runs(~down):
        down[start:stop] = stop - start < shortest_gap and start > 0 and stop < len(down)
    for start, stop in runs(down):
        down[start:stop] = stop - start >= shortest or start == 0 or stop == len(down)
    return down


def frame_speed(steps: Array) -> Array:
    """A frame is as still as the stiller of its two steps, so that low rates do not shorten contacts.

    From velocities (frames - 1, ..., axes) to speeds (frames, ...).
    """
    speed = length(steps)
    return np.minimum(np.concatenate([speed[:1], speed]), np.concatenate([speed, speed[-1:]]))


def _firm(motion: Motion, down: Array, steps: Array) -> Array:
    """The firm part of one point's contacts, both (frames,), from its velocities, (frames - 1, 3)."""
    firm = np.zeros(len(down), bool)
    firm_speed = _FIRM_SPEED * measurements.natural_speed(motion)
    least_shuffle = _LEAST_SHUFFLE * measurements.leg_length(motion) * motion.rate
    for start, stop in runs(down):
        # Sliding goes on at one speed. What differs from that at either end is the foot arriving or leaving.
        first = max(start - 1, 0)
        slide = short_median(steps[first:stop])
        contact = slice(start - first, stop - first)
        off_slide = frame_speed(steps[first:stop] - slide)[contact]
        steady = start + np.flatnonzero(off_slide < firm_speed)
        if len(steady):
            firm[steady[0] : steady[-1] + 1] = True
        for before, after in pairwise(steady):
            # A quick shuffle or pivot in the middle of a stand is part of the performance.
            if after > before + 1 and length((steps[before:after] - slide).sum(axis=0)) > least_shuffle:
                firm[before + 1 : after] = False
    return firm


def _hovering(motion: Motion, heights: Array) -> Array:
    """The frames, (frames,), of a jump that is keyed on the spot, where the feet may hold as still as on a step.

    Both leave the floor together and come back together. `heights` are theirs, (frames, 2).
    """
    leg, beat = measurements.leg_length(motion), measurements.beat(motion) * motion.rate
    raised = (heights - heights.min()) / leg
    found, together = np.zeros(len(motion), bool), max(round(_TOGETHER * beat), 1)
    for start, stop in runs(raised.min(axis=1) > _LIFT_HEIGHT):
        if start > 0 and stop < len(motion) and stop - start < _LONGEST_HOVER * beat:
            around = raised[[max(start - 1 - together, 0), min(stop + together, len(motion) - 1)]]
            travel = length(np.ptp(level_hips_path(motion)[start - 1 : stop + 1], axis=0)) / leg
            is_high = raised[start:stop].min(axis=1).max() > _LEAST_HOVER
            found[start:stop] = is_high and around.max() < 2 * _LIFT_HEIGHT and travel < _LEAST_HOVER
    return found


def _detect(motion: Motion) -> Array:
    rate = motion.rate
    leg = measurements.leg_length(motion)
    beat = measurements.beat(motion)
    natural = measurements.natural_speed(motion)
    points = sole_points(motion)
    treadmill = estimate_treadmill(motion, points)
    steps = np.diff(smooth(points, _BLUR * beat, rate), axis=0) * rate - treadmill
    speed = frame_speed(steps)
    body_speed = length(derivative(smooth(level_hips_path(motion), beat, rate), rate) - treadmill)
    skid = _SKID * body_speed[:, None, None]
    still = (speed < _STILL_SPEED * natural + skid / 2).any(axis=2)
    height = points[..., 2] - _ground(motion, points[..., 2].min(axis=2), still)[..., None]

    starts = (height < _TOUCH_HEIGHT * leg) & (speed < _TOUCH_SPEED * natural + skid)
    holds = (height < _LIFT_HEIGHT * leg) & (speed < _LIFT_SPEED * natural + skid)
    shortest = max(_SHORTEST_CONTACT * beat * rate, 2)
    shortest_gap = _SHORTEST_GAP * beat * rate
    touching = np.zeros(starts.shape, bool)
    firm = np.zeros(starts.shape, bool)
    for side, part in np.ndindex(2, 2):
        touching[:, side, part] = _settled(starts[:, side, part], holds[:, side, part], shortest, shortest_gap)
        firm[:, side, part] = _firm(motion, touching[:, side, part], steps[:, side, part])

    # While nothing is firmly down, a foot bears the weight for as long as it is low.
    unsupported = ~firm.any(axis=(1, 2), keepdims=True)
    low = (height < _BEARING_HEIGHT * leg) & (frame_speed(reject(steps, Z)) < _BEARING_SPEED * natural + skid)
    bearing = firm | (unsupported & (touching | low))
    for side, part in np.ndindex(2, 2):
        down = bearing[:, side, part]
        for start, stop in runs(down):
            down[start:stop] = touching[start:stop, side, part].any()
        bearing[:, side, part] = _settled(down, down, shortest, shortest_gap)
    return np.asarray(bearing & ~_hovering(motion, points[..., 2].min(axis=2))[:, None, None])


@cached
def find_contacts(motion: Motion) -> Array:
    """The contacts that the user marked, or else those detected."""
    if motion.contacts is not None:
        return motion.contacts
    clip = motion.performance()
    contacts = np.zeros((len(motion), 2, 2), bool)
    if clip is not motion:
        contacts[motion.setup.calibration_frames :] = find_contacts(clip)
    elif (seam := cycles.seam(clip)) != "none":
        longer = with_neighbours(clip, seam)
        contacts = find_contacts(longer)[own_frames(longer)]
    elif len(clip) > 1:
        contacts = _detect(clip)
    contacts.flags.writeable = False
    return contacts


@cached
def lifts(motion: Motion) -> Array:
    """How far each foot is above the line from where it last stood to where it next will, (frames, 2), in metres."""
    frames = np.arange(len(motion))
    heights = sole_points(motion)[..., 2].min(axis=2)
    found = np.zeros(heights.shape)
    for side, down in enumerate(find_contacts(motion).any(axis=2).T):
        if down.any():
            found[:, side] = np.maximum(heights[:, side] - np.interp(frames, frames[down], heights[down, side]), 0)
    return found


def clearances(motion: Motion) -> Array:
    """As `lifts`, but to the tips of the toes, which point down beyond the ball of a foot that has just left."""
    heels, balls = np.moveaxis(sole_points(motion)[..., 2], 2, 0)
    return np.asarray(np.maximum(lifts(motion) - _TOES * np.maximum(heels - balls, 0), 0))
