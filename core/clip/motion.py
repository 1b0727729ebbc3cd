"""A clip: local transforms sampled at an even rate, in metres and seconds, Z up."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from ..maths.vectors import Array, Z, spatial_median
from .skeleton import Skeleton

T = TypeVar("T")
_CACHES: list[WeakKeyDictionary["Motion", Any]] = []


@dataclass(frozen=True)
class Setup:
    """How a clip was captured and stored: what reading and recognition found."""

    unit: float = 1.0  # metres in one unit of the source
    unit_name: str = "m"
    frame_time: float = 0.0  # seconds in one frame of the source's timeline; 0 is one sample
    floor: float = 0.0
    origin: tuple[float, float, float] = (0.0, 0.0, 0.0)  # where the rig's object stands
    rig_scale: float = 0.0  # in a scene: metres in one unit of the armature, without what steps did to its size
    calibration_frames: int = 0  # opening samples that hold a calibration pose


@dataclass(frozen=True)
class Scaling:
    """What earlier steps did to the clip's size. It makes scaling to one height twice the same as once."""

    size: float = 1.0  # how much the body has been scaled since it was captured
    pace: float = 1.0  # the body scale that the timing suits
    props: float = 0.0  # how much separate props have grown against the legs to keep their size. 0: as the hand has


@dataclass(frozen=True)
class LoopView:
    """How a clip is shown to an effect that must keep its loop closed. It lasts for that effect only."""

    margin: int = 0  # samples of the loop's earlier cycles that were put in front of it
    one_off: bool = False  # not to be taken for a loop, even if its ends meet


@dataclass(frozen=True, eq=False)
class Motion:
    """Each joint relative to its parent, rest transform included. The arrays are read-only."""

    skeleton: Skeleton
    rate: float
    rotations: Array  # (frames, joints, 4), with continuous signs
    translations: Array  # (frames, joints, 3)
    scales: Array  # (frames, joints, 3)
    setup: Setup = field(default_factory=Setup)
    contacts: Array | None = None  # (frames, left and right, heel and toe), where the user has marked them
    scaling: Scaling = Scaling()
    loop_view: LoopView = LoopView()
    touches: Array | None = None  # (frames, parts): the marked contacts of hands, knees, seat and so on
    hand_uses: Array | None = None  # (frames, uses): the marked grips, strikes and so on

    def __post_init__(self) -> None:
        for name, width in (("rotations", 4), ("translations", 3), ("scales", 3)):
            array = getattr(self, name)
            expected = (len(self.rotations), len(self.skeleton), width)
            if array.shape != expected:
                raise ValueError(f"Expected {name} of shape {expected}, got {array.shape}")
            array.flags.writeable = False

    def __len__(self) -> int:
        return len(self.rotations)

    @property
    def duration(self) -> float:
        return (len(self) - 1) / self.rate

    @property
    def times(self) -> Array:
        return np.arange(len(self)) / self.rate

    @property
    def frame_time(self) -> float:
        return self.setup.frame_time or 1 / self.rate

    def marks(self, change: Callable[[Array], Array | None] = lambda marks: marks) -> dict[str, Any]:
        """The fields that hold marked contacts, for `replace`. Those that are set go through `change`."""
        fields = {"contacts": self.contacts, "touches": self.touches, "hand_uses": self.hand_uses}
        return {name: None if marks is None else change(marks) for name, marks in fields.items()}

    def unmarked(self) -> "Motion":
        return replace(self, **self.marks(lambda marks: None))

    def with_setup(self, **changes: Any) -> "Motion":
        setup = replace(self.setup, **changes)
        return self if setup == self.setup else replace(self, setup=setup)

    def as_one_off(self, one_off: bool = True) -> "Motion":
        if one_off == self.loop_view.one_off:
            return self
        return replace(self, loop_view=replace(self.loop_view, one_off=one_off))

    def take(self, frames: slice | Array) -> "Motion":
        """Some of the samples, at the same nominal rate."""
        is_calibration = np.arange(len(self))[frames] < self.setup.calibration_frames
        return replace(
            self,
            rotations=_taken(self.rotations, frames),
            translations=_taken(self.translations, frames),
            scales=_taken(self.scales, frames),
            setup=replace(self.setup, calibration_frames=int(is_calibration.sum())),
            **self.marks(lambda marks: marks[frames]),
        )

    def performance(self, at_most: int | None = None) -> "Motion":
        """The samples after the calibration pose, thinned evenly if there are more than at_most."""
        calibration_frames = self.setup.calibration_frames
        step = math.ceil((len(self) - calibration_frames) / at_most) if at_most else 1
        if step == 1 and not calibration_frames:
            return self
        known = _performances(self)
        if step not in known:
            known[step] = replace(self.take(slice(calibration_frames, None, step)), rate=self.rate / step)
        return known[step]

    def usual_translations(self) -> Array:
        """Each joint's median offset from its parent, (joints, 3)."""
        usual = np.array(self.translations[0])
        moving = np.ptp(self.translations, axis=0).any(axis=1)
        usual[moving] = spatial_median(self.translations[:, moving])
        return usual

    @staticmethod
    def at_rest_of(skeleton: Skeleton) -> "Motion":
        """One frame of its rest pose."""
        rotations, translations = skeleton.rest_rotations[None], skeleton.rest_translations[None]
        return Motion(skeleton, 1, rotations, translations, unit_scales(1, len(skeleton)))

    def at_rest(self) -> "Motion":
        """The rest pose, as a clip of one sample."""
        return _at_rest(self.skeleton, self.rate, replace(self.setup, calibration_frames=0))

    def in_unit(self, unit: float, name: str) -> "Motion":
        """The same source numbers, read with another length for their unit."""
        factor = unit / self.setup.unit
        x, y, z = (factor * value for value in self.setup.origin)
        scaled = self._scaled(factor, np.zeros(3), np.zeros(3))
        return scaled.with_setup(unit=unit, unit_name=name, floor=factor * self.setup.floor, origin=(x, y, z))

    @property
    def pivot(self) -> Array:
        """The point on the floor under the rig's origin."""
        return np.array([*self.setup.origin[:2], self.setup.floor])

    def resized(self, factor: float) -> "Motion":
        """The body and its travel scaled about the floor."""
        if factor == 1:
            return self
        origin_height = self.setup.origin[2] - self.setup.floor
        scaled = self._scaled(factor, self.pivot, rest_pivot=self.pivot + origin_height * Z)
        return replace(scaled, scaling=replace(self.scaling, size=self.scaling.size * factor))

    def _scaled(self, factor: float, pivot: Array, rest_pivot: Array) -> "Motion":
        if factor == 1:
            return self
        old = self.skeleton
        roots = np.array(old.parents) < 0
        translations = self.translations * factor
        translations[:, roots] += (1 - factor) * pivot
        rest = old.rest_translations * factor
        rest[roots] += (1 - factor) * rest_pivot
        skeleton = replace(old, rest_translations=rest, tips=old.tips * factor, stature=old.stature * factor)
        return replace(self, skeleton=skeleton, translations=translations)


def _taken(values: Array, frames: slice | Array) -> Array:
    """Some frames, laid out in memory as the values are."""
    if isinstance(frames, slice):
        return values[frames]
    chosen = np.arange(len(values))[frames]
    if values.strides[0] == 0:
        return np.broadcast_to(values[0], (len(chosen), *values.shape[1:]))
    return values.T.take(chosen, axis=-1).T if values.flags.f_contiguous else values[chosen]


@lru_cache(maxsize=8)
def _at_rest(skeleton: Skeleton, rate: float, setup: Setup) -> Motion:
    scales = unit_scales(1, len(skeleton))
    return Motion(skeleton, rate, skeleton.rest_rotations[None], skeleton.rest_translations[None], scales, setup)


def unit_scales(frames: int, joints: int) -> Array:
    """Scales of one that take no memory."""
    return np.broadcast_to(1.0, (frames, joints, 3))


class cached(Generic[T]):
    """Keeps a function's result for as long as its clip lives, which never changes. Callers must not write to it."""

    def __init__(self, work: Callable[[Motion], T]) -> None:
        self.work = work
        self.results = WeakKeyDictionary[Motion, T]()
        _CACHES.append(self.results)

    def __call__(self, motion: Motion) -> T:
        if motion not in self.results:
            self.results[motion] = self.work(motion)
        return self.results[motion]

    def is_known(self, motion: Motion) -> bool:
        return motion in self.results

    def assume(self, motion: Motion, result: T) -> None:
        """For a clip whose result is known without the work."""
        self.results[motion] = result

    def share(self, old: Motion, new: Motion) -> None:
        """For a new clip that gives the same result, if the old one's has been asked for."""
        if old in self.results:
            self.assume(new, self.results[old])


def clear_caches(motion: Motion) -> None:
    """Free what is cached for a clip. That can take as much memory as the clip itself."""
    for results in _CACHES:
        results.pop(motion, None)


@cached
def _performances(motion: Motion) -> dict[int, Motion]:
    """By their thinning. Handing out the same clip again keeps what is cached for it."""
    return {}
