"""Keeping drivers on their targets when one mesh or armature takes the place of another."""

from collections.abc import Iterator
from typing import Any

import bpy


def _targets_in(block: Any) -> Iterator[Any]:
    for owner in (block, getattr(block, "node_tree", None)):  # a material's nodes have drivers of their own
        animation = getattr(owner, "animation_data", None)
        for curve in animation.drivers if animation else ():
            for variable in curve.driver.variables:
                yield from variable.targets


def redirect(old: Any, new: Any) -> None:
    """Drivers that read the old data, or its shape keys, read the new."""
    pairs = [(old, new), (getattr(old, "shape_keys", None), getattr(new, "shape_keys", None))]
    successors = {before: after for before, after in pairs if before and after}
    for user in set().union(*bpy.data.user_map(subset=list(successors)).values()):
        for target in () if user.library else _targets_in(user):
            if target.id in successors:
                target.id = successors[target.id]
