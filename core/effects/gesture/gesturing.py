"""Changing where the wrists go and when, each by one amount that can be solved for."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...analysis.expressivity import Wrists, active_span, top, with_arms
from ...clip import timing
from ...clip.kinematics import place, positions
from ...clip.motion import Motion
from ...clip.posing import with_world
from ...clip.skeleton import Limb
from ...maths import rotations
from ...maths.filters import smooth
from ...maths.moves import Exaggeration, Move, angular_velocity, find_moves
from ...maths.vectors import Array, length, smoothstep, unit
from ...solve import ik

_TORSO_DEPTH, _HAND_CLEARANCE = 0.26, 0.04  # arm lengths
_SHRUG = 0.15  # share of the arm's swing that the collarbone takes
_SMALLEST_MOVE = 0.05  # arm lengths


def solve(measured: Callable[[float], float], wanted: float, low: float, high: float) -> float:
    """The amount between low and high, nearest to zero, at which a rising measure is as wanted, or comes closest."""
    tried = {0.0: measured(0.0) - wanted}
    near, limit = 0.0, high if tried[0.0] < 0 else low
    for far in limit * np.array([0.12, 0.3, 0.6, 1]) if abs(tried[0.0]) > 1e-3 else ():
        tried[far] = measured(far) - wanted
        if tried[far] * tried[near] <= 0:
            for _ in range(3):
                middle = near - tried[near] * (far - near) / (tried[far] - tried[near])
                tried[middle] = measured(middle) - wanted
                if abs(tried[middle]) < 1e-4:
                    break
                near, far = (middle, far) if tried[middle] * tried[near] > 0 else (near, middle)
            break
        near = far
    return float(min(tried, key=lambda amount: abs(tried[amount])))


def _outside_torso(wanted: Array, was: Array, half_width: float, height: float) -> Array:
    """Push wrists out of an oval column round the trunk, but no further out than they were."""
    oval = np.array([half_width + _HAND_CLEARANCE, _TORSO_DEPTH + _HAND_CLEARANCE])
    now, before = wanted[..., :2] / oval, was[..., :2] / oval
    beside = smoothstep((wanted[..., 2] + 0.8) / 0.3) * smoothstep((height + 0.7 - wanted[..., 2]) / 0.3)
    depth = np.maximum(np.minimum(length(before), 1) - length(now), 0) * beside
    pushed = wanted.copy()
    pushed[..., :2] += depth[..., None] * unit(now + 0.3 * before) * oval
    return pushed


def _within_reach(wanted: Array, was: Array, shoulders: Array, give: Array) -> Array:
    """The nearest point that the arm reaches, when each axis yields by its share of `give`."""
    line = wanted - shoulders
    reach = np.maximum(length(was - shoulders), 0.99)
    pull = np.zeros(reach.shape)
    for _ in range(6):  # Newton's method on the reciprocal length, which is nearly straight in the pull
        shrink = 1 + pull[..., None] * give
        size = np.maximum(length(line / shrink), 1e-9)
        slope = (line**2 * give / shrink**3).sum(axis=-1) / size**3
        pull = np.maximum(pull + (1 / reach - 1 / size) / np.maximum(slope, 1e-9), 0)
    return np.asarray(shoulders + line / (1 + pull[..., None] * give))


def spread(motion: Motion, gains: Array, hinges: dict[Limb, Array], give: Array) -> Motion:
    """Multiply the wrists' coordinates in the trunk's frame, as far as arms reach and the torso allows."""
    roles, wrists = with_arms(motion), Wrists.of(motion)
    shoulders = positions(motion, [arm.upper for arm in roles.arms])
    half_width = float(np.median(length(shoulders[:, 0] - shoulders[:, 1]))) / 2 / wrists.arm
    height = float(np.median(length(shoulders.mean(axis=1) - wrists.hips))) / wrists.arm
    sockets = rotations.unrotate(wrists.trunk[:, None], shoulders - wrists.hips[:, None]) / wrists.arm
    wanted = _outside_torso(
        _within_reach(wrists.points * gains, wrists.points, sockets, give), wrists.points, half_width, height
    )
    targets = wrists.hips[:, None] + wrists.arm * rotations.rotate(wrists.trunk[:, None], wanted)
    for arm, target in zip(roles.arms, np.moveaxis(targets, 1, 0), strict=True):
        hand = motion.rotations[:, arm.end]
        for collarbone in motion.skeleton.between(roles.chest, arm.upper)[-2:-1]:
            world = place(motion, [arm.end])
            pivot = world[collarbone].position
            shrug = rotations.slerp(
                rotations.IDENTITY, rotations.between(world[arm.end].position - pivot, target - pivot), _SHRUG
            )
            motion = with_world(motion, collarbone, rotations.multiply(shrug, world[collarbone].rotation))
        motion = ik.reach(motion, arm, hinges[arm], target).motion
        turns = np.array(motion.rotations)
        turns[:, arm.end] = hand  # the wrist keeps its bend, and the hand goes with the forearm
        motion = replace(motion, rotations=turns)
    return motion


def forceful(motion: Motion) -> Callable[[float], Motion]:
    """The clip with arm moves that start and stop harder, or softer for an amount below zero."""
    joints = [joint for arm in with_arms(motion).arms for joint in arm.joints]
    shape = Exaggeration(duration=0.06, adapt=0.5)
    pushes = [
        shape.offsets(angular_velocity(motion.rotations[:, j], motion.rate), motion.rate, np.radians(3)) for j in joints
    ]

    def by(amount: float) -> Motion:
        turns = np.array(motion.rotations)
        if amount < 0:
            turns[:, joints] = rotations.normalized(smooth(turns[:, joints], -0.025 * amount, motion.rate))
        else:
            turns[:, joints] = rotations.multiply(
                rotations.from_vector(amount * np.stack(pushes, axis=1)), turns[:, joints]
            )
        return replace(motion, rotations=turns)

    return by


class Phases:
    """A gesture's moves. The fast ones are strokes; slower ones before and after are preparation and retraction."""

    def __init__(self, wrists: Wrists) -> None:
        self.wrists, speeds = wrists, wrists.speeds
        self.speed, fast = smooth(speeds.max(axis=1), 0.02, wrists.rate, mirrored=True), top(speeds)
        self.stroke, self.haste = np.zeros(len(self.speed)), np.zeros(len(self.speed))
        self.strokes: list[Move] = []
        for move in find_moves(self.speed, wrists.rate, _SMALLEST_MOVE):
            frames, weight = slice(move.start, move.stop), smoothstep((move.peak / fast - 0.3) / 0.4)
            self.haste[frames] = self.speed[frames] / move.peak
            self.stroke[frames] = weight * smoothstep(self.haste[frames] / 0.2)
            self.strokes += [move] * int(weight > 0.5)

    def _clock(self, ticks: Array, anchors: list[int]) -> Array:
        """The result's time at each frame, from how long each lasts. Anchored frames keep their time."""
        ticks = np.exp(smooth(np.log(ticks), 0.04, self.wrists.rate, mirrored=True))
        ticks = (ticks[1:] + ticks[:-1]) / 2
        for start, stop in pairwise(sorted({0, *anchors, len(ticks)})) if anchors else ():
            ticks[start:stop] /= ticks[start:stop].mean()
        return np.append(0, np.cumsum(ticks / self.wrists.rate))

    def _stroke_ends(self) -> list[int]:
        return [
            0,
            *(move.start + int(np.flatnonzero(self.haste[move.start : move.stop] > 0.1)[-1]) for move in self.strokes),
        ]

    def quicker(self, amount: float, keeps_length: bool, rest: float = 0.0) -> Array:
        """Strokes e^amount times as fast. `rest` is the share of that which everything else takes."""
        if keeps_length:  # the time is made up in the preparation, or else in the stroke's own slow start
            return self._clock(np.exp(-amount * self.stroke * smoothstep(self.haste / 0.8)), self._stroke_ends())
        return self._clock(np.exp(-amount * (rest + (1 - rest) * self.stroke)), [])

    def smoother(self, amount: float) -> Array:
        """Speed evened out across the stops between moves, or gathered into bursts for an amount below zero."""
        span, ticks = active_span(self.speed), np.ones(len(self.speed))
        ticks[span] = (0.25 + np.minimum(self.speed[span] / top(self.speed), 1)) ** amount
        ticks[span] /= ticks[span].mean()
        return self._clock(ticks, [0])

    def wrists_on(self, clock: Array) -> Wrists:
        """The wrists as they would be on this clock."""
        old = self.wrists
        frames = np.interp(
            np.linspace(0, clock[-1], max(round(clock[-1] * old.rate), 2) + 1), clock, np.arange(len(clock))
        )
        trunk = rotations.normalized(timing.curve_at(rotations.continuous(old.trunk)[:, None], frames)[:, 0])
        return replace(old, points=timing.curve_at(old.points, frames), trunk=trunk, rate=(len(frames) - 1) / clock[-1])
