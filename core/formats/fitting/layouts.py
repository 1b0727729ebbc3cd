"""The sets of joints that are fitted: those of depth sensors, and our own for markers."""

from collections.abc import Collection
from dataclasses import dataclass


@dataclass(frozen=True)
class Layout:
    name: str
    title: str
    parents: dict[str, str]  # joint: its parent, in the order of a table's columns
    chest: str

    @property
    def joints(self) -> list[str]:
        return list(self.parents)


def _chain(*joints: str) -> dict[str, str]:
    return dict(zip(joints[1:], joints, strict=False))


def _limbs(hips: str, chest: str) -> dict[str, str]:
    limbs: dict[str, str] = {}
    for start, parts in ((chest, ("Shoulder", "Elbow", "Wrist", "Hand")), (hips, ("Hip", "Knee", "Ankle", "Foot"))):
        for side in ("Left", "Right"):
            limbs |= _chain(start, *(part + side for part in parts))
    return limbs


_KINECT_1 = _chain("", "HipCenter", "Spine", "ShoulderCenter", "Head") | _limbs("HipCenter", "ShoulderCenter")
_KINECT_2 = (
    _chain("", "SpineBase", "SpineMid")
    | _chain("SpineShoulder", "Neck", "Head")
    | _limbs("SpineBase", "SpineShoulder")
    | _chain("SpineMid", "SpineShoulder")
    | {f"{digit}{side}": f"Hand{side}" for side in ("Left", "Right") for digit in ("HandTip", "Thumb")}
)

LAYOUTS = {
    layout.name: layout
    for layout in (
        Layout("kinect1", "Kinect v1, 20 joints", _KINECT_1, "ShoulderCenter"),
        Layout("kinect2", "Kinect v2, 25 joints", _KINECT_2, "SpineShoulder"),
    )
}


def listed() -> str:
    return " or ".join(f"{layout.name} ({layout.title})" for layout in LAYOUTS.values())


def of_markers(known: Collection[str]) -> Layout:
    """With those of its joints that are known. Shoulders count only with their arms."""
    parents = _chain("", "Hips", "Spine", "Chest", "Neck", "Head") | _limbs("Hips", "Chest")
    for side in ("Left", "Right"):
        parents |= _chain("Chest", f"Collarbone{side}", f"Shoulder{side}")
    left_out = () if "ElbowLeft" in known else ("Collarbone", "Shoulder")
    kept = {joint: parent for joint, parent in parents.items() if joint in known and not joint.startswith(left_out)}
    return Layout("markers", "Markers", kept, "Chest" if "Chest" in kept else "Hips")
