"""Meeting demands on a body by the least and smoothest change of some joints (after Gleicher 1998).

Each round makes the demands linear about the present pose, and solves for all frames at once. Only the stretches of
the clip that are at fault take part, at the rate of `solids.thinning`.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from ..clip.kinematics import inherit_placements, place
from ..clip.motion import Motion
from ..maths import quat
from ..maths.banded import solve_smooth
from ..maths.filters import cubic_at, widened
from ..maths.vectors import Array, cross, dot, smoothstep

_PATIENCE = 3  # rounds
_ROUNDS = 8
_DAMPING = 2.0  # keeps a step under 1 / (2 √this) radians, however far off a demand is (Sugihara 2011)
_LEAST_FREEDOM = 1e-4

# In beats.
_SMOOTH_OVER = 0.3
_MARGIN = 1.5  # on either side of a fault, in which the change may build up
_EDGE = 0.8  # of that margin, in which it is made to end


@dataclass(frozen=True, eq=False)
class Dof:
    """A way in which one joint may give."""

    joint: int
    stiffness: Array  # (axes,): the cost of a squared radian, or of a squared leg length of shift
    hinge: Array | None = None  # (3,) in the joint's frame, if it turns about that alone
    shifts: bool = False  # it moves along the world's axes instead of turning


@dataclass(frozen=True, eq=False)
class Residuals:
    """Rows that each say: this point is to move so far in this direction. Arrays are (rows,) or (rows, 3)."""

    frames: Array
    joints: Array  # which carry the points
    against: Array  # the joint that the move is measured against, or -1 for the world
    points: Array
    directions: Array
    amounts: Array  # metres
    weights: Array  # the cost of a squared leg length that is missing
    faults: Array  # the miss in tolerances: a row over 1 needs mending

    @staticmethod
    def of(frames: Array, *columns: Array | float) -> "Residuals":
        """A number stands for every row."""
        return Residuals(
            frames,
            *(np.full(len(frames), column) if np.ndim(column) == 0 else np.asarray(column) for column in columns),
        )

    @staticmethod
    def joined(parts: Sequence["Residuals"]) -> "Residuals":
        return Residuals(*(np.concatenate([getattr(part, item.name) for part in parts]) for item in fields(Residuals)))

    def where(self, rows: Array) -> "Residuals":
        return Residuals(*(getattr(self, item.name)[rows] for item in fields(Residuals)))


# Given some of the samples as a clip, and which samples those are, (frames,).
Term = Callable[[Motion, Array], Iterable[Residuals]]


@dataclass(frozen=True, eq=False)
class Grid:
    """The frames at which the body is looked at."""

    frames: Array  # (samples,): evenly spaced, but for the last, which is the clip's last
    beat: float  # in samples
    leg: float
    freedom: Array  # (samples,): from 0, where nothing may change, to 1


def _axes(clip: Motion, dof: Dof) -> Array:
    """In the world, (frames, axes, 3)."""
    if dof.shifts:
        return np.broadcast_to(np.eye(3), (len(clip), 3, 3))
    own = np.eye(3) if dof.hinge is None else dof.hinge[None]
    return quat.rotate(place(clip, [dof.joint])[dof.joint].rotation[:, None], own)


def _jacobian(clip: Motion, dofs: Sequence[Dof], residuals: Residuals, leg: float) -> Array:
    """Leg lengths that each row gains for a unit of each axis, (rows, axes)."""
    world = place(clip, [dof.joint for dof in dofs])
    columns = []
    for dof in dofs:
        carried = np.zeros(len(clip.skeleton) + 1)  # the last is the world
        carried[clip.skeleton.subtree(dof.joint)] = 1
        sign = carried[residuals.joints] - carried[residuals.against]
        pull = residuals.directions
        if not dof.shifts:
            pull = cross(residuals.points - world[dof.joint].position[residuals.frames], pull) / leg
        columns.append(sign[:, None] * dot(_axes(clip, dof)[residuals.frames], pull[:, None]))
    return np.hstack(columns)


def _by_frame(values: Array, frames: Array, count: int) -> Array:
    """Rows (rows, n) as (frames, the most rows of one, n), filled up with zeros."""
    order = np.argsort(frames, kind="stable")
    ranks = np.arange(len(frames)) - np.searchsorted(frames[order], frames[order])
    packed = np.zeros((count, ranks.max() + 1, values.shape[1]))
    packed[frames[order], ranks] = values[order]
    return packed


def _step(clip: Motion, dofs: Sequence[Dof], residuals: Residuals, free: Array, grid: Grid) -> Array:
    """How far each axis gives, (frames, axes). `free` is (frames,)."""
    give = 1 / np.sqrt(np.concatenate([dof.stiffness for dof in dofs]))
    amounts = residuals.amounts / grid.leg
    weights = residuals.weights / (1 + _DAMPING * residuals.weights * amounts**2)
    rows = np.column_stack([_jacobian(clip, dofs, residuals, grid.leg) * give, amounts]) * np.sqrt(weights)[:, None]
    packed = _by_frame(rows, residuals.frames, len(clip))
    products = packed.swapaxes(1, 2) @ packed
    squares = products[:, :-1, :-1] + np.eye(len(give)) / np.maximum(free, _LEAST_FREEDOM)[:, None, None] ** 2
    return np.asarray(solve_smooth(squares, products[:, :-1, -1], _SMOOTH_OVER * grid.beat) * give)


def _stepped(clip: Motion, dofs: Sequence[Dof], step: Array, leg: float) -> tuple[Array, Array]:
    """The clip's rotations and translations after the step, (frames, axes)."""
    rotations = np.array(clip.rotations)
    translations = np.array(clip.translations)
    borders = np.cumsum([len(dof.stiffness) for dof in dofs])[:-1]
    for dof, own in zip(dofs, np.split(step, borders, axis=1), strict=True):
        joint = dof.joint
        if dof.shifts:
            world = place(clip, [joint])
            translations[:, joint] = world[clip.skeleton.parents[joint]].local(world[joint].position + leg * own)
        else:
            vectors = own if dof.hinge is None else own * dof.hinge
            rotations[:, joint] = quat.multiply(rotations[:, joint], quat.from_vector(vectors))
    return rotations, translations


def _inside(chosen: Array, edge: float) -> Array:
    """From 0 at the border of the chosen samples to 1 this many inside it. The clip's ends are no border."""
    outside = np.concatenate([[-np.inf], np.flatnonzero(~chosen), [np.inf]])
    samples = np.flatnonzero(chosen)
    following = np.searchsorted(outside, samples)
    return smoothstep((np.minimum(samples - outside[following - 1], outside[following] - samples) - 1) / edge)


def _on_all_frames(motion: Motion, before: Motion, after: Motion, dofs: Sequence[Dof], grid: Grid) -> Motion:
    """The clip with the change that its samples have had."""
    at = np.interp(np.arange(len(motion)), grid.frames, np.arange(len(grid.frames)))
    is_free = np.interp(at, np.arange(len(grid.frames)), grid.freedom == 0) == 0
    turning = [dof.joint for dof in dofs if not dof.shifts]
    shifting = [dof.joint for dof in dofs if dof.shifts]
    change = quat.to_vector(quat.relative(before.rotations[:, turning], after.rotations[:, turning]))
    shift = after.translations[:, shifting] - before.translations[:, shifting]
    both = cubic_at(np.concatenate([change, shift], axis=1), at) * is_free[:, None, None]
    rotations = np.array(motion.rotations)
    rotations[:, turning] = quat.multiply(rotations[:, turning], quat.from_vector(both[:, : len(turning)]))
    translations = motion.translations
    if shifting:
        translations = np.array(translations)
        translations[:, shifting] += both[:, len(turning) :]
    changed = replace(motion, rotations=rotations, translations=translations)
    return inherit_placements(motion, changed, *turning, *shifting)


def solve_spacetime(
    motion: Motion, dofs: Sequence[Dof], terms: Sequence[Term], grid: Grid, least_gain: float | None = None
) -> Motion:
    """The clip that meets the terms as well as the degrees of freedom allow. The same clip if it does already.

    With `least_gain` it stops once a few rounds change the cost by less than that share, as where terms are at odds.
    """
    if not dofs:
        return motion
    start = clip = motion if len(grid.frames) == len(motion) else motion.take(grid.frames)
    rotations = translations = np.empty(0)
    samples = np.arange(len(start))
    costs = [0.0] * _PATIENCE
    for _ in range(_ROUNDS * (2 if least_gain else 1)):
        parts = [part for term in terms for part in term(clip, samples)]
        if not parts:
            break
        residuals = Residuals.joined(parts)
        at_fault = np.zeros(len(start), bool)
        at_fault[samples[residuals.frames[residuals.faults > 1]]] = True
        at_fault &= grid.freedom > 0
        counted = (residuals.faults > 1) & at_fault[samples[residuals.frames]]
        costs.append(float((residuals.weights * residuals.amounts**2)[counted].sum()))
        if not at_fault.any() or (least_gain and np.ptp(costs[-1 - _PATIENCE :]) < least_gain * costs[-1]):
            break
        if clip is start:
            rotations, translations = np.array(start.rotations), np.array(start.translations)
        chosen = widened(at_fault, round(_MARGIN * grid.beat)) & np.isin(np.arange(len(start)), samples)
        kept = chosen[samples]
        residuals = residuals.where(kept[residuals.frames])
        residuals = replace(residuals, frames=(np.cumsum(kept) - 1)[residuals.frames])
        samples = samples[kept]
        clip = clip if kept.all() else clip.take(np.flatnonzero(kept))
        free = _inside(chosen, _EDGE * grid.beat) * grid.freedom[samples]
        new_rotations, new_translations = _stepped(clip, dofs, _step(clip, dofs, residuals, free, grid), grid.leg)
        stepped = replace(clip, rotations=new_rotations, translations=new_translations)
        clip = inherit_placements(clip, stepped, *(dof.joint for dof in dofs))
        rotations[samples] = new_rotations
        translations[samples] = new_translations
    if clip is start:
        return motion
    return _on_all_frames(motion, start, replace(start, rotations=rotations, translations=translations), dofs, grid)
