"""A clip as signals that do not depend on where it is or which way it faces.

The hips' entry holds their rotation from the heading and their height. Travel is an odometer: distance
covered to the left and ahead along the heading, and the heading itself. These can be mixed, where
positions could not.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..clip import cycles, timing
from ..clip.kinematics import place, positions
from ..clip.motion import Motion
from ..clip.posing import with_world
from ..maths import rotations
from ..maths.filters import smooth
from ..maths.vectors import Array, Z, length, reject
from . import contacts

_HEADING_SETTLES_IN = 0.5  # seconds: longer than the hips' swing in a step


@dataclass(frozen=True, eq=False)
class Signals:
    turns: Array  # (frames, joints, 4)
    offsets: Array  # (frames, joints, 3)
    travel: Array  # (frames, 3): x, y and heading

    def __len__(self) -> int:
        return len(self.turns)

    def at(self, frames: Array) -> "Signals":
        turns, offsets, travel = (timing.curve_at(a, frames) for a in (self.turns, self.offsets, self.travel[:, None]))
        return Signals(rotations.normalized(turns), offsets, travel[:, 0])

    def facing_like(self, other: "Signals") -> "Signals":
        """The same rotations, each with the sign that is nearer the other's."""
        return replace(self, turns=rotations.nearest_sign(self.turns, other.turns))

    def toward(self, other: "Signals", weights: Array, travel: Array) -> "Signals":
        """Part of the way to the other, by weights for each frame and joint, and for each frame's travel."""
        turns = other.turns if (weights == 1).all() else rotations.slerp(self.turns, other.turns, weights)
        gained = np.diff(other.travel - self.travel, axis=0) * travel[1:, None]
        travelled = self.travel + np.cumsum(np.vstack([np.zeros(3), gained]), axis=0)
        return Signals(turns, self.offsets + weights[..., None] * (other.offsets - self.offsets), travelled)


def has_body(motion: Motion) -> bool:
    """Whether it has hips whose channels say where they are."""
    roles = motion.skeleton.roles
    return roles is not None and motion.skeleton.driven.isdisjoint(j for leg in roles.legs for j in leg.joints)


def heading(motion: Motion) -> Array:
    """Radians about Z from facing -Y, without the swing of single steps."""
    roles, seam = motion.skeleton.humanoid("A heading"), cycles.seam(motion)
    margin = 0 if seam == "none" else round(4 * _HEADING_SETTLES_IN * motion.rate) + 2
    clip = cycles.continued(motion, seam, margin, margin) if margin else motion
    left, right = np.moveaxis(positions(clip, [leg.upper for leg in roles.legs]), 1, 0)
    angles = np.unwrap(np.arctan2((left - right)[:, 1], (left - right)[:, 0]))
    trend = np.polyval(np.polyfit(clip.times, angles, 1), clip.times) if len(clip) > 2 else angles
    return np.asarray(trend + smooth(angles - trend, _HEADING_SETTLES_IN, clip.rate, mirrored=True))[
        margin : margin + len(motion)
    ]


def belt(motion: Motion) -> Array:
    points = np.stack([foot.points for foot in contacts.soles(motion)], axis=1)
    return contacts.belt_velocity(motion, points)


def _turned_steps(steps: Array, headings: Array, sign: int) -> Array:
    return rotations.rotate(rotations.about(Z, sign * (headings[1:] + headings[:-1]) / 2), steps)


def split(motion: Motion) -> Signals:
    if not has_body(motion):
        return Signals(motion.rotations, motion.translations, np.zeros((len(motion), 3)))
    hips = motion.skeleton.humanoid("Signals").hips
    placed, facing = place(motion, [hips])[hips], heading(motion)
    turns, offsets, above = np.array(motion.rotations), np.array(motion.translations), motion.skeleton.lineage(hips)
    turns[:, above], offsets[:, above] = rotations.IDENTITY, 0
    turns[:, hips] = rotations.continuous(rotations.relative(rotations.about(Z, facing), placed.rotation))
    offsets[:, hips, 2] = placed.position[:, 2] - motion.setup.floor
    for joint in _loose(motion):
        own = place(motion, [joint])[joint]
        turns[:, joint] = rotations.continuous(rotations.relative(rotations.about(Z, facing), own.rotation))
        offsets[:, joint] = rotations.unrotate(rotations.about(Z, facing), own.position - placed.position)
    steps = np.diff(reject(placed.position, Z), axis=0) - belt(motion) / motion.rate
    travel = np.cumsum(np.vstack([np.zeros(3), _turned_steps(steps, facing, -1)]), axis=0)
    travel[:, 2] = facing - facing[0]
    return Signals(turns, offsets, travel)


def _loose(motion: Motion) -> list[int]:
    """Feet that hang from the root. They are kept relative to the hips."""
    roles = motion.skeleton.humanoid("Signals")
    return [leg.end for leg in roles.legs if roles.hips not in motion.skeleton.lineage(leg.end)]


def join(signals: Signals, original: Motion, template: Motion) -> Motion:
    """The clip that the signals describe, starting where the original starts and in place if it was.

    The template has the result's frames, and supplies the scales and whatever lies above the hips.
    """
    if not has_body(original):
        return replace(template, rotations=rotations.continuous(signals.turns), translations=signals.offsets)
    skeleton = original.skeleton
    hips = skeleton.humanoid("Signals").hips
    facing, old_path = heading(original)[0] + signals.travel[:, 2], positions(original, [hips])[:, 0]
    steps = _turned_steps(np.diff(reject(signals.travel, Z), axis=0), facing, 1)
    path = np.cumsum(np.vstack([reject(old_path[0], Z), steps]), axis=0)
    if belt(original).any():
        path += np.linspace(0, 1, len(path))[:, None] * reject(old_path[-1] - path[-1], Z)
    path[:, 2] = original.setup.floor + signals.offsets[:, hips, 2]

    turn = rotations.about(Z, facing)
    turns, offsets = np.array(signals.turns), np.array(signals.offsets)
    for joint in free_joints(original):
        turns[:, joint] = rotations.multiply(turn, turns[:, joint])
        offsets[:, joint] = path + (joint != hips) * rotations.rotate(turn, offsets[:, joint])
    return from_free(turns, offsets, template)


def free_joints(motion: Motion) -> list[int]:
    """The joints that place the body in the world: the hips, or a creature's trunk, and any loose feet."""
    skeleton = motion.skeleton
    if skeleton.roles:
        return [skeleton.roles.hips, *_loose(motion)]
    forks = [j for j, name in enumerate(skeleton.names) if name and len(skeleton.children(j)) > 1]
    return forks[:1] or [int(not skeleton.names[0])]


def to_free(motion: Motion) -> tuple[Array, Array]:
    """Rotations and translations, with those of the free joints given in the world."""
    turns, offsets, free = np.array(motion.rotations), np.array(motion.translations), free_joints(motion)
    world = place(motion, free)
    for joint in free:
        turns[:, joint], offsets[:, joint] = world[joint].rotation, world[joint].position
    return turns, offsets


def from_free(turns: Array, offsets: Array, template: Motion) -> Motion:
    """The reverse. The template has the result's frames, and supplies the scales and whatever lies above the hips."""
    hips, *loose = free_joints(template)
    path, above = offsets[:, hips], template.skeleton.lineage(hips)
    local_turns, local_offsets = np.array(turns), np.array(offsets)
    local_turns[:, above], local_offsets[:, above] = template.rotations[:, above], template.translations[:, above]
    result = replace(template, rotations=rotations.continuous(local_turns), translations=local_offsets)
    was = place(template, [hips])
    spans = [length(np.ptp(was[joint].position[:, :2], axis=0)) for joint in above]
    # A root bone or object that carried the travel goes on carrying it.
    for joint in [j for j, span in zip(above[:-1], spans, strict=False) if span > 0.3 * spans[-1] > 0][:1]:
        result = with_world(result, joint, position=was[joint].position + reject(path - was[hips].position, Z))
    result = with_world(result, hips, turns[:, hips])
    now, mover = place(result, [hips]), [j for j in above if j not in template.skeleton.connected][-1]
    result = with_world(result, mover, position=now[mover].position + path - now[hips].position)
    for joint in loose:
        result = with_world(result, joint, turns[:, joint], offsets[:, joint])
    return result


def carried(motion: Motion, shift: Array) -> Motion:
    """The clip with more travel, (frames, 3), given to whatever carries it."""
    turns, offsets = to_free(motion)
    offsets[:, free_joints(motion)] += shift[:, None]
    return from_free(turns, offsets, motion)
