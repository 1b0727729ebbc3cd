"""What is known of a rig before its roles are: how its joints lie in the clip, and what they are called."""

from collections.abc import Mapping

import numpy as np

from ..clip.kinematics import positions
from ..clip.motion import Motion
from ..clip.skeleton import Limb
from ..maths.vectors import length
from .bone_names import meanings

Pair = tuple[Limb, ...]  # left and right, or empty

UPPER_ARM_TO_FOREARM = 1.15  # their usual ratio in length
SAME_PLACE = 0.01  # share of a limb's length within which two joints coincide
_SAMPLES = 60


class Survey:
    def __init__(self, motion: Motion, given: Mapping[str, int]) -> None:
        self.motion = motion.performance(at_most=_SAMPLES)
        self.skeleton = motion.skeleton
        self.given = given  # role: the joint that the user chose for it
        self.points = positions(self.motion)  # (samples, joints, 3)
        self.meanings = meanings(self.skeleton.names)

    def distance(self, a: int, b: int) -> float:
        return float(np.median(length(self.points[:, a] - self.points[:, b])))

    def reach(self, limb: Limb) -> float:
        return self.distance(limb.upper, limb.lower) + self.distance(limb.lower, limb.end)

    def depth(self, joint: int) -> int:
        return len(self.skeleton.lineage(joint))

    def named(self, side: str | None, part: str) -> list[int]:
        """Joints called this, best first: the user's choice, then no helpers, then nearest the root."""
        role = f"{side}_{part}" if side else part
        if role in self.given:
            return [self.given[role]]
        hits = [j for j, meant in enumerate(self.meanings) if (meant.side, meant.part) == (side, part)]
        return sorted(hits, key=lambda j: (self.meanings[j].helper, self.depth(j)))

    def alike(self, a: Limb, b: Limb, ratio: float) -> bool:
        """Whether two limbs share no joint, and differ in length by less than this ratio."""
        return 1 / ratio < self.reach(a) / self.reach(b) < ratio and not set(a.joints) & set(b.joints)
