"""What an effect hands back."""

from dataclasses import dataclass

import numpy as np

from ..maths import quat
from ..maths.vectors import Array
from ..notes import Note
from .motion import Motion
from .pins import Pin
from .timeline import Join, Timing, joins_in
from .timing import TimeMap, chained

UNCHANGED = 1e-6  # metres, radians or scale: below what a key's float32 holds


@dataclass(frozen=True, eq=False)
class Edit:
    motion: Motion
    time_map: TimeMap | None = None  # None leaves time alone
    scale: float = 1.0  # uniform, about the floor
    notes: tuple[Note, ...] = ()
    limits: str = "all"  # which of knees and elbows may not bend backwards
    same_poses: bool = False  # the time map and scale say it all, so keys can move instead of being baked
    pins: tuple[Pin, ...] = ()  # on the result: from an effect those that it adds, and from the runner all
    kept_world: bool = False  # the set stayed its size, whatever the scale
    ends_pins: bool = False  # the body is elsewhere on purpose, so that none of the clip's can hold
    solved_contacts: Array | None = None  # (samples, 2, 2): what the feet were solved to, evenly over the performance
    joins: tuple[Join, ...] = ()  # where other clips take over
    changed: Array | None = None  # as `changed_channels`, from an effect that may have resampled all the others

    @property
    def grows(self) -> bool:
        """Whether the result goes on after the last moment that comes from the input."""
        return self.time_map is not None and self.motion.duration > self.time_map.result[-1] + 1e-6

    def then(self, later: "Edit") -> "Edit":
        """One edit that does this one, and then one that was made of its result."""
        return Edit(
            later.motion,
            chained(self.time_map, later.time_map),
            self.scale * later.scale,
            (*self.notes, *later.notes),
            limits=later.limits,
            same_poses=self.same_poses and later.same_poses,
            pins=later.pins,
            kept_world=self.kept_world or later.kept_world,
            joins=tuple(joins_in([Timing(None, self.joins), Timing(later.time_map, later.joins)])),
        )


def changed_channels(before: Motion, edit: Edit) -> Array:
    """Which of each joint's location, rotation and scale the edit's time map and scale do not explain, (joints, 3)."""
    if edit.changed is not None:
        return edit.changed
    if edit.same_poses or edit.motion is before:
        return np.zeros((len(before.skeleton), 3), bool)
    after = edit.motion.resized(1 / edit.scale)
    if edit.time_map is None:
        return _differing(before, after)
    # The frames no longer pair up, so only a channel that holds still in both is known to be the same.
    first = before.take(slice(0, 1))
    return np.asarray(_differing(first, before) | _differing(first, after))


def _differing(a: Motion, b: Motion) -> Array:
    moved, scaled = np.zeros((2, len(a.skeleton)))
    # Keys are offsets from the rest pose, and so stay as they are under a new build.
    same_rest = a.skeleton is b.skeleton and a.setup.unit == b.setup.unit
    joints = _unequal(a.translations, b.translations) if same_rest else slice(None)
    ours = (a.translations[:, joints] - a.skeleton.rest_translations[joints]) * (b.setup.unit / a.setup.unit)
    theirs = b.translations[:, joints] - b.skeleton.rest_translations[joints]
    moved[joints] = np.abs(ours - theirs).max(axis=(0, 2))
    # One frame settles it for most joints.
    turned = quat.angle(a.rotations[len(a) // 2], b.rotations[len(b) // 2])
    for joint in _unequal(a.rotations, b.rotations):
        if turned[joint] <= UNCHANGED:
            turned[joint] = quat.angle(a.rotations[:, joint], b.rotations[:, joint]).max()
    for joint in _unequal(a.scales, b.scales):
        scaled[joint] = np.abs(a.scales[:, joint] - b.scales[:, joint]).max()
    return np.column_stack([moved, turned, scaled]) > UNCHANGED


def _unequal(a: Array, b: Array) -> Array:
    """The joints, of (frames, joints, n), that are worth measuring."""
    return np.flatnonzero([] if a is b else (a != b).any(axis=0).any(axis=1))


def as_written(edit: Edit, written: Motion) -> TimeMap | None:
    """The edit's time map, with the stretch by which its result came to end on a frame."""
    if min(len(written), len(edit.motion)) < 2:
        return None
    return edit.then(Edit(written, TimeMap.uniform(edit.motion.duration, written.duration))).time_map
