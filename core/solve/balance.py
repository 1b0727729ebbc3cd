"""The smallest smooth change of the body's path that physics allows."""

from dataclasses import dataclass

import numpy as np

from ..analysis import contacts
from ..analysis.contacts import GRAVITY
from ..analysis.dynamics import Dynamics, acceleration, nearest_on_line
from ..analysis.symptoms import flights, main_joints
from ..anatomy import measurements
from ..clip.motion import Motion
from ..maths.filters import low_pass
from ..maths.vectors import Array, length, unit

_SMOOTH_OVER = 0.07  # seconds
_STANCE_COST = 6.0  # standing legs have less room to give than a flight has


def solve_stencils(keep: Array, rules: list[tuple[Array, Array, Array, Array]]) -> Array:
    """The x that minimises Σ keep·x² + Σ weight·(own·x + bend·Δ²x − goal)², for rules (weight, own, bend, goal).

    Rules hold at the inner frames. The normal equations have five diagonals, and are solved by elimination.
    """
    count = len(keep)
    bands, goals = np.zeros((3, count + 2)), np.zeros(count + 2)
    bands[0, :count] = keep
    for weight, own, bend, goal in rules:
        taps = [(np.sqrt(weight) * tap)[1:-1] for tap in (bend, own - 2 * bend, bend)]
        for i in range(3):
            goals[i : count - 2 + i] += taps[i] * (np.sqrt(weight) * goal)[1:-1]
            for j in range(i, 3):
                bands[j - i, i : count - 2 + i] += taps[i] * taps[j]
    (main, near, far), x = bands.tolist(), goals.tolist()
    for i in range(count):
        a, b = near[i] / main[i], far[i] / main[i]
        main[i + 1] -= a * near[i]
        near[i + 1] -= a * far[i]
        main[i + 2] -= b * far[i]
        x[i + 1] -= a * x[i]
        x[i + 2] -= b * x[i]
    x[count:] = 0.0, 0.0
    for i in reversed(range(count)):
        x[i] = (x[i] - near[i] * x[i + 1] - far[i] * x[i + 2]) / main[i]
    return np.array(x[:count])


@dataclass(frozen=True, eq=False)
class _Path:
    """One coordinate's change, and the rules that every solution shares."""

    rate: float
    airborne: Array

    def solve(self, weight: Array, own: Array, lever: Array, goal: Array) -> Array:
        """Where weight is set, own·x + lever·x″ is to be the goal."""
        ones = np.ones(len(weight))
        smoothness = (ones, 0 * ones, ones * (_SMOOTH_OVER * self.rate) ** 2, 0 * ones)
        keep = np.where(self.airborne, 1, _STANCE_COST)
        return solve_stencils(keep, [smoothness, (weight, own * ones, lever * self.rate**2, goal)])


def _rise(path: _Path, force: Array, falling: Array, most: float) -> Array:
    """Forces are vertical, in body weights: in flight none, and on the ground from none to the most."""
    held, goal = path.airborne.copy(), np.where(path.airborne, -falling, np.clip(force, 0, most) - force)
    change, ones = np.zeros(len(force)), np.ones(len(force))
    for _ in range(8):
        now = force + acceleration(change, path.rate) / GRAVITY
        over = ~held & ((now > most + 0.02) | (now < -0.1))
        if change.any() and not over.any():
            break
        goal[over], held = np.clip(now, 0, most)[over] - force[over], held | over
        change = path.solve(300.0 * held, 0 * ones, ones / GRAVITY, goal)
    return change


def _nearest_support(point: Array, soles: Array, standing: Array) -> Array:
    """The nearest point between heels and toes, near enough: the line across the feet, then along them."""
    feet = np.where(standing[..., None, None], soles, soles[:, ::-1])
    across = [nearest_on_line(point, feet[:, 0, part], feet[:, 1, part]) for part in (0, 1)]
    along = [nearest_on_line(point, feet[:, side, 0], feet[:, side, 1]) for side in (0, 1)]
    options = np.stack([*across, *along, nearest_on_line(point, *across), nearest_on_line(point, *along)], axis=1)
    return np.asarray(options[np.arange(len(point)), length(options - point[:, None]).argmin(axis=1)])


def _sway(
    path: _Path, found: Dynamics, weight: Array, drift: Array, soles: Array, standing: Array, margin: float
) -> Array:
    """The level change: no push in flight, and the centre of pressure within a margin of the standing feet."""
    lever = -(found.calm_centre[:, 2] - found.floor) / (GRAVITY * np.maximum(weight, 0.3))
    start, change = found.pressure[:, :2], np.zeros((len(weight), 2))
    bearing, held, goal = standing.any(axis=1) & (weight > 0.4), np.zeros(len(weight), bool), np.zeros(start.shape)
    for _ in range(5 if np.isfinite(margin) else 1):
        now = start + change + lever[:, None] * acceleration(change, path.rate)
        inside = _nearest_support(now, soles[..., :2], standing)
        outside = bearing & (length(now - inside) > 1.1 * margin)
        goal[outside], held = (inside + unit(now - inside) * min(margin, 1e9) - start)[outside], held | outside
        rules = (
            np.where(path.airborne, 30.0, 20.0 * held),
            1.0 * ~path.airborne,
            np.where(path.airborne, 1 / GRAVITY, lever),
        )
        change = np.column_stack(
            [path.solve(*rules, np.where(path.airborne, -drift[:, i], goal[:, i])) for i in (0, 1)]
        )
    return change


def correction(motion: Motion, down: Array, most_force: float, balance: bool) -> Array:
    """How far to move the centre of mass, (frames, 3)."""
    found, leg, airborne = Dynamics.of(motion), measurements.leg_length(motion), np.zeros(len(motion), bool)
    joints = main_joints(motion)
    for start, stop in flights(motion, down, joints):
        airborne[start + 1 : stop - 1] = True
    # The usual filter would smear the landing's force into the flight.
    sharp = acceleration(low_pass(found.centre, 4 * np.sqrt(GRAVITY / leg), motion.rate), motion.rate) / GRAVITY
    path = _Path(motion.rate, airborne)
    rise = _rise(path, found.force[:, 2], sharp[:, 2] + 1, most_force)
    weight = found.force[:, 2] + acceleration(rise, motion.rate) / GRAVITY
    soles = np.stack([foot.points for foot in contacts.soles(motion)], axis=1)
    # A seat or a hand may bear weight too, and nothing is known of those.
    hips_high = joints[:, 0, 2] > soles[..., 2].min(axis=(1, 2)) + 0.7 * leg
    standing = down.any(axis=2) & hips_high[:, None]
    sway = _sway(path, found, weight, sharp[:, :2], soles, standing, 0.15 * leg if balance else np.inf)
    return np.column_stack([sway, rise])
