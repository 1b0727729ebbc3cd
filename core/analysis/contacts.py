"""When each heel and toe is on the ground.

Contacts are a boolean array (frames, left and right, heel and toe). Heights are judged in leg lengths
and speeds in √(g · leg), so the result is the same at any size, unit and rate.
"""

from dataclasses import dataclass

import numpy as np

from ..anatomy import measurements
from ..clip import cycles
from ..clip.kinematics import place
from ..clip.motion import Motion, remembered
from ..clip.skeleton import Limb
from ..maths import rotations
from ..maths.filters import runs, smooth
from ..maths.vectors import Array, Z, length, reject

HEEL, TOE = 0, 1
GRAVITY = 9.81

_TOUCH, _LIFT = 0.035, 0.06  # leg lengths above the ground at which a contact starts and ends
_SLOW, _FAST = 0.11, 0.2  # the same for speed, in √(g · leg)
_SKID = 0.3  # share of the body's speed added to those: edited clips skate in proportion to it
_STILL, _FIRM = 0.09, 0.06  # speeds: of a foot that marks the ground, and off the speed of its own slide
_BEARS, _RUSH = 0.045, 0.35  # height and level speed up to which a foot with no help still bears
_SHUFFLE = 0.03  # leg lengths
_SHORTEST, _SHORTEST_GAP, _SHORTEST_STAND = 0.2, 0.25, 0.35  # in √(leg / g), which is 0.29 s for an adult


@dataclass(frozen=True, eq=False)
class Sole:
    """A foot's heel and toe, which are level with each other when it stands flat."""

    ankle: Array  # (frames, 3)
    rotation: Array  # (frames, 4)
    offsets: Array  # (frames, heel and toe, 3), in the foot's turned frame

    @property
    def points(self) -> Array:
        return np.asarray(self.ankle[:, None] + rotations.rotate(self.rotation[:, None], self.offsets))


def sole(motion: Motion, leg: Limb) -> Sole:
    ankle, toe = np.moveaxis(measurements.foot_points(motion, leg), 1, 0)
    turn = place(motion, [leg.end])[leg.end].rotation
    # The foot is flat when it turns least while its ankle is low against the other moments nearby.
    lead, size = motion.setup.lead, measurements.limb_length(motion, leg)
    line = (toe - ankle)[lead:]
    unrest = length(np.gradient(line, axis=0)) + np.abs(np.gradient(ankle[lead:, 2])) if len(line) > 1 else np.zeros(1)
    calm = unrest <= np.percentile(unrest, 30)
    flat = calm & (ankle[lead:, 2] <= np.median(ankle[lead:, 2][calm]))
    rise = rotations.unrotate(turn[lead:], line[:, 2:] * Z)[flat]
    ahead = rotations.unrotate(turn[lead:], reject(line, Z))[flat]
    heel = np.median(rise, axis=0) - 0.3 * np.median(ahead, axis=0)
    heel = heel if length(heel) < 0.25 * size else np.zeros(3)
    return Sole(ankle, turn, np.stack(np.broadcast_arrays(heel, rotations.unrotate(turn, toe - ankle)), axis=1))


@remembered
def soles(motion: Motion) -> list[Sole]:
    return [sole(motion, leg) for leg in motion.skeleton.humanoid("Finding foot contacts").legs]


def _hips_path(motion: Motion) -> Array:
    hips = motion.skeleton.humanoid("Finding foot contacts").hips
    return reject(place(motion, [hips])[hips].position, Z)


def belt_velocity(motion: Motion, points: Array, contacts: Array | None = None) -> Array:
    """How fast the ground moves under a treadmill clip; zero for any other. `points` is (frames, 2, 2, 3)."""
    leg, steps = measurements.leg_length(motion), np.diff(points, axis=0) * motion.rate
    if contacts is None:
        height = points[..., 2]
        lowest = height.min(axis=(1, 2), keepdims=True)
        contacts = (height <= lowest + 0.01 * leg) & (height <= np.percentile(lowest, 30) + 0.01 * leg)
    if not (held := contacts[1:] & contacts[:-1]).any():
        return np.zeros(3)
    slips = reject(steps[held], Z)
    belt = np.median(slips, axis=0)
    path = _hips_path(motion)
    travel = length(np.median(np.diff(path, axis=0), axis=0)) * motion.rate
    steady = np.median(length(slips - belt)) < 0.5 * length(belt)
    moving = length(belt) > max(
        0.04 * np.sqrt(GRAVITY * leg), 2 * travel, 2 * length(path[-1] - path[0]) / motion.duration
    )
    return np.asarray(belt) if steady and moving else np.zeros(3)


def _ground(heights: Array, still: Array, leg: float, rate: float) -> Array:
    """The level under each foot, (frames, 2): that of its nearest stand, so that stairs and slopes work."""
    beat = np.sqrt(leg / GRAVITY) * rate
    base = np.percentile(heights.min(axis=1), 10)
    stands = np.full(heights.shape, np.nan)
    for side in range(2):
        for start, stop in runs(still[:, side]):
            if stop - start >= _SHORTEST_STAND * beat:
                stands[start:stop, side] = np.median(heights[start:stop, side])
    ground, frames = np.full(heights.shape, base), np.arange(len(heights))
    for side in range(2):
        own = stands[:, side].copy()
        for start, stop in runs(~np.isnan(own)):
            # A foot held still above the other one, which never leaves the ground meanwhile, stands on nothing.
            if (heights[start:stop, 1 - side] < own[start] - _LIFT * leg).all() and still[
                start:stop, 1 - side
            ].mean() > 0.8:
                own[start:stop] = np.nan
        if len(known := np.flatnonzero(~np.isnan(own))):
            closest = known[np.round(np.interp(frames, known, np.arange(len(known)))).astype(int)]
            near = np.abs(closest - frames) < 1.5 * beat
            ground[near, side] = own[closest[near]]
    return ground


def _settled(starts: Array, holds: Array, shortest: float, shortest_gap: float) -> Array:
    """Hysteresis: a contact begins where `starts` is true, and lasts as long as `holds` is."""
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
    """A frame is as still as the stiller of its two steps, so that low rates do not shorten contacts."""
    speed = length(steps)
    return np.minimum(np.concatenate([speed[:1], speed]), np.concatenate([speed, speed[-1:]]))


def _detect(motion: Motion) -> Array:
    leg, rate = measurements.leg_length(motion), motion.rate
    pace, beat = np.sqrt(GRAVITY * leg), np.sqrt(leg / GRAVITY)
    points = np.stack([foot.points for foot in soles(motion)], axis=1)
    belt = belt_velocity(motion, points)
    steps = np.diff(smooth(points, 0.04 * beat, rate), axis=0) * rate - belt
    speed = frame_speed(steps)
    skid = _SKID * length(np.gradient(smooth(_hips_path(motion), beat, rate), axis=0) * rate - belt)[:, None, None]
    still = (speed < _STILL * pace + 0.5 * skid).any(axis=2)
    height = points[..., 2] - _ground(points[..., 2].min(axis=2), still, leg, rate)[..., None]
    starts = (height < _TOUCH * leg) & (speed < _SLOW * pace + skid)
    holds = (height < _LIFT * leg) & (speed < _FAST * pace + skid)
    firm, loose = np.zeros(starts.shape, bool), np.zeros(starts.shape, bool)
    limits = max(_SHORTEST * beat * rate, 2), _SHORTEST_GAP * beat * rate
    for side, part in np.ndindex(2, 2):
        down = loose[:, side, part] = _settled(starts[:, side, part], holds[:, side, part], *limits)
        for start, stop in runs(down):
            # Sliding goes on at one speed. What differs from that at either end is the foot arriving or leaving.
            own = steps[max(start - 1, 0) : stop, side, part]
            usual = np.median(own, axis=0)
            calm = np.flatnonzero(frame_speed(own - usual)[start > 0 :][: stop - start] < _FIRM * pace)
            if len(calm):
                firm[start + calm[0] : start + calm[-1] + 1, side, part] = True
            for before, after in zip(start + calm[:-1], start + calm[1:], strict=True):
                # A quick shuffle or pivot in the middle of a stand is part of the performance.
                if (
                    after > before + 1
                    and length((steps[before:after, side, part] - usual).sum(axis=0)) > _SHUFFLE * leg * rate
                ):
                    firm[before + 1 : after, side, part] = False
    # While nothing is firmly down, a foot bears the weight for as long as it is low.
    alone = ~firm.any(axis=(1, 2), keepdims=True)
    low = (height < _BEARS * leg) & (frame_speed(reject(steps, Z)) < _RUSH * pace + skid)
    bearing = firm | (alone & (loose | low))
    for side, part in np.ndindex(2, 2):
        own = bearing[:, side, part]
        for start, stop in runs(own):
            own[start:stop] = loose[start:stop, side, part].any()
        own[:] = _settled(own, own, *limits)
    return np.asarray(bearing)


@remembered
def find_contacts(motion: Motion) -> Array:
    """The contacts that the user marked, or else those detected."""
    if motion.contacts is not None:
        return motion.contacts
    clip, contacts = motion.performance(), np.zeros((len(motion), 2, 2), bool)
    if len(clip) > 1:
        seam = cycles.seam(motion)
        margin = 0 if seam == "none" else round(clip.rate)
        longer = cycles.continued(clip, seam, margin, margin) if margin else clip
        contacts[motion.setup.lead :] = _detect(longer)[margin : margin + len(clip)]
    contacts.flags.writeable = False
    return contacts
