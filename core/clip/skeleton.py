"""Joints, their hierarchy and rest pose, and which of them play which part of a body."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import MotionError, suggestion
from ..maths.vectors import Array
from .collision_shape import FittedShapes

SIDES = ("left", "right")
LEG_ROLES = ("thigh", "shin", "foot", "toe")
ARM_ROLES = ("upper_arm", "forearm", "hand")
ROLE_NAMES = ("hips", "chest", "head", *(f"{side}_{role}" for side in SIDES for role in LEG_ROLES + ARM_ROLES))


@dataclass(frozen=True)
class Limb:
    """Joints at the hip, knee and ankle, or at the shoulder, elbow and wrist.

    Helper joints may lie between them, and a foot may hang from the root instead of the shin.
    """

    upper: int
    lower: int
    end: int
    toe: int | None = None

    @property
    def joints(self) -> list[int]:
        return [self.upper, self.lower, self.end]

    def renumbered(self, joints: Sequence[int]) -> "Limb":
        toe = None if self.toe is None else joints[self.toe]
        return Limb(joints[self.upper], joints[self.lower], joints[self.end], toe)


def uppers(limbs: Iterable[Limb]) -> list[int]:
    """The hip joints of legs, or the shoulders of arms."""
    return [limb.upper for limb in limbs]


def ends(limbs: Iterable[Limb]) -> list[int]:
    """The ankles of legs, or the wrists of arms."""
    return [limb.end for limb in limbs]


def joints_of(limbs: Iterable[Limb]) -> list[int]:
    return [joint for limb in limbs for joint in limb.joints]


@dataclass(frozen=True)
class Roles:
    """A humanoid's parts. Pairs are left, then right; a body may lack arms or a head."""

    hips: int
    chest: int
    head: int | None
    legs: tuple[Limb, ...]
    arms: tuple[Limb, ...]

    @property
    def top(self) -> int:
        """The head, or the chest of a body without one."""
        return self.chest if self.head is None else self.head

    def renumbered(self, joints: Sequence[int]) -> "Roles":
        """For a skeleton in which joint j is joints[j]."""
        return Roles(
            hips=joints[self.hips],
            chest=joints[self.chest],
            head=None if self.head is None else joints[self.head],
            legs=tuple(leg.renumbered(joints) for leg in self.legs),
            arms=tuple(arm.renumbered(joints) for arm in self.arms),
        )

    def by_name(self) -> dict[str, int]:
        found = {"hips": self.hips, "chest": self.chest, "head": self.head}
        for limbs, names in ((self.legs, LEG_ROLES), (self.arms, ARM_ROLES)):
            for side, limb in zip(SIDES, limbs, strict=False):
                found |= {f"{side}_{name}": j for name, j in zip(names, [*limb.joints, limb.toe], strict=False)}
        return {name: joint for name, joint in found.items() if joint is not None}


@dataclass(frozen=True)
class Build:
    """How much each part has been enlarged against the legs' length."""

    trunk: float = 1.0
    head: float = 1.0
    arms: float = 1.0
    girth: float = 1.0  # of the limbs


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Parents come before their children; a root's parent is -1. Rest transforms are local.

    A rig read from Blender has its object as joint 0, with an empty name.
    """

    names: tuple[str, ...]
    parents: tuple[int, ...]
    rest_rotations: Array  # (joints, 4)
    rest_translations: Array  # (joints, 3)
    tips: Array  # (joints, 3): where each bone ends in its own frame, or zero if unknown
    roles: Roles | None = None
    stature: float = 0.0  # standing height, sole to crown
    connected: frozenset[int] = frozenset()  # joints that cannot leave their parent's end
    driven: frozenset[int] = frozenset()  # joints that constraints or drivers move, not their keys alone
    build: Build = Build()
    fixed_build: bool = False  # its rest pose belongs to a library or a mechanism
    fitted_shapes: FittedShapes | None = None  # None for a bare skeleton
    virtual: frozenset[int] = frozenset()  # the last joints, if they stand for feet or hands that the rig lacks
    fixed_scale: bool = False  # its format holds no scale
    aligned_scale: frozenset[int] = frozenset()  # joints that take their parent's scale on their own axes, unsheared
    spring_bones: frozenset[int] = frozenset()  # joints that a VRM's player swings by itself

    def __len__(self) -> int:
        return len(self.names)

    @property
    def real_count(self) -> int:
        """How many joints the rig itself has. They come first."""
        return len(self) - len(self.virtual)

    @property
    def has_skin(self) -> bool:
        return bool(self.fitted_shapes and self.fitted_shapes.shapes)

    def index(self, name: str) -> int:
        if name not in self.names:
            raise MotionError(f"The rig has no bone '{name}'. {suggestion(name, filter(None, self.names))}")
        return self.names.index(name)

    def bones(self) -> list[int]:
        """Every joint but the rig's object and the virtual ones."""
        return [joint for joint in range(self.real_count) if self.names[joint]]

    def mask(self, joints: Iterable[int]) -> Array:
        """True at these joints, (joints,)."""
        return np.isin(range(len(self)), list(joints))

    def children(self, joint: int) -> list[int]:
        return [child for child, parent in enumerate(self.parents) if parent == joint]

    def forks(self) -> list[int]:
        """The bones with several children. On a creature the first is its trunk."""
        return [joint for joint in self.bones() if len(self.children(joint)) > 1]

    def lineage(self, joint: int) -> list[int]:
        """The joints from a root down to this one."""
        line = []
        while joint >= 0:
            line.append(joint)
            joint = self.parents[joint]
        return line[::-1]

    def between(self, ancestor: int, joint: int) -> list[int]:
        """The joints below the ancestor, down to and including this one."""
        line = self.lineage(joint)
        return line[line.index(ancestor) + 1 :] if ancestor in line else line

    def subtree(self, joint: int) -> list[int]:
        inside = {joint}
        for child in range(joint + 1, len(self)):
            if self.parents[child] in inside:
                inside.add(child)
        return sorted(inside)

    def common_ancestor(self, *joints: int) -> int:
        """The lowest joint above or among them all, or -1."""
        shared = set.intersection(*(set(self.lineage(joint)) for joint in joints))
        return max(shared, default=-1)

    def fork(self, limbs: Iterable[Limb]) -> int:
        """The joint at which these limbs part: for the legs, the pelvis."""
        return self.common_ancestor(*uppers(limbs))

    def spine(self) -> list[int]:
        """The joints that bend the trunk, up to the chest. One that the legs hang from, as on a Biped, is pelvis."""
        roles = self.humanoid("A spine")
        pelvis = self.lineage(self.fork(roles.legs))
        return [joint for joint in self.between(roles.hips, roles.chest) if joint not in pelvis]

    def is_loose(self, limb: Limb) -> bool:
        """Whether its foot or hand hangs from elsewhere, such as the root, instead of from the shin or forearm."""
        return limb.lower not in self.lineage(limb.end)

    def collarbone(self, arm: Limb) -> int | None:
        """The last joint between the chest and this arm, if there is one."""
        links = self.between(self.humanoid("A collarbone").chest, arm.upper)[:-1]
        return links[-1] if links else None

    def humanoid(self, purpose: str) -> Roles:
        """The roles, or a refusal that says what they were wanted for."""
        if self.roles is None:
            raise MotionError(
                f"{purpose} needs a humanoid, and this rig has no hips with two legs (thigh, shin, foot) that could "
                "be found. If it is one, name its bones with Correct Rig, or with --role on the command line."
            )
        return self.roles
