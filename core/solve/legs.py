"""The leg stage, the only place where legs are bent to their feet.

Lift heels, lower the hips where a leg is still too short, spare the knees, and do two-bone IK.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..anatomy import measurements
from ..clip.kinematics import placement, positions
from ..clip.motion import Motion
from ..clip.posing import shifted, with_world
from ..clip.skeleton import Limb
from ..contact.foot_targets import FootTargets
from ..contact.soles import HEEL, TOE
from ..maths import quat
from ..maths.filters import envelope
from ..maths.vectors import Array, Z, dot, ramp, unit
from . import leg_reach, two_bone
from .constraints import DEEPEST_DROP
from .stance import solve_stance

# Tuned on the clips of benchmarks/feet.py and benchmarks/body.py.
_A_STEP_BEHIND = (0.1, 0.3)  # leg lengths
_A_LEVEL_LEG = (0.3, 0.5)  # sines of its slope. Sinking brings a body that lies no nearer to its feet
_SPARE_DROP = 0.006  # leg lengths, without which a knee would lock at each strike
_SINKING = 0.5  # beats
_SINKING_IN_A_STANCE = 0.25


@dataclass(frozen=True, eq=False)
class SolvedLegs:
    motion: Motion
    drop: Array  # (frames,): metres by which the hips were lowered
    miss: Array  # (frames,): metres by which a planted foot falls short of its place


def _hips_drop(motion: Motion, chains: Array, feet: FootTargets, standing: Array, deepest: float) -> Array:
    """A smooth sinking of the hips, (frames,), at which the legs reach every foot that stands, (frames, 2)."""
    size, beat = measurements.leg_length(motion), measurements.beat(motion)
    short = np.column_stack([leg_reach.overreach(chain, feet.ankles[:, side]) for side, chain in enumerate(chains)])
    short *= ramp(unit(chains[:, :, 0].swapaxes(0, 1) - feet.ankles)[..., 2], *_A_LEVEL_LEG)
    needed = leg_reach.needed(standing, beat, motion.rate)
    if feet.stance:  # it has set their height. They give only to a foot that comes down beside a standing one
        strain = (short * np.maximum(standing, needed * standing[:, ::-1])).max(axis=1).clip(0)
    else:
        strain = (short * needed).max(axis=1).clip(0)
        strain += np.minimum(strain, _SPARE_DROP * size)
    sinking = _SINKING_IN_A_STANCE if feet.stance else _SINKING
    return envelope(np.minimum(strain, deepest * size), sinking * beat, motion.rate)


def _may_lift_heel(motion: Motion, feet: FootTargets, contacts: Array) -> Array:
    """From 0 to 1, (2, frames): a foot on its toe, or one behind the other. Two feet side by side stay flat."""
    left, right = feet.soles()
    behind = [dot(other.ankle - foot.ankle, foot.forward) for foot, other in ((left, right), (right, left))]
    in_step = ramp(np.array(behind) / measurements.leg_length(motion), *_A_STEP_BEHIND)
    return np.asarray(contacts[..., TOE].T * np.maximum(in_step, ~contacts[..., HEEL].T))


def _with_toes(motion: Motion, feet: FootTargets, contacts: Array) -> Motion:
    """Toes on the ground stay flat while the heel lifts."""
    down = leg_reach.needed(contacts[..., TOE], measurements.beat(motion), motion.rate)
    for side, leg in enumerate(motion.skeleton.humanoid("Placing feet").legs):
        if leg.toe is not None:
            flat = quat.slerp(placement(motion, leg.toe).rotation, feet.toes[:, side], down[:, side])
            motion = with_world(motion, leg.toe, flat)
    return motion


def _only_where_active(before: Motion, after: Motion, active: Array) -> Motion:
    if active.all():
        return after
    untouched = (active == 0)[:, None, None]
    rotations = np.where(untouched, quat.nearest_sign(before.rotations, after.rotations), after.rotations)
    return replace(
        after, rotations=rotations, translations=np.where(untouched, before.translations, after.translations)
    )


def solve_legs(
    motion: Motion,
    feet: FootTargets,
    contacts: Array,
    hinges: Mapping[Limb, Array],
    *,
    active: Array | None = None,
    like: Motion | None = None,
    deepest_drop: float = DEEPEST_DROP,
) -> SolvedLegs:
    """`contacts` is (frames, 2, 2), and `active` weighs each frame from 0, left exactly alone, to 1.

    Knees move about as smoothly as they do in `like`, which has the same frames, or else in the clip itself.
    """
    legs = motion.skeleton.humanoid("Placing feet").legs
    rate, beat = motion.rate, measurements.beat(motion)
    active = np.ones(len(motion)) if active is None else active
    standing = contacts.any(axis=2)

    def chains_of(clip: Motion) -> Array:
        return np.array([positions(clip, leg.joints) for leg in legs])

    body = motion
    if feet.stance:
        body, soles = solve_stance(motion, feet.soles(), contacts, feet.stance, hinges)
    else:
        sides = zip(
            feet.soles(), chains_of(body), (_may_lift_heel(motion, feet, contacts) * (active == 1)), strict=True
        )
        soles = [leg_reach.with_heel_lifted(*side, rate, beat) for side in sides]
    feet = feet.with_soles(soles)

    chains = chains_of(body)
    drop = _hips_drop(motion, chains, feet, standing, deepest_drop) * active
    chains = chains - drop[:, None, None] * Z
    more_drop, eased = leg_reach.without_knee_pops(chains, chains_of(like or motion), feet, standing, rate, beat)
    body = shifted(body, np.outer(-drop - more_drop * active, Z))
    ankles = feet.ankles + (eased - feet.ankles) * active[:, None, None]
    miss = np.zeros(len(motion))
    for side, leg in enumerate(legs):
        solved = two_bone.solve(body, leg, hinges[leg], ankles[:, side], feet.rotations[:, side])
        body, miss = solved.motion, np.maximum(miss, solved.miss * standing[:, side])
    return SolvedLegs(_only_where_active(motion, _with_toes(body, feet, contacts), active), drop, miss)
