"""Between an FBX node's three channels and its pose against its parent.

Its matrix is T · Roffset · Rpivot · Rpre · R · Rpost⁻¹ · Rpivot⁻¹ · Soffset · Spivot · S · Spivot⁻¹.
"""

from typing import Any

import numpy as np

from ...maths import euler, quat
from ...maths.vectors import Array
from ..assets.asset import Poses, check_numbers

CHANNELS = ("Lcl Translation", "Lcl Rotation", "Lcl Scaling")  # in the order of Poses
_ORDERS = ("XYZ", "XZY", "YZX", "YXZ", "ZXY", "ZYX", "XYZ")
# InheritType. Only the first shears a child. Mixamo's and Unreal's 0 scales it along its own axes, and so does the
# second, Maya's Segment Scale Compensate, without the parent's own share.
_AS_A_MATRIX, _WITHOUT_PARENTS_SCALE = 1, 2


class Transform:
    def __init__(self, properties: dict[str, list[Any]]) -> None:
        def vector(name: str, usual: float = 0.0) -> Array:
            values = np.array(properties.get(name, [usual] * 3)[:3], float).reshape(3)
            check_numbers(values, "a node")
            return values

        def turn(name: str) -> Array:
            return euler.to_quaternion(np.radians(vector(name)), "XYZ")

        def number(name: str) -> int:
            return int(properties.get(name, [0])[0])

        self.values = [vector(CHANNELS[0]), vector(CHANNELS[1]), vector(CHANNELS[2], 1.0)]  # without animation
        has_own_axes = number("RotationActive") and not number("RotationSpaceForLimitOnly")
        self.order = _ORDERS[number("RotationOrder")] if has_own_axes else "XYZ"
        self.before = turn("PreRotation") if has_own_axes else quat.IDENTITY
        self.after = quat.inverse(turn("PostRotation")) if has_own_axes else quat.IDENTITY
        self.rotation_pivot, self.scaling_pivot = vector("RotationPivot"), vector("ScalingPivot")
        self.rotation_offset, self.scaling_offset = vector("RotationOffset"), vector("ScalingOffset")
        self.undoes_parents_scale = number("InheritType") == _WITHOUT_PARENTS_SCALE
        self.is_sheared_by_parent = number("InheritType") == _AS_A_MATRIX
        # Its mesh has this on top, and its children do not.
        self.geometric = Poses(
            vector("GeometricTranslation"), turn("GeometricRotation"), vector("GeometricScaling", 1.0)
        ).matrices()

    @property
    def has_pivots(self) -> bool:
        """Whether its offset changes with its rotation or scale."""
        return bool(np.any([self.rotation_pivot, self.scaling_pivot, self.scaling_offset]))

    def _pivot_shift(self, turn: Array, scale: Array) -> Array:
        scaled = self.scaling_offset + (1 - scale) * self.scaling_pivot - self.rotation_pivot
        return np.asarray(self.rotation_offset + self.rotation_pivot + quat.rotate(turn, scaled))

    def _inherited(self, parent_scale: Array) -> Array | float:
        return np.where(parent_scale == 0, 1, parent_scale) if self.undoes_parents_scale else 1.0

    def pose(self, channels: list[Array], parent_scale: Array) -> list[Array]:
        """The parts of a pose, (frames, n), from the channels' values and the parent's third one, (frames, 3)."""
        translation, degrees, scale = channels
        turn = euler.to_quaternion(np.radians(degrees), self.order)
        turn = quat.multiply(quat.multiply(self.before, turn), self.after)
        return [translation + self._pivot_shift(turn, scale), turn, scale / self._inherited(parent_scale)]

    def channels(self, pose: list[Array], parent_scale: Array, near: Array) -> list[Array]:
        """The reverse, with angles that start `near` these degrees."""
        offset, turn, scale = pose
        scale = scale * self._inherited(parent_scale)
        own = quat.difference(quat.relative(self.before, turn), self.after)
        degrees = np.degrees(euler.from_quaternions(own, self.order, np.radians(near)))
        return [offset - self._pivot_shift(turn, scale), degrees, scale]
