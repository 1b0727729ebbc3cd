"""Where the feet are to go. An effect says that, and only the solver's leg stage bends the legs to it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..clip.kinematics import placement
from ..clip.motion import Motion
from ..maths import quat
from ..maths.filters import resampled
from ..maths.vectors import Array, per_frame
from .soles import Sole, soles


@dataclass(frozen=True, eq=False)
class Stance:
    """A request that the knees set the height of the hips, so that a changed body does not end up crouching."""

    knee_bend: Array  # (frames, 2): radians to add to each knee while its foot stands
    heel_lift: Array  # (frames, 2): radians by which each heel lifts of its own accord
    hips_rise: Array  # (frames,): metres above the height that gives the knees that bend
    by_knees: Array  # (frames,): from 0, where the proposed height of the hips stands, to 1
    by_heels: Array  # (frames,): from 0 to 1, how far heels may lift so that a knee keeps its bend

    def each(self, change: Callable[[Array], Array]) -> "Stance":
        return Stance(*map(change, vars(self).values()))

    def faded(self, weights: Array) -> "Stance":
        return self.each(lambda values: values * per_frame(weights, values))


@dataclass(frozen=True, eq=False)
class FootTargets:
    """Positions and rotations are in the world. The second axis is left and right."""

    ankles: Array  # (frames, 2, 3)
    rotations: Array  # (frames, 2, 4)
    offsets: Array  # (frames, 2, heel and toe, 3), as in a Sole
    toes: Array  # (frames, 2, 4): the rotation of each toe while it is on the ground
    stance: Stance | None = None
    fixed_hips: bool = False  # their height may not change to spare a knee

    @staticmethod
    def of(motion: Motion) -> "FootTargets":
        """The feet where the clip has them."""
        legs = motion.skeleton.humanoid("Placing feet").legs
        toes = [placement(motion, leg.end if leg.toe is None else leg.toe).rotation for leg in legs]
        return FootTargets(*_stacked(soles(motion)), np.stack(toes, axis=1))

    def soles(self) -> list[Sole]:
        return [Sole(self.ankles[:, side], self.rotations[:, side], self.offsets[:, side]) for side in range(2)]

    def with_soles(self, feet: Sequence[Sole]) -> "FootTargets":
        ankles, rotations, offsets = _stacked(feet)
        return replace(self, ankles=ankles, rotations=rotations, offsets=offsets)

    def moved(self, shift: Array) -> "FootTargets":
        """By (frames, 2, 3), or both feet by (frames, 1, 3)."""
        return replace(self, ankles=self.ankles + shift)

    def turned(self, by: Array) -> "FootTargets":
        """Each foot about its ankle, with its toe, by rotations (frames, 2, 4)."""
        return replace(self, rotations=quat.multiply(by, self.rotations), toes=quat.multiply(by, self.toes))

    def towards(self, other: "FootTargets", weights: Array) -> "FootTargets":
        """The other's, faded by weights (frames, 2) from these."""
        if (weights == 1).all():
            return other
        return replace(
            other,
            ankles=self.ankles + weights[..., None] * (other.ankles - self.ankles),
            rotations=quat.slerp(self.rotations, other.rotations, weights),
            toes=quat.slerp(self.toes, other.toes, weights),
            stance=other.stance and other.stance.faded(weights.min(axis=1)),
        )

    def each(self, change: Callable[[Array], Array]) -> "FootTargets":
        """With every array over time, (frames, ...), passed through a function."""
        rotations, toes = (quat.normalized(change(quat.continuous(own))) for own in (self.rotations, self.toes))
        stance = self.stance and self.stance.each(change)
        return FootTargets(change(self.ankles), rotations, change(self.offsets), toes, stance, self.fixed_hips)

    def at(self, frames: Array) -> "FootTargets":
        """At these frames, whole or not."""

        def sampled(values: Array) -> Array:
            if frames.dtype.kind == "i":
                return np.asarray(values[frames])
            return resampled(values, frames)

        return self.each(sampled)


def _stacked(feet: Sequence[Sole]) -> tuple[Array, Array, Array]:
    ankles, rotations, offsets = zip(*((foot.ankle, foot.rotation, foot.offsets) for foot in feet), strict=True)
    return np.stack(ankles, axis=1), np.stack(rotations, axis=1), np.stack(offsets, axis=1)
