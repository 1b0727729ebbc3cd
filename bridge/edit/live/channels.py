"""Single channels of a track as local transforms, for comparing hand edits and making them again."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from bpy.types import FCurve, Object

from ....core.effects.cleanup.hand_difference import CHANNELS
from ....core.maths.vectors import Array
from ....core.recipes.provenance import Provenance
from ...convert import reading
from ...convert.sampling import Samples, Unkeyed
from ...data import keys
from ...data.tracks import Address
from ...history.records import Record
from ...rig.binding import Joint, bind, object_joint

Curves = Mapping[Address, FCurve]


@dataclass(frozen=True, eq=False)
class Channel:
    """A bone's or the object's location, rotation or scale."""

    joint: Joint
    kind: str  # one of CHANNELS
    metres: float  # in a unit of its translations, on the body as it was captured

    @property
    def name(self) -> str:
        return self.joint.properties[CHANNELS.index(self.kind)]

    @property
    def addresses(self) -> list[Address]:
        path = self.joint.path(self.name)
        return [(path, index) for index in range(len(getattr(self.joint.owner, self.name)))]

    def local(self, curves: Curves, frames: Array, unkeyed: Unkeyed) -> Array:
        """(frames, components), in the terms of a hand edit's changes."""
        own = {address: curves[address] for address in self.addresses if address in curves}
        values = {a: keys.sample(c, keys.coordinates(c), frames) for a, c in own.items() if c.keyframe_points}
        local = self.joint.to_local(*Samples(frames, values, unkeyed).channels(self.joint))[CHANNELS.index(self.kind)]
        local = local * self.metres if self.kind == "translations" else local
        return np.broadcast_to(local, (len(frames), local.shape[1]))

    def values(self, local: Array, near: Array) -> Array:
        """The reverse of `local`. A rotation's values start close to `near`."""
        if self.kind == "rotations":
            return self.joint.rotation(local, near)
        return self.joint.location(local / self.metres) if self.kind == "translations" else local / self.joint.stretch


def of_rig(rig: Object, record: Record, made: Provenance) -> Iterator[Channel]:
    """In the units that a step was made in. The object's are in its parent's space, wherever that is."""
    metres = made.unit / record.size
    overall = made.rig_scale / (reading.growth_of(rig, record) * metres)
    for joint in [object_joint(rig, overall, in_world=False), *bind(rig, overall)[1:]]:
        for kind in CHANNELS:
            if kind != "translations" or joint.to_offset.any():
                yield Channel(joint, kind, metres)
