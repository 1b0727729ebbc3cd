"""Learning a style from a neutral clip and a styled one, which are aligned with each other once."""

from dataclasses import replace

import numpy as np

from ....analysis.alignment import align
from ....analysis.carriage import upright
from ....analysis.strides import same_gait
from ....analysis.warps import evenly
from ....anatomy.standard_pose import t_pose
from ....clip.motion import Motion
from ....errors import MotionError
from ....maths import quat
from ....maths.vectors import Array
from ....notes import Note
from .from_steps import learnt_from_steps, steps
from .gestures import learnt_from_gesture
from .model import BONES, IN_TRUNK, PARTS, Example
from .standard import Standard

_FEWEST_FRAMES = 4
_SAME_BONES = 0.005  # statures
_BOWING = np.array([1, 0, 0])


def _upright_rotations(clip: Standard) -> Array:
    """The trunk's usual ones, (bones, 4)."""
    weights = upright(clip.clip)
    return quat.mean(clip.rotations[weights >= np.median(weights), IN_TRUNK])


def _carriage_alone(neutral: Standard, styled: Standard) -> Example:
    """Of two different actions, only how far back and head are bowed can be compared."""
    carriage = np.zeros((len(BONES), 3))
    change = quat.difference(_upright_rotations(styled), _upright_rotations(neutral))
    carriage[IN_TRUNK] = quat.to_vector(change) * _BOWING
    return Example(carriage=carriage, standing=carriage, steps=False)


def _without_arms(style: Example) -> Example:
    in_trunk = np.arange(len(BONES))[:, None] < IN_TRUNK.stop
    gains = np.where(np.array(list(PARTS))[:, None] == "arms", 1, style.gains)
    swing = np.where(in_trunk[:, 0], style.swing, 1)
    tables = {name: getattr(style, name) * in_trunk for name in ("carriage", "standing", "unrest", "cycle")}
    return replace(style, gains=gains, swing=swing, **tables)


def _learnt(neutral: Standard, styled: Standard) -> Example | None:
    """None if the clips show different actions."""
    if steps(neutral) and steps(styled):
        return learnt_from_steps(neutral, styled) if same_gait(neutral.strides, styled.strides) else None
    alignment = align(neutral.motion, styled.motion)
    if alignment.same_action:
        return learnt_from_gesture(neutral, styled, alignment.warp)
    if not alignment.same_footing:
        return None
    # A tired wave may have little in common with a plain one, and still shows how it is carried. Its pace is a guess.
    return replace(learnt_from_gesture(neutral, styled, evenly(neutral.motion, styled.motion)), pace=1.0, tempo=1.0)


def _is_one_rig(a: Motion, b: Motion) -> bool:
    ours, theirs = a.skeleton, b.skeleton
    if not (ours.roles and ours.roles == theirs.roles and ours.names == theirs.names):
        return False
    apart = np.abs(a.usual_translations() - b.usual_translations())[ours.subtree(ours.roles.hips)[1:]].max()
    return bool(apart < _SAME_BONES * ours.stature and np.allclose(ours.rest_rotations, theirs.rest_rotations))


def learn(neutral_clip: Motion, styled_clip: Motion) -> tuple[Example, tuple[Note, ...]]:
    if min(len(neutral_clip.performance()), len(styled_clip.performance())) < _FEWEST_FRAMES:
        raise MotionError("Learning a style needs at least four frames of each clip. Choose longer ones.")
    plain, acted = neutral_clip.performance(), styled_clip.performance()
    if _is_one_rig(plain, acted):  # a T-pose that is told from the movement would take in some of the style
        t_pose.assume(acted := replace(acted), t_pose(plain))
    neutral, styled = Standard(plain, "neutral"), Standard(acted, "styled")
    if style := _learnt(neutral, styled):
        return style if neutral.has_arms and styled.has_arms else _without_arms(style), ()
    note = Note.warning(
        "The neutral and the styled clip show different actions, so only the carriage of back and head was taken. "
        "For the rest, give a neutral clip of the styled one's action."
    )
    return _carriage_alone(neutral, styled), (note,)
