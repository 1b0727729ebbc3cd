"""What a step saw of the scene when it was made. A replay shows it the same, whatever has changed there since."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from ..clip.collision_shape import FittedShapes
from ..clip.packing import fitted_shapes_from, with_tuples


@dataclass(frozen=True)
class Input:
    """A stored copy of a reference clip, or of the path of what a pin holds on to."""

    name: str  # as the step's settings have it
    digest: str  # of the copy, by which it is found
    source: str  # by which the scene tells where it came from, and whether that has changed
    bone: str = ""  # for a pin: that of the other character
    frame_bone: str = ""  # for a pin: the path is as this bone of the pinned rig, at rest, sees it
    data: bytes = field(default=b"", compare=False, repr=False)  # until it has been stored


@dataclass(frozen=True)
class Provenance:
    """Empty until the step has run in a scene."""

    release: str = ""  # whose method made the keys
    frame_time: float = 0.0
    rig_scale: float = 0.0  # as in a clip's Setup
    unit: float = 0.0  # metres in a Blender unit
    fitted_shapes: FittedShapes | None = None
    constrained: tuple[str, ...] | None = None  # the bones that had constraints, and "" for the object
    carried: bool = True  # false if no parent moved the object
    reads_keys: bool = False  # it was made on the keys of the steps before it, and not in one run with them
    inputs: tuple[Input, ...] = ()

    def with_bones_renamed(self, name_now: Callable[[str], str]) -> "Provenance":
        constrained = self.constrained and tuple(map(name_now, self.constrained))
        inputs = tuple(replace(own, frame_bone=name_now(own.frame_bone)) for own in self.inputs)
        return replace(self, constrained=constrained, inputs=inputs)

    def to_data(self) -> dict[str, Any]:
        data = asdict(self)
        for own in data["inputs"]:
            del own["data"]
        return data

    @staticmethod
    def from_data(data: dict[str, Any]) -> "Provenance":
        inputs = tuple(Input(**own) for own in data["inputs"])
        return replace(
            Provenance(**with_tuples(data)), fitted_shapes=fitted_shapes_from(data["fitted_shapes"]), inputs=inputs
        )
