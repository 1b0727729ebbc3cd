"""A person's points, by the landmarks that they stand for."""

from dataclasses import dataclass, replace

import numpy as np

from ...maths.vectors import Array, length
from .cloud import Points
from .names import Landmark

SIDES = {"left": "Left", "right": "Right"}  # and how the names of joints end
ANY_SIDE = "any"

# Each joint, and the groups of landmarks that show roughly where it is, the best first.
_NEAR = {
    "Hip": ["hip_centre", "hip trochanter", "asis"],
    "Knee": ["knee_centre", "knee knee_outer knee_inner", "thigh shank"],
    "Ankle": ["ankle_centre", "ankle ankle_outer ankle_inner", "heel"],
    "Foot": ["toe toe_inner toe_outer"],
    "Shoulder": ["shoulder_centre", "shoulder acromion", "shoulder_front shoulder_back"],
    "Elbow": ["elbow_centre", "elbow elbow_outer elbow_inner"],
    "Wrist": ["wrist_centre", "wrist wrist_inner wrist_outer"],
}
_LEG = ("Hip", "Knee", "Ankle")
ARM = ("Shoulder", "Elbow", "Wrist")


@dataclass(frozen=True, eq=False)
class Marks:
    landmarks: tuple[Landmark, ...]
    points: Array  # (frames, landmarks, 3), without gaps

    def moved(self, points: Array) -> "Marks":
        return replace(self, points=points)

    def cluster(self, kinds: str, side: str = ANY_SIDE) -> Array:
        """All of these kinds, which stand between spaces, (frames, markers, 3)."""
        chosen = [mark.kind in kinds.split() and side in (ANY_SIDE, mark.side) for mark in self.landmarks]
        return np.asarray(self.points[:, chosen])

    def has(self, kinds: str, side: str = ANY_SIDE) -> bool:
        return any(mark.kind in kinds.split() and side in (ANY_SIDE, mark.side) for mark in self.landmarks)

    def has_pair(self, kinds: str) -> bool:
        return all(self.has(kinds, side) for side in SIDES)

    def middle(self, kinds: str, side: str = ANY_SIDE) -> Array:
        """(frames, 3)."""
        return np.asarray(self.cluster(kinds, side).mean(axis=1))

    @property
    def on_skin(self) -> bool:
        """Whether "knee" is a marker beside the knee, and not a keypoint inside it."""
        return self.has("asis psis sacrum trochanter")

    def _near(self, joint: str, side: str) -> str | None:
        return next((kinds for kinds in _NEAR[joint] if self.has(kinds, side)), None)

    def lacking(self, joints: tuple[str, ...] = _LEG) -> str | None:
        """The first of these joints that nothing shows, such as "left knee"."""
        for joint in joints:
            for side in SIDES:
                if not self._near(joint, side):
                    return f"{side} {joint.lower()}"
        return None

    def has_knee(self, side: str) -> bool:
        return self.has("knee_centre knee knee_outer knee_inner", side)

    @property
    def has_arms(self) -> bool:
        return not self.lacking(ARM)

    @property
    def has_shoulders(self) -> bool:
        return all(self._near("Shoulder", side) for side in SIDES)

    def roughly(self) -> Points:
        """The joints to within a hand's breadth, and as "Top" the highest point of the trunk that is known."""
        at = {}
        for side, ending in SIDES.items():
            for joint in (*_LEG, "Foot", *(ARM if self.has_arms else ARM[:1])):
                if kinds := self._near(joint, side):
                    at[joint + ending] = self.middle(kinds, side)
            at.setdefault(f"Foot{ending}", at[f"Ankle{ending}"])
        top = "Shoulder" if self.has_shoulders else "Hip"
        return at | {"Top": (at[f"{top}Left"] + at[f"{top}Right"]) / 2}

    def body_line(self) -> Array:
        """From between the ankles to the top of the trunk, (frames, 3)."""
        at = self.roughly()
        return np.asarray(at["Top"] - (at["AnkleLeft"] + at["AnkleRight"]) / 2)


def leg_length(at: Points) -> float:
    """Thigh and shin."""
    segments = [at[f"{end}{side}"] - at[f"Knee{side}"] for end in ("Hip", "Ankle") for side in SIDES.values()]
    return float(np.median(length(np.array(segments)), axis=1).sum() / 2)
