"""Moving each foothold to its place in the world, and the swinging feet and the hips along with them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, starmap

import numpy as np

from ...anatomy import measurements
from ...clip.motion import Motion
from ...contact.contact import FEET, Contact, bears, footholds, level_of
from ...contact.foot_targets import FootTargets
from ...contact.soles import sole_points, stacked_points
from ...maths.filters import extended, smooth
from ...maths.moves import capped
from ...maths.vectors import HORIZONTAL, Array, Z, length, ramp, smoothstep
from ...world.ground import FlatFloor, Terrain, World

# In leg lengths.
_THICKEST_SOLE = 0.12  # under the joints of a foot that stands on the floor
_USUAL_SOLE = 0.03
_OFF_THE_FLOOR = (0.09, 0.14)
_OFF_ITS_MARK = 0.14  # how far the first and the last foothold may lie from their places, for the sake of a hand

_FOOT_OVER_SOLE = 1.4  # from heel to tip, against from heel to ball
_IN_FLIGHT = 3.0  # times as much of a swing's change is made while no foot on the ground holds the hips back

# In beats.
_APPROACH = 3.0  # in which the path gives way to a seat or a hand
_TAKE_OFF = 0.2
_HIPS_BLUR = 0.7  # takes the single steps out


@dataclass(frozen=True, eq=False)
class Waypoint:
    """For some frames the body goes by what it touches, and not by the path."""

    frames: slice
    offset: Array  # (3,): the level way from where it is proposed to where it belongs
    is_seat: bool = False


@dataclass(frozen=True, eq=False)
class Foothold:
    side: int
    start: int
    stop: int
    is_fixed: bool
    offset: Array  # (3,): from where it is proposed to where it belongs
    place: Array  # (3,): where that is

    def is_at_any(self, waypoints: Sequence[Waypoint]) -> bool:
        return any(self.start < own.frames.stop and own.frames.start < self.stop for own in waypoints)

    def moved(self, shift: Array) -> "Foothold":
        return replace(self, offset=self.offset + shift, place=self.place + shift)


def _floor_level(levels: Sequence[float], motion: Motion) -> float:
    """How high the lowest joint of a foot is while it stands on the floor."""
    leg, floor = measurements.leg_length(motion), motion.setup.floor
    lowest = min(levels, default=np.inf)
    return lowest if lowest < floor + _THICKEST_SOLE * leg else floor + _USUAL_SOLE * leg


class PathWarp:
    """`original` is the input in its own world, at the frames of the proposal. `standing` is (frames, 2)."""

    def __init__(
        self, motion: Motion, feet: FootTargets, standing: Array, original: Motion, contacts: Sequence[Contact]
    ) -> None:
        self.motion, self.standing = motion, standing
        self.leg, self.beat = measurements.leg_length(motion), measurements.beat(motion) * motion.rate
        self.in_flight = smooth(1.0 - standing.any(axis=1), _TAKE_OFF, self.beat, mirrored=True)
        self.own, self.theirs = stacked_points(feet.soles()), sole_points(original)
        self.fixed = [[own for own in contacts if own.part == part and not own.movable] for part in FEET]
        self.spans = [footholds(self.own[:, side].mean(axis=1), standing[:, side], self.leg) for side in range(2)]
        self.levels = {
            (side, start): [
                level_of(points[start:stop, side], standing[start:stop, side]) for points in (self.own, self.theirs)
            ]
            for side in range(2)
            for start, stop in self.spans[side]
            if self.is_fixed(side, start, stop) or bears(original, side, slice(start, stop))
        }
        own_floor, their_floor = (
            _floor_level([pair[index] for pair in self.levels.values()], clip)
            for index, clip in enumerate((motion, original))
        )
        self.floor, self.their_leg = their_floor, measurements.leg_length(original)
        self.thicker_sole = own_floor - their_floor
        # A smaller foot has room to spare on a tread.
        own_length, their_length = (np.median(length(np.diff(points, axis=2))) for points in (self.own, self.theirs))
        self.room = max(float(_FOOT_OVER_SOLE * (their_length - own_length) / 2), 1e-6)
        self.world = self._terrain(their_floor)

    def is_fixed(self, side: int, start: int, stop: int) -> bool:
        return any(own.overlaps(start, stop) for own in self.fixed[side])

    def _terrain(self, floor: float) -> World:
        points = [
            [*self.theirs[start, side, :, :2].mean(axis=0), pair[1]] for (side, start), pair in self.levels.items()
        ]
        seconds = [start / self.motion.rate for _, start in self.levels]
        return Terrain(np.array(points), np.array(seconds)) if points else FlatFloor(floor)

    def _level_offset(
        self, side: int, frames: slice, path: Array, detoured: Array, waypoints: Sequence[Waypoint]
    ) -> Array:
        """Of one foothold, (3,). `path` and `anchored` are (frames, 3): the offset without the anchors, and with."""
        near = [own for own in waypoints if own.frames.start < frames.stop and frames.start < own.frames.stop]
        seats = [own for own in near if own.is_seat]
        offset = np.mean([own.offset for own in seats or near], axis=0) if near else np.median(detoured[frames], axis=0)
        if self.is_fixed(side, frames.start, frames.stop):
            exact = np.median((self.theirs - self.own)[frames, side].mean(axis=1), axis=0) * HORIZONTAL
            return np.asarray(exact + capped((offset - exact)[None], self.room)[0])
        if not seats and (frames.start == 0 or frames.stop == len(path)):
            on_its_mark = np.median(path[frames], axis=0)
            return np.asarray(on_its_mark + capped((offset - on_its_mark)[None], _OFF_ITS_MARK * self.leg)[0])
        return np.asarray(offset)

    def footholds(self, path: Array, waypoints: Sequence[Waypoint]) -> list[Foothold]:
        """`path` is the level way, (frames, 3), from the proposal's route to the world's."""
        more, held = np.zeros(path.shape), np.zeros(len(path), bool)
        for waypoint in sorted(waypoints, key=lambda own: own.is_seat):
            more[waypoint.frames], held[waypoint.frames] = waypoint.offset - path[waypoint.frames], True
        detoured = path + extended(more, held, _APPROACH * self.beat)
        found = []
        for side in range(2):
            for start, stop in self.spans[side]:
                offset = self._level_offset(side, slice(start, stop), path, detoured, waypoints)
                place = self.own[start, side].mean(axis=0) + offset
                is_fixed, offset[2] = self.is_fixed(side, start, stop), np.nan
                if levels := self.levels.get((side, start)):
                    ground = self.world.support(place[None], np.array([start / self.motion.rate]))[0]
                    place[2] = (levels[1] if is_fixed else ground) + self.thicker_sole
                    # A capture's floor is a little off level, which the proposal may have mended.
                    is_raised = 1 if is_fixed else ramp(abs(ground - self.floor) / self.their_leg, *_OFF_THE_FLOOR)
                    offset[2] = (place[2] - levels[0]) * is_raised
                    place[2] = levels[0] + offset[2]
                found.append(Foothold(side, start, stop, is_fixed, offset, place))
        found.sort(key=lambda own: own.start)
        # A foot that bears nothing, as in lying, goes with those that do.
        known = np.array([(own.start, own.offset[2]) for own in found if not np.isnan(own.offset[2])] or [(0, 0)])
        for own in found:
            own.offset[2] = np.nan_to_num(own.offset[2], nan=float(np.interp(own.start, *known.T)))
        return found

    def _to_original(self, side: int, frames: slice) -> Array:
        """The way, (frames, 3), that gives a foot the middle and the lowest point of the original's."""
        theirs, own = self.theirs[frames, side], self.own[frames, side]
        higher = theirs[..., 2].min(axis=1) - own[..., 2].min(axis=1) + self.thicker_sole
        return np.asarray((theirs - own).mean(axis=1) * HORIZONTAL + np.outer(higher, Z))

    def _in_the_air(self, side: int, frame: int, nearest: Foothold | None, path: Array) -> Foothold:
        """What stands for a foothold where the clip starts or ends in the middle of a swing."""
        is_fixed = bool(nearest and nearest.is_fixed)
        offset = path[frame] + (nearest.offset * Z if nearest else 0)
        offset = self._to_original(side, slice(frame, frame + 1))[0] if is_fixed else offset
        return Foothold(side, frame, frame + 1, is_fixed, offset, self.own[frame, side].mean(axis=0) + offset)

    def _swing(self, leaving: Foothold, landing: Foothold) -> tuple[slice, Array]:
        """Its frames and offsets, (frames, 3). Between fixed footholds it goes the way that cleared the stair."""
        frames = slice(leaving.stop - 1, landing.start + 1)
        middle = self.own[frames, leaving.side].mean(axis=1)
        in_flight = self.in_flight[frames][1:]
        gone = np.append(0, np.cumsum(length(np.diff(middle, axis=0)) * (1 + (_IN_FLIGHT - 1) * in_flight) + 1e-9))
        way = self._to_original(leaving.side, frames) * (leaving.is_fixed and landing.is_fixed)
        first, last = leaving.offset - way[0], landing.offset - way[-1]
        return frames, way + first + np.outer(smoothstep(gone / gone[-1]), last - first)

    def from_end_to_end(self, placed: Sequence[Foothold], path: Array) -> list[Foothold]:
        """With one for each foot at the first frame, and at the last."""
        found, count = list(placed), len(path)
        for side in range(2):
            own = [foothold for foothold in placed if foothold.side == side]
            first, last = (own[0], own[-1]) if own else (None, None)
            found += [] if first and first.start == 0 else [self._in_the_air(side, 0, first, path)]
            found += [] if last and last.stop == count else [self._in_the_air(side, count - 1, last, path)]
        return sorted(found, key=lambda own: own.start)

    def feet_offsets(self, placed: Sequence[Foothold]) -> Array:
        """(frames, 2, 3), from footholds from end to end. They change only while a foot is in the air."""
        offsets = np.zeros((len(self.standing), 2, 3))
        for side in range(2):
            own = [foothold for foothold in placed if foothold.side == side]
            for foothold in own:
                offsets[foothold.start : foothold.stop, side] = foothold.offset
            for frames, swing in starmap(self._swing, pairwise(own)):
                offsets[frames, side] = swing
        # In a flight the feet keep the pose that they have, however differently their swings have changed.
        together = ramp(self.in_flight, 0.5, 1)[:, None] * ~self.standing
        return np.asarray(offsets + together[..., None] * (offsets.mean(axis=1, keepdims=True) - offsets) * HORIZONTAL)

    def hips_offsets(self, feet: Array) -> Array:
        """(frames, 3), from those of the feet."""
        return smooth(feet.mean(axis=1), _HIPS_BLUR, self.beat)
