"""The part of a step's provenance that only a scene has: how the object stood, and how the rig's switches were set."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..maths import quat
from ..maths.vectors import Array
from .provenance import Provenance
from .step import Step

_DECIMALS = 5
_SAME = 2e-4

Switches = tuple[tuple[str, str, float], ...]  # the bone, or "" for the object, the property and its value
Pose = tuple[tuple[str, str, tuple[float, ...]], ...]  # the bone, the channel and its values


def _rounded(values: Array) -> tuple[float, ...]:
    return tuple((np.round(values, _DECIMALS) + 0.0).tolist())


class ObjectAxes(NamedTuple):
    """What is left of a transform without its place, its heading and its size."""

    up: tuple[float, ...]  # the world's, in its own axes
    proportions: tuple[float, ...]  # of its scale

    @staticmethod
    def of(turn: Array, scale: Array) -> "ObjectAxes":
        return ObjectAxes(_rounded(quat.to_matrix(turn)[2]), _rounded(scale / (np.cbrt(abs(scale.prod())) or 1)))

    def is_like(self, other: "ObjectAxes") -> bool:
        return bool(np.allclose(self, other, rtol=0, atol=_SAME))


class RigAxes(NamedTuple):
    whole: ObjectAxes  # the object's, in the world
    parent: ObjectAxes  # that of the space which its own transform is given in


@dataclass(frozen=True)
class Seen(Provenance):
    rig_axes: RigAxes | None = None
    switches: Switches = ()  # those that had no keys
    roots: Pose = ()  # the rotations and scales without keys, of the bones that have no parent
    repeats: bool = False  # the artist had made curves cycle or extrapolate

    def with_bones_renamed(self, name_now: Callable[[str], str]) -> Provenance:
        switches = tuple((name_now(bone), name, value) for bone, name, value in self.switches)
        roots = tuple((name_now(bone), name, values) for bone, name, values in self.roots)
        return Provenance.with_bones_renamed(replace(self, switches=switches, roots=roots), name_now)


def by(step: Step) -> Seen:
    return step.provenance if isinstance(step.provenance, Seen) else Seen(**vars(step.provenance))


def changed(step: Step, **changes: Any) -> Step:
    return replace(step, provenance=replace(by(step), **changes))


def standing_anew(step: Step) -> Step:
    """It will see the character stand as it does when it next runs."""
    return changed(step, rig_axes=None, roots=())


def in_moved_space(step: Step, space: Array) -> Step:
    """After Apply Rotation, say. `space` is the map, (3, 3), from the armature's old space to its new one."""
    rig_axes, (turn, scale) = by(step).rig_axes, quat.decompose(space)
    if rig_axes is None or np.ptp(scale) > _SAME * scale.max():  # the bones themselves are distorted or mirrored now
        return changed(step, rig_axes=None)
    up = _rounded(quat.rotate(turn, np.array(rig_axes.whole.up)))
    return changed(step, rig_axes=rig_axes._replace(whole=rig_axes.whole._replace(up=up)))


def unpacked(data: dict[str, Any]) -> Provenance:
    rig_axes, switches = data.pop("rig_axes", None), data.pop("switches", ())
    roots, repeats = data.pop("roots", ()), data.pop("repeats", False)
    return Seen(
        **vars(Provenance.from_data(data)),
        rig_axes=rig_axes and RigAxes(*(ObjectAxes(*map(tuple, own)) for own in rig_axes)),
        switches=tuple(map(tuple, switches)),
        roots=tuple((bone, name, tuple(values)) for bone, name, values in roots),
        repeats=repeats,
    )
