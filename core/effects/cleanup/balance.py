"""The smallest smooth change of the body's path that physics allows."""

from dataclasses import dataclass

import numpy as np

from ...analysis.dynamics import LEAST_LOAD, Dynamics, acceleration
from ...analysis.flight import flights, main_joints
from ...anatomy import measurements
from ...anatomy.measurements import GRAVITY
from ...clip.motion import Motion
from ...contact.soles import HEEL, TOE, sole_points
from ...contact.touches import rests_on_world
from ...maths.filters import low_pass
from ...maths.vectors import Array, length, nearest_on_line, unit

_SMOOTH_OVER = 0.07  # seconds
_SHARP_CUTOFF = 4  # cycles in a beat
_LOWEST_STANDING_HIPS = 0.7  # leg lengths above the soles
_SUPPORT_MARGIN = 0.15  # leg lengths around the feet in which the centre of pressure may lie
_MARGIN_SLACK = 1.1  # times that margin, from which a frame is corrected
_RISE_ROUNDS = 8
_SWAY_ROUNDS = 5

# Costs, against that of moving the body in flight.
_STANCE_COST = 6.0  # standing legs have less room to give than a flight has
_FORCE_COST = 300.0
_AIR_PUSH_COST = 30.0
_BALANCE_COST = 20.0

# In body weights.
_FORCE_SLACK = 0.02  # above the greatest force
_PULL_SLACK = 0.1  # below none
_LEAST_BALANCED_LOAD = 0.4


def solve_stencils(keep: Array, rules: list[tuple[Array, Array, Array, Array]]) -> Array:
    """The x that minimises Σ keep·x² + Σ weight·(own·x + bend·Δ²x − goal)², for rules (weight, own, bend, goal).

    Every array is (frames,), and rules hold at the inner frames. The normal equations have five diagonals, and are
    solved by elimination.
    """
    count = len(keep)
    bands = np.zeros((3, count + 2))
    goals = np.zeros(count + 2)
    bands[0, :count] = keep
    for weight, own, bend, goal in rules:
        taps = [(np.sqrt(weight) * tap)[1:-1] for tap in (bend, own - 2 * bend, bend)]
        for i in range(3):
            goals[i : count - 2 + i] += taps[i] * (np.sqrt(weight) * goal)[1:-1]
            for j in range(i, 3):
                bands[j - i, i : count - 2 + i] += taps[i] * taps[j]
    main, near, far = bands.tolist()
    x = goals.tolist()
    for i in range(count):
        near_factor = near[i] / main[i]
        far_factor = far[i] / main[i]
        main[i + 1] -= near_factor * near[i]
        near[i + 1] -= near_factor * far[i]
        main[i + 2] -= far_factor * far[i]
        x[i + 1] -= near_factor * x[i]
        x[i + 2] -= far_factor * x[i]
    x[count:] = 0.0, 0.0
    for i in reversed(range(count)):
        x[i] = (x[i] - near[i] * x[i + 1] - far[i] * x[i + 2]) / main[i]
    return np.array(x[:count])


@dataclass(frozen=True, eq=False)
class _Path:
    """One coordinate's change, and the rules that every solution shares."""

    rate: float
    airborne: Array  # (frames,)

    def solve(self, weight: Array, own: Array, lever: Array, goal: Array) -> Array:
        """Where weight is set, own·x + lever·x″ is to be the goal. Every array is (frames,)."""
        ones = np.ones(len(weight))
        zeros = np.zeros(len(weight))
        smoothness = (ones, zeros, ones * (_SMOOTH_OVER * self.rate) ** 2, zeros)
        keep = np.where(self.airborne, 1, _STANCE_COST)
        return solve_stencils(keep, [smoothness, (weight, own, lever * self.rate**2, goal)])


def _rise(path: _Path, force: Array, falling: Array, most: float) -> Array:
    """The change of height. Forces are vertical, in body weights: in flight none, and else from none to the most.

    Every array is (frames,). `falling` is the force again, filtered less.
    """
    held = path.airborne.copy()
    goal = np.where(path.airborne, -falling, np.clip(force, 0, most) - force)
    change = np.zeros(len(force))
    for _ in range(_RISE_ROUNDS):
        now = force + acceleration(change, path.rate) / GRAVITY
        over = ~held & ((now > most + _FORCE_SLACK) | (now < -_PULL_SLACK))
        if change.any() and not over.any():
            break
        goal[over] = np.clip(now, 0, most)[over] - force[over]
        held |= over
        change = path.solve(_FORCE_COST * held, np.zeros(len(force)), np.full(len(force), 1 / GRAVITY), goal)
    return change


def _nearest_support(point: Array, soles: Array, standing: Array) -> Array:
    """The nearest point between heels and toes, near enough: the line across the feet, then along them.

    Points are (frames, 2), `soles` is (frames, 2, 2, 2) and `standing` is (frames, 2).
    """
    feet = np.where(standing[..., None, None], soles, soles[:, ::-1])
    across = [nearest_on_line(point, feet[:, 0, part], feet[:, 1, part]) for part in (HEEL, TOE)]
    along = [nearest_on_line(point, feet[:, side, HEEL], feet[:, side, TOE]) for side in (0, 1)]
    options = np.stack([*across, *along, nearest_on_line(point, *across), nearest_on_line(point, *along)], axis=1)
    nearest = length(options - point[:, None]).argmin(axis=1)
    return np.asarray(options[np.arange(len(point)), nearest])


def _sway(
    path: _Path, dynamics: Dynamics, load: Array, push: Array, soles: Array, standing: Array, margin: float
) -> Array:
    """The level change, (frames, 2): no push in flight, and the centre of pressure within a margin of standing feet.

    The vertical `load` is (frames,), the level `push` (frames, 2), `soles` (frames, 2, 2, 3), `standing` (frames, 2).
    """
    lever = -(dynamics.smooth_centre[:, 2] - dynamics.floor) / (GRAVITY * np.maximum(load, LEAST_LOAD))
    start = dynamics.pressure[:, :2]
    bearing = standing.any(axis=1) & (load > _LEAST_BALANCED_LOAD)
    on_ground = (~path.airborne).astype(float)
    levers = np.where(path.airborne, 1 / GRAVITY, lever)
    change = np.zeros(start.shape)
    goal = np.zeros(start.shape)
    held = np.zeros(len(load), bool)
    for _ in range(_SWAY_ROUNDS if np.isfinite(margin) else 1):
        now = start + change + lever[:, None] * acceleration(change, path.rate)
        inside = _nearest_support(now, soles[..., :2], standing)
        outside = bearing & (length(now - inside) > _MARGIN_SLACK * margin)
        on_margin = inside + unit(now - inside) * min(margin, 1e9)
        goal[outside] = (on_margin - start)[outside]
        held |= outside
        costs = np.where(path.airborne, _AIR_PUSH_COST, _BALANCE_COST * held)
        goals = np.where(path.airborne[:, None], -push, goal)
        change = np.column_stack([path.solve(costs, on_ground, levers, column) for column in goals.T])
    return change


def correction(motion: Motion, down: Array, most_force: float, balance: bool) -> Array:
    """How far to move the centre of mass, (frames, 3), given the contacts, (frames, 2, 2)."""
    dynamics = Dynamics.of(motion)
    leg = measurements.leg_length(motion)
    joints = main_joints(motion)
    airborne = np.zeros(len(motion), bool)
    for start, stop in flights(motion, down, joints):
        airborne[start + 1 : stop - 1] = True
    # The usual filter would smear the landing's force into the flight.
    centre = low_pass(dynamics.centre, _SHARP_CUTOFF / measurements.beat(motion), motion.rate)
    sharp = acceleration(centre, motion.rate) / GRAVITY
    path = _Path(motion.rate, airborne)
    rise = _rise(path, dynamics.force[:, 2], sharp[:, 2] + 1, most_force)
    load = dynamics.force[:, 2] + acceleration(rise, motion.rate) / GRAVITY
    soles = sole_points(motion)
    # A seat or a hand may bear weight too, and nothing is known of those.
    hips_high = joints[:, 0, 2] > soles[..., 2].min(axis=(1, 2)) + _LOWEST_STANDING_HIPS * leg
    standing = down.any(axis=2) & (hips_high & ~rests_on_world(motion))[:, None]
    margin = _SUPPORT_MARGIN * leg if balance else np.inf
    sway = _sway(path, dynamics, load, sharp[:, :2], soles, standing, margin)
    return np.column_stack([sway, rise])
