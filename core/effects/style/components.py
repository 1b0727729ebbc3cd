"""PCA and ICA: across clips to make new styles, across channels to swap (Förger and Takala, 7, 8, 13 and 14)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...anatomy import body_parts
from ...clip.edit import Edit
from ...clip.motion import Motion
from ...clip.skeleton import Skeleton
from ...errors import MotionError
from ...maths import quat
from ...maths.decomposition import METHODS, Components, components
from ...maths.vectors import Array
from ...notes import Kind, Note
from ...settings import setting
from ..base import Context
from .ensemble import Ensemble
from .mixing import KEEP_TIMING_TIP, weighted

_SEED_TIP = "Where ICA starts its search"
_MINOR_JOINT = 0.1  # its weight, against a main one's
_PARTS_NAMED = 3
_NAMED_SHARE = 0.4  # of the energy of a component's strongest part


def _importance(skeleton: Skeleton) -> Array:
    """A weight, (joints,): thirty finger bones must not outvote the legs."""
    if skeleton.roles is None:
        return np.ones(len(skeleton))
    main = {j for end in skeleton.roles.by_name().values() for j in skeleton.lineage(end)}
    return np.where(skeleton.mask(main), 1, _MINOR_JOINT)


def _strongest_parts(energy: Array, labels: Array) -> str:
    """In words, from each joint's energy and label, (joints,)."""
    shares = {str(label): energy[labels == label].sum() / energy.sum() for label in dict.fromkeys(labels)}
    strongest = sorted(shares, key=lambda label: -round(shares[label], 6))[:_PARTS_NAMED]
    least = _NAMED_SHARE * shares[strongest[0]]
    return ", ".join(label.replace("_", " ") for label in strongest if shares[label] > least)


def _described(found: Components, energy: Array, skeleton: Skeleton) -> list[Note]:
    """A line for each component, from its energy in each joint, (components, joints)."""
    labels = np.array(body_parts.labels(skeleton) if skeleton.roles else skeleton.names)
    notes = []
    for number, (share, joints) in enumerate(zip(found.shares, energy, strict=True), 1):
        # In a walk most components move both legs, so the strongest bone tells them apart.
        bone = skeleton.names[int(np.argmax(joints.round(9)))].rpartition(":")[2]
        moved = f"{bone} ({_strongest_parts(joints, labels)})" if skeleton.roles else _strongest_parts(joints, labels)
        notes.append(Note(Kind.COMPONENT, f"Component {number}: {share:.0%}, {moved}."))
    if not found.converged:
        warning = "ICA did not converge, so its components are partly mixed. Try another seed, or PCA."
        notes.append(Note.warning(warning))
    return notes


def _for_each_component(amounts: Sequence[float], count: int) -> Array:
    """Cut or padded with zeros to (count,)."""
    return np.append(amounts, np.zeros(count))[:count]


@dataclass(frozen=True)
class Synthesize:
    """Make a new style from the main ways in which several clips differ"""

    clips: tuple[str, ...] = setting((), clip=True, tip="Other clips of the same action. Each adds a component")
    amounts: tuple[float, ...] = setting(
        (1.0,),
        limits=(-10, 10),
        usual=(-3, 3),
        sliders="components",
        tip="How far to move from this clip along each component, in standard deviations",
    )
    method: str = setting("pca", tip="How the components are found", choices=METHODS)
    seed: int = setting(0, limits=(0, 1_000_000), tip=_SEED_TIP)
    keep_timing: bool = setting(False, steady=True, tip=KEEP_TIMING_TIP)


def synthesize(motion: Motion, settings: Synthesize, context: Context) -> Edit:
    group = Ensemble(motion, context, settings.clips)
    own = group.own()
    importance = _importance(motion.skeleton) * context.joints
    # Differences as rotation vectors, which no sign of a quaternion can change.
    clips = [own, *group.others()]
    styles = np.array([quat.to_vector(quat.relative(own.rotations, clip.rotations)) for clip in clips])
    styles = (styles - styles.mean(axis=0)) * importance[:, None]
    column_for_each_clip = styles.reshape(len(styles), -1).T
    found = components(column_for_each_clip, len(settings.clips), settings.method, settings.seed, centred=True)
    if not len(found.shares):
        raise MotionError("The clips do not differ, so there is no style to make. Add a clip in another style.")
    if any(settings.amounts[len(found.shares) :]):
        raise MotionError(f"These clips have {len(found.shares)} component(s). Give no more amounts, or add clips.")
    scores = found.scores.T.reshape(-1, *styles.shape[1:])  # (components, frames, joints, 3)
    energy = (scores**2).sum(axis=(1, 3))
    group.notes += _described(found, energy, motion.skeleton)
    if not any(settings.amounts):
        return Edit(motion, notes=tuple(group.notes))
    # A component is itself a mix of the clips, so any step along them is a blend. Each points away from this clip.
    away = np.where(found.patterns[:, 0] > 0, -1, 1) * found.patterns.std(axis=1, ddof=1)
    amounts = _for_each_component(settings.amounts, len(away))
    weights = (np.linalg.pinv(found.patterns) @ (amounts * away))[1:].tolist()
    listed = ", ".join(f"{weight:.6g}" for weight in weights)
    group.notes.append(Note.done(f"The same as blending with weights {listed}."))
    if not settings.keep_timing:
        group.take_timing(weights)
    result, notes = weighted(group.own(), group.others(), weights)
    group.notes += notes
    return group.finish(result, settings.keep_timing, weights)


@dataclass(frozen=True)
class SwapComponents:
    """Split both clips into patterns of joints that move together, and take some from the other clip"""

    source: str = setting("", clip=True, tip="The clip to take them from")
    amounts: tuple[float, ...] = setting(
        (0.0, 1.0), limits=(-10, 10), usual=(0, 1), sliders="components", tip="How fully each component is replaced"
    )
    method: str = setting("pca", tip="How the components are found", choices=METHODS)
    count: int = setting(5, limits=(1, 16), label="Components", tip="How many components to find")
    seed: int = setting(0, limits=(0, 1_000_000), tip=_SEED_TIP)


def swap_components(motion: Motion, settings: SwapComponents, context: Context) -> Edit:
    group = Ensemble(motion, context, [settings.source])
    own = group.own()
    (other,) = group.others()
    importance = _importance(motion.skeleton)[:, None]
    # One basis for both clips, or their components would not mean the same.
    both = np.concatenate([own.rotations, other.rotations]) * importance * context.joints[:, None]
    found = components(both.reshape(len(both), -1), settings.count, settings.method, settings.seed)
    patterns = found.patterns.reshape(-1, *own.rotations.shape[1:])
    group.notes += _described(found, (patterns**2).sum(axis=2), motion.skeleton)
    amounts = _for_each_component(settings.amounts, len(patterns))
    if not amounts.any():
        return Edit(motion, notes=tuple(group.notes))
    own_scores, other_scores = np.split(found.scores, 2)
    change = np.einsum("fc,cjq->fjq", (other_scores - own_scores) * amounts, patterns) / importance
    return group.finish(replace(own, rotations=quat.normalized(own.rotations + change)), keeps_path=True)
