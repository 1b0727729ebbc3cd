"""What an effect is, and what it is given."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, Literal, Protocol, TypeVar

import numpy as np

from ..clip.anchors import Anchors
from ..clip.cycles import Seam
from ..clip.edit import Edit
from ..clip.motion import Motion
from ..clip.timeline import Timeline
from ..contact.foot_targets import FootTargets
from ..maths.vectors import Array
from ..solve import solver
from ..solve.constraints import Constraints
from ..solve.legs import SolvedLegs
from ..world.scenery import Scenery

Settings = TypeVar("Settings")


class Solver(Protocol):
    """For the effects that choose among solved candidates, or correct what the legs gave. The others only propose."""

    def solve(self, source: Motion, proposal: Motion, constraints: Constraints, seam: Seam = "none") -> SolvedLegs: ...

    def place_legs(self, source: Motion, proposal: Motion, feet: FootTargets, contacts: Array) -> Motion: ...


@dataclass(frozen=True, eq=False)
class Context:
    """What an effect is given beside its clip and its settings."""

    references: Mapping[str, Motion]  # by the names in its settings
    frames: Array  # (frames,): from 0 to 1, how much each may change
    joints: Array  # (joints,): which may change
    joints_are_named: bool = False  # the user has chosen them one by one
    anchors: Anchors = field(default_factory=Anchors)  # what a pin may hold on to
    keeps_body: bool = True  # whether the solver will keep touches and volume
    world: str = "scale"  # the setting of that name
    timeline: Timeline = ()  # of the steps before this one
    draft: bool = False  # a slider is being dragged, so a quick preview will do
    solver: Solver = solver
    scenery: Mapping[str, Sequence[Scenery]] = field(default_factory=dict)  # by the settings that name it

    @staticmethod
    def whole(motion: Motion, references: Mapping[str, Motion] | None = None) -> "Context":
        return Context(references or {}, np.ones(len(motion)), np.ones(len(motion.skeleton), bool))


@dataclass(frozen=True)
class Effect(Generic[Settings]):
    """A pure function of a clip, with all that the runner must know of it."""

    name: str
    label: str
    settings: type[Settings]
    run: Callable[
        [Motion, Settings, Context], Edit
    ]  # a Proposal, if it poses the body and leaves the rest to the solver
    # What it must see of a rig with constraints: only time, the keyed channels, or the evaluated pose.
    needs: Literal["time", "channels", "pose"] = "pose"
    scope: tuple[str, ...] = ()  # which settings of the shared scope it takes
    part: str = "all"  # the body part that it changes unless told otherwise
    world: str = ""  # for one that changes size or stride: what the setting of that name is unless told otherwise
    # It may change timing or travel, so its result cannot be cut down to the scope afterwards.
    keeps_to_scope: bool = False
    fades_itself: bool = False  # it goes by the weights of its frames, and takes an influence even without a scope
    as_keyed: bool = False  # its result is the artist's own, which nothing may hold, mend or judge
    of_one_clip: bool = False  # its settings would mean nothing on the character's other actions
    main: str = ""  # the setting that its box always shows, if that is not `amount` or else its first number
    # Its result is made of its references, so a fault that they had already is none of its own.
    judged_against_references: bool = False
    resizes: bool = False  # it has the setting `mode`, and gives the character the size of its result
    reshapes: bool = False  # it may give the character another build
    retargets: bool = False  # its result is on the skeleton of its one reference
    pins: bool = False  # it adds a pin. Its reference is what that holds on to, and need not be a clip
    stages: bool = False  # it sets a goal, which the runner meets after every later step too
    # It works on a staged clip as that is. Other effects change the performance, which is then staged again.
    after_staging: bool = False
    cuts: bool = False  # its result ends at another moment of the action than its input
    loops: bool = False  # its result is a cycle that it cut out, perhaps repeated
    fits_range: bool = False  # it decides the clip's length, so the scene's range follows unless told otherwise
    rearranges: bool = False  # it only places or mirrors the poses that it is given, and so can spoil nothing
    mirrors: bool = False  # left and right change places, and so should those of the face
    reads_every_bone: bool = False  # it keys free bones, by where constraints put the others
    snaps: bool = False  # it defies physics on purpose, so forces, hard stops and floating are no faults of its result
    matches: bool = False  # a move set gives it to each of its clips, also to a single pose
    adds_root: bool = False  # its settings may ask for a root bone, which the skeleton gets before any step
    varies: bool = False  # its setting `seed` chooses a person, and counts up in a crowd
    sees_steps: bool = False  # it is shown stepped poses as they are, and not with in-betweens
    revised: str = "0.1.0"  # the release in which its method last changed
    in_menu: bool = True  # not if only a preset can supply its settings

    @property
    def shared(self) -> tuple[str, ...]:
        """All settings of the shared scope that it takes."""
        faded = ("influence", *self.scope) if self.fades else ()
        return (*faded, "world") if self.world else faded

    @property
    def fades(self) -> bool:
        return bool(self.scope or self.fades_itself)

    @property
    def summary(self) -> str:
        return " ".join((self.settings.__doc__ or "").split())
