"""Chains of rigid links that swing about an animated pose, stepped through time all at once.

Each link has a mass at its tip, in proportion to its length. With u its direction and t the animated one,

    M u'' + C (u - t)' + K (u - t) = forces + λ u,    |u| = 1,

where M couples the links of a chain, K resists bending away from the animated shape, and λ is the tension. The step is
Newmark's average acceleration, which is stable at any stiffness and loses no energy. Directions stay unit vectors
within a cone and under a top speed, so nothing can fly apart.

Arrays are (chains, links, ...), after any axis of time. A chain may branch. A short one is filled up with idle links.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...anatomy.measurements import GRAVITY
from ...maths.vectors import TINY, Array, at_most, dot, length, reject, unit

_TAUT = 12 * GRAVITY  # the pull up to which a step is stable
_FASTEST_SWING = 22.0  # radians a second
_WIDEST_SWING = np.radians(115)
_TAPER = 0.6  # the power of the inertia that it bears, with which a joint's stiffness grows
_RIPPLE_DAMPING = 0.1  # of the quicker modes, beside what all have
_PUSHES = 2  # in a step
_SLIGHT_PUSH = 0.6  # m/s, which needs no second
_FRICTION = 0.9  # the share of its speed that a link loses in a step in which it is pushed
_GRIPPING = 1.0  # radians a second of such a push, from which it loses all of that
_FASTEST_PUSH = 4.0  # m/s, at which a tip leaves what it is in


@dataclass(frozen=True, eq=False)
class Chains:
    lengths: Array  # (chains, links). An idle link has any
    carries: Array  # (chains, links, links): 1 where the last axis's link is the other's own or one above it
    is_link: Array  # (chains, links)

    @property
    def levers(self) -> Array:
        """From the links' directions to their tips' places, (chains, links, links)."""
        return np.asarray(self.carries * self.lengths[:, None])

    @property
    def inertia(self) -> Array:
        return np.asarray(self.levers.swapaxes(1, 2) @ (self.lengths[..., None] * self.levers))

    @property
    def weights(self) -> Array:
        """What an acceleration of a whole chain does to each link, (chains, links)."""
        return np.asarray((self.lengths[..., None] * self.levers).sum(axis=1))

    def _slowest_mode(self, springs: Array) -> Array:
        """Its squared angular frequency, (chains, 1, 1)."""
        idle = np.eye(self.lengths.shape[1]) * ~self.is_link[:, None]
        flexibility = np.linalg.solve(springs + idle, self.inertia * (1 - idle))
        return np.asarray(1 / np.linalg.eigvals(flexibility).real.max(axis=1)[:, None, None])

    def steadying_tension(self, rate: float) -> Array:
        """The part of λ that a step takes implicitly. A third of the weight is most exact. Short links need more."""
        weights = (self.weights * self.is_link)[..., None] * np.eye(self.lengths.shape[1])
        quickest = np.linalg.eigvals(np.linalg.solve(self.inertia, weights)).real.max(axis=1)[:, None, None]
        return np.asarray(np.maximum(_TAUT - 3 * rate**2 / quickest, GRAVITY / 3) * weights)

    def springs(self, stiffness: Array, damping: float) -> tuple[Array, Array]:
        """K and C. A stiffness, (chains, 1, 1), of 1 swings a chain as gravity does, however many bones it has."""
        bends = np.linalg.inv(self.carries)
        borne = np.einsum("cki,ckl,cli->ci", self.carries, self.inertia, self.carries)
        bending = bends.swapaxes(1, 2) @ ((borne**_TAPER)[..., None] * bends)
        hanging = self._slowest_mode(GRAVITY * self.weights[..., None] * np.eye(self.lengths.shape[1]))
        bending *= hanging / self._slowest_mode(bending)
        frequency = np.sqrt(hanging * (1 + stiffness))
        return stiffness * bending, 2 * damping * frequency * (self.inertia + _RIPPLE_DAMPING * bending / hanging)


@dataclass(frozen=True, eq=False)
class Obstacles:
    """Rounded boxes and a floor, at each step."""

    centres: Array  # (steps, shapes, 3)
    axes: Array  # (steps, shapes, 3, 3), as columns
    half: Array  # (shapes, 3)
    room: Array  # (shapes, tips): how far each tip stays from each box
    floor: Array  # (steps, tips): the height that each stays above

    def way_out(self, step: int, aside: Array, tips: Array) -> Array | None:
        """For tips (tips, 3), or None if all are clear. On the floor they also go `aside`, so that a chain buckles."""
        local = (tips - self.centres[step, :, None]) @ self.axes[step]
        outside = local - np.minimum(np.maximum(local, -self.half[:, None]), self.half[:, None])
        distances = length(outside)
        depths, under = self.room - distances, self.floor[step] - tips[:, 2]
        way = None
        if depths.max(initial=0) > 0:
            shares = np.maximum(depths, 0) / (distances + TINY)
            way = ((shares[..., None] * outside) @ self.axes[step].swapaxes(1, 2)).sum(axis=0)
        if under.max() > 0:
            up = np.maximum(under, 0)[:, None] * aside
            way = up if way is None else way + up
        return way


def _within_cone(directions: Array, about: Array) -> Array:
    is_beyond = dot(directions, about)[..., None] < np.cos(_WIDEST_SWING)
    if not is_beyond.any():
        return directions
    on_rim = np.cos(_WIDEST_SWING) * about + np.sin(_WIDEST_SWING) * unit(reject(directions, about))
    return np.where(is_beyond, on_rim, directions)


def _pushed_out(
    new: Array,
    now: Array,
    bases: Array,
    levers: Array,
    from_tips: Array,
    way_out: Callable[[Array], Array | None],
    rate: float,
) -> tuple[Array, Array]:
    """The new directions clear of what their tips are in, and those that they are taken to have come from.

    A link that is pushed loses speed and gains none, or one that is caught between two shapes would never rest.
    """
    free = new
    for _ in range(_PUSHES):
        if (way := way_out((bases + levers @ new).reshape(-1, 3))) is None:
            break
        # A link can only turn, so a push along it is left to those above.
        way = at_most(way, _FASTEST_PUSH / rate).reshape(new.shape)
        across = reject(way, new)
        way = across * np.minimum(dot(way, way) / (dot(across, across) + TINY), 2)[..., None]
        new = unit(new + at_most(from_tips @ way, _FASTEST_SWING / rate))
        if np.abs(way).max() < _SLIGHT_PUSH / rate:
            break
    if new is free:
        return new, now
    grip = _FRICTION * np.minimum(length(new - free) * rate / _GRIPPING, 1)[..., None]
    return new, unit(now + grip * (new - now))


def swing(
    chains: Chains,
    springs: tuple[Array, Array],
    targets: Array,
    tips: Array,
    forces: Array,
    obstacles: Obstacles,
    rate: float,
    start: Array,
    start_velocity: Array | float = 0.0,
) -> Array:
    """The links' directions at each step, from those at the `start`.

    `targets` are the animated directions and `tips` the animated tips. They and `forces` are (steps, chains, links, 3).
    """
    (stiffness, damping), inertia = springs, chains.inertia * rate**2
    tension = chains.steadying_tension(rate)
    response = np.linalg.inv(inertia + damping * rate / 2 + (stiffness + tension) / 4)
    from_now = response @ (2 * inertia - (stiffness - tension) / 2)
    from_before = response @ (damping * rate / 2 - inertia - (stiffness + tension) / 4)
    longer = np.concatenate([2 * targets[:1] - targets[1:2], targets, 2 * targets[-1:] - targets[-2:-1]])
    forces = forces + stiffness @ (longer[:-2] + 2 * targets + longer[2:]) / 4
    driven = response @ (forces + damping @ (longer[2:] - longer[:-2]) * rate / 2)
    levers, from_tips = chains.levers, np.linalg.inv(chains.levers)
    bases: Array = tips - levers @ targets
    aside = np.array([0.0, 0.0, 1.0]) + 0.5 * _outward(tips, obstacles)

    found = np.empty_like(targets)
    found[0] = now = start
    before = unit(start - start_velocity / rate)
    pulls = -dot(forces[0] - stiffness @ start, start)[..., None]  # λ
    for step in range(1, len(targets)):
        free = from_now @ now + from_before @ before + driven[step - 1]
        guess = unit(free + response @ (pulls * now))
        pulls = np.linalg.solve(response * (now @ now.swapaxes(1, 2)), dot(now, guess - free)[..., None])
        new = unit(now + at_most(free + response @ (pulls * now) - now, _FASTEST_SWING / rate))
        new, before = _pushed_out(
            new, now, bases[step], levers, from_tips, partial(obstacles.way_out, step, aside[step]), rate
        )
        found[step] = now = _within_cone(new, targets[step])
    return found


def above_floor(chains: Chains, directions: Array, targets: Array, room: Array) -> Array:
    """The directions, (frames, chains, links, 3), with any link lifted that a hard fall has driven through the floor.

    `room` is how far each animated tip is above it, (frames, chains, links).
    """
    directions = np.array(directions)
    for link, lengths in enumerate(chains.lengths.T):
        own = directions[:, :, link]
        heights = room[..., link] + dot((directions - targets)[..., 2], chains.levers[:, link])
        rise = np.minimum(own[..., 2] + np.maximum(-heights, 0) / lengths, np.maximum(own[..., 2], 0.5))
        own[..., :2] = unit(own[..., :2]) * np.sqrt(np.maximum(1 - rise**2, 0))[..., None]
        own[..., 2] = rise
    return unit(directions)


def _outward(tips: Array, obstacles: Obstacles) -> Array:
    """The level way from the body's middle to each chain's, (steps, tips, 3)."""
    middle = obstacles.centres.mean(axis=1)[:, None] if obstacles.half.size else tips[:, :1, 0] - [0, 1, 0]
    return np.repeat(unit((tips[:, :, 0] - middle) * [1, 1, 0]), tips.shape[2], axis=1)
