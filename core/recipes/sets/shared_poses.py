"""Finding the ends of clips that are one pose, wherever on the floor they are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...analysis.repeating import covers_ground, excursion, is_cycle, main_joints
from ...analysis.speed import travel_speed
from ...anatomy import root_bone
from ...clip import cycles
from ...clip.kinematics import paths, positions
from ...clip.motion import Motion
from ...contact.contact import fixed_contacts
from ...maths.floor_fit import misses
from ...maths.vectors import Array, length

MEET = 0.03  # metres between any joint's two places, on an adult or anything smaller
_ADULT = 1.75  # metres
_SITTING_THIGH = 0.6  # share of its length by which the knee is below the hip at most
_STILL = 1e-6


class End(NamedTuple):
    clip: str
    frame: int  # 0 or -1


@dataclass(frozen=True, eq=False)
class Ends:
    """A clip's first and last pose, as clips of two frames with nothing above the hips posed."""

    over_root: Motion
    in_world: Motion
    frames: tuple[int, ...]  # those at which another clip can meet it. A pose has one, and so has a loop that leads on

    @staticmethod
    def of(motion: Motion) -> "Ends":
        clip, both = motion.performance(), np.array([0, -1])
        over_root = root_bone.at_rest_above_body(clip).take(both)
        body = root_bone.in_world(clip.take(both), root_bone.free_joints(over_root.take(np.zeros(1, int))))
        has_one = is_a_pose(clip) or cycles.seam(clip) == "leads_on"
        return Ends(over_root, root_bone.placed(over_root, body), (0,) if has_one else (0, -1))

    def points(self, frame: int, over_root: bool = False) -> Array:
        pose = self.over_root if over_root else self.in_world
        return np.asarray(positions(pose, main_joints(pose))[frame])

    @property
    def body(self) -> tuple[str, ...]:
        """Only clips of the same joints can be compared."""
        return self.in_world.skeleton.names

    @property
    def tolerance(self) -> float:
        return MEET * max(self.in_world.skeleton.stature / _ADULT, 1)


def is_a_pose(motion: Motion) -> bool:
    return all(np.ptp(part, axis=0).max() < _STILL for part in (motion.rotations, motion.translations, motion.scales))


def _sits_at_an_end(clip: Motion) -> bool:
    if not (roles := clip.skeleton.roles) or len(clip) < 2:
        return False
    hip, knee = paths(clip, roles.legs[0].joints[:2])[:, [0, -1]]
    if ((hip - knee)[:, 2] > _SITTING_THIGH * length(hip - knee)).all():
        return False
    return any(own.part == "seat" and (own.start == 0 or own.stop == len(clip)) for own in fixed_contacts(clip))


@dataclass(frozen=True, eq=False)
class Outline:
    """All that a set needs to know of a source clip, so that a large one need not stay in memory."""

    ends: Ends
    is_pose: bool
    is_cycle: bool
    excursion: float
    is_seated: bool  # on something that keeps its height
    period: float  # seconds
    speed: float  # of a cycle that covers ground, or else 0

    @staticmethod
    def of(name: str, motion: Motion) -> "Outline":
        clip = motion.performance()
        is_pose, repeats = is_a_pose(clip), is_cycle(clip, name)
        period = cycles.period(clip, "leads_on" if cycles.seam(clip) == "leads_on" else "repeats") / clip.rate
        speed = travel_speed(clip) if repeats and covers_ground(clip) else 0.0
        return Outline(Ends.of(clip), is_pose, repeats, excursion(clip), _sits_at_an_end(clip), period, speed)


def pairs_within(clips: Mapping[str, Ends], tolerances: float = 1.0) -> dict[tuple[End, End], float]:
    """Each two ends that are this near, with the metres between them."""
    by_body: dict[tuple[str, ...], list[End]] = {}
    for name, own in clips.items():
        by_body.setdefault(own.body, []).extend(End(name, frame) for frame in own.frames)
    found = {}
    for ends in by_body.values():
        points = np.array([clips[end.clip].points(end.frame) for end in ends])
        for index, end in enumerate(ends[:-1]):
            gaps = misses(points[index], points[index + 1 :]).max(axis=1)
            for other in np.flatnonzero(gaps <= tolerances * clips[end.clip].tolerance):
                found[end, ends[index + 1 + other]] = float(gaps[other])
    return found


def gap_between(clips: Mapping[str, Ends], one: End, other: End) -> float:
    points, others = (clips[end.clip].points(end.frame) for end in (one, other))
    return float(misses(points, others[None]).max())


def transitions(clips: Mapping[str, Ends]) -> dict[tuple[End, End], float]:
    """The pairs in which one clip's end meets another's start, or a pose. The end comes first."""

    def leads_into(end: End, start: End) -> bool:
        return end.clip != start.clip and end.frame == clips[end.clip].frames[-1] and start.frame == 0

    return {
        ordered: gap
        for pair, gap in pairs_within(clips).items()
        for ordered in (pair, pair[::-1])
        if leads_into(*ordered)
    }


def groups(pairs: Sequence[tuple[End, End]]) -> list[list[End]]:
    """The ends that a chain of pairs connects."""
    group_of: dict[End, set[End]] = {}
    for pair in pairs:
        one, other = (group_of.setdefault(end, {end}) for end in pair)
        if one is not other:
            one |= other
            group_of.update(dict.fromkeys(other, one))
    return [sorted(group) for group in {id(group): group for group in group_of.values()}.values()]
