"""A clip as signals that do not depend on where it is or which way it faces.

The hips' entry holds their rotation from the heading and their height. Travel is an odometer: distance
covered to the left and ahead along the heading, and the heading itself. These can be mixed, where
positions could not.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ..clip import cycles
from ..clip.kinematics import paths, place, placement, positions
from ..clip.motion import Motion
from ..clip.posing import root_motion_joint, with_world
from ..clip.skeleton import joints_of, uppers
from ..contact.soles import treadmill_velocity
from ..maths import quat
from ..maths.filters import cubic_at, smooth
from ..maths.vectors import Array, Z, accumulated, length, reject

_SHOWN_RATE = 30.0  # frames a second
_HEADING_SETTLES_IN = 0.5  # seconds: longer than the hips' swing in a step
_OFF_PACE = 0.15  # statures
_CARRIES_TRAVEL = 0.3  # share of the hips' range that a joint above them must cover


@dataclass(frozen=True, eq=False)
class Signals:
    rotations: Array  # (frames, joints, 4)
    translations: Array  # (frames, joints, 3)
    travel: Array  # (frames, 3): x, y and heading

    def __len__(self) -> int:
        return len(self.rotations)

    def at(self, frames: Array) -> "Signals":
        """Sampled at these fractional frames."""
        rotations = quat.normalized(cubic_at(self.rotations, frames))
        travel = cubic_at(self.travel[:, None], frames)[:, 0]
        return Signals(rotations, cubic_at(self.translations, frames), travel)

    def with_signs_of(self, other: "Signals") -> "Signals":
        """The same rotations, each with the sign that is nearer the other's."""
        return replace(self, rotations=quat.nearest_sign(self.rotations, other.rotations))

    def toward(self, other: "Signals", weights: Array, travel: Array) -> "Signals":
        """Part of the way to the other, by weights (frames, joints), and by `travel`, (frames,), for the travel."""
        rotations = other.rotations if (weights == 1).all() else quat.slerp(self.rotations, other.rotations, weights)
        translations = self.translations + weights[..., None] * (other.translations - self.translations)
        gained = np.diff(other.travel - self.travel, axis=0) * travel[1:, None]
        return Signals(rotations, translations, self.travel + accumulated(gained))


def has_body(motion: Motion) -> bool:
    """Whether it has hips whose channels say where they are."""
    roles = motion.skeleton.roles
    return roles is not None and motion.skeleton.driven.isdisjoint(joints_of(roles.legs))


def heading(motion: Motion) -> Array:
    """Radians about Z from facing -Y, (frames,), without the swing of single steps."""
    roles = motion.skeleton.humanoid("A heading")
    seam = cycles.seam(motion)
    margin = 0 if seam == "none" else round(4 * _HEADING_SETTLES_IN * motion.rate) + 2
    clip = cycles.continued(motion, seam, margin, margin) if margin else motion
    left, right = paths(clip, uppers(roles.legs))
    across = left - right
    angles = np.unwrap(np.arctan2(across[:, 1], across[:, 0]))
    trend = np.polyval(np.polyfit(clip.times, angles, 1), clip.times) if len(clip) > 2 else angles
    settled = trend + smooth(angles - trend, _HEADING_SETTLES_IN, clip.rate, mirrored=True)
    return np.asarray(settled[margin : margin + len(motion)])


def jolt(motion: Motion, joints: Iterable[int] | None = None) -> float:
    """The greatest acceleration of a joint as it shows at about 30 fps, in m/s²."""
    step = max(round(motion.rate / _SHOWN_RATE), 1)
    points = positions(motion, joints)
    bends = points[2 * step :] - 2 * points[step:-step] + points[: -2 * step]
    return float(length(bends).max(initial=0)) * (motion.rate / step) ** 2


def _turned_steps(steps: Array, headings: Array, sign: int) -> Array:
    """Steps (frames - 1, 3) turned by the headings (frames,) on either side: into the world, or out for sign -1."""
    return quat.rotate(quat.about(Z, sign * (headings[1:] + headings[:-1]) / 2), steps)


def split(motion: Motion) -> Signals:
    if not has_body(motion):
        return Signals(motion.rotations, motion.translations, np.zeros((len(motion), 3)))
    hips = motion.skeleton.humanoid("Signals").hips
    body = placement(motion, hips)
    headings = heading(motion)
    facing = quat.about(Z, headings)
    rotations = np.array(motion.rotations)
    translations = np.array(motion.translations)
    above = motion.skeleton.lineage(hips)
    rotations[:, above] = quat.IDENTITY
    translations[:, above] = 0
    rotations[:, hips] = quat.continuous(quat.relative(facing, body.rotation))
    translations[:, hips, 2] = body.position[:, 2] - motion.setup.floor
    for joint in _loose(motion):
        foot = placement(motion, joint)
        rotations[:, joint] = quat.continuous(quat.relative(facing, foot.rotation))
        translations[:, joint] = quat.unrotate(facing, foot.position - body.position)
    steps = np.diff(reject(body.position, Z), axis=0) - treadmill_velocity(motion) / motion.rate
    travel = accumulated(_turned_steps(steps, headings, -1))
    travel[:, 2] = headings - headings[0]
    return Signals(rotations, translations, travel)


def _loose(motion: Motion) -> list[int]:
    """Feet that hang from the root. They are kept relative to the hips."""
    roles = motion.skeleton.humanoid("Signals")
    return [leg.end for leg in roles.legs if roles.hips not in motion.skeleton.lineage(leg.end)]


def join(signals: Signals, original: Motion, template: Motion) -> Motion:
    """The clip that the signals describe, starting where the original starts and in place if it was.

    The template has the result's frames, and supplies the scales and whatever lies above the hips.
    """
    if not has_body(original):
        return replace(template, rotations=quat.continuous(signals.rotations), translations=signals.translations)
    hips = original.skeleton.humanoid("Signals").hips
    headings = heading(original)[0] + signals.travel[:, 2]
    old_path = placement(original, hips).position
    steps = _turned_steps(np.diff(reject(signals.travel, Z), axis=0), headings, 1)
    path = np.cumsum(np.vstack([reject(old_path[0], Z), steps]), axis=0)
    if treadmill_velocity(original).any():
        path += np.linspace(0, 1, len(path))[:, None] * reject(old_path[-1] - path[-1], Z)
    path[:, 2] = original.setup.floor + signals.translations[:, hips, 2]

    facing = quat.about(Z, headings)
    rotations = np.array(signals.rotations)
    translations = np.array(signals.translations)
    for joint in free_joints(original):
        rotations[:, joint] = quat.multiply(facing, rotations[:, joint])
        translations[:, joint] = path if joint == hips else path + quat.rotate(facing, translations[:, joint])
    return from_free(rotations, translations, template)


def free_joints(motion: Motion) -> list[int]:
    """The joints that place the body in the world: the hips, or a creature's trunk, and any loose feet."""
    skeleton = motion.skeleton
    if skeleton.roles:
        return [skeleton.roles.hips, *_loose(motion)]
    first_bone = 0 if skeleton.names[0] else 1
    return skeleton.forks()[:1] or [first_bone]


def body_path(motion: Motion) -> Array:
    """Where the hips, or a creature's trunk, are in the world, (frames, 3)."""
    return placement(motion, free_joints(motion)[0]).position


def travels_evenly(motion: Motion) -> bool:
    """As a walk cycle does, or an idle. A clip that stands, walks and stands again also ends in its first pose."""
    path = reject(body_path(motion), Z)
    off_pace = length(path - np.linspace(path[0], path[-1], len(path))).max()
    return bool(off_pace < _OFF_PACE * motion.skeleton.stature)


def to_free(motion: Motion) -> tuple[Array, Array]:
    """Rotations (frames, joints, 4) and translations (frames, joints, 3), those of the free joints in the world."""
    rotations = np.array(motion.rotations)
    translations = np.array(motion.translations)
    for joint in free_joints(motion):
        world = placement(motion, joint)
        rotations[:, joint] = world.rotation
        translations[:, joint] = world.position
    return rotations, translations


def _along(motion: Motion, template: Motion, path: Array) -> Motion:
    """With its hips on the path, (frames, 3). A root bone or object that carried the template's travel carries it."""
    hips = free_joints(template)[0]
    above = template.skeleton.lineage(hips)
    was = place(template, [hips])
    *ranges, hips_range = (length(np.ptp(was[joint].position[:, :2], axis=0)) for joint in above)
    for joint, covered in zip(above[:-1], ranges, strict=True):
        if covered > _CARRIES_TRAVEL * hips_range > 0:
            motion = with_world(motion, joint, position=was[joint].position + reject(path - was[hips].position, Z))
            break
    now = place(motion, [hips])
    mover = [joint for joint in above if joint not in template.skeleton.connected][-1]
    return with_world(motion, mover, position=now[mover].position + path - now[hips].position)


def from_free(rotations: Array, translations: Array, template: Motion) -> Motion:
    """The reverse. The template has the result's frames, and supplies the scales and whatever lies above the hips."""
    hips, *loose = free_joints(template)
    above = template.skeleton.lineage(hips)
    local_rotations = np.array(rotations)
    local_translations = np.array(translations)
    local_rotations[:, above] = template.rotations[:, above]
    local_translations[:, above] = template.translations[:, above]
    result = replace(template, rotations=quat.continuous(local_rotations), translations=local_translations)
    result = _along(with_world(result, hips, rotations[:, hips]), template, translations[:, hips])
    for joint in loose:
        result = with_world(result, joint, rotations[:, joint], translations[:, joint])
    return result


def under_parents(motion: Motion, parents: Motion) -> Motion:
    """The same body in the world, with whatever lies above its hips moving as in another clip of the same frames."""
    above = motion.skeleton.lineage(root_motion_joint(motion))[:-1]
    rotations, translations = np.array(motion.rotations), np.array(motion.translations)
    rotations[:, above], translations[:, above] = parents.rotations[:, above], parents.translations[:, above]
    result = replace(motion, rotations=rotations, translations=translations)
    for joint in (root_motion_joint(motion), *free_joints(motion)[1:]):
        result = with_world(result, joint, placement(motion, joint).rotation, placement(motion, joint).position)
    return result


def carried(motion: Motion, shift: Array) -> Motion:
    """The clip with more travel, (frames, 3), given to whatever carries it."""
    if not shift.any():
        return motion
    result = _along(motion, motion, body_path(motion) + shift)
    for joint in free_joints(motion)[1:]:
        result = with_world(result, joint, position=placement(motion, joint).position + shift)
    return result
