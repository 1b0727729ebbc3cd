"""The names of the rig's properties that hold the boxes' influence."""

from collections import Counter
from collections.abc import Collection, Sequence

from bpy.types import Object

from ...core.recipes import stack
from ...core.recipes.stack import Box
from ...core.recipes.step import Step
from ..data import paths
from ..data.tracks import INFLUENCE
from ..rig import characters

TIP = "How much the step counts. Key it to fade the step in or out: tempo and stride follow, and contacts hold"
_MOST_BYTES = 44  # leaves room for a number and the ending, within Blender's 63


def of(steps: Sequence[Step]) -> dict[str, Box]:
    """Each box that has an influence, by the name of its property: "Sad · influence", then "Sad 2 · influence"."""
    found: dict[str, Box] = {}
    uses = Counter[str]()
    for box in (box for box in stack.boxes(steps) if box.fades):
        label = name = paths.shortened(box.label, _MOST_BYTES)
        while name + INFLUENCE in found:
            uses[label] += 1
            name = f"{label} {uses[label] + 1}"
        found[name + INFLUENCE] = box
    return found


def scratch_path(number: int) -> str:
    """For a curve on its way to a name that another may still have."""
    return paths.of_property(f"/{number}{INFLUENCE}")


def unused(rig: Object, wanted: Collection[str]) -> list[str]:
    """The rig's influence properties that are not wanted, and that no strip of it keys."""
    others = [name for name in rig.keys() if name.endswith(INFLUENCE) and name not in wanted]  # noqa: SIM118
    keyed = {curve.data_path for track in characters.in_strips(rig) for curve in track.influence_curves}
    return [name for name in others if paths.of_property(name) not in keyed]
