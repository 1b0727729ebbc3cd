"""A proposal on its way to the solver, with all that must go along when its frames change."""

from dataclasses import dataclass, replace
from typing import Any

from ..analysis.bends import hinges
from ..clip import timing
from ..clip.kinematics import clear_placements
from ..clip.motion import Motion
from ..clip.timing import TimeMap
from ..contact.contact import Contact, carried, world_contacts
from ..contact.feet import find_contacts
from ..contact.foot_targets import FootTargets
from ..contact.touches import find_anchors
from ..maths.vectors import Array
from .constraints import WINDOW, Constraints


@dataclass(frozen=True, eq=False)
class Problem:
    source: Motion  # the input, at the frames of the proposal
    motion: Motion
    constraints: Constraints
    time_map: TimeMap | None = None  # from the input as it was given
    # Where the world is to be kept: the source at its own size, if that is another, and its contacts with that world.
    original: Motion | None = None
    contacts: tuple[Contact, ...] = ()

    @staticmethod
    def of(motion: Motion) -> "Problem":
        """For a humanoid clip that is its own proposal."""
        constraints = Constraints(find_contacts(motion), FootTargets.of(motion), anchors=find_anchors(motion))
        return Problem(motion, motion, constraints, contacts=world_contacts(motion))

    @property
    def feet(self) -> FootTargets:
        return self.constraints.feet or FootTargets.of(self.motion)

    def with_constraints(self, **changes: Any) -> "Problem":
        return replace(self, constraints=replace(self.constraints, **changes))

    @property
    def in_world(self) -> Motion:
        return self.original or self.source

    def retimed(self, moments: Array, rate: float, time_map: TimeMap) -> "Problem":
        """With a frame for each of these moments, (frames,), which the map takes there."""
        frames = moments * self.motion.rate
        if len(moments) > WINDOW:
            clear_placements(self.source)
            clear_placements(self.motion)
        source = timing.sample(self.source, moments, rate)
        hinges.assume(source, hinges(self.source))
        return Problem(
            source,
            timing.sample(self.motion, moments, rate),
            self.constraints.at(frames),
            timing.chained(self.time_map, time_map),
            self.original and timing.sample(self.original, moments, rate),
            carried(self.contacts, frames),
        )
