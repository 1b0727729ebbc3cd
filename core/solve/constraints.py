"""What the solver is to keep, and what it may change for that."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..maths.vectors import Array
from .foot_lock import EASE
from .holds import Hold


@dataclass(frozen=True, eq=False)
class Footing:
    """How the feet are planted."""

    active: Array | None = None  # (frames,): from 0, left exactly alone, to 1
    guided: bool = False  # they start from where the source has them
    ease: float = EASE


@dataclass(frozen=True, eq=False)
class Constraints:
    contacts: Array | None = None  # (frames, 2, 2): the feet's, if they are not the source's
    footing: Footing | None = None  # None leaves the feet where they are proposed
    whole: bool = True  # whether touches, volume and the floor are kept, beside feet and joint limits
    borrowed: bool = False  # the proposal has other clips' movement, so the source's touches and depths say little
    same_place: bool = False  # the proposal's world is exactly the source's
    same_flight: bool = False  # in the air, the centre of mass takes the curve that it has in the source
    limits: str = "all"  # one of joint_limits.LIMITS
    clearance: float = 0.0  # metres
    pins: Sequence[Hold] = ()
    frames: Array | None = None  # (frames,): from 0 to 1, how much each may change
    joints: Array | None = None  # (joints,): which may change. Planting always bends the legs

    def at(self, frames: Array) -> "Constraints":
        """For a clip made of these frames."""

        def taken(values: Array | None) -> Array | None:
            return None if values is None else values[frames]

        return replace(
            self,
            contacts=taken(self.contacts),
            footing=self.footing and replace(self.footing, active=taken(self.footing.active)),
            pins=[
                replace(pin, weight=pin.weight[frames], position=pin.position[frames], rotation=taken(pin.rotation))
                for pin in self.pins
            ],
            frames=taken(self.frames),
        )
