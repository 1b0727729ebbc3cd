"""Joining the end of one clip to the start of another on the same skeleton and at the same rate (Reitsma 2001)."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...analysis import contacts, signals
from ...anatomy import measurements
from ...clip import timing
from ...clip.kinematics import positions
from ...clip.motion import Motion
from ...maths import rotations
from ...maths.filters import smooth
from ...maths.vectors import Array, Z, length, reject, smoothstep
from ...solve import foot_lock, foot_placement
from . import matching
from .matching import Poses

_BANDS = 3
_SEARCHED = 20.0  # seconds of each clip, next to its main action
_WRONG_FOOT, _NO_SUPPORT = 0.01, 0.003  # in squared leg lengths


@dataclass(frozen=True)
class Splice:
    centre: int  # in the first clip
    entry: int  # in the second
    yaw: float


def _around(values: Array, frames: Array) -> Array:
    """These frames. Beyond either end the values coast to a halt."""
    inside = np.clip(frames, 0, len(values) - 1)
    beyond = (frames - inside).reshape(-1, *[1] * (values.ndim - 1))
    slope, reach = np.where(beyond < 0, values[1] - values[0], values[-1] - values[-2]), len(frames) / 4
    return np.asarray(values[inside] + slope * reach * np.tanh(beyond / reach))


def _by_bands(a: Array, b: Array, steps: Array, radius: int) -> Array:
    """From a to b: slow differences fade over the whole radius, and each faster octave over half as much."""
    result, rest = a, b - a
    shape = (-1, *[1] * (a.ndim - 1))
    for band in range(_BANDS, -1, -1):
        own = max(radius / 2**band, 1.5)
        slower = smooth(rest, own / 2, 1) if band else 0 * rest
        result, rest = (
            result + smoothstep(steps / (2 * min(own, radius)) + 0.5).reshape(shape) * (rest - slower),
            slower,
        )
    return result


class Pair:
    def __init__(self, first: Motion, second: Motion, radius: int) -> None:
        self.first, self.second, self.radius = first, second, radius
        self.poses = Poses.of(first), Poses.of(second)
        self.standing = matching.standing(first), matching.standing(second)

    def _choices(self, given: int | None, first: int, last: int) -> Array:
        step = max(round(self.first.rate / matching.SEARCH_RATE), 1)
        return np.arange(first, last + 1, step) if given is None else np.array([given])

    def splices(self, count: int, centre: int | None, entry: int | None) -> list[Splice]:
        """The best places that keep both main actions, each clearly apart from the better ones."""
        a, b, radius, span = self.first, self.second, self.radius, round(_SEARCHED * self.first.rate)
        after = min(matching.main_action(a, self.poses[0])[1] + radius, len(a) - 1)
        before = max(matching.main_action(b, self.poses[1])[0] - radius, 0)
        ours = self._choices(centre, after, max(min(len(a) - 1 - radius // 2, after + span), after))
        theirs = self._choices(entry, min(max(radius // 2, before - span), before), before)
        cost, yaw = self.poses[0].against(self.poses[1], ours, theirs)
        left, right = self.standing[0][ours][:, None], self.standing[1][theirs]
        cost = cost + _WRONG_FOOT * (left != right).sum(axis=2) + _NO_SUPPORT * ~(left & right).any(axis=2)
        found: list[Splice] = []
        while len(found) < count and np.isfinite(cost).any():
            i, j = np.unravel_index(np.argmin(cost), cost.shape)
            found.append(Splice(int(ours[i]), int(theirs[j]), self._yaw(ours[i], theirs[j], float(yaw[i, j]))))
            cost[np.ix_(np.abs(ours - ours[i]) < 0.12 * a.rate, np.abs(theirs - theirs[j]) < 0.12 * a.rate)] = np.inf
        return found

    def _yaw(self, centre: int, entry: int, by_pose: float) -> float:
        """Two clips that both travel go on in one line, whichever way the hips swing at that moment."""
        ways, reach = [], round(0.5 * self.first.rate)
        for motion, frame in ((self.first, centre), (self.second, entry)):
            ends = np.clip([frame - reach, frame + reach], motion.setup.lead, len(motion) - 1)
            x, y, _ = np.diff(positions(motion.take(ends), signals.free_joints(motion)[:1])[:, 0], axis=0)[0]
            ways.append((x + 1j * y) * motion.rate / max(np.ptp(ends), 1))
        if min(map(abs, ways)) < 0.5 * measurements.leg_length(self.first) + 1e-9:
            return by_pose
        apart = float(np.angle(ways[0] / ways[1] * np.exp(-1j * by_pose)))
        return by_pose + apart if abs(apart) < np.radians(25) else by_pose

    @cached_property
    def _free(self) -> list[tuple[Array, Array]]:
        return [signals.to_free(motion) for motion in (self.first, self.second)]

    @cached_property
    def _soles(self) -> list[list[contacts.Sole]]:
        return [contacts.soles(motion) for motion in (self.first, self.second)]

    def _shift(self, splice: Splice, turn: Array) -> Array:
        """What brings the second clip's support toe, or else its hips, over the first's."""
        hips = signals.free_joints(self.first)[0]
        ours, theirs = self._free[0][1][splice.centre, hips], self._free[1][1][splice.entry, hips]
        down = self.standing[0][splice.centre] & self.standing[1][splice.entry]
        if not down.any():
            return reject(ours - rotations.rotate(turn, theirs), Z)
        toes = [
            np.array([foot.points[f, 1] for foot in feet])
            for feet, f in zip(self._soles, (splice.centre, splice.entry), strict=True)
        ]
        # Of two standing feet, the support is the one that stays down longer.
        near = np.arange(-4 * self.radius, 4 * self.radius + 1)
        stays = sum(
            s[np.clip(f + near, 0, len(s) - 1)].sum(axis=0)
            for s, f in zip(self.standing, (splice.centre, splice.entry), strict=True)
        )
        side = int(np.argmax(down * stays))
        shift = toes[0][side] - rotations.rotate(turn, toes[1][side])
        # A clip that ends on another level, such as a stair, takes the next one with it.
        return np.asarray(shift if abs(shift[2]) > 0.1 * measurements.leg_length(self.first) else reject(shift, Z))

    def _with_feet(self, middle: Motion, splice: Splice, turn: Array, shift: Array, steps: Array) -> Motion:
        """Each foot follows the first clip, then the second. It makes up their difference in the air, or by a step."""
        ours, theirs, radius = splice.centre + steps, splice.entry + steps, self.radius
        down = np.where(
            (steps < 0)[:, None], timing.nearest(self.standing[0], ours), timing.nearest(self.standing[1], theirs)
        )
        leg, bell = measurements.leg_length(self.first), np.maximum(1 - (steps / radius) ** 2, 0) ** 2
        handover, centre, targets, turns = smoothstep(steps / radius + 0.5)[:, None], len(steps) // 2, [], []
        for side, (a, b) in enumerate(zip(*self._soles, strict=True)):
            toe_a, toe_b = (
                _around(a.points[:, 1], ours),
                rotations.rotate(turn, _around(b.points[:, 1], theirs)) + shift,
            )
            turn_a = rotations.normalized(_around(a.rotation, ours))
            turn_b = rotations.multiply(turn, rotations.normalized(_around(b.rotation, theirs)))
            free = smooth((~down[:, side]).astype(float), radius / 6, 1, mirrored=True)
            pace = bell * (free + 0.05)
            done = ((np.cumsum(pace) - pace / 2) / pace.sum())[:, None]
            gap: Array = (toe_b - toe_a)[centre]
            toe = toe_a + done * gap + handover * (toe_b - toe_a - gap)
            lift = min(0.5 * float(length(gap[:2])), 0.07 * leg) * smoothstep(length(gap[:2]) / (0.02 * leg) - 1)
            toe[:, 2] += lift * bell * (1 - free)
            down[:, side] &= lift * bell < 0.01 * leg
            turns.append(rotations.slerp(turn_a, turn_b, smoothstep(steps / (2 * radius) + 0.5)))
            own = _around(a.offsets[:, 1], ours)
            targets.append(toe - rotations.rotate(turns[-1], own + handover * (_around(b.offsets[:, 1], theirs) - own)))
        return foot_placement.with_ankles(middle, np.stack(targets, axis=1), np.stack(turns, axis=1), down, self.first)

    def joined(self, splice: Splice) -> Motion:
        a, b, free = self.first, self.second, signals.free_joints(self.first)
        turn = rotations.about(Z, splice.yaw)
        shift = self._shift(splice, turn)
        turns, offsets = (np.array(values) for values in self._free[1])
        turns[:, free] = rotations.multiply(turn, turns[:, free])
        offsets[:, free] = rotations.rotate(turn, offsets[:, free]) + shift
        turns *= np.sign((turns[splice.entry] * self._free[0][0][splice.centre]).sum(axis=1) + 1e-12)[:, None]

        # Wider than the blend, because the hips may sink a little before and after it.
        steps = np.arange(-self.radius - round(0.4 * a.rate), self.radius + round(0.4 * a.rate) + 1)
        frames, count = splice.centre + steps, splice.centre + len(b) - splice.entry
        kept = (frames >= a.setup.lead) & (frames < count)
        template = a.take(np.minimum(np.arange(count), len(a) - 1))
        whole, blended = [], []
        for ours, theirs in zip((*self._free[0], a.scales), (turns, offsets, b.scales), strict=True):
            whole.append(np.concatenate([ours[: splice.centre], theirs[splice.entry :]]))
            blended.append(
                _by_bands(
                    _around(ours[a.setup.lead :], frames - a.setup.lead),
                    _around(theirs, splice.entry + steps),
                    steps,
                    self.radius,
                )
            )
        blended[0] = rotations.normalized(blended[0])
        if signals.has_body(a):
            middle = signals.from_free(blended[0], blended[1], template.take(np.clip(frames, a.setup.lead, count - 1)))
            blended[:2] = signals.to_free(self._with_feet(middle, splice, turn, shift, steps))
        for values, window in zip(whole, blended, strict=True):
            values[frames[kept]] = window[kept]
        result = signals.from_free(whole[0], whole[1], replace(template, scales=whole[2], contacts=None))
        if not signals.has_body(a):
            return result
        active = smoothstep((steps[-1] - np.abs(np.arange(count) - splice.centre)) / (0.15 * a.rate)) * (
            np.arange(count) >= a.setup.lead
        )
        result = foot_lock.plant(result, contacts.find_contacts(result), active=active).motion
        if a.contacts is None:
            return result
        return replace(
            result, contacts=np.concatenate([a.contacts[: splice.centre], contacts.find_contacts(b)[splice.entry :]])
        )
