"""What the solver is to keep, and what it may change for that. Arrays over time are (frames, ...)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..clip.timing import nearest
from ..contact.foot_targets import FootTargets
from ..maths.vectors import Array
from .holds import Hold

EASE = 0.35  # seconds in which a lifted foot rejoins its path
WINDOW = 6000  # frames that are solved at once. Each stage copies them, so a long take would fill the memory
DEEPEST_DROP = 0.2
LIMITS = {"none": "Any may", "knees": "Knees may not", "all": "Knees and elbows may not"}  # bend backwards


@dataclass(frozen=True, eq=False)
class FootLock:
    """How planted feet are held still."""

    ease: float = EASE
    slip_only: bool = False  # their height and tilt stay as they are proposed
    keeps_glides: bool = True  # a foot goes on sliding where it seems meant to in the source
    treadmill: Array | None = None  # (3,): the ground's velocity under a clip in place, if it is not to stay its own


@dataclass(frozen=True, eq=False)
class Constraints:
    contacts: Array  # (frames, 2, 2): the feet's
    feet: FootTargets | None = None  # None stands for wherever the proposal's legs have them
    lock: FootLock | None = None  # with neither this nor targets, the leg stage is skipped
    leeway: Array | None = None  # (frames, 2): leg lengths that each locked foot may still slide to each frame
    legs: Array | None = None  # from 0, where the leg stage leaves all as it is, to 1
    deepest_drop: float = DEEPEST_DROP  # leg lengths by which the hips may sink so that the legs reach
    same_footsteps: bool = False  # planted feet, and all that is touched, are exactly where the source has them
    whole: bool = True  # whether touches, volume and the floor are kept, beside feet and joint limits
    borrowed: bool = False  # the proposal has other clips' movement, so the source's touches and depths say little
    anchors: Array | None = None  # (frames, parts): what each rests on, if that is known without searching the source
    hand_uses: Array | None = None  # (frames, uses): the same for grips, strikes and so on
    flight: Array | None = None  # the height whose curve the centre of mass is to take, and NaN on the ground
    ground: Array | None = None  # the height that the body is to stay above, where that is not the clip's floor
    limits: str = "all"  # one of LIMITS
    clearance: float = 0.0  # metres
    pins: Sequence[Hold] = ()
    frames: Array | None = None  # from 0 to 1, how much each may change
    joints: Array | None = None  # (joints,): which may change. A lock always bends the legs

    @property
    def steps_in_footprints(self) -> bool:
        """Whether planted feet go where the source has them, for want of other targets."""
        return self.same_footsteps and not self.feet

    def at(self, frames: Array) -> "Constraints":
        """For a clip made of these frames, whole or not."""

        def taken(values: Array | None) -> Array | None:
            return None if values is None else nearest(values, frames)

        def curve(values: Array | None) -> Array | None:
            return None if values is None else np.interp(frames, np.arange(len(values)), values)

        return replace(
            self,
            contacts=nearest(self.contacts, frames),
            feet=self.feet and self.feet.at(frames),
            leeway=taken(self.leeway),
            legs=curve(self.legs),
            anchors=taken(self.anchors),
            hand_uses=taken(self.hand_uses),
            flight=curve(self.flight),
            ground=curve(self.ground),
            pins=[pin.at(frames) for pin in self.pins],
            frames=curve(self.frames),
        )
