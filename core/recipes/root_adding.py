"""Giving a skeleton the root bone that a step asks for. It comes before all steps, so that they see the same joints."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..clip.motion import Motion
from ..formats.assets import rigs
from ..formats.assets.character import Character
from ..formats.source import Source
from ..maths import rotations
from ..notes import Note
from ..solve import root_bone
from .step import Step

_CHANNELS = ("Xposition", "Yposition", "Zposition", "Zrotation", "Xrotation", "Yrotation")


def name_for(motion: Motion, steps: Sequence[Step]) -> str | None:
    """None if no bone is to be added."""
    if not any(step.adds_root for step in steps) or root_bone.root_of(motion) is not None:
        return None
    return rigs.unique([*motion.skeleton.names, "root"])[-1]


def note_of(name: str) -> Note:
    return Note.done(f"Added the bone '{name}'.")


def _with_root(motion: Motion, name: str) -> Motion:
    """At the origin. It comes first, or second where the first joint is the rig's object."""
    old = motion.skeleton
    at = 0 if old.names[0] else 1
    new_of = [joint + (joint >= at) for joint in range(len(old))]
    parents = [
        at if joint >= at > parent else new_of[parent] if parent >= 0 else -1
        for joint, parent in enumerate(old.parents)
    ]
    skeleton = replace(
        old,
        names=(*old.names[:at], name, *old.names[at:]),
        parents=(*parents[:at], at - 1, *parents[at:]),
        rest_rotations=np.insert(old.rest_rotations, at, rotations.IDENTITY, axis=0),
        rest_translations=np.insert(old.rest_translations, at, 0, axis=0),
        tips=np.insert(old.tips, at, 0, axis=0),
        roles=old.roles and old.roles.renumbered(new_of),
        connected=frozenset(new_of[joint] for joint in old.connected),
        virtual=frozenset(new_of[joint] for joint in old.virtual),
        flesh=None,
    )
    return replace(
        motion,
        skeleton=skeleton,
        rotations=np.insert(motion.rotations, at, rotations.IDENTITY, axis=1),
        translations=np.insert(motion.translations, at, 0, axis=1),
        scales=np.insert(motion.scales, at, 1, axis=1),
    )


def to_source(source: Source, steps: Sequence[Step]) -> Source:
    if (name := name_for(source.motion, steps)) is None:
        return source
    layout = source.bvh_layout
    if layout:
        ends = frozenset(joint + 1 for joint in layout.end_sites)
        layout = replace(layout, channels=(_CHANNELS, *layout.channels), end_sites=ends)
    return Source(_with_root(source.motion, name), (*source.notes, note_of(name)), layout)


def to_character(character: Character, steps: Sequence[Step]) -> tuple[Character, list[Note]]:
    if not any(step.adds_root for step in steps) or (name := name_for(character.standard, steps)) is None:
        return character, []
    return character.with_root(name), [note_of(name)]
