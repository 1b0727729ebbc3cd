"""When parts other than the feet rest on something: the floor, a seat, a rung, or the body itself.

Nothing is known of the scene, so a part is taken to rest on the world where it is still and the floor is under it, or
where it stays still although the body moves, or where the body would fall without it. Lengths are in leg lengths and
speeds in natural speeds.
"""

from collections.abc import Iterator

import numpy as np

from ..anatomy import measurements
from ..anatomy.body_shapes import ARM_SEGMENTS, LEG_SEGMENTS, TRUNK
from ..anatomy.solids import Solids, thinned, thinning
from ..clip.motion import Motion, cached
from ..clip.skeleton import SIDES
from ..maths import quat
from ..maths.filters import derivative, runs, smooth
from ..maths.vectors import HORIZONTAL, Array, X, Z, angle_between, length, nearest_on_line
from .soles import treadmill_velocity

# The shape that stands for each part, and where along it the part touches, from -1 to 1.
SPOTS = {
    "left_hand": ("left_hand", 0),
    "right_hand": ("right_hand", 0),
    "left_forearm": ("left_forearm", -1),
    "right_forearm": ("right_forearm", -1),
    "left_knee": ("left_shin", -1),
    "right_knee": ("right_shin", -1),
    "seat": ("pelvis", 0),
    "back": ("chest", 0),
    "head": ("head", 0),
}
PARTS = tuple(SPOTS)
NOTHING, WORLD = -2, -1  # what a part may rest on, beside a shape of the body

# Pairs are the limit for a touch to begin, and the one for it to last.
_STILL = (0.045, 0.085)
_STILL_ON_FLOOR = (0.08, 0.15)
_SEAT_STILL = (0.025, 0.05)
_RESTING = (0.06, 0.14)  # against the part of the body that is touched
_ON_BODY = (0.04, 0.07)  # between the surfaces: captured joints are centimetres off
_ON_HIP = (0.11, 0.15)  # real hips are wider than the joints tell
_ON_HEAD = (0.07, 0.1)  # hair, and a hand that shades or cups
_ON_FLOOR = 0.08
_MARKED_ON_BODY = 0.15

_SHOULDER_TRAVEL = 0.04  # in a beat
_HOLDING_SHARE = 0.4  # of the shoulder's travel, that a holding hand makes at most
_HANGING = np.radians(30)  # from straight down, for both halves of an arm
_AKIMBO = np.radians(45)  # the elbow's bend from which a hand at the hip or thigh is not just hanging there
_LAP = np.radians(40)  # between trunk and thigh, from which the same holds
_RAISED_THIGH = np.radians(35)
_OFF_THE_FEET = 0.2  # of the waist, level, from the line between the feet
_RECLINED = np.radians(65)

# In beats.
_BLUR = 0.1
_SHORTEST_TOUCH = 0.6
_SHORTEST_ON_FLOOR = 0.3
_SHORTEST_SITTING = 1.2
_SHORTEST_GAP = 0.5


def spot(solids: Solids, part: str) -> Array:
    """Where the part is, (frames, 3)."""
    name, along = SPOTS[part]
    shape = solids.body.names.index(name)
    return solids.point(shape, along * solids.body.half[shape] * X)


class _Finder:
    """Works on the thinned clip. All masks are (samples,)."""

    def __init__(self, motion: Motion) -> None:
        self.solids = thinned(motion)
        self.body = self.solids.body
        self.leg = self.body.leg
        self.beat = measurements.beat(motion) * motion.rate / thinning(motion)  # samples
        self.heights = (self.solids.undersides() - motion.setup.floor) / self.leg
        self.floor = motion.setup.floor

    def axis(self, name: str, axis: Array = X) -> Array:
        return quat.rotate(self.solids.rotations[:, self.body.names.index(name)], axis)

    def centre(self, name: str) -> Array:
        return np.asarray(self.solids.centres[:, self.body.names.index(name)])

    def speed(self, path: Array) -> Array:
        return np.asarray(length(derivative(smooth(path, _BLUR, self.beat), self.beat)) / self.leg)

    def travel(self, path: Array) -> Array:
        """How far it gets in the beat around each sample."""
        reach = max(round(self.beat / 2), 1)
        longer = np.pad(path, [(reach, reach), (0, 0)], "edge")
        return np.asarray(length(longer[2 * reach :] - longer[: -2 * reach]) / self.leg)

    def spells(self, begins: Array, lasts: Array, shortest: float) -> Array:
        """The stretches that last long enough, in beats, and hold a beginning."""
        found = np.zeros(len(lasts), bool)
        for start, stop in runs(lasts):
            found[start:stop] = stop - start >= shortest * self.beat and begins[start:stop].any()
        for start, stop in runs(~found):
            found[start:stop] = stop - start < _SHORTEST_GAP * self.beat and start > 0 and stop < len(found)
        return found

    def on_floor(self, part: str) -> Array:
        name, along = SPOTS[part]
        shape = self.body.names.index(name)
        path = spot(self.solids, part)
        height = (path[:, 2] - self.body.radii[shape] - self.floor) / self.leg if along else self.heights[:, shape]
        low = height < _ON_FLOOR
        if not low.any():
            return np.asarray(low)
        speed = self.speed(path)
        begins, lasts = _STILL_ON_FLOOR
        return self.spells(low & (speed < begins), low & (speed < lasts), _SHORTEST_ON_FLOOR)

    def holding(self, side: str) -> Array:
        """The hand stays while its shoulder moves. One that hangs may do so by chance, as in a slow walk."""
        palm = self.centre(f"{side}_hand")
        upper_arm = self.body.names.index(f"{side}_upper_arm")
        shoulder = self.travel(self.solids.point(upper_arm, -self.body.half[upper_arm] * X))
        stays = (shoulder > _SHOULDER_TRAVEL) & (self.travel(palm) < _HOLDING_SHARE * shoulder)
        from_down = [angle_between(self.axis(f"{side}_{segment}"), -Z) for segment in ("upper_arm", "forearm")]
        hangs = np.maximum(*from_down) < _HANGING
        speed = self.speed(palm)
        return self.spells(stays & ~hangs & (speed < _STILL[0]), speed < _STILL[1], _SHORTEST_TOUCH)

    def sitting(self) -> Array:
        """The pelvis is still, with both thighs raised and the weight where the feet cannot bear it."""
        raised = np.minimum(*(angle_between(self.axis(f"{side}_thigh"), -Z) for side in SIDES)) > _RAISED_THIGH
        waist, left, right = (self.centre(name) * HORIZONTAL for name in ("waist", "left_foot", "right_foot"))
        unborne = length(waist - nearest_on_line(waist, left, right)) > _OFF_THE_FEET * self.leg
        speed = self.speed(self.centre("pelvis"))
        begins, lasts = _SEAT_STILL
        return self.spells(raised & unborne & (speed < begins), raised & (speed < lasts), _SHORTEST_SITTING)

    def reclining(self, sitting: Array) -> Array:
        lies = sitting & (angle_between(self.axis("chest", Z), Z) > _RECLINED)
        lies &= self.centre("chest")[:, 2] < self.centre("pelvis")[:, 2] + _ON_FLOOR * self.leg
        speed = self.speed(self.centre("chest"))
        return self.spells(lies & (speed < _SEAT_STILL[0]), lies & (speed < _SEAT_STILL[1]), _SHORTEST_SITTING)

    def within_reach(self, side: str) -> Iterator[tuple[int, Array, Array]]:
        """Each shape that this hand can rest on, with the palm in its axes, (samples, 3), and the gap, (samples,)."""
        other = SIDES[1 - SIDES.index(side)]
        legs = [f"{leg}_{segment}" for leg in SIDES for segment in LEG_SEGMENTS]
        other_arm = [f"{other}_{segment}" for segment in ARM_SEGMENTS]
        thickness = self.body.radii[self.body.names.index(f"{side}_hand")]
        for shape in self.body.indices([*TRUNK, "head", *legs, *other_arm]):
            local = self.solids.local(shape, self.centre(f"{side}_hand"))
            yield shape, local, (self.solids.gap(shape, local) - thickness) / self.leg

    def under_mark(self, side: str, spell: slice) -> int:
        """What a hand that the user marked in these samples rests on: the nearest shape, if it is near, or WORLD."""
        gap, shape = min((gap[spell].mean(), shape) for shape, _, gap in self.within_reach(side))
        return shape if gap < _MARKED_ON_BODY else WORLD

    def on_body(self, side: str) -> Array:
        """The shape that this hand rests on, or NOTHING."""
        palm = self.centre(f"{side}_hand")
        akimbo = angle_between(self.axis(f"{side}_upper_arm"), self.axis(f"{side}_forearm")) > _AKIMBO
        has_lap = angle_between(self.axis(f"{side}_thigh"), -self.axis("waist", Z)) > _LAP
        anchors = np.full(len(palm), NOTHING)
        nearest = np.full(len(palm), np.inf)
        for shape, local, gap in self.within_reach(side):
            name = self.body.names[shape]
            near, still_near = {"pelvis": _ON_HIP, "head": _ON_HEAD}.get(name, _ON_BODY)
            if gap.min() > near:
                continue
            begins = gap < near
            lasts = gap < still_near
            if name.endswith(("pelvis", "thigh")):
                begins &= akimbo | has_lap
                lasts &= akimbo | has_lap
            if name.endswith("hand"):  # a clap is over before anything rests
                touching = self.spells(begins, lasts, 0)
            else:
                speed = self.speed(local)
                touching = self.spells(begins & (speed < _RESTING[0]), lasts & (speed < _RESTING[1]), _SHORTEST_TOUCH)
            for start, stop in runs(touching):  # one anchor for a whole spell, so that it does not flicker
                usual_gap = gap[start:stop].mean()
                nearer = start + np.flatnonzero(usual_gap < nearest[start:stop])
                anchors[nearer] = shape
                nearest[nearer] = usual_gap
        return anchors


@cached
def _detected(motion: Motion) -> Array:
    anchors = np.full((len(motion), len(PARTS)), NOTHING)
    if len(motion) <= 2 * thinning(motion):
        return anchors
    finder = _Finder(motion)
    sitting = finder.sitting()
    raised = {"seat": sitting, "back": finder.reclining(sitting)}
    samples = np.minimum(np.round(np.arange(len(motion)) / thinning(motion)).astype(int), len(sitting) - 1)
    for index, part in enumerate(PARTS):
        if SPOTS[part][0] not in finder.body.names:
            continue
        side, _, kind = part.partition("_")
        found = np.full(len(sitting), NOTHING)
        if kind == "hand":
            found = finder.on_body(side)
            # On a treadmill, a hand that stays where it is travels with the body.
            raised[part] = finder.holding(side) & (not treadmill_velocity(motion).any())
        on_floor = finder.on_floor(part)
        on_something = raised.get(part, on_floor) & (found == NOTHING)
        found[on_floor | on_something] = WORLD
        anchors[:, index] = found[samples]
    anchors[: motion.setup.calibration_frames] = NOTHING
    return anchors


@cached
def find_anchors(motion: Motion) -> Array:
    """What each part rests on, (frames, parts): NOTHING, WORLD or the index of a shape.

    That is what the user marked, or else what is detected. A mark rests on what is detected nearest to it in its spell.
    """
    detected = _detected(motion)
    if motion.touches is None:
        return detected
    anchors = np.where(motion.touches, WORLD, NOTHING)
    for part, found in enumerate(detected.T):
        for start, stop in runs(motion.touches[:, part]):
            seen = start + np.flatnonzero(found[start:stop] != NOTHING)
            if len(seen):
                nearest = np.searchsorted((seen[1:] + seen[:-1]) / 2, np.arange(start, stop))
                anchors[start:stop, part] = found[seen[nearest]]
                continue
            side, _, kind = PARTS[part].partition("_")
            if kind == "hand" and motion.skeleton.humanoid("Contacts").arms:
                spell = slice(start // thinning(motion), (stop - 1) // thinning(motion) + 1)
                anchors[start:stop, part] = _Finder(motion).under_mark(side, spell)
    return anchors


def find_touches(motion: Motion) -> Array:
    """Whether each of the PARTS rests on something, (frames, parts)."""
    if motion.touches is not None:
        return motion.touches
    return np.asarray(find_anchors(motion) != NOTHING)


def rests_on_world(motion: Motion) -> Array:
    """Whether the floor, a seat or a handhold may bear something other than the feet, (frames,)."""
    return np.asarray((find_anchors(motion) == WORLD).any(axis=1))
