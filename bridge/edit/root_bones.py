"""Giving an armature the root bone that a step asks for."""

from collections.abc import Sequence
from typing import Any

from bpy.types import Object
from mathutils import Vector

from ...core.errors import MotionError
from ...core.notes import Note
from ...core.recipes import root_adding
from ...core.recipes.step import Step
from ..convert import reading
from ..data import selection
from ..data.transaction import Transaction
from ..history import body_copies
from ..rig import rigify

_LENGTH = 0.25  # statures


def _remove(rig: Object, name: str) -> None:
    armature: Any = rig.data
    put_back = selection.user_state()
    with selection.edit_mode(rig):
        armature.edit_bones.remove(armature.edit_bones[name])
    put_back()


def add_if_asked(rig: Object, steps: Sequence[Step], transaction: Transaction) -> list[Note]:
    """The bone is the artist's from then on, and stays when the steps are taken back."""
    if not any(step.adds_root for step in steps) or rigify.layout_of(rig):
        return []
    take = reading.read(rig, evaluate=False)
    if (name := root_adding.name_for(take.motion, steps)) is None:
        return []
    if body_copies.are_linked(rig):
        raise MotionError(f"'{rig.name}' comes from a library, so it can get no root bone. Add one in that file.")
    into_rig = rig.matrix_world.inverted()
    armature = body_copies.single_user(rig)
    put_back = selection.user_state()
    with selection.edit_mode(rig):
        tops = [bone for bone in armature.edit_bones if bone.parent is None]
        root = armature.edit_bones.new(name)
        root.head = into_rig @ Vector(take.pivot.tolist())
        root.tail = root.head + Vector(
            (0, _LENGTH * take.motion.skeleton.stature / take.motion.setup.unit / take.scale, 0)
        )
        root.use_deform = False
        for bone in tops:
            bone.parent = root
    put_back()
    transaction.on_failure(_remove, rig, name)
    return [root_adding.note_of(name)]
